//! Finding adapters, and deciding what to ask of them.

use super::emit::Cooperative;
use crate::error::{Result, bail, error};
use crate::support::lock;
use futures_channel::oneshot;
use std::sync::{LazyLock, Mutex, OnceLock};
use wgpu::{Backend, CooperativeScalarType, DeviceType, Features, Limits};

/// Binding more buffers than this saves little and slows every launch.
const MAX_STORAGE_BUFFERS: u32 = 32;
const MAX_IMMEDIATE_BYTES: u32 = 256;
const NVIDIA: u32 = 0x10de;
const APPLE_SUBGROUP: usize = 32;
const DOUBLES: Features = Features::SHADER_F64.union(Features::SHADER_INT64);
const COOPERATIVE: Features = Features::EXPERIMENTAL_COOPERATIVE_MATRIX.union(Features::SHADER_F16);

static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    // Windows would page a card's memory out, and never refuse.
    descriptor.memory_budget_thresholds.for_resource_creation = cfg!(windows).then_some(95);
    wgpu::Instance::new(descriptor.with_env())
});

/// How much of an adapter to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// All that it has.
    Full,
    /// WebGPU's default limits and no optional feature: the weakest laptop or browser.
    Baseline,
    /// For the tests: the baseline's limits, and bindings of 4 KiB, so that small arrays are paged.
    #[doc(hidden)]
    SmallPages,
    /// For the tests: the same, with all the adapter's bindings, so that a kernel takes several pages.
    #[doc(hidden)]
    ManySmallPages,
}

pub struct Adapter {
    inner: wgpu::Adapter,
    info: wgpu::AdapterInfo,
    /// A device that the user opened on it. Only what that has can be used.
    lent: Option<wgpu::Device>,
}

/// Held while adapters are listed or one is opened, so that no thread makes a spare device and drops
/// it while another is making its own. Not every driver survives that.
pub async fn first_in_line() -> impl Drop {
    static LINE: Mutex<Option<oneshot::Receiver<()>>> = Mutex::new(None);
    let (turn, next) = oneshot::channel();
    let ahead = lock(&LINE).replace(next);
    if let Some(ahead) = ahead {
        // Its sender is never used, only dropped.
        let _ = ahead.await;
    }
    turn
}

/// The adapters that can run compute shaders, best first. The list is made once.
pub async fn adapters() -> &'static [Adapter] {
    static ADAPTERS: OnceLock<Vec<Adapter>> = OnceLock::new();
    let _alone = first_in_line().await;
    if let Some(adapters) = ADAPTERS.get() {
        return adapters;
    }
    let found = enumerate().await;
    let mut adapters: Vec<Adapter> = found.into_iter().map(Adapter::new).collect();
    adapters.sort_by_key(|adapter| {
        let kind = match adapter.info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        };
        // DX12 has no native doubles here, and may fall back to a fragile shader compiler.
        (kind, adapter.info.backend == Backend::Dx12)
    });
    ADAPTERS.get_or_init(|| adapters)
}

async fn enumerate() -> Vec<wgpu::Adapter> {
    if cfg!(not(target_family = "wasm")) {
        return INSTANCE.enumerate_adapters(wgpu::Backends::PRIMARY).await;
    }
    // A browser offers one, and unless it is asked for the fastest, a laptop's is its integrated GPU.
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    INSTANCE.request_adapter(&options).await.into_iter().collect()
}

impl Adapter {
    fn new(inner: wgpu::Adapter) -> Self {
        Self { info: inner.get_info(), inner, lent: None }
    }

    pub fn lending(inner: &wgpu::Adapter, device: &wgpu::Device) -> Result<Self> {
        let (has, least) = (device.limits(), Limits::default());
        let needed = |limits: &Limits| {
            [
                limits.max_storage_buffers_per_shader_stage,
                limits.max_compute_invocations_per_workgroup,
                limits.max_compute_workgroup_size_x,
                limits.max_compute_workgroup_storage_size,
                limits.max_compute_workgroups_per_dimension,
            ]
        };
        if needed(&has).iter().zip(needed(&least)).any(|(&has, least)| has < least)
            || has.max_storage_buffer_binding_size.min(has.max_buffer_size)
                < least.max_storage_buffer_binding_size
        {
            bail!(Unsupported, "from_wgpu: the device needs wgpu's default limits, or better ones");
        }
        if device.adapter_info() != inner.get_info() {
            bail!(Device, "from_wgpu: the device was not opened on that adapter");
        }
        Ok(Self { lent: Some(device.clone()), ..Self::new(inner.clone()) })
    }

