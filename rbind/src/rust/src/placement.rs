//! Where arrays go when the user does not say.
//!
//! If the default device is a GPU that only emulates doubles, R's own types go to whichever of it
//! and the CPU is faster at them, and only narrower floats are sure to go there. The user did not choose
//! that split, so an array placed by it follows its partner and never raises the two-device error.

use crate::kind::Kind;
use anygpu::{DType, Device, Result};
use std::cell::Cell;

thread_local! {
    /// The default device, and whether the user named it.
    static DEFAULT: Cell<Option<(Device, bool)>> = const { Cell::new(None) };
    static FASTER_AT_DOUBLES: Cell<Option<(Device, Device)>> = const { Cell::new(None) };
}

#[derive(Clone, Copy)]
pub struct Site {
    pub device: Device,
    /// Whether the array moves to a partner on another device.
    pub follows: bool,
    /// Whether it stands for plain values, as an argument of a transformed function can. It then takes
    /// its partner's device and float dtype, as they would.
    pub is_plain: bool,
}

impl Site {
    fn named(device: Device) -> Self {
        Self { device, follows: false, is_plain: false }
    }

    /// By a name that the user gave.
    pub fn chosen(name: &str, kind: Kind) -> Result<Self> {
        if name == "default" {
            Self::default_for(kind)
        } else {
            Device::open(name).map(Self::named)
        }
    }

    pub fn default_for(kind: Kind) -> Result<Self> {
        let (device, named) = default()?;
        if named || !device.emulates(DType::F64) {
            return Ok(Self::named(device));
        }
        // Integers and logicals go with the doubles, which most arithmetic turns them into.
        let is_narrow_float = kind.is_floating() && kind.0.part() != DType::F64;
        let device = if is_narrow_float { device } else { faster_at_doubles(device)? };
        Ok(Self { device, follows: true, is_plain: false })
    }

    /// Where a result of this kind belongs, if it is computed here.
    pub fn for_result(self, kind: Kind) -> Result<Self> {
        if !self.follows || self.is_plain || !kind.is_floating() {
            return Ok(self);
        }
        // Naming a default later moves nothing that was placed before.
        Ok(Some(Self::default_for(kind)?).filter(|site| site.follows).unwrap_or(self))
    }
}

/// One that was lost is opened again.
fn default() -> Result<(Device, bool)> {
    let is_named = |name: String| !["", "default"].contains(&&*name);
    let default = match DEFAULT.get() {
        Some((device, named)) if device.is_lost() => (Device::open(device.name())?, named),
        Some(default) => return Ok(default),
        None => (Device::open("default")?, std::env::var("ANYGPU_DEVICE").is_ok_and(is_named)),
    };
    DEFAULT.set(Some(default));
    Ok(default)
}

pub fn default_device() -> Result<Device> {
    Ok(default()?.0)
}

/// Whether the default device is open, and has memory of its own.
pub fn default_is_a_card() -> bool {
    DEFAULT.get().is_some_and(|(device, _)| !device.shares_host_memory())
}

pub fn default_own_memory() -> Option<usize> {
    DEFAULT.get().and_then(|(device, _)| device.own_memory())
}

pub fn default_memory_limit() -> Option<usize> {
    DEFAULT.get().and_then(|(device, _)| device.memory_limit())
}

/// Returns a name that restores the earlier default. With `named` false, the device counts as
/// having been found and not chosen, which is how a test stands one in for a hardware GPU.
pub fn set_default(name: &str, named: bool) -> Result<&'static str> {
    let device = Device::open(name)?;
    let earlier = DEFAULT.replace((name != "default").then_some((device, named)));
    Ok(earlier.filter(|(_, named)| *named).map_or("default", |(device, _)| device.name()))
}

/// Runs some work with the default device at a site that the user chose.
pub fn with_default<T>(site: Site, work: impl FnOnce() -> T) -> T {
    if site.follows {
        return work();
    }
    let earlier = DEFAULT.replace(Some((site.device, true)));
    let result = work();
    DEFAULT.set(earlier);
    result
}

fn faster_at_doubles(gpu: Device) -> Result<Device> {
    // The two devices' sums differ in their last bits, so a close trial could change a result.
    if std::env::var_os("ANYGPU_TUNE").is_some_and(|setting| setting == "off") {
        return Ok(Device::cpu());
    }
    if let Some((_, faster)) = FASTER_AT_DOUBLES.get().filter(|(tried, _)| *tried == gpu) {
        return Ok(faster);
    }
    let faster = anygpu::fastest_device(DType::F64, &[Device::cpu(), gpu])?;
    FASTER_AT_DOUBLES.set(Some((gpu, faster)));
    Ok(faster)
}
