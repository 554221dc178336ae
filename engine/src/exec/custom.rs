//! The step that runs a user's kernel.

use super::frame::Frame;
use super::recorder::Recorder;
use crate::device::{Buffer, Device, SharedBuffer};
use crate::error::{Result, bail};
use crate::gpu::{Batch, CompiledCustom, ScalarArgument};
use crate::graph::{BoundArray, Contents, CustomCall};
use crate::plan::Step;
use crate::support::stats::KERNELS;
use std::sync::Arc;

impl Frame<'_> {
    /// Sends the next step, and does not end it. Gives its outputs, and then any word on its loops.
    fn send_custom(
        &mut self,
        step: &Step,
        (call, code): (&CustomCall, &CompiledCustom),
        recorder: &mut Recorder,
    ) -> Result<Vec<SharedBuffer>> {
        let device = self.executable.code[self.next].0;
        let batch = recorder.on(device)?.expect("it was compiled for a GPU");
        let buffers = call.arrays.iter().map(|array| self.started(step, array, device, batch));
        let buffers = buffers.collect::<Result<Vec<_>>>()?;
        let scalars = step.inputs[step.inputs.len() - call.scalars.len()..].iter();
        let scalars = scalars.map(|&id| match &self.buffers[id] {
            Some(buffer) => ScalarArgument::Stored(buffer.on_gpu()),
            None => ScalarArgument::Known(self.scalars[id]),
        });
        let pages: Vec<_> = buffers.iter().map(|buffer| buffer.on_gpu()).collect();
        batch.launch_custom((call, code), &pages, &scalars.collect::<Vec<_>>())?;
        KERNELS.add(1);
        let outputs = buffers.iter().zip(&call.arrays).filter(|(_, array)| array.is_output);
        Ok(outputs.map(|(buffer, _)| buffer.clone()).collect())
    }

    fn started(
        &self,
        step: &Step,
        array: &BoundArray,
        device: Device,
        batch: &mut Batch,
    ) -> Result<SharedBuffer> {
        if let Contents::Operand(number) = array.contents {
            let id = step.inputs[number];
            // An output takes the place of a temporary that nothing else will read.
            let is_spent = step.released.contains(&id)
                && Arc::strong_count(self.buffer(id)) == 1
                && step.inputs.iter().filter(|&&other| other == id).count() == 1;
            if !array.is_output || is_spent {
                return Ok(self.buffer(id).clone());
            }
        }
        let buffer = device.allocate(array.dtype, array.len)?;
        match array.contents {
            Contents::Operand(number) => {
                let source = self.buffer(step.inputs[number]).on_gpu();
                batch.copy((source, 0), (buffer.on_gpu(), 0), array.bytes())?;
            }
            Contents::Zeros => batch.clear(buffer.on_gpu()),
            Contents::Unset => {}
        }
        Ok(Arc::new(buffer))
    }

    pub fn launch_custom(
        &mut self,
        step: &Step,
        custom: (&CustomCall, &CompiledCustom),
        recorder: &mut Recorder,
    ) -> Result<()> {
        let outputs = self.send_custom(step, custom, recorder)?;
        self.complete([Arc::new(Buffer::Several(outputs))]);
        Ok(())
    }

    /// The same in a submit of its own. If the kernel watches its loops, this waits for its word.
    pub async fn run_custom(
        &mut self,
        step: &Step,
        custom @ (call, _): (&CustomCall, &CompiledCustom),
    ) -> Result<()> {
        let mut outputs = {
            let mut recorder = Recorder::default();
            let outputs = self.send_custom(step, custom, &mut recorder)?;
            recorder.submit()?;
            outputs
        };
        if let Some(status) = outputs.pop_if(|_| call.shader.watches_loops) {
            let (device, mut was_cut) = (self.executable.code[self.next].0, false);
            device.download(&status, 0..4, &mut |word| was_cut = word != [0; 4]).await?;
            if was_cut {
                bail!(
                    Unsupported,
                    "{}: {device} is a software adapter, which stops a thread's loops after 65,535 \
                     rounds in all, and this kernel needed more; give each thread less to do, or use \
                     a hardware GPU",
                    call.shader.name
                );
            }
        }
        self.complete([Arc::new(Buffer::Several(outputs))]);
        Ok(())
    }
}