    pub(super) async fn open(&self, profile: Profile) -> Result<(wgpu::Device, wgpu::Queue)> {
        if let Some(device) = &self.lent {
            return Ok((device.clone(), device.queue()));
        }
        // In a browser an adapter opens only one device.
        let unused = match cfg!(target_family = "wasm") {
            true => enumerate().await.pop(),
            false => Some(self.inner.clone()),
        };
        let unused = unused.ok_or_else(|| error!(Device, "the browser no longer offers a GPU"))?;
        let caches_pipelines = unused.features() & Features::PIPELINE_CACHE;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: self.features(profile) | caches_pipelines,
            required_limits: self.limits(profile),
            // SAFETY: the only such feature asked for is cooperative matrices, which one kernel uses,
            // in a configuration that the adapter lists.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        };
        (unused.request_device(&descriptor).await)
            .map_err(|fault| error!(Device, "cannot open {}: {fault}", self.description()))
    }

    pub(super) fn is_lent(&self) -> bool {
        self.lent.is_some()
    }

    /// Whether work could fail with no word of it. Vulkan and browsers report a loss before any result.
    /// The owner of a lent device may take those reports over, and the weaker profiles stand in for Metal.
    pub(super) fn needs_tally(&self, profile: Profile) -> bool {
        match self.info.backend {
            _ if self.is_lent() => true,
            Backend::BrowserWebGpu => false,
            Backend::Vulkan => profile != Profile::Full,
            _ => true,
        }
    }

    fn offered(&self) -> Features {
        self.lent.as_ref().map_or_else(|| self.inner.features(), wgpu::Device::features)
    }

    pub fn description(&self) -> &str {
        &self.info.name
    }

    pub fn api(&self) -> &'static str {
        self.info.backend.to_str()
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    /// Whether a thread's loops end after 65,535 rounds, as lavapipe's do. Windows's WARP has no such limit.
    pub(super) fn limits_loops(&self) -> bool {
        self.is_software() && self.info.backend != Backend::Dx12
    }

    /// A browser does not say, and reports a failed allocation too late to recover from it.
    pub fn shares_host_memory(&self) -> bool {
        cfg!(target_family = "wasm")
            || self.is_software()
            || self.info.device_type == DeviceType::IntegratedGpu
    }

