//! Device names, and the one instance of each open device.

use super::{Backend, Device, Opened};
use crate::cpu::{self, Cpu};
use crate::error::{Error, Result, bail, error};
use crate::gpu::{self, Adapter, Gpu, Profile};
use crate::graph::Place;
use crate::support::{lock, poll_once};
use std::sync::{LazyLock, Mutex};

/// The CPU has no such limit, but each input of a kernel is one more stream through the cache.
const CPU_MAX_BINDINGS: usize = 32;
const NAMES: &str = "cpu, gpu, gpu:N, vulkan, metal, dx12, cuda, default";

static CPU: LazyLock<Opened> = LazyLock::new(|| Opened {
    name: "cpu".to_owned(),
    description: cpu::description(),
    place: Place {
        device_id: 0,
        max_bindings: CPU_MAX_BINDINGS,
        page_bytes: HOST_MEMORY.with_swap,
        max_pages: 1,
        max_len: usize::MAX,
    },
    shares_host_memory: true,
    own_memory: None,
    backend: Backend::Cpu(Cpu::new(HOST_MEMORY.with_swap)),
});

/// The adapter's number and the profile, or `None` for a device that the user has lent.
type Key = Option<(usize, Profile)>;

static GPUS: Mutex<Vec<(Key, Device)>> = Mutex::new(Vec::new());

struct HostMemory {
    installed: usize,
    with_swap: usize,
}

#[cfg(not(target_family = "wasm"))]
static HOST_MEMORY: LazyLock<HostMemory> = LazyLock::new(|| {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let memory = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    let [installed, with_swap] = [memory, memory + system.total_swap()]
        .map(|bytes| usize::try_from(bytes).ok().filter(|&bytes| bytes > 0).unwrap_or(usize::MAX));
    HostMemory { installed, with_swap }
});

#[cfg(target_family = "wasm")]
static HOST_MEMORY: HostMemory =
    HostMemory { installed: isize::MAX as usize, with_swap: isize::MAX as usize };

/// One device that this machine has.
///
/// ```
/// use anygpu::Device;
///
/// let devices = Device::list()?;
/// assert!(devices.iter().any(|device| device.name == "cpu" && device.native_f64));
/// # Ok::<(), anygpu::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// `"cpu"` or `"gpu:N"`, which [`Device::open`] takes.
    pub name: String,
    /// The hardware, for people.
    pub description: String,
    /// `"cpu"`, `"vulkan"`, `"metal"`, `"dx12"` or `"webgpu"`.
    pub api: &'static str,
    /// The driver's own account of its version. Empty for the CPU.
    pub driver: String,
    /// A GPU that a driver imitates on the CPU. It is never the default.
    pub software: bool,
    /// Whether it computes f64 in hardware, under the profile in force. If not, it emulates it.
    pub native_f64: bool,
}

/// Waits for all the work that has been sent to any device. A program that may end with work in flight
/// should call this first, since a driver can crash if it is unloaded while busy.
#[cfg(not(target_family = "wasm"))]
pub fn finish() -> Result<()> {
    gpu::finish_compiling();
    let devices: Vec<Device> = lock(&GPUS).iter().map(|&(_, device)| device).collect();
    let working = devices.iter().filter(|device| !device.is_lost());
    // One device's failure is no reason to leave another busy.
    let outcomes: Vec<_> = working.map(|device| pollster::block_on(device.finish())).collect();
    outcomes.into_iter().collect()
}

impl Device {
    pub(crate) fn at(place: Place) -> Self {
        place.device_id.checked_sub(1).map_or(Self(&CPU), |number| lock(&GPUS)[number].1)
    }

    /// The CPU back end, which every machine has.
    pub fn cpu() -> Self {
        Self(&CPU)
    }

