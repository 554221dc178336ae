//! A graph with its plan, and with each kernel compiled for its device.

use crate::device::{Backend, Device};
use crate::error::Result;
use crate::graph::Graph;
use crate::plan::{self, Action, Plan, Step};
use crate::support::cache::Cache;
use crate::support::stats::PLANS;
use crate::{cpu, gpu};
use std::sync::{Arc, LazyLock};

static CACHE: LazyLock<Cache<Graph, Executable>> = LazyLock::new(|| Cache::new(128));

pub struct Executable {
    pub graph: Graph,
    pub plan: Plan,
    /// For each step: where its outputs are, and its code.
    pub code: Vec<(Device, Code)>,
}

pub enum Code {
    Cpu(cpu::Compiled),
    Gpu(gpu::Compiled),
    Custom(gpu::CompiledCustom),
    /// That of its body.
    Loop(Arc<Executable>),
    Host,
}

impl Executable {
    pub fn cached(graph: &Graph) -> Result<Arc<Self>> {
        CACHE.get_or_make(graph, || Self::new(graph.clone()))
    }

    pub fn new(graph: Graph) -> Result<Self> {
        let plan = plan::plan(&graph)?;
        PLANS.add(1);
        let placed = |step: &Step| {
            let device = Device::at(graph.nodes[step.outputs[0]].place);
            Ok((device, compile(&step.action, device)?))
        };
        let code = plan.steps.iter().map(placed).collect::<Result<_>>()?;
        Ok(Self { graph, plan, code })
    }
}

fn compile(action: &Action, device: Device) -> Result<Code> {
    let kernel = match action {
        Action::Kernel(kernel) => kernel,
        Action::Loop(looped) => return Executable::cached(&looped.body.graph).map(Code::Loop),
        Action::Custom(call) => {
            return device
                .gpu()
                .expect("it was sent to one")
                .compile_custom(call)
                .map(Code::Custom);
        }
        _ => return Ok(Code::Host),
    };
    for output in &kernel.outputs {
        let (dtype, len) = kernel.output_size(output);
        device.check_size(dtype, len)?;
    }
    match device.backend() {
        Backend::Cpu(_) => Ok(Code::Cpu(cpu::compile(kernel))),
        Backend::Gpu(gpu) => gpu.compile(kernel).map(Code::Gpu),
    }
}
