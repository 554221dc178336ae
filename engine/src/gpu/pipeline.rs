//! Compiling kernels, through the pipeline cache.

use super::Gpu;
use super::emit::{self, Launch, Shader};
use super::translate::Module;
use crate::error::{Result, bail, error};
use crate::plan::Kernel;
use crate::support::stats::COMPILES;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use wgpu::BufferBindingType;

pub struct Pipeline {
    pub pipeline: wgpu::ComputePipeline,
    pub bindings: wgpu::BindGroupLayout,
    /// Mesa's software driver compiles a shader when it first runs it.
    pub awaits_compiler: AtomicBool,
}

/// A kernel that is ready to launch.
pub struct Compiled {
    /// One for each of the launch's shaders.
    pub(super) pipelines: Vec<Arc<Pipeline>>,
    pub(super) launch: Launch,
}

/// Compiles the kernels of one plan. A driver takes tens of milliseconds for each new shader, so
/// those share the host's threads.
pub fn compile_together(kernels: &[(&'static Gpu, &Kernel)]) -> Result<Vec<Compiled>> {
    let launches = kernels.iter().map(|(gpu, kernel)| Ok((*gpu, gpu.emit(kernel)?)));
    let launches = launches.collect::<Result<Vec<_>>>()?;
    let mut seen = FxHashSet::default();
    let new: Vec<(&Gpu, Shader)> = (launches.iter())
        .flat_map(|(gpu, launch)| launch.shaders.iter().map(move |shader| (*gpu, shader)))
        .filter(|(gpu, shader)| !gpu.pipelines.has(&shader.source) && seen.insert(&shader.source))
        .map(|(gpu, shader)| (gpu, shader.clone()))
        .collect();
    if !new.is_empty() {
        in_driver(move |is_abandoned| {
            let wanted = new.par_iter().filter(|_| !is_abandoned.load(Relaxed));
            wanted.try_for_each(|(gpu, shader)| gpu.cached(shader).map(drop))
        })?;
    }
    launches.into_iter().map(|(gpu, launch)| gpu.ready(launch)).collect()
}

/// Shared by the threads that are compiling for a caller who may have left.
#[cfg(not(target_family = "wasm"))]
static COMPILING: std::sync::RwLock<()> = std::sync::RwLock::new(());

/// A driver's compiler cannot be stopped, so an interrupt leaves it to finish into the cache.
pub(super) fn in_driver<T: Send + 'static>(
    work: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static,
) -> Result<T> {
    #[cfg(not(target_family = "wasm"))]
    if crate::support::interrupt::is_watched() {
        return crate::support::interrupt::abandonable(|is_abandoned| {
            let _compiling = COMPILING.read();
            if is_abandoned.load(Relaxed) {
                bail!(Interrupted, "the caller has left, and the process may be ending");
            }
            work(is_abandoned)
        });
    }
    work(&AtomicBool::new(false))
}

/// Waits for what interrupts have left in a driver's compiler.
#[cfg(not(target_family = "wasm"))]
pub fn finish_compiling() {
    drop(COMPILING.write());
}

impl Gpu {
    fn emit(&self, kernel: &Kernel) -> Result<Launch> {
        let launch = emit::emit(kernel, self.capabilities_for(kernel));
        if launch.scratch.iter().any(|&bytes| bytes > self.capabilities.max_binding_bytes) {
            bail!(Unsupported, "a kernel needs more scratch memory than this GPU can bind");
        }
        Ok(launch)
    }

    pub(super) fn ready(&self, launch: Launch) -> Result<Compiled> {
        let pipelines = launch.shaders.iter().map(|shader| self.cached(shader));
        Ok(Compiled { pipelines: pipelines.collect::<Result<_>>()?, launch })
    }

    fn cached(&self, shader: &Shader) -> Result<Arc<Pipeline>> {
        self.pipelines.get_or_make(&shader.source, || self.build(shader))
    }

    fn build(&self, shader: &Shader) -> Result<Pipeline> {
        let module = Module::new(shader)?;
        let mut kinds = vec![BufferBindingType::Storage { read_only: true }; shader.reads];
        kinds.extend(vec![BufferBindingType::Storage { read_only: false }; shader.writes]);
        let immediate_size = shader.immediate_bytes as u32;
        kinds.extend((immediate_size == 0).then_some(BufferBindingType::Uniform));
        self.pipeline(module, kinds, immediate_size, true)
    }

    /// Only a shader that `is_own`, the engine's, runs without naga's checks.
    pub(super) fn pipeline(
        &self,
        module: Module,
        kinds: Vec<BufferBindingType>,
        immediate_size: u32,
        is_own: bool,
    ) -> Result<Pipeline> {
        dump(&module)?;
        COMPILES.add(1);
        let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries: Vec<_> = kinds.into_iter().zip(0..).map(entry).collect();

        #[cfg(not(target_family = "wasm"))]
        let stored = self.binaries.as_ref().zip(module.wgsl().ok());
        let create = |cache: Option<&wgpu::PipelineCache>| {
            let source = wgpu::ShaderSource::Naga(Cow::Owned(module.ir));
            // SAFETY: the IR checker has shown the loads of the engine's own shaders to be in bounds,
            // the templates guard their stores and divisors, and all their loops end.
            let module = unsafe {
                self.device.create_shader_module_trusted(
                    wgpu::ShaderModuleDescriptor { label: None, source },
                    wgpu::ShaderRuntimeChecks::all(!is_own),
                )
            };
            let bindings =
                (self.device).create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                    label: None,
                    entries: &entries,
                });
            let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &[Some(&bindings)],
                immediate_size,
            });
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout),
                module: &module,
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    zero_initialize_workgroup_memory: !is_own,
                },
                cache,
            });
            Pipeline { pipeline, bindings, awaits_compiler: self.is_software.into() }
        };
        #[cfg(not(target_family = "wasm"))]
        if let Some((binaries, source)) = stored {
            return self.faults.catch(|| binaries.through(&self.device, &source, create));
        }
        self.faults.catch(|| create(None))
    }

    pub(super) fn bind_group(
        &self,
        pipeline: &Pipeline,
        storage: &[wgpu::BindingResource],
        params: Option<wgpu::BufferBinding>,
    ) -> wgpu::BindGroup {
        let resources = storage.iter().cloned().chain(params.map(wgpu::BindingResource::Buffer));
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        let entries: SmallVec<[_; 8]> = resources.zip(0..).map(entry).collect();
        let layout = &pipeline.bindings;
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }
}

/// Writes the shader into the folder that `ANYGPU_DUMP_SHADERS` names, if it names one.
fn dump(module: &Module) -> Result<()> {
    let Some(folder) = std::env::var_os("ANYGPU_DUMP_SHADERS").filter(|path| !path.is_empty())
    else {
        return Ok(());
    };
    let source = module.wgsl()?;
    let mut hasher = DefaultHasher::new();
    source.hash(&mut hasher);
    let path = std::path::Path::new(&folder).join(format!("{:016x}.wgsl", hasher.finish()));
    std::fs::write(&path, source).map_err(|fault| {
        error!(Device, "ANYGPU_DUMP_SHADERS: cannot write {}: {fault}", path.display())
    })
}