    /// The bytes of a card's memory. wgpu does not say, so this asks Vulkan.
    #[cfg(any(windows, target_os = "linux"))]
    pub fn own_memory(&self) -> Option<usize> {
        const DEVICE_LOCAL: u32 = 1;
        // SAFETY: the handles are only read, while the guard keeps them alive.
        let memory = unsafe {
            let vulkan = self.inner.as_hal::<wgpu::hal::api::Vulkan>()?;
            let instance = vulkan.shared_instance().raw_instance();
            instance.get_physical_device_memory_properties(vulkan.raw_physical_device())
        };
        let heaps = memory.memory_heaps_as_slice().iter();
        let local = heaps.filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0);
        local.map(|heap| heap.size as usize).max().filter(|_| !self.shares_host_memory())
    }

    #[cfg(not(any(windows, target_os = "linux")))]
    pub fn own_memory(&self) -> Option<usize> {
        None
    }

    /// Simple instructions a second on a typical adapter of this kind. A guess and not a
    /// measurement, so that whatever it decides is the same on every run.
    pub(super) fn speed(&self) -> f64 {
        match self.info.device_type {
            DeviceType::DiscreteGpu => 8e12,
            DeviceType::Cpu => 2e10,
            _ => 5e11,
        }
    }

    pub fn driver_version(&self) -> &str {
        if self.info.backend == Backend::Dx12 { &self.info.driver } else { &self.info.driver_info }
    }

    pub fn is_nvidia(&self) -> bool {
        self.info.vendor == NVIDIA
    }

    pub fn has_doubles(&self, profile: Profile) -> bool {
        self.features(profile).contains(DOUBLES)
    }

    /// Only on Vulkan have workgroups wider than 256 been seen to pay.
    pub(super) fn max_threads(&self, profile: Profile) -> usize {
        let limits = self.limits(profile);
        let offered = limits.max_compute_invocations_per_workgroup;
        let offered = offered.min(limits.max_compute_workgroup_size_x) as usize;
        if self.info.backend == Backend::Vulkan { offered } else { offered.min(256) }
    }

    /// The size of its subgroups, where reductions may shuffle within them.
    pub(super) fn subgroup(&self, profile: Profile) -> Option<usize> {
        let is_usable = profile == Profile::Full
            && self.info.backend == Backend::Vulkan
            && self.offered().contains(Features::SUBGROUP);
        self.only_subgroup_size().filter(|_| is_usable)
    }

    /// Its largest square matrices of f16 that add into f32.
    pub(super) fn cooperative(&self, profile: Profile) -> Option<Cooperative> {
        let is_usable = profile == Profile::Full && self.offered().contains(COOPERATIVE);
        let kinds = self.inner.cooperative_matrix_properties();
        let size_for = |operands| {
            let squares = kinds.iter().filter(|kind| {
                (kind.ab_type, kind.cr_type) == (operands, CooperativeScalarType::F32)
                    && [kind.n_size, kind.k_size] == [kind.m_size; 2]
            });
            squares.map(|kind| kind.m_size as usize).max()
        };
        let size = size_for(CooperativeScalarType::F16).filter(|_| is_usable)?;
        // Only Apple's are known to keep every bit of an f32 operand.
        let is_metal = self.info.backend == Backend::Metal;
        let takes_singles = is_metal && size_for(CooperativeScalarType::F32) == Some(size);
        let subgroup = self.only_subgroup_size()?;
        Some(Cooperative { size, subgroup, takes_singles, loads_vectors: !is_metal })
    }

    /// Kernels find a thread's subgroup, and its place there, by its number.
    fn only_subgroup_size(&self) -> Option<usize> {
        let (least, greatest) = (self.info.subgroup_min_size, self.info.subgroup_max_size);
        match self.info.backend {
            // wgpu reports one range for every Mac.
            Backend::Metal => self.info.name.starts_with("Apple M").then_some(APPLE_SUBGROUP),
            Backend::Vulkan => (least == greatest).then_some(least as usize),
            _ => None,
        }
    }

    pub(super) fn features(&self, profile: Profile) -> Features {
        let offered = self.offered();
        let mut features = Features::empty();
        if profile != Profile::Baseline && self.info.backend != Backend::BrowserWebGpu {
            features |= offered & Features::IMMEDIATES;
            if self.info.backend == Backend::Vulkan && offered.contains(DOUBLES) {
                features |= DOUBLES;
            }
        }
        features.set(Features::SUBGROUP, self.subgroup(profile).is_some());
        features.set(COOPERATIVE, self.cooperative(profile).is_some());
        features
    }

    pub(super) fn limits(&self, profile: Profile) -> Limits {
        let offered = self.lent.as_ref().map_or_else(|| self.inner.limits(), wgpu::Device::limits);
        if matches!(profile, Profile::Baseline | Profile::SmallPages) {
            return Limits::default().or_worse_values_from(&offered);
        }
        // The parameters take one more of the bindings that Metal shares among all buffers.
        let storage_buffers = (offered.max_storage_buffers_per_shader_stage)
            .min(offered.max_buffers_and_acceleration_structures_per_shader_stage - 1)
            .min(MAX_STORAGE_BUFFERS);
        let has_immediates = self.features(profile).contains(Features::IMMEDIATES);
        Limits {
            max_storage_buffers_per_shader_stage: storage_buffers,
            max_immediate_size: match has_immediates {
                true => offered.max_immediate_size.min(MAX_IMMEDIATE_BYTES),
                false => 0,
            },
            ..offered
        }
    }
}
