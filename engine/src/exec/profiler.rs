//! Times the steps that a thread runs.

use super::explain::{StepReport, report};
use crate::error::Result;
use crate::graph::Graph;
use crate::plan::Step;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::time::{Duration, Instant};

thread_local! {
    /// `Some` while a [`Profiler`] lives.
    static RECORD: RefCell<Option<Vec<(StepReport, Duration)>>> = const { RefCell::new(None) };
}

/// While it lives, each step that this thread runs is waited for and timed. So a time includes a
/// round trip to the device, and the whole runs more slowly than it otherwise would.
#[derive(Debug)]
pub struct Profiler {
    /// What the one that this interrupts has recorded.
    outer: Option<Vec<(StepReport, Duration)>>,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Profiler {
    /// Begins to record. A browser has no clock for this.
    #[cfg(not(target_family = "wasm"))]
    pub fn start() -> Self {
        Self { outer: RECORD.replace(Some(Vec::new())), stays_on_its_thread: PhantomData }
    }

    /// The steps so far, in the order in which they ran.
    pub fn steps(&self) -> Vec<(StepReport, Duration)> {
        RECORD.with_borrow(|record| record.clone().unwrap_or_default())
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        let own = RECORD.take().unwrap_or_default();
        RECORD.set(self.outer.take().map(|outer| [outer, own].concat()));
    }
}

pub struct Timer(StepReport, Instant);

impl Timer {
    pub fn is_on() -> bool {
        RECORD.with_borrow(Option::is_some)
    }

    /// `None` unless this thread is being profiled.
    pub async fn start(graph: &Graph, step: &Step) -> Result<Option<Self>> {
        if !Self::is_on() {
            return Ok(None);
        }
        let report = report(graph, step)?;
        report.device.finish().await?;
        Ok(Some(Self(report, Instant::now())))
    }

    pub async fn stop(self) -> Result<()> {
        self.0.device.finish().await?;
        let timed = (self.0, self.1.elapsed());
        RECORD.with_borrow_mut(|record| record.iter_mut().for_each(|all| all.push(timed.clone())));
        Ok(())
    }
}
