//! Recording many dispatches into one submit.

use super::commands::Commands;
use super::emit::{Pass, Slot};
use super::pipeline::{Compiled, Pipeline};
use super::queue::Queue;
use super::{Buffer, Gpu};
use crate::error::Result;
use crate::graph::Scalar;
use crate::support::lock;
use crate::support::stats::SUBMITS;
use smallvec::{SmallVec, smallvec};
use std::sync::MutexGuard;
use std::sync::atomic::Ordering::Relaxed;

/// Room for the parameters of one submit, where they are not immediates.
pub const PARAM_BUFFER_BYTES: usize = 256 << 10;
/// Satisfies every adapter's alignment of uniform bindings.
const PARAM_ALIGNMENT: usize = 256;
/// The GPU should not sit idle while a long plan is recorded.
const MAX_DISPATCHES: usize = 128;
pub const MAX_GRID_SIDE: usize = 65535;

/// Holds the queue from the first launch until the submit. A buffer goes back to the pool as soon
/// as its last reader is recorded, and another thread's upload into it must not overtake that.
pub struct Batch<'a> {
    pub(super) gpu: &'a Gpu,
    queue: MutexGuard<'a, Queue>,
    commands: Option<Commands<'a>>,
    params: Vec<u8>,
    dispatches: usize,
    work: u64,
}

impl Gpu {
    pub fn batch(&self) -> Batch<'_> {
        Batch {
            gpu: self,
            queue: lock(&self.queue),
            commands: None,
            params: Vec::new(),
            dispatches: 0,
            work: 0,
        }
    }
}

impl Batch<'_> {
    /// `buffers` are the kernel's inputs and then its outputs. An input is `None` if it is the base
    /// that the output already holds.
    pub fn launch(
        &mut self,
        Compiled { pipelines, launch }: &Compiled,
        buffers: &[Option<&Buffer>],
        scalars: &[Scalar],
    ) -> Result<()> {
        let scratch = launch.scratch.iter().map(|&bytes| self.gpu.allocate_page(bytes));
        let scratch = scratch.collect::<Result<SmallVec<[_; 2]>>>()?;
        let skipped = if buffers.iter().any(Option::is_none) { launch.base_passes } else { 0 };
        // The last slots of each shader, with their bind group.
        let mut bound: SmallVec<[(&[Slot], _); 2]> = smallvec![(&[][..], None); pipelines.len()];
        for pass in &launch.passes[skipped..] {
            if bound[pass.shader].0 != pass.slots {
                bound[pass.shader] = (&pass.slots, None);
            }
            let storage = pass.slots.iter().map(|slot| match *slot {
                Slot::Operand { number, page } => &buffers[number].expect("not the base")[page],
                Slot::Scratch(number) => &scratch[number],
                Slot::Pages { .. } => unreachable!("a pass has a slot for each page"),
            });
            let storage: SmallVec<[_; 8]> = storage.map(|page| page.as_entire_binding()).collect();
            let immediate = launch.shaders[pass.shader].immediate_bytes > 0;
            let group = (&storage[..], &mut bound[pass.shader].1);
            self.record(pass, &pipelines[pass.shader], group, immediate, scalars)?;
        }
        Ok(())
    }

    fn record(
        &mut self,
        Pass { dispatches, .. }: &Pass,
        pipeline: &Pipeline,
        (storage, shared_group): (&[wgpu::BindingResource], &mut Option<wgpu::BindGroup>),
        immediate_params: bool,
        scalars: &[Scalar],
    ) -> Result<()> {
        for dispatch in dispatches {
            let words: SmallVec<[u32; 32]> =
                dispatch.params.iter().map(|param| param.word(scalars)).collect();
            let params: &[u8] = bytemuck::cast_slice(&words);
            self.make_room(params.len(), dispatch.work)?;
            let group = match &*shared_group {
                Some(group) if immediate_params => group,
                _ => {
                    let uniform = (!immediate_params).then(|| self.stage_params(params));
                    shared_group.insert(self.gpu.bind_group(pipeline, storage, uniform))
                }
            };
            self.dispatch(pipeline, group, immediate_params.then_some(params), dispatch.groups);
        }
        Ok(())
    }

    /// Counts one more dispatch, after a submit if this one is full.
    pub(super) fn make_room(&mut self, param_bytes: usize, work: u64) -> Result<()> {
        if self.dispatches == MAX_DISPATCHES
            || self.work.saturating_add(work) > self.gpu.capabilities.max_work
            || self.params.len() + param_bytes > PARAM_BUFFER_BYTES
        {
            self.submit()?;
        }
        self.dispatches += 1;
        self.work += work;
        Ok(())
    }

    /// The workgroups are folded into rows, so there may be a few more than were asked for.
    pub(super) fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        group: &wgpu::BindGroup,
        immediates: Option<&[u8]>,
        workgroups: usize,
    ) {
        let commands = self.commands();
        if pipeline.awaits_compiler.swap(false, Relaxed) {
            // So the queue waits for these, which can be interrupted. Mesa's next submit could not.
            commands.fullness = f64::INFINITY;
        }
        let pass = commands.pass();
        pass.set_pipeline(&pipeline.pipeline);
        pass.set_bind_group(0, group, &[]);
        if let Some(immediates) = immediates {
            pass.set_immediates(0, immediates);
        }
        let rows = workgroups.div_ceil(MAX_GRID_SIDE);
        pass.dispatch_workgroups(workgroups.div_ceil(rows) as u32, rows as u32, 1);
    }

    /// Copies whole words from a byte of one buffer to a byte of another.
    pub fn copy(
        &mut self,
        (source, from): (&Buffer, usize),
        (target, to): (&Buffer, usize),
        bytes: usize,
    ) -> Result<()> {
        if self.dispatches == MAX_DISPATCHES {
            self.submit()?;
        }
        self.dispatches += 1;
        let (page, mut done) = (self.gpu.page_bytes(), 0);
        while done < bytes {
            let [(source, from), (target, to)] = [(source, from), (target, to)]
                .map(|(buffer, start)| self.gpu.locate(buffer, start + done));
            let size = (bytes - done).min(page - from.max(to));
            self.encoder().copy_buffer_to_buffer(
                source,
                from as u64,
                target,
                to as u64,
                size as u64,
            );
            done += size;
        }
        Ok(())
    }

    pub(super) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.commands().encoder()
    }

    /// Sends what has been recorded. A batch that is dropped without this runs nothing more.
    pub fn submit(&mut self) -> Result<()> {
        let Some(mut commands) = self.commands.take() else { return Ok(()) };
        commands.fullness += (self.work as f64 / self.gpu.capabilities.max_work as f64).min(1.0);
        if !self.params.is_empty() {
            self.queue.write(&self.gpu.params, 0, &self.params);
            self.params.clear();
        }
        (self.dispatches, self.work) = (0, 0);
        SUBMITS.add(1);
        self.queue.submit(commands)
    }
}

impl<'a> Batch<'a> {
    fn commands(&mut self) -> &mut Commands<'a> {
        let gpu = self.gpu;
        self.commands.get_or_insert_with(|| gpu.commands())
    }

    pub(super) fn stage_params(&mut self, params: &[u8]) -> wgpu::BufferBinding<'a> {
        let offset = self.params.len();
        self.params.extend_from_slice(params);
        self.params.resize(self.params.len().next_multiple_of(PARAM_ALIGNMENT), 0);
        wgpu::BufferBinding {
            buffer: &self.gpu.params,
            offset: offset as u64,
            size: wgpu::BufferSize::new((self.params.len() - offset) as u64),
        }
    }
}
