//! Kernels that users write in WGSL.
//!
//! [`definition`] reflects a source once. A call matches its [`arguments`], settles its [`threads`]
//! and its [`binding`], and finds the [`shader`] for that signature, whose bounds are [`guard`]'s.

mod analysis;
mod arguments;
mod binding;
mod definition;
mod guard;
mod interface;
mod outline;
mod parse;
mod places;
mod rebuild;
mod shader;
mod source;
mod threads;
mod tokens;

pub use interface::{Declared, Parameter, Role};

use crate::array::{Array, Operand};
use crate::device::Device;
use crate::error::{Error, Result, bail, error};
use crate::graph::{CustomCall, CustomShader, DType, Literal};
use crate::support::cache::Cache;
use crate::support::wait_if_able;
use arguments::Argument;
use definition::Definition;
use shader::Signature;
use source::Source;
use std::fmt;
use std::sync::Arc;

const SIGNATURES_CACHED: usize = 32;
const HOW_TO_GET_AN_ADAPTER: &str = "a kernel of your own needs a GPU adapter, and this machine has \
    none. Install your card's Vulkan, Metal or DirectX 12 driver or, with no card, Mesa's software \
    adapter (on Debian and Ubuntu the package mesa-vulkan-drivers; on conda-forge mesa-lavapipe)";

/// A compute shader of your own, as a lazy function of arrays. Cheap to clone.
///
/// Its `var<storage>`, `var<storage, read_write>` and `var<uniform>` declarations are its inputs,
/// outputs and scalars. An undeclared type such as `T` takes its dtype from the arguments. Out of an
/// array's range, a read gives zero and a write does nothing.
///
/// ```no_run
/// use anygpu::{Array, Device, Kernel};
///
/// let saxpy = Kernel::new(
///     "var<storage> x: array<T>;
///      var<storage, read_write> y: array<T>;
///      var<uniform> a: T;
///
///      @compute @workgroup_size(256)
///      fn saxpy(@builtin(global_invocation_id) id: vec3<u32>) {
///          y[id.x] += a * x[id.x];
///      }",
/// )?;
/// let x = Array::from_slice(&[1.0f32, 2.0, 3.0], &[3], Device::open("gpu")?)?;
/// let outputs = saxpy.call().with("x", &x).with("y", &x).with("a", 2).run()?;
/// assert_eq!(outputs[0].to_vec::<f32>()?, [3.0, 6.0, 9.0]);
/// # Ok::<(), anygpu::Error>(())
/// ```
#[derive(Clone)]
pub struct Kernel {
    definition: Arc<Definition>,
    shaders: Arc<Cache<(Signature, Device), CustomShader>>,
}

/// How to read a kernel's source.
#[derive(Clone, Debug, Default)]
pub struct KernelOptions {
    /// What errors call the source.
    pub name: Option<String>,
    /// Which entry point, if there are several.
    pub entry: Option<String>,
    /// Values for its `override`s.
    pub constants: Vec<(String, Literal)>,
}

/// The arguments of a [`Kernel`], so far.
#[derive(Clone, Debug)]
#[must_use = "nothing happens until `run`"]
pub struct KernelCall<'a> {
    kernel: &'a Kernel,
    arguments: Vec<(String, Argument<'a>)>,
    threads: Option<Vec<usize>>,
    device: Option<Device>,
}

impl Kernel {
    /// Checks some WGSL and finds its arguments. This needs no adapter.
    pub fn new(source: &str) -> Result<Self> {
        Self::with_options(source, &KernelOptions::default())
    }

    /// As [`Kernel::new`], with a name, an entry point or constants.
    pub fn with_options(source: &str, options: &KernelOptions) -> Result<Self> {
        let source = Source::new(options.name.as_deref().unwrap_or("kernel"), source)?;
        let definition = Definition::new(source, options.entry.as_deref(), &options.constants)?;
        Ok(Self {
            definition: Arc::new(definition),
            shaders: Arc::new(Cache::new(SIGNATURES_CACHED)),
        })
    }

    /// As [`Kernel::new`], from a file.
    #[cfg(not(target_family = "wasm"))]
    pub fn from_file(path: impl AsRef<std::path::Path>) -> Result<Self> {
        use std::io::Read;
        let (name, mut bytes) = (path.as_ref().display().to_string(), Vec::new());
        std::fs::File::open(path)
            .and_then(|file| file.take(source::MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|fault| error!(File, "cannot read {name}: {fault}"))?;
        let options = KernelOptions { name: Some(name), ..Default::default() };
        // A comment may be in any encoding. Anywhere else, the parser will point at the character.
        Self::with_options(&String::from_utf8_lossy(&bytes), &options)
    }

    /// The name of its entry point.
    pub fn entry(&self) -> &str {
        &self.definition.entry
    }

    /// In the order of their declarations. Of several entry points, each takes those that it uses.
    pub fn parameters(&self) -> &[Parameter] {
        &self.definition.parameters
    }

    /// The threads of one workgroup on each axis.
    pub fn workgroup_size(&self) -> [usize; 3] {
        self.definition.workgroup_size
    }

    /// If it has, its workgroup size must divide its threads.
    pub fn has_barriers(&self) -> bool {
        self.definition.totals.has_barriers
    }

    /// Begins a call.
    pub fn call(&self) -> KernelCall<'_> {
        KernelCall { kernel: self, arguments: Vec::new(), threads: None, device: None }
    }
}

