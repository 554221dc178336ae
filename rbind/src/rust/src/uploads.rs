//! Plain operands that went to a device lately, so that a loop sends each only once.
//!
//! They are known by a hash of their values, since R, and any C code, may change a vector in place.

use crate::kind::{Kind, RType};
use crate::object::Object;
use crate::vector::Vector;
use anygpu::{Device, Result};
use std::cell::RefCell;
use std::time::{Duration, Instant};

/// Smaller operands are quick to send, and more often equal by chance.
const LEAST_BYTES: usize = 1 << 10;
/// The number and the bytes of those that are kept, though the latest [`ALWAYS_KEPT`] may be of any size.
const ROOM: (usize, usize) = (64, 256 << 20);
const ALWAYS_KEPT: usize = 2;
/// Those that came back after they were dropped have room of their own. A loop with a little more
/// than fits would otherwise always have just dropped the one that it needs.
const ROOM_FOR_RETURNED: (usize, usize) = (MOST_KNOWN, 2 << 30);
const MOST_KNOWN: usize = 256;
/// Beside a step this long, an upload is not worth the memory that would save it.
const PATIENCE: Duration = Duration::from_secs(10);

struct Upload {
    source: (u128, RType, Kind, Device),
    /// `None` once it has been dropped.
    vector: Option<Vector>,
    has_returned: bool,
    used_at: Instant,
}

thread_local! {
    /// The latest used first. Never dropped: a device may be gone by the time that the thread ends.
    static UPLOADS: &'static RefCell<Vec<Upload>> = Box::leak(Box::default());
}

/// The values of `x` on a device.
pub fn shared(x: &Object, kind: Kind, shape: &[usize], device: Device) -> Result<Vector> {
    let values = x.values()?;
    if values.bytes().len() < LEAST_BYTES {
        return values.upload(kind, shape, device);
    }
    let source = (values.hash(), x.r_type, kind, device);
    let known = UPLOADS.with(|uploads| {
        let mut uploads = uploads.borrow_mut();
        let position = uploads.iter().position(|upload| upload.source == source);
        position.map(|position| uploads.remove(position))
    });
    let has_returned =
        known.as_ref().is_some_and(|known| known.has_returned || known.vector.is_none());
    let kept = known.and_then(|known| known.vector);
    let vector = kept.map_or_else(|| values.upload(kind, shape, device), Ok)?;
    keep(Upload { source, vector: Some(vector.clone()), has_returned, used_at: Instant::now() });
    Ok(vector.with(vector.array.reshape(shape)?))
}

fn keep(latest: Upload) {
    UPLOADS.with(|uploads| {
        let mut uploads = uploads.borrow_mut();
        uploads.insert(0, latest);
        uploads.truncate(MOST_KNOWN);
        let mut rooms = [ROOM, ROOM_FOR_RETURNED];
        for (n, upload) in uploads.iter_mut().enumerate() {
            let Some(Vector { array, .. }) = &upload.vector else { continue };
            let size = array.len() * array.dtype().width();
            let (count, bytes) = &mut rooms[usize::from(upload.has_returned)];
            if n >= ALWAYS_KEPT && (*count == 0 || *bytes < size) {
                upload.vector = None;
            }
            (*count, *bytes) = (count.saturating_sub(1), bytes.saturating_sub(size));
        }
    });
}

pub fn forget_idle() {
    UPLOADS.with(|uploads| {
        let mut uploads = uploads.borrow_mut();
        while uploads.pop_if(|upload| upload.used_at.elapsed() > PATIENCE).is_some() {}
    });
}

pub fn forget_all() {
    UPLOADS.with(|uploads| uploads.borrow_mut().clear());
}
