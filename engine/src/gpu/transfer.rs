//! Copies between the host and a GPU, in chunks, so that staging memory stays small.

use super::{Buffer, Gpu, queue};
use crate::error::{Result, error};
use crate::support::lock;
use crate::support::pool::Lease;
use futures_channel::oneshot::{self, Receiver};
use std::collections::VecDeque;
use std::ops::Range;
use wgpu::BufferUsages;

pub const CHUNK_BYTES: usize = 16 << 20;

/// A chunk on its way to the host.
struct Download {
    staging: Lease<wgpu::Buffer>,
    bytes: u64,
    mapped: Option<Receiver<Result<(), wgpu::BufferAsyncError>>>,
}

impl Drop for Download {
    /// Also when a read is cancelled: the pool must never hand out a mapped buffer.
    fn drop(&mut self) {
        self.staging.unmap();
    }
}

impl Gpu {
    pub fn upload(&self, bytes: &[u8]) -> Result<Buffer> {
        let mut queue = lock(&self.queue);
        let buffer = self.allocate(bytes.len())?;
        for (number, chunk) in bytes.chunks(CHUNK_BYTES).enumerate() {
            self.faults.catch(|| queue.write(&buffer, number * CHUNK_BYTES, chunk))?;
            queue.relieve();
        }
        Ok(buffer)
    }

    /// Hands a range of the buffer to `receive`, chunk by chunk and in order.
    pub async fn download(
        &self,
        buffer: &Buffer,
        range: Range<usize>,
        receive: &mut (dyn FnMut(&[u8]) + Send),
    ) -> Result<()> {
        let mut starts = range.clone().step_by(CHUNK_BYTES);
        let mut downloads = VecDeque::new();
        loop {
            // The GPU copies the next chunk while the host takes this one.
            for start in starts.by_ref().take(2 - downloads.len()) {
                downloads.push_back(self.start_download(
                    buffer,
                    start,
                    CHUNK_BYTES.min(range.end - start),
                )?);
            }
            let Some(mut download) = downloads.pop_front() else { return Ok(()) };
            let signal = download.mapped.take().expect("awaited once");
            let mapped = queue::callback(&self.device, signal).await?;
            self.faults.settle().await?;
            let failed =
                |fault: &dyn std::error::Error| error!(Device, "cannot read from the GPU: {fault}");
            mapped.map_err(|fault| failed(&fault))?;
            receive(
                &download
                    .staging
                    .get_mapped_range(..download.bytes)
                    .map_err(|fault| failed(&fault))?,
            );
        }
    }

    fn start_download(&self, buffer: &Buffer, start: usize, bytes: usize) -> Result<Download> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let staging = self.staging.lease(bytes, |size| self.create_buffer(size, usage))?;
        let bytes = bytes as u64;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, start as u64, &staging, 0, bytes);
        lock(&self.queue).submit(Some(encoder.finish()));
        let (sender, mapped) = oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, ..bytes, |result| drop(sender.send(result)));
        Ok(Download { staging, bytes, mapped: Some(mapped) })
    }
}
