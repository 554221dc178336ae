//! Keeps one GPU batch open for as long as the work stays on its device.

use crate::device::{Buffer, Device};
use crate::error::Result;
use crate::gpu::Batch;

#[derive(Default)]
pub struct Recorder(Option<(Device, Batch<'static>)>);

impl Recorder {
    /// The batch of a device, or `None` for the CPU.
    pub fn on(&mut self, device: Device) -> Result<Option<&mut Batch<'static>>> {
        if self.0.as_ref().is_none_or(|(open, _)| *open != device) {
            self.submit()?;
            self.0 = device.gpu().map(|gpu| (device, gpu.batch()));
        }
        Ok(self.0.as_mut().map(|(_, batch)| batch))
    }

    pub fn submit(&mut self) -> Result<()> {
        self.0.take().map_or(Ok(()), |(_, mut batch)| batch.submit())
    }

    /// Copies whole words from a byte of one buffer to a byte of another.
    pub fn copy(
        &mut self,
        device: Device,
        (source, from): (&Buffer, usize),
        (target, to): (&mut Buffer, usize),
        bytes: usize,
    ) -> Result<()> {
        match self.on(device)? {
            Some(batch) => batch.copy((source.on_gpu(), from), (target.on_gpu(), to), bytes),
            None => {
                target.on_cpu_mut()[to..][..bytes]
                    .copy_from_slice(&source.on_cpu()[from..][..bytes]);
                Ok(())
            }
        }
    }
}
