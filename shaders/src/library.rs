//! The maths library, and the linker that gives each shader only the parts it calls.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

const FLOATS: &[&str] = &["f32", "f64"];

/// Each file with the dtypes that it is generic over. In a generic file `T` stands for the dtype,
/// both alone and as a word of a name such as `exp_T`.
const FILES: [(&str, &[&str]); 7] = [
    (include_str!("../wgsl/maths/integer.wgsl"), &[""]),
    (include_str!("../wgsl/maths/f32.wgsl"), &[""]),
    (include_str!("../wgsl/maths/f64.wgsl"), &[""]),
    (include_str!("../wgsl/maths/float.wgsl"), FLOATS),
    (include_str!("../wgsl/maths/exp_log.wgsl"), FLOATS),
    (include_str!("../wgsl/maths/pow.wgsl"), FLOATS),
    (include_str!("../wgsl/maths/remainder.wgsl"), FLOATS),
];

/// The text of each top-level declaration, by name.
static DECLARATIONS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let instances =
        FILES.iter().flat_map(|(text, dtypes)| dtypes.iter().map(|t| instance(text, t)));
    instances.flat_map(|text| declarations(&text)).collect()
});

/// `source`, followed by every library declaration that it needs.
///
/// Float functions read `params.zero`, a `u32` that `source` must declare and that is 0 at run time.
pub fn link(source: &str) -> String {
    let mut linked = source.to_owned();
    let mut included = HashSet::new();
    let mut unread = vec![source];
    while let Some(text) = unread.pop() {
        for name in text.split(|c| !is_name_part(c)) {
            if let Some(declaration) = DECLARATIONS.get(name).filter(|_| included.insert(name)) {
                linked.extend(["\n", declaration]);
                unread.push(declaration);
            }
        }
    }
    linked
}

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn instance(text: &str, dtype: &str) -> String {
    let is_boundary = |c: char| !c.is_ascii_alphanumeric();
    let substitute = |piece: &str| match piece.strip_prefix('T') {
        Some(after) if after.chars().all(is_boundary) => [dtype, after].concat(),
        _ => piece.to_owned(),
    };
    text.split_inclusive(is_boundary).map(substitute).collect()
}

/// Splits at each unindented keyword. Unindented comments are left out.
fn declarations(text: &str) -> Vec<(String, String)> {
    let mut found: Vec<(String, String)> = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        if let Some(("fn" | "const" | "struct" | "alias", rest)) = line.split_once(' ') {
            found.push((rest.chars().take_while(|&c| is_name_part(c)).collect(), String::new()));
        }
        let (_, declaration) = found.last_mut().expect("a declaration comes first");
        declaration.extend([line, "\n"]);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_what_is_called_once_and_nothing_else() {
        let linked = link("exp_f32(x) + exp_f32(y)");
        assert_eq!(linked.matches("fn exp_f32(").count(), 1);
        assert_eq!(linked.matches("fn rounded_f32(").count(), 1);
        assert!(!linked.contains("f64") && !linked.contains("fn log_f32"));
    }
}
