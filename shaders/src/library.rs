//! The maths library, and the linker that gives each shader only the parts it calls.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// Every library file, as the build script has instantiated and fenced it.
const LIBRARY: &str = include_str!(concat!(env!("OUT_DIR"), "/library.wgsl"));

/// The text of each top-level declaration, by name.
static DECLARATIONS: LazyLock<HashMap<String, String>> =
    LazyLock::new(|| declarations(LIBRARY).into_iter().collect());

/// `source`, followed by every library declaration that it needs.
///
/// Float functions and the generator read `opaque_zero`, a `u32` that `source` must declare and set to 0.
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
