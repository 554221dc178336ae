//! Devices: one handle over both back ends.

mod registry;

pub use registry::DeviceInfo;
#[cfg(not(target_family = "wasm"))]
pub use registry::finish;

use crate::cpu::{self, Cpu};
use crate::error::{Error, ErrorKind, Result, error};
use crate::gpu::{self, Gpu};
use crate::graph::{DType, Place};
use crate::support::Bytes;
use crate::support::stats::{DOWNLOAD_BYTES, UPLOAD_BYTES};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

/// Where arrays live and kernels run: the CPU, or one GPU adapter. Cheap to copy.
///
/// A device stays open until the process ends, and opening it again gives the same one, unless it is lost.
///
/// ```
/// use anygpu::{DType, Device};
///
/// assert_eq!(Device::open("cpu")?, Device::cpu());
/// assert!(!Device::cpu().emulates(DType::F64));
/// # Ok::<(), anygpu::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Device(&'static Opened);

struct Opened {
    name: String,
    description: String,
    place: Place,
    shares_host_memory: bool,
    own_memory: Option<usize>,
    backend: Backend,
}

pub enum Backend {
    Cpu(Cpu),
    Gpu(Box<Gpu>),
}

pub enum Buffer {
    Cpu(cpu::Buffer),
    Gpu(gpu::Buffer),
    /// The results of a loop, or of a user's kernel.
    Several(Vec<SharedBuffer>),
}

pub type SharedBuffer = Arc<Buffer>;

