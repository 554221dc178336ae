//! The work-item functions, and barriers.

use super::Lowering;
use super::functions::check_count;
use crate::error::{Position, Result};
use crate::operator::Binary;
use crate::scalar::Scalar::{UInt, ULong};
use crate::syntax::Expr;
use crate::value::{Number, Value};

/// Every function takes these. In variables they would hide from a browser's compiler that the
/// group's is the same for all its threads, and it would refuse barriers that depend on that.
pub const IDS: [(&str, &str); 3] = [
    ("global_id", "global_invocation_id"),
    ("local_id", "local_invocation_id"),
    ("group_id", "workgroup_id"),
];

const GLOBAL_FENCE: i128 = 2;

pub fn parameters(is_entry: bool) -> Vec<String> {
    let attribute =
        |builtin| if is_entry { format!("@builtin({builtin}) ") } else { String::new() };
    IDS.map(|(name, builtin)| format!("{}{name}: vec3<u32>", attribute(builtin))).to_vec()
}

impl Lowering<'_> {
    /// `None` if there is none of that name.
    pub fn work_item(
        &mut self,
        name: &str,
        arguments: &[Expr],
        at: Position,
    ) -> Result<Option<Value>> {
        let [x, y, z] = self.entry.map_or([1; 3], |entry| entry.workgroup);
        let workgroup = format!("vec3<u32>({x}, {y}, {z})");
        // With the answer for an axis past the third.
        let (vector, beyond) = match name {
            "get_global_id" | "get_local_id" | "get_group_id" => {
                (name["get_".len()..].to_owned(), 0)
            }
            "get_global_offset" => ("vec3<u32>()".to_owned(), 0),
            "get_global_size" => ("launch_size()".to_owned(), 1),
            "get_local_size" => (workgroup, 1),
            "get_num_groups" => (format!("(launch_size() / {workgroup})"), 1),
            _ => return Ok(None),
        };
        check_count(name, arguments, 1, at)?;
        let axis = self.integer(&arguments[0])?.to(UInt);
        self.lowered.needs_whole_groups |= matches!(name, "get_local_size" | "get_num_groups");
        let answer = match axis.known_integer() {
            Some(3..) => Number::integer(UInt, beyond),
            Some(axis) => {
                self.lowered.axes = self.lowered.axes.max(axis as usize + 1);
                self.computed(UInt, format!("{vector}.{}", ["x", "y", "z"][axis as usize]))
            }
            None => {
                let exists = self.arithmetic(Binary::Less, &axis, &Number::integer(UInt, 3));
                let exists = self.truth(&Value::Number(exists), at)?;
                self.computed(UInt, format!("select({beyond}u, {vector}[{axis} % 3u], {exists})"))
            }
        };
        Ok(Some(Value::Number(answer.to(ULong))))
    }

    pub fn barrier(&mut self, name: &str, arguments: &[Expr], at: Position) -> Result<Value> {
        check_count(name, arguments, 1, at)?;
        if self
            .integer(&arguments[0])?
            .known_integer()
            .is_none_or(|flags| flags & GLOBAL_FENCE != 0)
        {
            self.line("storageBarrier();");
        }
        self.line("workgroupBarrier();");
        Ok(Value::Void)
    }
}
