//! The size of a launch.

use super::definition::Definition;
use super::interface::Role;
use crate::array::Array;
use crate::error::{Result, bail};

/// An index then fits an i32 too.
const MAX_SIDE: u64 = 1 << 31;
const MAX_THREADS: u64 = 1 << 32;

/// `arrays` has one for each parameter.
pub fn threads(
    definition: &Definition,
    given: Option<&[usize]>,
    arrays: &[Array],
) -> Result<[usize; 3]> {
    let Definition { entry, workgroup_size, .. } = definition;
    let sides = given.map_or_else(|| usual(definition, arrays), |given| Ok(given.to_vec()))?;
    if !(1..=3).contains(&sides.len()) {
        bail!(Value, "{entry}: a launch has threads on 1 to 3 axes, not {}", sides.len());
    }
    let threads = [0, 1, 2].map(|axis| sides.get(axis).copied().unwrap_or(1));
    let total = sides.iter().fold(1, |total: u64, &side| total.saturating_mul(side as u64));
    if total > MAX_THREADS || sides.iter().any(|&side| side as u64 > MAX_SIDE) {
        bail!(
            Unsupported,
            "{entry}: a launch of {} threads is beyond the limit of 2^31 on an axis and 2^32 in all",
            shown(threads)
        );
    }
    let divides = threads.iter().zip(workgroup_size).all(|(all, &side)| all.is_multiple_of(side));
    if definition.needs_whole_groups && !divides {
        let padded = [0, 1, 2].map(|axis| threads[axis].next_multiple_of(workgroup_size[axis]));
        bail!(
            Value,
            "{entry}: it has barriers or relies on the size or number of its workgroups, so its \
             workgroup size of {} must divide the launch, and that has {} threads; launch {}, or \
             change the size",
            shown(*workgroup_size),
            shown(threads),
            shown(padded)
        );
    }
    Ok(threads)
}

/// Too many threads only write out of range, where too few would leave work undone.
fn usual(definition: &Definition, arrays: &[Array]) -> Result<Vec<usize>> {
    let Definition { entry, parameters, axes, .. } = definition;
    let mut all = parameters.iter().zip(arrays);
    if *axes == 1 {
        let items = all.filter(|(p, _)| p.role != Role::Scalar).map(|(p, x)| x.len() / p.lanes);
        return Ok(vec![items.max().unwrap_or(0)]);
    }
    match all.find(|(p, x)| p.role == Role::Output && x.rank() == *axes && p.lanes == 1) {
        Some((_, output)) => Ok(output.shape().iter().rev().copied().collect()),
        None => bail!(
            Value,
            "{entry}: it runs on {axes} axes and no output has as many, so give the number of threads"
        ),
    }
}

fn shown(sides: [usize; 3]) -> String {
    let last = sides.iter().rposition(|&side| side != 1).unwrap_or(0);
    sides[..=last].iter().map(usize::to_string).collect::<Vec<_>>().join(" x ")
}