impl Device {
    /// `"cpu"` or `"gpu:N"`, which [`Device::open`] takes, or `"wgpu"` for one from [`Device::from_wgpu`].
    pub fn name(&self) -> &'static str {
        &self.0.name
    }

    /// The hardware, for people.
    pub fn description(&self) -> &'static str {
        &self.0.description
    }

    /// Whether this dtype is computed here in 32-bit words, as 64-bit types are on a GPU without them.
    /// The results are as exact, and take longer.
    pub fn emulates(&self, dtype: DType) -> bool {
        dtype.part().width() == 8 && self.gpu().is_some_and(|gpu| !gpu.has_doubles())
    }

    /// Whether its arrays take the machine's own memory, as on the CPU and on an integrated GPU.
    pub fn shares_host_memory(&self) -> bool {
        self.0.shares_host_memory
    }

    /// The bytes of a card's own memory, which other programs may be using too. Only Vulkan tells.
    pub fn own_memory(&self) -> Option<usize> {
        self.0.own_memory
    }

    /// Whether it has failed for good, as when a driver resets. Its arrays are then gone.
    pub fn is_lost(&self) -> bool {
        self.gpu().is_some_and(Gpu::is_lost)
    }

    /// Waits until it is lost, which the CPU never is, and gives the cause.
    pub async fn lost(self) -> Error {
        match self.gpu() {
            Some(gpu) => gpu.lost().await,
            None => std::future::pending().await,
        }
    }

    /// Caps the bytes that its arrays take, together with scratch memory and with what is kept for reuse.
    /// Work that would pass the cap fails with [`ErrorKind::OutOfMemory`]. Arrays that exist stay.
    ///
    /// ```
    /// use anygpu::{Array, DType, Device, ErrorKind};
    ///
    /// let device = Device::cpu();
    /// device.set_memory_limit(Some(1 << 30));
    /// let ramp = Array::iota(&[1 << 29], DType::F32, device)?;
    /// assert_eq!(anygpu::eval(&[&ramp]).unwrap_err().kind(), ErrorKind::OutOfMemory);
    /// device.set_memory_limit(None);
    /// # Ok::<(), anygpu::Error>(())
    /// ```
    pub fn set_memory_limit(&self, bytes: Option<usize>) {
        match self.backend() {
            Backend::Cpu(cpu) => cpu.pool().set_limit(bytes),
            Backend::Gpu(gpu) => gpu.pool().set_limit(bytes),
        }
    }

    /// What [`Device::set_memory_limit`] has set.
    pub fn memory_limit(&self) -> Option<usize> {
        match self.backend() {
            Backend::Cpu(cpu) => cpu.pool().limit(),
            Backend::Gpu(gpu) => gpu.pool().limit(),
        }
    }

    /// For the tests: loses a GPU, as a driver's reset would.
    #[doc(hidden)]
    pub fn destroy(&self) {
        self.gpu().inspect(|gpu| gpu.destroy());
    }

    /// For the tests: leaves the next submit unrun, as Metal's watchdog would, if this device is one
    /// that checks for that. Says whether it is.
    #[doc(hidden)]
    pub fn kill_next_submit(&self) -> bool {
        self.gpu().is_some_and(Gpu::kill_next_submit)
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn is_on_dx12(&self) -> bool {
        self.gpu().is_some_and(|gpu| gpu.api() == wgpu::Backend::Dx12)
    }

    pub(crate) fn place(&self) -> Place {
        self.0.place
    }

    pub(crate) fn backend(&self) -> &'static Backend {
        &self.0.backend
    }

    pub(crate) fn gpu(&self) -> Option<&'static Gpu> {
        match self.backend() {
            Backend::Gpu(gpu) => Some(gpu),
            Backend::Cpu(_) => None,
        }
    }

    pub(crate) fn used_bytes(&self) -> usize {
        match self.backend() {
            Backend::Cpu(cpu) => cpu.pool().used_bytes(),
            Backend::Gpu(gpu) => gpu.pool().used_bytes(),
        }
    }

    /// Refuses an array that is too large for this device however much memory is free.
    pub(crate) fn check_size(&self, dtype: DType, len: usize) -> Result<()> {
        let Place { page_bytes, max_len, .. } = self.place();
        let limit = if self.gpu().is_some() { max_len } else { page_bytes / dtype.width() };
        if len > limit {
            let fault = error!(
                OutOfMemory,
                "that is {len} elements, and one array of {dtype} there can hold at most {limit}"
            );
            return Err(
                self.allocation_error(Bytes(len.saturating_mul(dtype.width()) as u64), fault)
            );
        }
        Ok(())
    }

    /// Says what was wanted and what is in use, if the cause is a want of memory.
    pub(crate) fn allocation_error(&self, wanted: impl fmt::Display, cause: Error) -> Error {
        if cause.kind() != ErrorKind::OutOfMemory {
            return cause;
        }
        let used = Bytes(self.used_bytes() as u64);
        error!(OutOfMemory, "cannot allocate {wanted} on {self}, where {used} is in use: {cause}")
    }

    pub(crate) fn allocate(&self, dtype: DType, len: usize) -> Result<Buffer> {
        self.check_size(dtype, len)?;
        let bytes = len * dtype.width();
        let buffer = match self.backend() {
            Backend::Cpu(cpu) => cpu.allocate(bytes).map(Buffer::Cpu),
            Backend::Gpu(gpu) => gpu.allocate(bytes).map(Buffer::Gpu),
        };
        buffer.map_err(|cause| self.allocation_error(Bytes(bytes as u64), cause))
    }

    pub(crate) fn upload(&self, dtype: DType, bytes: &[u8]) -> Result<Buffer> {
        self.check_size(dtype, bytes.len() / dtype.width())?;
        let buffer = match self.backend() {
            Backend::Cpu(cpu) => cpu.upload(bytes).map(Buffer::Cpu),
            Backend::Gpu(gpu) => gpu.upload(bytes).map(Buffer::Gpu),
        };
        let buffer =
            buffer.map_err(|cause| self.allocation_error(Bytes(bytes.len() as u64), cause))?;
        UPLOAD_BYTES.add(bytes.len());
        Ok(buffer)
    }

    /// Hands a range of one of this device's buffers to `receive`, in pieces and in order.
    pub(crate) async fn download(
        &self,
        buffer: &Buffer,
        range: Range<usize>,
        receive: &mut (dyn FnMut(&[u8]) + Send),
    ) -> Result<()> {
        match self.gpu() {
            Some(gpu) => gpu.download(buffer.on_gpu(), range.clone(), receive).await?,
            None => receive(&buffer.on_cpu()[range.clone()]),
        }
        DOWNLOAD_BYTES.add(range.len());
        Ok(())
    }

    /// Waits for all the work that has been sent here.
    pub(crate) async fn finish(&self) -> Result<()> {
        match self.gpu() {
            Some(gpu) => gpu.finish().await,
            None => Ok(()),
        }
    }
}

impl Buffer {
    pub fn part(&self, number: usize) -> &SharedBuffer {
        let Self::Several(parts) = self else { unreachable!("its step has several results") };
        &parts[number]
    }

    pub fn on_cpu(&self) -> &cpu::Buffer {
        let Self::Cpu(buffer) = self else { unreachable!("a step's buffers are on its device") };
        buffer
    }

    pub fn on_cpu_mut(&mut self) -> &mut cpu::Buffer {
        let Self::Cpu(buffer) = self else { unreachable!("a step's buffers are on its device") };
        buffer
    }

    pub fn on_gpu(&self) -> &gpu::Buffer {
        let Self::Gpu(buffer) = self else { unreachable!("a step's buffers are on its device") };
        buffer
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.place().device_id.hash(state);
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fate = if self.is_lost() { "; lost, and its arrays' values are gone" } else { "" };
        write!(f, "{} ({}{fate})", self.name(), self.description())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
