//! Compiling and launching the kernels that users write.

use super::batch::{Batch, MAX_GRID_SIDE};
use super::pipeline::{Pipeline, in_driver};
use super::translate::{Language, Module, ShaderCode};
use super::{Buffer, Gpu};
use crate::error::{Result, bail};
use crate::graph::{BoundArray, CustomCall, CustomShader, Scalar};
use std::sync::Arc;
use wgpu::BufferBindingType;

/// A binding has room for at least one item, and the largest is four doubles.
const EMPTY_BINDING_BYTES: usize = 32;
const MAX_DISPATCHED_GROUPS: usize = MAX_GRID_SIDE * MAX_GRID_SIDE;

pub struct CompiledCustom(Arc<Pipeline>);

pub enum ScalarArgument<'a> {
    Known(Scalar),
    Stored(&'a Buffer),
}

impl Gpu {
    /// Whether a thread's loops end, silently, after 65,535 rounds in all.
    pub fn limits_loops(&self) -> bool {
        self.capabilities.limits_loops
    }

    /// Says why a shader cannot run here, without compiling it.
    pub fn check_custom(&self, shader: &CustomShader) -> Result<()> {
        let (limits, size) = (self.device.limits(), shader.workgroup_size);
        let sides = [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ];
        let threads = limits.max_compute_invocations_per_workgroup as usize;
        if size.iter().zip(sides).any(|(&side, limit)| side > limit as usize)
            || size.iter().product::<usize>() > threads
        {
            bail!(
                Unsupported,
                "its workgroup size is {size:?}, and the limits on this GPU are {sides:?} and \
                 {threads} threads in all"
            );
        }
        let (bytes, limit) = (shader.workgroup_bytes, self.capabilities.workgroup_bytes);
        if bytes > limit {
            bail!(
                Unsupported,
                "it has {bytes} bytes of workgroup memory, and the limit on this GPU is {limit}"
            );
        }
        Module::of_custom(shader, self.has_doubles()).map(drop)
    }

    pub fn compile_custom(&'static self, call: &Arc<CustomCall>) -> Result<CompiledCustom> {
        let build = move |call: &CustomCall| {
            let storage = call.arrays.iter().flat_map(|array| {
                let kind = BufferBindingType::Storage { read_only: !array.is_output };
                std::iter::repeat_n(kind, array.pages(self.page_bytes()))
            });
            let kinds = storage.chain([BufferBindingType::Uniform]).collect();
            let module = Module::of_custom(&call.shader, self.has_doubles())?;
            self.pipeline(module, kinds, 0, false)
        };
        let (is_known, call) = (self.pipelines.has(&call.shader.key), call.clone());
        let cached = move || self.pipelines.get_or_make(&call.shader.key, || build(&call));
        if is_known { cached() } else { in_driver(move |_| cached()) }.map(CompiledCustom)
    }

    /// Each page of an array, without the room that the pool left after it.
    fn bindings<'a>(
        &self,
        (array, buffer): (&BoundArray, &'a Buffer),
    ) -> impl Iterator<Item = wgpu::BindingResource<'a>> + use<'a> {
        let bytes = if array.len == 0 { EMPTY_BINDING_BYTES } else { array.bytes() };
        let page_bytes = self.page_bytes();
        buffer.iter().enumerate().map(move |(page, buffer)| {
            let size = wgpu::BufferSize::new(page_bytes.min(bytes - page * page_bytes) as u64);
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size })
        })
    }
}

impl Batch<'_> {
    pub fn clear(&mut self, buffer: &Buffer) {
        for page in buffer {
            self.encoder().clear_buffer(page, 0, None);
        }
    }

    /// `buffers` are those of the call's arrays, and hold what the kernel begins with.
    pub fn launch_custom(
        &mut self,
        (call, CompiledCustom(pipeline)): (&CustomCall, &CompiledCustom),
        buffers: &[&Buffer],
        scalars: &[ScalarArgument],
    ) -> Result<()> {
        let (gpu, shader) = (self.gpu, &call.shader);
        let groups = [0, 1, 2].map(|axis| call.threads[axis].div_ceil(shader.workgroup_size[axis]));
        let grid = [0, 0].into_iter().chain(groups).chain(call.threads).map(|word| word as u32);
        let known = scalars.iter().flat_map(|scalar| match scalar {
            ScalarArgument::Known(Scalar(bits)) => [*bits as u32, (bits >> 32) as u32],
            ScalarArgument::Stored(_) => [0; 2],
        });
        let lens = call.arrays.iter().map(|array| array.len as u32);
        let mut words: Vec<u32> = grid.chain(known).chain(lens).collect();
        let arrays = call.arrays.iter().zip(buffers.iter().copied());
        let storage: Vec<_> = arrays.flat_map(|array| gpu.bindings(array)).collect();

        let group_work =
            shader.cost as u64 * shader.workgroup_size.iter().product::<usize>() as u64;
        let most_groups = (gpu.capabilities.max_work / group_work)
            .clamp(1, MAX_DISPATCHED_GROUPS as u64) as usize;
        let total: u64 = groups.iter().map(|&side| side as u64).product();
        for first in (0..total).step_by(most_groups) {
            let count = (total - first).min(most_groups as u64) as usize;
            (words[0], words[1]) = (first as u32, count as u32);
            self.make_room(4 * words.len(), count as u64 * group_work)?;
            let uniform = self.stage_params(bytemuck::cast_slice(&words));
            self.copy_scalars(call, scalars, &uniform);
            let group = gpu.bind_group(pipeline, &storage, Some(uniform));
            self.dispatch(pipeline, &group, None, count);
        }
        Ok(())
    }

    /// A scalar that was computed on the device joins the others there, so one shader takes both kinds.
    fn copy_scalars(
        &mut self,
        call: &CustomCall,
        scalars: &[ScalarArgument],
        params: &wgpu::BufferBinding,
    ) {
        for (number, (scalar, dtype)) in scalars.iter().zip(&call.scalars).enumerate() {
            let ScalarArgument::Stored(source) = scalar else { continue };
            let at = params.offset + 4 * (CustomShader::GRID_WORDS.len() + 2 * number) as u64;
            let bytes = dtype.width() as u64;
            self.encoder().copy_buffer_to_buffer(&source[0], 0, params.buffer, at, bytes);
        }
    }
}

/// The shader as `gpu` would run it.
pub fn custom_shader(shader: &CustomShader, gpu: &Gpu, language: Language) -> Result<ShaderCode> {
    let has_doubles = gpu.has_doubles() && !matches!(language, Language::Msl | Language::Hlsl);
    Module::of_custom(shader, has_doubles)?.translate(language)
}
