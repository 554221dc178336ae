//! A loop between two of its steps.

use super::executable::Executable;
use super::frame::Frame;
use super::recorder::Recorder;
use crate::device::{Buffer, Device, SharedBuffer};
use crate::error::Result;
use crate::graph::{GraphNode, Loop, NodeId};
use std::sync::Arc;

/// Between two reads of its condition a GPU runs half as many steps as it has run, within these.
const STEPS_UNASKED: (usize, usize) = (4, 256);

pub struct Running {
    looped: Arc<Loop>,
    body: Arc<Executable>,
    /// The carried ones are with the body while it runs, so that it may overwrite them.
    operands: Vec<Option<SharedBuffer>>,
    stacks: Vec<Buffer>,
    done: usize,
    /// It is known to go on for this many steps.
    allowed: usize,
    is_last_stretch: bool,
}

pub enum Next {
    Step(Frame<'static>),
    /// [`Running::ask`] has to decide.
    Unknown,
    End,
}

impl Running {
    pub fn new(
        looped: Arc<Loop>,
        body: Arc<Executable>,
        operands: Vec<SharedBuffer>,
    ) -> Result<Self> {
        let shape = looped.shape;
        let stack = |&id: &NodeId| {
            let node = &body.graph.nodes[id];
            let len = node.len.saturating_mul(shape.steps.unwrap_or(0));
            Device::at(node.place).allocate(node.dtype, len)
        };
        let stacks =
            looped.body.outputs[shape.carried..].iter().map(stack).collect::<Result<_>>()?;
        let operands = operands.into_iter().map(Some).collect();
        let (allowed, is_last_stretch) = (shape.steps.unwrap_or(0), shape.steps.is_some());
        Ok(Self { looped, body, operands, stacks, done: 0, allowed, is_last_stretch })
    }

    pub fn next(&mut self, recorder: &mut Recorder) -> Result<Next> {
        if self.done == self.allowed {
            return Ok(if self.is_last_stretch { Next::End } else { Next::Unknown });
        }
        let Loop { shape, body } = &*self.looped;
        let mut buffers = vec![None; body.graph.nodes.len()];
        for (position, (operand, id)) in self.operands.iter_mut().zip(&body.inputs).enumerate() {
            let Some(id) = *id else { continue };
            buffers[id] = match position.checked_sub(shape.carried) {
                None => operand.take(),
                Some(later) if later < shape.sliced => {
                    let (node, whole) = (&body.graph.nodes[id], operand.as_ref().expect("kept"));
                    let (device, bytes) = extent(node);
                    let mut slice = device.allocate(node.dtype, node.len)?;
                    recorder.copy(device, (whole, self.done * bytes), (&mut slice, 0), bytes)?;
                    Some(Arc::new(slice))
                }
                Some(_) => operand.clone(),
            };
        }
        Ok(Next::Step(Frame::new(self.body.clone(), buffers, body.scalars.clone(), &[])))
    }

    pub fn finish_step(&mut self, step: &Frame, recorder: &mut Recorder) -> Result<()> {
        let Loop { shape, body } = &*self.looped;
        let (carried, slices) = body.outputs.split_at(shape.carried);
        for (operand, &id) in self.operands.iter_mut().zip(carried) {
            *operand = Some(step.buffer(id).clone());
        }
        for (stack, &id) in self.stacks.iter_mut().zip(slices) {
            let (device, bytes) = extent(&body.graph.nodes[id]);
            recorder.copy(device, (step.buffer(id), 0), (stack, self.done * bytes), bytes)?;
        }
        self.done += 1;
        Ok(())
    }

    /// Waits for the condition.
    pub async fn ask(&mut self) -> Result<()> {
        let body = &self.looped.body;
        let (device, bytes) = extent(&body.graph.nodes[body.outputs[0]]);
        let (condition, mut goes_on) = (self.operands[0].as_ref().expect("between steps"), false);
        let mut receive = |flags: &[u8]| goes_on |= flags.iter().any(|&flag| flag != 0);
        device.download(condition, 0..bytes, &mut receive).await?;
        self.is_last_stretch = !goes_on;
        self.allowed += match device.gpu() {
            _ if !goes_on => 0,
            Some(_) => (self.done / 2).clamp(STEPS_UNASKED.0, STEPS_UNASKED.1),
            None => 1,
        };
        Ok(())
    }

    pub fn into_results(self) -> SharedBuffer {
        let carried = self.operands.into_iter().take(self.looped.shape.carried).flatten();
        Arc::new(Buffer::Several(carried.chain(self.stacks.into_iter().map(Arc::new)).collect()))
    }
}

fn extent(node: &GraphNode) -> (Device, usize) {
    (Device::at(node.place), node.len * node.dtype.width())
}
