//! Runs any WGSL through the lowering pass, on an adapter opened with no optional feature.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use std::sync::LazyLock;
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

static GPU: LazyLock<(wgpu::Device, wgpu::Queue)> = LazyLock::new(|| {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = pollster::block_on(instance.request_adapter(&options)).expect("an adapter");
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
});

pub fn lower(source: &str) -> Result<(naga::Module, ModuleInfo), anygpu_shaders::Unsupported> {
    let source = format!("enable wgpu_f64;\n{source}");
    let module = naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|fault| panic!("{}", fault.emit_to_string(&source)));
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
    anygpu_shaders::emulate_64_bit(&module, &info)
}

/// A lowered shader as the text that a browser gets. The text loses what only the IR can say.
pub fn lowered_wgsl(source: &str) -> String {
    let (module, info) = lower(source).unwrap();
    naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty()).unwrap()
}

/// Binding 0 is read and binding 1 written. A shader may also have the input as a uniform, at 2.
pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    has_uniform: bool,
}

impl Kernel {
    pub fn new(source: &str) -> Self {
        let (device, _) = &*GPU;
        let text = lowered_wgsl(source);
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(text.into()),
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { pipeline, has_uniform: source.contains("var<uniform>") }
    }

    pub fn run(&self, input: &[u64], output_len: usize, groups: usize) -> Vec<u64> {
        let (device, queue) = &*GPU;
        let buffer = |contents: &[u64], usage| {
            let contents = bytemuck::cast_slice(contents);
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let zeros = vec![0; output_len];
        let input = buffer(input, BufferUsages::STORAGE | BufferUsages::UNIFORM);
        let output = buffer(&zeros, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let staging = buffer(&zeros, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let bound = [&input, &output].into_iter().chain(self.has_uniform.then_some(&input));
        let entry = |(buffer, binding)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::Buffer::as_entire_binding(buffer),
        };
        let entries: Vec<_> = bound.zip(0..).map(entry).collect();
        let layout = self.pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(groups as u32, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&output, 0, &staging, 0, None);
        queue.submit([encoder.finish()]);
        let (sender, mapped) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        mapped.recv().unwrap().unwrap();
        bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).unwrap()[..])
    }
}
