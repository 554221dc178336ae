//! Copies each part of an array to its place.

use crate::cpu::blocks::{BLOCK, TASK};
use crate::cpu::memory::{Memory, by_width};
use crate::cpu::target::Target;
use crate::cpu::walk::{Span, Walk};
use crate::graph::{Access, DType};
use crate::plan::Load;
use bytemuck::Pod;
use rayon::prelude::*;

/// An input with no bytes is the base that the output already holds. Then `OVERWRITING` is held, so
/// all stays on this thread: rayon's may be running a user's jobs, which wait for that lock.
pub fn run(dtype: DType, parts: &[Load], places: &[Access], inputs: &[&[u8]], output: &mut [u8]) {
    let in_place = inputs[parts[0].input].is_empty();
    for (part, place) in parts.iter().zip(places).filter(|(part, _)| !inputs[part.input].is_empty())
    {
        by_width!(dtype, copy)((inputs[part.input], &part.access), (output, place), in_place);
    }
}

fn copy<T: Pod>(
    (source, from): (&[u8], &Access),
    (target, to): (&mut [u8], &Access),
    in_place: bool,
) {
    let (len, width, target) = (to.extent(0), size_of::<T>(), Target::new(target));
    let (from, to) = (Walk::new(from, 0), Walk::new(to, 0));
    let copy_task = |first: usize| {
        let mut block = None;
        to.runs(Span::row(first, TASK.min(len - first)), |run, at, stride| {
            if stride == 1 {
                // SAFETY: a place has a position of its own for each element, and tasks share none.
                let bytes = unsafe { target.part(at * width, run.len() * width) };
                return from.read::<T>(source, Span::row(first + run.start, run.len()), bytes);
            }
            let block = block.get_or_insert_with(|| Memory::new(BLOCK * width));
            for start in run.clone().step_by(BLOCK) {
                let span = Span::row(first + start, BLOCK.min(run.end - start));
                let block = &mut block[..span.len * width];
                from.read::<T>(source, span, block);
                // SAFETY: as above.
                unsafe { target.write::<T>(&to, span, block) };
            }
        });
    };
    if in_place || len <= TASK {
        (0..len).step_by(TASK).for_each(copy_task);
    } else {
        (0..len.div_ceil(TASK)).into_par_iter().for_each(|task| copy_task(task * TASK));
    }
}

#[cfg(test)]
mod tests {
    use super::TASK;
    use crate::{Array, Device, Result};
    use rayon::prelude::*;
    use std::time::Duration;

    fn first_after_updates(value: i32) -> Result<i32> {
        let full = |len, value: i32| Array::from_slice(&vec![value; len], &[len], Device::cpu());
        let patch = full(8 * TASK, value)?;
        let mut x = full(9 * TASK, -1)?;
        for _ in 0..4 {
            x = x.update(&[0], &patch)?;
            crate::eval(&[&x])?;
        }
        x.at(0, 0)?.to_scalar()
    }

    #[test]
    fn an_update_in_place_does_not_wait_for_rayon_jobs_that_wait_for_it() {
        let (sender, receiver) = std::sync::mpsc::channel();
        for uses_rayon in [false, true] {
            let sender = sender.clone();
            std::thread::spawn(move || {
                sender.send(match uses_rayon {
                    true => (0..64).into_par_iter().map(first_after_updates).collect(),
                    false => (0..64).map(first_after_updates).collect::<Result<Vec<_>>>(),
                })
            });
        }
        for _ in 0..2 {
            let found = receiver.recv_timeout(Duration::from_secs(120)).expect("no deadlock");
            assert_eq!(found.unwrap(), Vec::from_iter(0..64));
        }
    }
}