impl<'a> KernelCall<'a> {
    /// Passes an array or a literal. An output starts as a copy of it.
    pub fn with(mut self, name: &str, value: impl Into<Operand<'a>>) -> Self {
        self.arguments.push((name.to_owned(), Argument::Value(value.into())));
        self
    }

    /// Passes zeros, which take no memory until an output starts as them.
    pub fn zeros(mut self, name: &str, shape: &[usize], dtype: DType) -> Self {
        self.arguments.push((name.to_owned(), Argument::Zeros(shape.to_vec(), dtype)));
        self
    }

    /// The threads, not the workgroups, on the x, y and z axes. By default there is one for each item
    /// of the longest array or, on several axes, for each element of the first output of that rank.
    pub fn threads(self, threads: &[usize]) -> Self {
        Self { threads: Some(threads.to_vec()), ..self }
    }

    /// The device, for a call that has no array to say.
    pub fn on(self, device: Device) -> Self {
        Self { device: Some(device), ..self }
    }

    /// The outputs, in the order of their declarations, with the shapes and dtypes that were passed.
    /// They are lazy. Arrays on the CPU go to the best adapter, and the outputs come back.
    pub fn run(self) -> Result<Vec<Array>> {
        let (definition, shaders) = (&*self.kernel.definition, &self.kernel.shaders);
        let Definition { entry, parameters, .. } = definition;
        let arguments = arguments::in_order(definition, &self.arguments)?;
        let (types, dtypes) = arguments::types(definition, &arguments)?;
        let first_device = arguments.iter().find_map(|x| x.array()).map(Array::device);
        let Some(home) = self.device.or(first_device) else {
            bail!(Device, "{entry}: no argument is an array, so name a device with `on`");
        };
        let given = parameters.iter().zip(dtypes.iter().copied()).zip(&arguments);
        let given = given.map(|(parameter, x)| arguments::as_array(entry, parameter, x, home));
        let given = given.collect::<Result<Vec<_>>>()?;
        let threads = threads::threads(definition, self.threads.as_deref(), &given)?;

        let device = adapter_for(entry, home)?;
        dtypes.iter().zip(&given).try_for_each(|(&dtype, x)| device.check_size(dtype, x.len()))?;
        let gpu = device.gpu().expect("it is an adapter");
        let seen = given.iter().zip(&dtypes).map(|(x, &dtype)| x.to_device(device)?.cast(dtype));
        let bound = binding::bind(definition, &seen.collect::<Result<Vec<_>>>()?, threads, gpu)?;
        let page_bytes = gpu.page_bytes();
        let arrays =
            bound.arrays.iter().map(|(of, array)| (*of, array.pages(page_bytes))).collect();
        let key = (Signature { types, dtypes, arrays, page_bytes }, device);
        let shader = shaders.get_or_make(&key, || {
            let shader = shader::build(definition, &key.0)?;
            let named = |fault: Error| Error::new(fault.kind(), format!("{entry}: {fault}"));
            gpu.check_custom(&shader).map_err(named).map(|()| shader)
        })?;

        let arrays = bound.arrays.iter().map(|(_, array)| *array).collect();
        let call = Arc::new(CustomCall { shader, threads, arrays, scalars: bound.scalars });
        let mut results = Array::launched(&call, &bound.operands, device)?.into_iter();
        let models = parameters.iter().zip(&given).filter(|(p, _)| p.role == Role::Output);
        let like = |(_, model): (_, &Array)| match model.is_empty() {
            true => Ok(model.clone()),
            false => {
                let result = results.next().expect("one for each that is not empty");
                result.cast(model.dtype())?.to_device(home)?.reshape(model.shape())
            }
        };
        models.map(like).collect()
    }
}

fn adapter_for(entry: &str, home: Device) -> Result<Device> {
    if home.gpu().is_some() {
        return Ok(home);
    }
    match wait_if_able(Device::list_async()).transpose()? {
        Some(devices) if devices.len() == 1 => bail!(Device, "{entry}: {HOW_TO_GET_AN_ADAPTER}"),
        _ => wait_if_able(Device::open_async("gpu"))
            .unwrap_or_else(|| Err(error!(Device, "{entry}: move its arrays to a GPU first"))),
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({})", self.entry())
    }
}
