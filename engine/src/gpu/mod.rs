//! The GPU back end: kernels become WGSL, naga checks it, and wgpu runs it.

mod adapter;
mod batch;
#[cfg(not(target_family = "wasm"))]
mod binaries;
mod commands;
mod custom;
mod emit;
mod faults;
mod lent;
mod pipeline;
mod queue;
#[cfg(not(target_family = "wasm"))]
mod staging;
mod transfer;
mod translate;
#[cfg(not(target_family = "wasm"))]
mod tuning;

pub use adapter::{Adapter, Profile, adapters, first_in_line};
pub use batch::Batch;
pub use custom::{CompiledCustom, ScalarArgument, custom_shader};
pub use emit::MAX_INDEX;
#[cfg(not(target_family = "wasm"))]
pub use pipeline::finish_compiling;
pub use pipeline::{Compiled, compile_together};
pub use translate::{Language, ShaderCode};

use crate::error::Result;
use crate::graph::{DType, Linalg, MatmulShape};
use crate::plan::Kernel;
use crate::support::cache::Cache;
use crate::support::pool::{GRANULE, Lease, Pool};
use crate::support::{Bytes, lock};
use commands::{Commands, Tally};
use emit::Capabilities;
use faults::Faults;
use queue::Queue;
use smallvec::SmallVec;
use std::sync::{Arc, Mutex};
use translate::Module;
use wgpu::BufferUsages;

/// On a typical adapter. One that is thirty times slower still beats Windows's two-second watchdog.
/// A software adapter gets less, since Mesa's blocks in one submit until the last has run.
const SUBMIT_SECONDS: f64 = 1.0 / 16.0;
const PIPELINES_CACHED: usize = 512;

/// Under [`Profile::SmallPages`].
const SMALL_PAGE_BYTES: usize = 4096;

/// An array's pages. All but the last have [`Gpu::page_bytes`] of it.
pub type Buffer = SmallVec<[Lease<wgpu::Buffer>; 1]>;

pub struct Gpu {
    device: wgpu::Device,
    queue: Mutex<Queue>,
    faults: Faults,
    tally: Option<Tally>,
    is_lent: bool,
    is_software: bool,
    capabilities: Capabilities,
    max_bindings: usize,
    speed: f64,
    #[cfg(not(target_family = "wasm"))]
    tuning: Option<tuning::Tuning>,
    pipelines: Cache<String, pipeline::Pipeline>,
    params: wgpu::Buffer,
    pool: Arc<Pool<wgpu::Buffer>>,
    /// Staging memory for downloads, and for uploads with the longest unused first.
    incoming: Arc<Pool<wgpu::Buffer>>,
    #[cfg(not(target_family = "wasm"))]
    outgoing: Mutex<std::collections::VecDeque<wgpu::Buffer>>,
    #[cfg(not(target_family = "wasm"))]
    binaries: Option<binaries::Binaries>,
}

impl Gpu {
    /// `memory_budget` is the most that arrays may hold, where the driver cannot be left to say.
    pub async fn open(adapter: &Adapter, profile: Profile, memory_budget: usize) -> Result<Self> {
        let ((device, queue), limits) = (adapter.open(profile).await?, adapter.limits(profile));
        let binding_bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let max_binding_bytes =
            binding_bytes.min(emit::MAX_INDEX as u64) as usize / GRANULE * GRANULE;
        let max_bindings = limits.max_storage_buffers_per_shader_stage as usize;
        let submit_seconds =
            if adapter.is_software() { SUBMIT_SECONDS / 4.0 } else { SUBMIT_SECONDS };
        let faults = Faults::new(&device);
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let params = faults.catch(|| create_buffer(&device, batch::PARAM_BUFFER_BYTES, usage))?;
        let tally = faults.catch(|| adapter.needs_tally(profile).then(|| Tally::new(&device)))?;
        Ok(Self {
            queue: Mutex::new(Queue::new(queue, faults.clone())),
            #[cfg(not(target_family = "wasm"))]
            binaries: binaries::Binaries::of(&device),
            device,
            faults,
            tally,
            is_lent: adapter.is_lent(),
            is_software: adapter.is_software(),
            capabilities: Capabilities {
                native_64_bit: adapter.has_doubles(profile),
                cooperative: adapter.cooperative(profile),
                tuned_tile: None,
                subgroup: adapter.subgroup(profile),
                limits_loops: adapter.limits_loops(),
                max_work: (adapter.speed() * submit_seconds) as u64,
                workgroup_bytes: limits.max_compute_workgroup_storage_size as usize,
                max_threads: adapter.max_threads(profile),
                immediate_bytes: limits.max_immediate_size as usize,
                max_binding_bytes,
                page_bytes: match profile {
                    Profile::SmallPages | Profile::ManySmallPages => SMALL_PAGE_BYTES,
                    _ => 1 << max_binding_bytes.ilog2(),
                },
                // Room for three such operands and a result, and for two scratch buffers.
                max_pages: (max_bindings.saturating_sub(2) / 4).max(1),
            },
            max_bindings,
            speed: adapter.speed(),
            #[cfg(not(target_family = "wasm"))]
            tuning: tuning::Tuning::of(adapter)?,
            pipelines: Cache::new(PIPELINES_CACHED),
            params,
            pool: Pool::new(max_binding_bytes, memory_budget),
            incoming: Pool::new(transfer::CHUNK_BYTES + GRANULE, usize::MAX),
            #[cfg(not(target_family = "wasm"))]
            outgoing: Mutex::default(),
        })
    }

