//! The shader of a fused kernel, and its loads.

use super::launch::{Launch, Slot};
use super::paging::Piece;
use super::source::{Source, Stage, comma_separated, push_line};
use super::types::{self, is_packed, loaded_type};
use crate::graph::{Access, Axis, DType};
use crate::plan::{Kernel, Load};

/// The WGSL names of a reader's indices.
pub const INDEX_NAMES: [&str; 2] = ["i", "j"];

/// A thread works on `count` neighbouring values of one index, beginning at a multiple of `count`.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub count: usize,
    pub index: u8,
    /// The parameter that holds the extent of that index.
    pub extent: &'static str,
}

impl Lanes {
    pub const ONE: Self = Self { count: 1, index: 0, extent: "len" };

    fn are_adjacent_in(&self, access: &Access) -> bool {
        self.count > 1 && matches!(access.axes_of(self.index), [Axis { stride: 1, .. }])
    }
}

pub struct Writer<'a> {
    pub kernel: &'a Kernel,
    pub source: Source,
    piece: &'a Piece<'a>,
    /// For each input, how many elements make one item of its binding.
    input_lanes: Vec<usize>,
}

impl<'a> Writer<'a> {
    pub fn new(piece: &'a Piece) -> Self {
        let kernel = &*piece.kernel;
        let mut source = Source::new(super::is_wide(kernel));
        source.word("len", kernel.len);
        Self { kernel, source, piece, input_lanes: vec![1; kernel.inputs.len()] }
    }

    /// Binds as vectors the inputs that some of these loads can read as vectors.
    pub fn bind_vectors<'l>(&mut self, loads: impl Iterator<Item = &'l Load>, lanes: Lanes) {
        for load in loads.filter(|load| lanes.are_adjacent_in(&load.access)) {
            if !is_packed(self.kernel.inputs[load.input].0) {
                self.input_lanes[load.input] = lanes.count;
            }
        }
    }

    pub fn element(&self, input: usize, at: &str) -> String {
        types::load(self.kernel.inputs[input].0, &format!("in{input}"), self.input_lanes[input], at)
    }

    /// Where element `i` goes in the binding of an output.
    pub fn output_position(&mut self, output: usize) -> String {
        match &self.piece.within {
            Some(within) => {
                let first = self.source.word(&format!("out{output}_first"), within.outputs[output]);
                format!("(i + {first})")
            }
            None => "i".to_owned(),
        }
    }

    /// Declares a function `name` of the indices. For each lane it gives the element that `access`
    /// reads from an input or, with no input, that position itself.
    pub fn declare_read(
        &mut self,
        name: &str,
        (input, access): (Option<usize>, &Access),
        indices: usize,
        lanes: Lanes,
    ) {
        let names = &INDEX_NAMES[..indices];
        let parameters = comma_separated(names.iter().map(|name| format!("{name}: u32")));
        let first = self.piece.within.as_ref().map(|within| within.first);
        let i = first
            .map_or("i".to_owned(), |first| format!("(i + {})", self.source.word("first", first)));
        let position = self.source.position(name, access, &[&i, "j"][..indices]);
        push_line!(
            self.source.text,
            "fn {name}_position({parameters}) -> u32 {{ return {position}; }}"
        );

        // Lanes past the end repeat the last element, so that no load leaves the buffer.
        let position_of = |lane: usize| {
            let argument = |(name, index): (&&str, u8)| match index == lanes.index && lane > 0 {
                true => format!("min({name} + {lane}u, params.{} - 1u)", lanes.extent),
                false => (*name).to_owned(),
            };
            format!("{name}_position({})", comma_separated(names.iter().zip(0..).map(argument)))
        };
        let element =
            |at: &str| input.map_or(format!("i32({at})"), |input| self.element(input, at));
        let count = lanes.count;
        let result =
            loaded_type(input.map_or(DType::I32, |input| self.kernel.inputs[input].0), count);
        let vector = (input.filter(|&input| self.input_lanes[input] > 1))
            .filter(|_| lanes.are_adjacent_in(access))
            .map(|input| format!("in{input}[at0 / {count}u]"));
        let always_aligned = access
            .offset
            .wrapping_add(first.unwrap_or(0) * usize::from(lanes.index == 0))
            .is_multiple_of(count)
            && !access.moves_with(1 - lanes.index);

        let mut body = format!("    let at0 = {};\n", position_of(0));
        match vector {
            _ if count == 1 || !access.moves_with(lanes.index) => {
                push_line!(body, "    return {result}({});", element("at0"));
            }
            Some(vector) if always_aligned => push_line!(body, "    return {vector};"),
            _ => {
                if let Some(vector) = vector {
                    push_line!(body, "    if at0 % {count}u == 0u {{ return {vector}; }}");
                }
                for lane in 1..count {
                    push_line!(body, "    let at{lane} = {};", position_of(lane));
                }
                let elements =
                    comma_separated((0..count).map(|lane| element(&format!("at{lane}"))));
                push_line!(body, "    return {result}({elements});");
            }
        }
        push_line!(self.source.text, "fn {name}({parameters}) -> {result} {{\n{body}}}\n");
    }

    /// The outputs have been declared, and after them whatever `scratch` is for.
    pub fn run(mut self, launch: &mut Launch, scratch: Option<Slot>, stages: &[Stage]) {
        for (n, &(dtype, _)) in self.kernel.inputs.iter().enumerate() {
            self.source.read(&format!("in{n}"), &loaded_type(dtype, self.input_lanes[n]));
        }
        let slots = self.piece.slots.iter().copied().chain(scratch).collect();
        self.source.run(launch, slots, stages);
    }
}
