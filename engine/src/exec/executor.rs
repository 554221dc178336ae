//! Runs plans. Kernels are sent without waiting; only a host step waits.

use super::node::{Node, State};
use super::snapshot::Snapshot;
use crate::device::{Backend, Buffer, Device, SharedBuffer};
use crate::error::{Result, error};
use crate::graph::{Graph, Scalar};
use crate::plan::{self, Action, Kernel, Plan, Step};
use crate::support::cache::Cache;
use crate::support::stats::{KERNELS, PLANS};
use crate::{cpu, gpu};
use smallvec::SmallVec;
use std::sync::{Arc, LazyLock};

static PLANS_CACHED: LazyLock<Cache<Graph, Executable>> = LazyLock::new(|| Cache::new(128));

struct Executable {
    plan: Plan,
    /// One for each step.
    code: Vec<Code>,
}

enum Code {
    Cpu(cpu::Compiled),
    Gpu(gpu::Compiled),
    Host,
}

/// Makes sure that these nodes are stored. A GPU may still be working on them when this returns.
/// After an error every node is as it was.
pub async fn compute(wanted: &[&Arc<Node>]) -> Result<()> {
    if wanted.iter().all(|node| node.backlog().is_none()) {
        return Ok(());
    }
    let mut snapshot = Snapshot::of(wanted);
    let executable = PLANS_CACHED.get_or_make(&snapshot.graph, || prepare(&snapshot))?;
    let Executable { plan, code } = &*executable;

    let mut next = 0;
    while let Some(step) = plan.steps.get(next) {
        if let Action::Transfer = step.action {
            snapshot.transfer(step).await?;
            next += 1;
        } else {
            next += snapshot.launch(&plan.steps[next..], &code[next..])?;
        }
    }

    for &id in &plan.kept {
        snapshot.nodes[id].store(snapshot.buffer(id).clone());
    }
    for node in &snapshot.nodes {
        if let State::Pending(recipe) = &mut *node.state() {
            recipe.times_computed = recipe.times_computed.saturating_add(1);
        }
    }
    Ok(())
}

fn prepare(snapshot: &Snapshot) -> Result<Executable> {
    let plan = plan::plan(&snapshot.graph)?;
    PLANS.add(1);
    let compile = |step: &Step| {
        let Action::Kernel(kernel) = &step.action else { return Ok(Code::Host) };
        let device = snapshot.device_of(step);
        for output in &kernel.outputs {
            device.check_size(kernel.output_bytes(output))?;
        }
        match device.backend() {
            Backend::Cpu(_) => Ok(Code::Cpu(cpu::compile(kernel))),
            Backend::Gpu(gpu) => gpu.compile(kernel).map(Code::Gpu),
        }
    };
    let code = plan.steps.iter().map(compile).collect::<Result<_>>()?;
    Ok(Executable { plan, code })
}

impl Snapshot {
    pub(super) fn device_of(&self, step: &Step) -> Device {
        self.nodes[step.outputs[0]].device
    }

    fn buffer(&self, id: usize) -> &SharedBuffer {
        self.buffers[id].as_ref().expect("the plan computes a node before it is read")
    }

    /// Launches the leading kernels that share a device, in one batch, and says how many they were.
    fn launch(&mut self, steps: &[Step], code: &[Code]) -> Result<usize> {
        let device = self.device_of(&steps[0]);
        let mut batch = device.gpu().map(gpu::Gpu::batch);
        let mut launched = 0;
        for (step, code) in steps.iter().zip(code) {
            match &step.action {
                Action::Kernel(kernel) if self.device_of(step) == device => {
                    let outputs = self.launch_one(step, kernel, code, batch.as_mut())?;
                    self.complete(step, outputs);
                }
                _ => break,
            }
            KERNELS.add(1);
            launched += 1;
        }
        batch.as_mut().map_or(Ok(()), gpu::Batch::submit)?;
        Ok(launched)
    }

    fn launch_one(
        &self,
        step: &Step,
        kernel: &Kernel,
        code: &Code,
        batch: Option<&mut gpu::Batch>,
    ) -> Result<Vec<Buffer>> {
        let device = self.device_of(step);
        let scalars: SmallVec<[Scalar; 8]> =
            step.scalars.iter().map(|&id| self.scalars[id]).collect();
        let inputs = step.inputs.iter().map(|&id| &**self.buffer(id));
        let outputs =
            kernel.outputs.iter().map(|output| device.allocate(kernel.output_bytes(output)));
        let mut outputs = outputs.collect::<Result<Vec<Buffer>>>()?;
        match (code, device.backend(), batch) {
            (Code::Gpu(code), _, Some(batch)) => {
                let buffers: SmallVec<[_; 8]> =
                    inputs.chain(&outputs).map(Buffer::on_gpu).collect();
                batch.launch(code, &buffers, &scalars)?;
            }
            (Code::Cpu(code), Backend::Cpu(cpu), _) => {
                let inputs: Vec<&[u8]> = inputs.map(|buffer| &buffer.on_cpu()[..]).collect();
                let mut outputs: Vec<_> = outputs.iter_mut().map(Buffer::on_cpu_mut).collect();
                cpu.run((kernel, code), &inputs, &scalars, &mut outputs)?;
            }
            _ => unreachable!("a step is compiled for its own device"),
        }
        Ok(outputs)
    }

    async fn transfer(&mut self, step: &Step) -> Result<()> {
        let source = &self.nodes[step.inputs[0]];
        let (size, target) = (source.len * source.dtype.width(), self.device_of(step));
        target.check_size(size)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size).map_err(|fault| error!(OutOfMemory, "to_device: {fault}"))?;
        let mut receive = |chunk: &[u8]| bytes.extend_from_slice(chunk);
        source.device.download(self.buffer(step.inputs[0]), 0..size, &mut receive).await?;
        self.complete(step, vec![target.upload(&bytes)?]);
        Ok(())
    }

    fn complete(&mut self, step: &Step, outputs: Vec<Buffer>) {
        for (&id, buffer) in step.outputs.iter().zip(outputs) {
            self.buffers[id] = Some(Arc::new(buffer));
        }
        for &id in &step.released {
            self.buffers[id] = None;
        }
    }
}
