//! Functions of single elements, and the dtypes that they take.

use super::DType;
use anygpu_shaders::{Function, Slot};

/// The dtypes that an op takes. All its operands have the same one, but for a select's condition.
#[derive(Clone, Copy)]
enum Takes {
    Any,
    Numbers,
    Floats,
    Integers,
    /// Integers and bools.
    Bits,
    Words,
}

macro_rules! scalar_ops {
    ($($(#[$doc:meta])* $op:ident: $name:literal, $arity:literal, $takes:ident, cost $cost:literal;)*) => {
        /// Its WGSL is `<name>_<operand dtype>` in the shader library, and its CPU loop is in
        /// `cpu/ops.rs`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ScalarOp {
            $($(#[$doc])* $op,)*
            /// A function of the maths library, which the CPU runs in translation.
            Call(Function),
        }

        impl ScalarOp {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$op => $name,)*
                    Self::Call(function) => function.name(),
                }
            }

            /// Time for one element, in additions.
            pub fn cost(self) -> usize {
                match self {
                    $(Self::$op => $cost,)*
                    Self::Call(function) => function.cost(),
                }
            }

            fn signature(self) -> (usize, Takes) {
                match self {
                    $(Self::$op => ($arity, Takes::$takes),)*
                    Self::Call(function) => (function.parameters().len(), Takes::Any),
                }
            }
        }
    };
}

scalar_ops! {
    /// To the node's dtype. A narrow dtype goes only to and from its widened one. To the same dtype,
    /// it is the copy that makes a view dense.
    Cast: "cast", 1, Any, cost 0;
    /// To the node's dtype, which has the same width.
    Bitcast: "bitcast", 1, Any, cost 0;
    Neg: "neg", 1, Numbers, cost 1;
    Abs: "abs", 1, Numbers, cost 1;
    Floor: "floor", 1, Floats, cost 1;
    Sqrt: "sqrt", 1, Floats, cost 4;
    Exp: "exp", 1, Floats, cost 8;
    Log: "log", 1, Floats, cost 12;
    IsNan: "is_nan", 1, Floats, cost 1;
    NanPayload: "nan_payload", 1, Floats, cost 1;
    Not: "not", 1, Bits, cost 0;
    CountOnes: "count_ones", 1, Words, cost 1;
    Add: "add", 2, Numbers, cost 1;
    Sub: "sub", 2, Numbers, cost 1;
    Mul: "mul", 2, Numbers, cost 1;
    /// Rounds down for integers, where a zero divisor gives 0.
    Div: "div", 2, Numbers, cost 4;
    /// Has the divisor's sign. For integers a zero divisor gives 0.
    Rem: "rem", 2, Numbers, cost 24;
    Pow: "pow", 2, Floats, cost 48;
    Minimum: "minimum", 2, Numbers, cost 1;
    Maximum: "maximum", 2, Numbers, cost 1;
    Eq: "eq", 2, Numbers, cost 1;
    Lt: "lt", 2, Numbers, cost 1;
    Le: "le", 2, Numbers, cost 1;
    And: "and", 2, Bits, cost 0;
    Or: "or", 2, Bits, cost 0;
    Xor: "xor", 2, Bits, cost 0;
    /// A count that is negative, or not below the width, shifts everything out.
    ShiftLeft: "shift_left", 2, Integers, cost 1;
    ShiftRight: "shift_right", 2, Integers, cost 1;
    /// Condition, value if true, value if false.
    Select: "select", 3, Any, cost 1;
}

impl ScalarOp {
    /// The result's dtype, for any op but a cast or a call.
    pub fn result(self, operand: DType) -> DType {
        match self {
            Self::IsNan | Self::Eq | Self::Lt | Self::Le => DType::Bool,
            Self::NanPayload => DType::I32,
            _ => operand,
        }
    }

    /// The dtype that names the op's WGSL function and chooses its CPU loop.
    pub fn working_dtype(self, operands: &[DType], result: DType) -> DType {
        let last = operands[operands.len() - 1];
        match self {
            Self::Call(_) => operands
                .iter()
                .chain([&result])
                .copied()
                .find(|dtype| dtype.is_float())
                .unwrap_or(last),
            _ => last,
        }
    }

    pub fn is_well_typed(self, operands: &[DType], result: DType) -> bool {
        let (arity, takes) = self.signature();
        if operands.len() != arity || result.is_complex() {
            return false;
        }
        let dtype = self.working_dtype(operands, result);
        let is_number = !dtype.is_narrow() && (dtype.is_integer() || dtype.is_float());
        let taken = match takes {
            Takes::Any => !dtype.is_complex(),
            Takes::Numbers => is_number,
            Takes::Floats => is_number && dtype.is_float(),
            Takes::Integers => is_number && dtype.is_integer(),
            Takes::Bits => (is_number && dtype.is_integer()) || dtype == DType::Bool,
            Takes::Words => dtype == DType::U32,
        };
        let fills = |(&slot, &given): (&Slot, &DType)| match slot {
            Slot::Float => given == dtype && matches!(dtype, DType::F32 | DType::F64),
            Slot::Bool => given == DType::Bool,
            Slot::I32 => given == DType::I32,
            Slot::U32 => given == DType::U32,
        };
        taken
            && match self {
                Self::Cast if dtype.is_narrow() => result == dtype || result == dtype.widened(),
                Self::Cast => !result.is_narrow() || result.widened() == dtype,
                Self::Bitcast => {
                    dtype.width() == result.width() && ![dtype, result].contains(&DType::Bool)
                }
                Self::Select => operands == [DType::Bool, result, result],
                Self::Call(function) => {
                    function.parameters().iter().zip(operands).all(fills)
                        && fills((&function.result(), &result))
                }
                _ => operands.iter().all(|&other| other == dtype) && self.result(dtype) == result,
            }
    }
}