    /// Opens a device by name, with the profile that `ANYGPU_PROFILE` names.
    ///
    /// | Name | Meaning |
    /// |---|---|
    /// | `default` | `ANYGPU_DEVICE` if set, else the best hardware GPU, else the CPU |
    /// | `cpu` | The CPU back end |
    /// | `gpu`, `gpu:N` | The best adapter, even a software one; adapter N, counted from 0 |
    /// | `vulkan`, `metal`, `dx12` | The best adapter of that API |
    /// | `cuda` | The NVIDIA card |
    #[cfg(any(not(target_family = "wasm"), feature = "suspend"))]
    pub fn open(name: &str) -> Result<Self> {
        crate::support::block_on(Self::open_async(name))
    }

    /// As [`Device::open`], without blocking.
    pub async fn open_async(name: &str) -> Result<Self> {
        Self::open_with_async(name, profile_in_force()?).await
    }

    /// As [`Device::open`], with a given profile. One adapter under two profiles is two devices.
    #[cfg(any(not(target_family = "wasm"), feature = "suspend"))]
    pub fn open_with(name: &str, profile: Profile) -> Result<Self> {
        crate::support::block_on(Self::open_with_async(name, profile))
    }

    /// As [`Device::open_with`], without blocking.
    pub async fn open_with_async(name: &str, profile: Profile) -> Result<Self> {
        let adapter = match setting("ANYGPU_DEVICE").filter(|_| name == "default") {
            Some(name) => (adapter_named(&name).await)
                .map_err(|fault| Error::new(fault.kind(), format!("ANYGPU_DEVICE: {fault}")))?,
            None => adapter_named(name).await?,
        };
        match adapter {
            Some(number) => open_gpu(number, profile).await,
            None => Ok(Self::cpu()),
        }
    }

    /// Runs on a wgpu device of your own, such as a renderer's, with the features and limits that it has.
    /// [`Array::from_wgpu_buffer`](crate::Array::from_wgpu_buffer) and
    /// [`Array::copy_to_wgpu_buffer`](crate::Array::copy_to_wgpu_buffer) then exchange data on the GPU.
    ///
    /// It needs at least wgpu's default limits. `IMMEDIATES` and `SUBGROUP` make kernels quicker, and
    /// doubles are emulated unless it has `SHADER_F64` and `SHADER_INT64`.
    ///
    /// This sets the device's handlers of loss and of uncaptured errors, and either event then loses it
    /// for anygpu. You may set your own afterwards: work that did not run is still an error.
    /// Each call makes another `Device`, which holds the wgpu device until the process ends.
    ///
    /// ```no_run
    /// use anygpu::{Array, DType, Device, wgpu};
    ///
    /// fn double(adapter: &wgpu::Adapter, own: &wgpu::Device, points: &wgpu::Buffer) -> anygpu::Result<()> {
    ///     let device = Device::from_wgpu(adapter, own)?;
    ///     let x = Array::from_wgpu_buffer(points, DType::F32, &[1000, 3], device)?;
    ///     (x * 2)?.copy_to_wgpu_buffer(points)
    /// }
    /// ```
    pub fn from_wgpu(adapter: &wgpu::Adapter, device: &wgpu::Device) -> Result<Self> {
        let adapter = Adapter::lending(adapter, device)?;
        let mut opening = std::pin::pin!(register(&adapter, None));
        poll_once(&mut opening).expect("a device that is open already needs no wait")
    }

    /// Every GPU adapter, best first, and then the CPU.
    #[cfg(any(not(target_family = "wasm"), feature = "suspend"))]
    pub fn list() -> Result<Vec<DeviceInfo>> {
        crate::support::block_on(Self::list_async())
    }

    /// As [`Device::list`], without blocking.
    pub async fn list_async() -> Result<Vec<DeviceInfo>> {
        let profile = profile_in_force()?;
        let gpus = gpu::adapters().await.iter().enumerate().map(|(number, adapter)| DeviceInfo {
            name: format!("gpu:{number}"),
            description: adapter.description().to_owned(),
            api: adapter.api(),
            driver: adapter.driver_version().to_owned(),
            software: adapter.is_software(),
            native_f64: adapter.has_doubles(profile),
        });
        let (name, description) = (CPU.name.clone(), CPU.description.clone());
        let cpu = DeviceInfo {
            name,
            description,
            api: "cpu",
            driver: String::new(),
            software: false,
            native_f64: true,
        };
        Ok(gpus.chain([cpu]).collect())
    }
}

