//! Ending a long call early, when the caller asks for that.

use crate::error::{Result, bail};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;
use web_time::Instant;

/// The caller is asked this often, so no wait should go longer without a [`check`].
pub const INTERVAL: Duration = Duration::from_millis(50);

struct Watch {
    should_stop: Rc<dyn Fn() -> bool>,
    /// Unset until the first check, so that a short call never reads the clock.
    asked_at: Option<Instant>,
}

thread_local!(static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) });

fn watching<T>(watch: Option<Watch>, work: impl FnOnce() -> T) -> T {
    struct Outer(Option<Watch>);
    impl Drop for Outer {
        fn drop(&mut self) {
            WATCH.set(self.0.take());
        }
    }
    let _outer = Outer(WATCH.replace(watch));
    work()
}

/// Runs `work`, in which a long call on this thread asks `should_stop` about twenty times a second,
/// and fails with [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted) if it says so.
///
/// Every array keeps its value, or the means to compute it. What a device has begun may run on in the
/// background. `should_stop` must not use anygpu, since it may be called while a device is locked.
///
/// ```
/// use anygpu::{Array, DType, Device, ErrorKind};
///
/// let x = Array::linspace(0.0, 1.0, 1 << 20, DType::F32, Device::cpu())?;
/// let slow = (x.insert_axis(1)? * &x)?.exp()?.sum(..)?;
/// let outcome = anygpu::interruptible(|| true, || slow.to_scalar::<f32>());
/// assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Interrupted);
/// # Ok::<(), anygpu::Error>(())
/// ```
#[cfg(not(target_family = "wasm"))]
pub fn interruptible<T>(should_stop: impl Fn() -> bool + 'static, work: impl FnOnce() -> T) -> T {
    watching(Some(Watch { should_stop: Rc::new(should_stop), asked_at: None }), work)
}

/// For work that would lose a value if it were left half done.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    watching(None, work)
}

/// Fails if the caller wants to stop.
pub fn check() -> Result<()> {
    let due = WATCH.with_borrow_mut(|watch| {
        let (Watch { should_stop, asked_at }, now) = (watch.as_mut()?, Instant::now());
        (now - *asked_at.get_or_insert(now) >= INTERVAL).then(|| {
            *asked_at = Some(now);
            should_stop.clone()
        })
    });
    if due.is_some_and(|should_stop| should_stop()) {
        bail!(Interrupted, "the call was interrupted");
    }
    Ok(())
}

#[cfg(not(target_family = "wasm"))]
pub use native::{abandonable, is_watched};

#[cfg(not(target_family = "wasm"))]
mod native {
    use super::{INTERVAL, Result, WATCH, check};
    use crate::error::error;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::sync::{Arc, mpsc};

    /// As a main thread has, since a driver's compiler recurses.
    const STACK_BYTES: usize = 8 << 20;

    pub fn is_watched() -> bool {
        WATCH.with_borrow(Option::is_some)
    }

    /// Runs work that cannot check for itself on another thread, so that this one can. The flag tells
    /// it when nobody waits for it any more.
    pub fn abandonable<T: Send + 'static>(
        work: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (is_abandoned, (running, ended)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
        let flag = is_abandoned.clone();
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let _running: mpsc::Sender<()> = running;
            work(&flag)
        });
        let thread = thread.map_err(|fault| error!(OutOfMemory, "no thread can start: {fault}"))?;
        while ended.recv_timeout(INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
            check().inspect_err(|_| is_abandoned.store(true, Relaxed))?;
        }
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
