//! Runs plans. Kernels are sent without waiting; only a host step waits.

use super::node::{Node, State};
use super::snapshot::{OVERWRITING, Snapshot};
use crate::device::{Backend, Buffer, Device, SharedBuffer};
use crate::error::{Error, ErrorKind, Result, error};
use crate::graph::{Graph, NodeId, Scalar};
use crate::plan::{self, Action, Kernel, Plan, Step};
use crate::support::cache::Cache;
use crate::support::stats::{KERNELS, PLANS};
use crate::{cpu, gpu};
use smallvec::SmallVec;
use std::sync::{Arc, LazyLock, PoisonError};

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
/// After an error every node still has its value, or the means to compute it.
pub async fn compute(wanted: &[&Arc<Node>]) -> Result<()> {
    if wanted.iter().all(|node| node.backlog().is_none()) {
        return Ok(());
    }
    let mut snapshot = Snapshot::of(wanted);
    let executable = PLANS_CACHED.get_or_make(&snapshot.graph, || prepare(&snapshot))?;
    let Executable { plan, code } = &*executable;

    let mut next = 0;
    while let Some(step) = plan.steps.get(next) {
        next += match &step.action {
            Action::Kernel(_) => snapshot.launch(&plan.steps[next..], &code[next..])?,
            Action::Transfer => snapshot.transfer(step).await.map(|()| 1)?,
            Action::Assert(message) => snapshot.assert(step, message).await.map(|()| 1)?,
        };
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
            let (dtype, len) = kernel.output_size(output);
            device.check_size(dtype, len)?;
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
                    if !self.overwrite(step, kernel, code, batch.as_mut())? {
                        let outputs = self.allocate_outputs(step, kernel)?;
                        self.launch_one(step, (kernel, code), outputs, batch.as_mut())?;
                    }
                }
                _ => break,
            }
            KERNELS.add(1);
            launched += 1;
        }
        batch.as_mut().map_or(Ok(()), gpu::Batch::submit)?;
        Ok(launched)
    }

    fn allocate_outputs(&self, step: &Step, kernel: &Kernel) -> Result<Vec<Buffer>> {
        let sizes = kernel.outputs.iter().map(|output| kernel.output_size(output));
        sizes.map(|(dtype, len)| self.device_of(step).allocate(dtype, len)).collect()
    }

    /// Runs a step in the buffer of the input that it replaces, if it has one and nothing else holds
    /// that. Says whether it did.
    fn overwrite(
        &mut self,
        step: &Step,
        kernel: &Kernel,
        code: &Code,
        mut batch: Option<&mut gpu::Batch>,
    ) -> Result<bool> {
        let Some(base) = step.overwrites else { return Ok(false) };
        let _alone = OVERWRITING.write().unwrap_or_else(PoisonError::into_inner);
        let node_holds_it = matches!(&*self.nodes[base].state(),
            State::Stored(buffer) if Arc::ptr_eq(buffer, self.buffer(base)));
        if Arc::strong_count(self.buffer(base)) > 1 + usize::from(node_holds_it) {
            return Ok(false);
        }
        if node_holds_it {
            // Nothing will read this.
            *self.nodes[base].state() = State::Constant(Scalar::default());
        }
        let buffer = self.buffers[base].take().and_then(Arc::into_inner).expect("held only here");
        self.launch_one(step, (kernel, code), vec![buffer], batch.as_deref_mut())?;
        if node_holds_it {
            // The old value is gone, so all that came of it must survive a failure of a later step.
            batch.map_or(Ok(()), gpu::Batch::submit)?;
            for (node, buffer) in self.nodes.iter().zip(&self.buffers) {
                buffer.iter().for_each(|buffer| node.store(buffer.clone()));
            }
        }
        Ok(true)
    }

    /// An input that has no buffer is the base that the output already holds.
    fn launch_one(
        &mut self,
        step: &Step,
        (kernel, code): (&Kernel, &Code),
        mut outputs: Vec<Buffer>,
        batch: Option<&mut gpu::Batch>,
    ) -> Result<()> {
        let scalars: SmallVec<[Scalar; 8]> =
            step.scalars.iter().map(|&id| self.scalars[id]).collect();
        let inputs = step.inputs.iter().map(|&id| self.buffers[id].as_deref());
        match (code, self.device_of(step).backend(), batch) {
            (Code::Gpu(code), _, Some(batch)) => {
                let buffers = inputs.chain(outputs.iter().map(Some));
                let buffers: SmallVec<[_; 8]> =
                    buffers.map(|buffer| buffer.map(Buffer::on_gpu)).collect();
                batch.launch(code, &buffers, &scalars)?;
            }
            (Code::Cpu(code), Backend::Cpu(cpu), _) => {
                let inputs: Vec<&[u8]> =
                    inputs.map(|buffer| buffer.map_or(&[][..], |buffer| buffer.on_cpu())).collect();
                let mut outputs: Vec<_> = outputs.iter_mut().map(Buffer::on_cpu_mut).collect();
                cpu.run((kernel, code), &inputs, &scalars, &mut outputs)?;
            }
            _ => unreachable!("a step is compiled for its own device"),
        }
        self.complete(step, outputs.into_iter().map(Arc::new));
        Ok(())
    }

    async fn download(&self, id: NodeId) -> Result<Vec<u8>> {
        let (node, mut bytes) = (&self.nodes[id], Vec::new());
        let size = node.len * node.dtype.width();
        bytes.try_reserve_exact(size).map_err(|fault| error!(OutOfMemory, "to_device: {fault}"))?;
        let mut receive = |chunk: &[u8]| bytes.extend_from_slice(chunk);
        node.device.download(self.buffer(id), 0..size, &mut receive).await?;
        Ok(bytes)
    }

    async fn transfer(&mut self, step: &Step) -> Result<()> {
        let (source, target) = (&self.nodes[step.inputs[0]], self.device_of(step));
        target.check_size(source.dtype, source.len)?;
        let buffer = target.upload(source.dtype, &self.download(step.inputs[0]).await?)?;
        self.complete(step, [Arc::new(buffer)]);
        Ok(())
    }

    async fn assert(&mut self, step: &Step, message: &str) -> Result<()> {
        if self.download(step.inputs[0]).await?.iter().any(|&byte| byte != 0) {
            return Err(Error::new(ErrorKind::Value, message));
        }
        self.complete(step, [self.buffer(step.inputs[0]).clone()]);
        Ok(())
    }

    fn complete(&mut self, step: &Step, outputs: impl IntoIterator<Item = SharedBuffer>) {
        for (&id, buffer) in step.outputs.iter().zip(outputs) {
            self.buffers[id] = Some(buffer);
        }
        for &id in &step.released {
            self.buffers[id] = None;
        }
    }
}