    pub fn is_lost(&self) -> bool {
        self.faults.check().is_err()
    }

    pub async fn lost(&self) -> crate::error::Error {
        self.faults.loss().await
    }

    /// The driver frees its memory, whatever arrays still hold, and wgpu then reports it lost.
    pub fn destroy(&self) {
        self.device.destroy();
    }

    /// For a lost GPU, whose successor will need the memory.
    pub fn release(&self) {
        self.destroy();
        let _ = self.faults.poll_even_if_lost(wgpu::PollType::Poll);
        self.pool.close();
        self.incoming.close();
    }

    /// Does to the next submit what a watchdog would. Says whether this GPU could notice.
    pub fn kill_next_submit(&self) -> bool {
        lock(&self.queue).kills_next = self.tally.is_some();
        self.tally.is_some()
    }

    /// What the kernels are written for, as a line of a bug report.
    pub fn summary(&self) -> String {
        let Capabilities { native_64_bit, subgroup, cooperative, .. } = self.capabilities;
        let size = |size: Option<usize>| size.map_or("unused".into(), |size| format!("of {size}"));
        format!(
            "doubles {}; {} bindings of {}; workgroups of {} threads and {}; subgroups {}; \
             cooperative matrices {}",
            if native_64_bit { "native" } else { "emulated" },
            self.max_bindings,
            Bytes(self.page_bytes() as u64),
            self.capabilities.max_threads,
            Bytes(self.capabilities.workgroup_bytes as u64),
            size(subgroup),
            size(cooperative.map(|matrices| matrices.size)),
        )
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn api(&self) -> wgpu::Backend {
        self.device.adapter_info().backend
    }

    pub fn has_doubles(&self) -> bool {
        self.capabilities.native_64_bit
    }

    /// A browser cannot wait for a trial, and keeps the usual tiles.
    fn capabilities_for(&self, _kernel: &Kernel) -> Capabilities {
        Capabilities {
            #[cfg(not(target_family = "wasm"))]
            tuned_tile: self.tuned_tile(_kernel),
            ..self.capabilities
        }
    }

    /// Whether a product of operands in this dtype should run on cooperative matrices.
    pub fn cooperates(&self, shape: &MatmulShape, dtype: DType) -> bool {
        emit::cooperates(shape, dtype, &self.capabilities)
    }

    /// A guess at the seconds that this many arithmetic ops on emulated doubles take.
    pub fn emulation_seconds(&self, ops: f64) -> f64 {
        ops * emit::EMULATED_OP as f64 / self.speed
    }

    /// Whether it has this method, and room for it.
    pub fn can_run(&self, linalg: &Linalg, dtype: DType) -> bool {
        emit::linalg::can_run(linalg, dtype, self.capabilities)
    }

    pub fn max_bindings(&self) -> usize {
        self.max_bindings
    }

    pub fn max_pages(&self) -> usize {
        self.capabilities.max_pages
    }

    pub fn page_bytes(&self) -> usize {
        self.capabilities.page_bytes
    }

    pub fn pool(&self) -> &Pool<wgpu::Buffer> {
        &self.pool
    }

    pub fn allocate(&self, bytes: usize) -> Result<Buffer> {
        self.faults.check()?;
        let starts = (0..bytes.max(1)).step_by(self.page_bytes());
        starts.map(|start| self.allocate_page(self.page_bytes().min(bytes - start))).collect()
    }

    fn allocate_page(&self, bytes: usize) -> Result<Lease<wgpu::Buffer>> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.pool.lease(bytes, |size| {
            self.create_buffer(size, usage).inspect_err(|_| {
                // Lets go of buffers that only unfinished work still holds, for the second try.
                let _ = self.faults.poll(wgpu::PollType::wait_indefinitely());
            })
        })
    }

    fn create_buffer(&self, size: usize, usage: BufferUsages) -> Result<wgpu::Buffer> {
        self.faults.catch(|| create_buffer(&self.device, size, usage))
    }

    fn commands(&self) -> Commands<'_> {
        Commands::new(&self.device, self.tally.as_ref())
    }
}

fn create_buffer(device: &wgpu::Device, size: usize, usage: BufferUsages) -> wgpu::Buffer {
    let size = size as u64;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

/// A kernel's shaders as `gpu` would run them, or as any GPU would.
pub fn shaders(kernel: &Kernel, gpu: Option<&Gpu>, language: Language) -> Result<Vec<ShaderCode>> {
    let mut capabilities = gpu.map_or(Capabilities::PORTABLE, |gpu| gpu.capabilities_for(kernel));
    if matches!(language, Language::Msl | Language::Hlsl) {
        // Where immediates go in those languages is settled by a pipeline layout, which this lacks.
        capabilities.immediate_bytes = 0;
        capabilities.native_64_bit = false;
        capabilities.cooperative.iter_mut().for_each(|offered| offered.loads_vectors = false);
        capabilities.subgroup = None;
    }
    let launch = emit::emit(kernel, capabilities);
    launch.dispatched_shaders().map(|shader| Module::new(shader)?.translate(language)).collect()
}