fn setting(variable: &str) -> Option<String> {
    std::env::var(variable).ok().filter(|value| !value.is_empty())
}

fn profile_in_force() -> Result<Profile> {
    match setting("ANYGPU_PROFILE").as_deref() {
        None | Some("full") => Ok(Profile::Full),
        Some("baseline") => Ok(Profile::Baseline),
        Some(other) => bail!(Device, "ANYGPU_PROFILE is {other:?}; it can be full or baseline"),
    }
}

/// The number of the adapter, or `None` for the CPU.
async fn adapter_named(name: &str) -> Result<Option<usize>> {
    let number = name.strip_prefix("gpu:").and_then(|number| number.parse::<usize>().ok());
    let is_meant: fn(&Adapter, &str) -> bool = match name {
        "cpu" => return Ok(None),
        "default" => return Ok(gpu::adapters().await.iter().position(|gpu| !gpu.is_software())),
        "cuda" => |adapter, _| adapter.is_nvidia(),
        "vulkan" | "metal" | "dx12" => |adapter, api| adapter.api() == api,
        _ if name == "gpu" || number.is_some() => |_, _| true,
        _ => bail!(Device, "unknown device {name:?}; the names are {NAMES}"),
    };
    let adapters = gpu::adapters().await;
    let found = (0..adapters.len())
        .find(|&n| number.is_none_or(|number| number == n) && is_meant(&adapters[n], name));
    found.map(Some).ok_or_else(|| {
        let listed =
            adapters.iter().zip(0..).map(|(gpu, n)| format!("gpu:{n} ({}), ", gpu.description()));
        let hint = if adapters.is_empty() { "only, since no GPU driver was found" } else { "" };
        let devices = format!("{}cpu {hint}", listed.collect::<String>());
        error!(Device, "there is no device {name:?} here; this machine has {}", devices.trim_end())
    })
}

async fn open_gpu(number: usize, profile: Profile) -> Result<Device> {
    let (adapter, key) = (&gpu::adapters().await[number], Some((number, profile)));
    let _alone = gpu::first_in_line().await;
    let latest = lock(&GPUS).iter().rfind(|(theirs, _)| *theirs == key).map(|&(_, device)| device);
    if let Some(device) = latest.filter(|device| !device.is_lost()) {
        return Ok(device);
    }
    let limit = latest.and_then(|lost| lost.memory_limit());
    latest.and_then(|lost| lost.gpu()).inspect(|gpu| gpu.release());
    let device = register(adapter, key).await?;
    device.set_memory_limit(limit);
    Ok(device)
}

async fn register(adapter: &Adapter, key: Key) -> Result<Device> {
    let budget = match adapter.api() {
        // Metal refuses no buffer. Past about this share, its commands fail instead.
        "metal" => HOST_MEMORY.installed / 3 * 2,
        _ if adapter.shares_host_memory() => HOST_MEMORY.with_swap,
        _ => usize::MAX,
    };
    let profile = key.map_or(Profile::Full, |(_, profile)| profile);
    let gpu = Gpu::open(adapter, profile, budget).await?;

    let mut gpus = lock(&GPUS);
    let suffix = if profile == Profile::Baseline { ", baseline profile" } else { "" };
    let device = Device(Box::leak(Box::new(Opened {
        name: key.map_or("wgpu".to_owned(), |(number, _)| format!("gpu:{number}")),
        description: format!("{}, {}{suffix}", adapter.description(), adapter.api()),
        place: Place {
            device_id: gpus.len() + 1,
            max_bindings: gpu.max_bindings(),
            page_bytes: gpu.page_bytes(),
            max_pages: gpu.max_pages(),
            max_len: gpu::MAX_INDEX,
        },
        shares_host_memory: adapter.shares_host_memory(),
        own_memory: adapter.own_memory(),
        backend: Backend::Gpu(Box::new(gpu)),
    })));
    gpus.push((key, device));
    Ok(device)
}
