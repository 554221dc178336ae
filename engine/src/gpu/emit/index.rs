//! Index arithmetic and loads.

use super::writer::{Writer, comma_separated, push_line, storage_type};
use crate::graph::{Access, Axis};
use crate::plan::Load;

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

impl Writer<'_> {
    /// Binds as vectors the inputs that some of these loads can read as vectors.
    pub fn bind_vectors<'l>(&mut self, loads: impl Iterator<Item = &'l Load>, lanes: Lanes) {
        for load in loads.filter(|load| lanes.are_adjacent_in(&load.access)) {
            self.input_lanes[load.input] = lanes.count;
        }
    }

    /// The position that `access` gives to the first `indices` indices.
    pub fn position(&mut self, name: &str, access: &Access, indices: usize) -> String {
        let mut terms = vec![self.word(&format!("{name}_offset"), access.offset)];
        for (variable, index) in INDEX_NAMES[..indices].iter().zip(0..) {
            let axes = access.axes_of(index);
            for (n, axis) in axes.iter().enumerate().filter(|(_, axis)| axis.stride != 0) {
                let mut term = (*variable).to_owned();
                let name = |what: &str| format!("{name}_{variable}_{what}{n}");
                if n + 1 < axes.len() {
                    let place = axes[n + 1..].iter().map(|inner| inner.extent).product();
                    term = format!("{term} / {}", self.word(&name("place"), place));
                }
                if n > 0 {
                    term = format!("{term} % {}", self.word(&name("extent"), axis.extent));
                }
                if axis.stride != 1 {
                    term = format!("{term} * {}", self.stride(&name("stride"), axis.stride));
                }
                terms.push(term);
            }
        }
        terms.join(" + ")
    }

    /// Declares a function `name` of the indices, which loads one element for each lane.
    pub fn declare_load(&mut self, name: &str, load: &Load, indices: usize, lanes: Lanes) {
        let access = &load.access;
        let names = &INDEX_NAMES[..indices];
        let parameters = comma_separated(names.iter().map(|name| format!("{name}: u32")));
        let position = self.position(name, access, indices);
        push_line!(self.text, "fn {name}_position({parameters}) -> u32 {{ return {position}; }}");

        // Lanes past the end repeat the last element, so that no load leaves the buffer.
        let position_of = |lane: usize| {
            let argument = |(name, index): (&&str, u8)| match index == lanes.index && lane > 0 {
                true => format!("min({name} + {lane}u, params.{} - 1u)", lanes.extent),
                false => (*name).to_owned(),
            };
            format!("{name}_position({})", comma_separated(names.iter().zip(0..).map(argument)))
        };
        let (input, count) = (load.input, lanes.count);
        let element = |at: &str| match self.input_lanes[input] {
            1 => format!("in{input}[{at}]"),
            width => format!("in{input}[{at} / {width}u][{at} % {width}u]"),
        };
        let result = storage_type(self.kernel.inputs[input].0, count);

        let mut body = format!("    let at0 = {};\n", position_of(0));
        let moves = |index| access.axes_of(index).iter().any(|axis| axis.stride != 0);
        let always_aligned = access.offset.is_multiple_of(count) && !moves(1 - lanes.index);
        if count == 1 || !moves(lanes.index) {
            push_line!(body, "    return {result}({});", element("at0"));
        } else if lanes.are_adjacent_in(access) && always_aligned {
            push_line!(body, "    return in{input}[at0 / {count}u];");
        } else {
            if lanes.are_adjacent_in(access) {
                push_line!(
                    body,
                    "    if at0 % {count}u == 0u {{ return in{input}[at0 / {count}u]; }}"
                );
            }
            for lane in 1..count {
                push_line!(body, "    let at{lane} = {};", position_of(lane));
            }
            let elements = comma_separated((0..count).map(|lane| element(&format!("at{lane}"))));
            push_line!(body, "    return {result}({elements});");
        }
        push_line!(self.text, "fn {name}({parameters}) -> {result} {{\n{body}}}\n");
    }
}
