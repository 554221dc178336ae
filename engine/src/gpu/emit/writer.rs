//! Collects a shader's text, bindings and parameters.

use super::{Capabilities, Dispatch, Launch, Param, Shader, uses_f64, work};
use crate::graph::DType;
use crate::plan::Kernel;
use std::ops::Range;

/// `push_line!(text, "...")` appends a formatted line to a `String`.
macro_rules! push_line {
    ($text:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $text.extend([line.as_str(), "\n"]);
    }};
}
pub(super) use push_line;

pub struct Writer<'a> {
    pub kernel: &'a Kernel,
    /// Functions and types, in any order.
    pub text: String,
    /// For each input, how many elements make one item of its binding.
    pub input_lanes: Vec<usize>,
    pub output_lanes: usize,
    params: Vec<(String, Param)>,
}

/// The type in which a dtype is kept in a buffer.
pub fn storage_type(dtype: DType, lanes: usize) -> String {
    let scalar = if dtype == DType::Bool { "u32" } else { dtype.name() };
    if lanes == 1 { scalar.to_owned() } else { format!("vec{lanes}<{scalar}>") }
}

pub fn to_storage(dtype: DType, value: String) -> String {
    if dtype == DType::Bool { format!("u32({value})") } else { value }
}

pub fn comma_separated(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// The workgroups of one stage, and the parameters in which it differs from the others.
pub struct Stage {
    pub groups: usize,
    pub overrides: Vec<(&'static str, usize)>,
}

impl<'a> Writer<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        let mut writer = Self {
            kernel,
            text: String::new(),
            input_lanes: vec![1; kernel.inputs.len()],
            output_lanes: 1,
            params: Vec::new(),
        };
        writer.word("zero", 0);
        writer.word("len", kernel.len);
        writer.word("first_group", 0);
        writer.word("end_group", 0);
        writer
    }

    /// Declares a parameter, once, and returns the expression that reads it.
    pub fn param(&mut self, name: &str, param: Param) -> String {
        if !self.params.iter().any(|(declared, _)| declared == name) {
            self.params.push((name.to_owned(), param));
        }
        format!("params.{name}")
    }

    pub fn word(&mut self, name: &str, value: usize) -> String {
        self.param(name, Param::Word(value as u32))
    }

    /// A negative stride wraps, and so does the sum that it goes into.
    pub fn stride(&mut self, name: &str, stride: isize) -> String {
        self.param(name, Param::Word(stride as u32))
    }

    pub fn finish(
        self,
        capabilities: &Capabilities,
        stages: &[Stage],
        partial_bytes: Option<usize>,
    ) -> Shader {
        let immediate_params = 4 * self.params.len() <= capabilities.immediate_bytes;
        let mut source = String::new();
        if uses_f64(self.kernel) {
            source += "enable wgpu_f64;\n\n";
        }
        source += "struct Params {\n";
        for (name, _) in &self.params {
            push_line!(source, "    {name}: u32,");
        }
        source += "}\n\n";

        let mut bindings = self.buffer_declarations();
        if partial_bytes.is_some() {
            bindings.push("var<storage, read_write> partials: array<Totals>".to_owned());
        }
        if immediate_params {
            source += "var<immediate> params: Params;\n";
        } else {
            bindings.push("var<uniform> params: Params".to_owned());
        }
        for (number, declaration) in bindings.iter().enumerate() {
            push_line!(source, "@group(0) @binding({number}) {declaration};");
        }
        source.extend(["\n", &self.text]);

        // Nearly all the work is in the first stage.
        let work = work::estimate(self.kernel, capabilities);
        let (first, groups) = (&stages[0], stages[0].groups);
        let part = groups.div_ceil(work.div_ceil(capabilities.max_work).max(1));
        let parts = (0..groups)
            .step_by(part)
            .map(|start| self.dispatch(first, start..groups.min(start + part), work / groups));
        let later = stages[1..].iter().map(|stage| self.dispatch(stage, 0..stage.groups, 0));
        let dispatches = parts.chain(later).collect();
        let launch = Launch { dispatches, partial_bytes, immediate_params };
        Shader { source: anygpu_shaders::link(&source), launch }
    }

    fn buffer_declarations(&self) -> Vec<String> {
        let inputs = self.kernel.inputs.iter().enumerate().map(|(n, (dtype, _))| {
            let item = storage_type(*dtype, self.input_lanes[n]);
            format!("var<storage, read> in{n}: array<{item}>")
        });
        let outputs = self.kernel.outputs.iter().enumerate().map(|(n, output)| {
            let item = storage_type(self.kernel.body[output.value].dtype, self.output_lanes);
            format!("var<storage, read_write> out{n}: array<{item}>")
        });
        inputs.chain(outputs).collect()
    }

    fn dispatch(&self, stage: &Stage, groups: Range<usize>, work_of_group: usize) -> Dispatch {
        let bounds = [("first_group", groups.start), ("end_group", groups.end)];
        let value = |(name, param): &(String, Param)| {
            let replaced =
                stage.overrides.iter().chain(&bounds).find(|(overridden, _)| overridden == name);
            replaced.map_or(*param, |&(_, word)| Param::Word(word as u32))
        };
        let params = self.params.iter().map(value).collect();
        Dispatch { groups: groups.len(), work: groups.len() * work_of_group, params }
    }
}
