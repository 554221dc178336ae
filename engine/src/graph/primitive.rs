//! The few operations that everything else is composed from.

use super::{DType, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    /// Element `i` is the op of each input at index `[i]`.
    Map(ScalarOp),
    /// Element `i` combines the input at `[i, j]` over all `j`.
    Reduce(ReduceOp, ReduceShape),
    /// Element `(batch, row, column)` sums, over `k`, the first input at `[batch, row, k]` times
    /// the second at `[batch, column, k]`.
    Matmul(MatmulShape),
    /// The whole of a node on another device. This is a host step.
    Transfer,
}

/// Fixes the order of a reduction's arithmetic. It is settled when the node is built and not when
/// it is planned, so that a sum has the same bits whatever is fused into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReduceShape {
    pub kept: usize,
    pub reduced: usize,
    pub contiguous: Contiguous,
}

/// Which of a reduction's two indices moves through neighbouring memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Contiguous {
    Kept = 0,
    Reduced = 1,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatmulShape {
    pub batch: usize,
    pub rows: usize,
    pub columns: usize,
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReduceOp {
    Sum,
    Min,
    Max,
}

impl ReduceOp {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Min => "min",
            Self::Max => "max",
        }
    }

    pub fn combiner(self) -> ScalarOp {
        match self {
            Self::Sum => ScalarOp::Add,
            Self::Min => ScalarOp::Minimum,
            Self::Max => ScalarOp::Maximum,
        }
    }

    pub fn identity(self, dtype: DType) -> Scalar {
        let value = match self {
            Self::Sum => 0.0,
            Self::Min => f64::INFINITY,
            Self::Max => f64::NEG_INFINITY,
        };
        Scalar::from_f64(value, dtype)
    }
}

/// The dtypes that an op takes. All its operands have the same one, but for a select's condition.
#[derive(Clone, Copy)]
enum Takes {
    Any,
    Numbers,
    Floats,
    Bools,
}

macro_rules! scalar_ops {
    ($($(#[$doc:meta])* $op:ident: $name:literal, $arity:literal, $takes:ident, cost $cost:literal;)*) => {
        /// A function of single elements. Its WGSL is `<name>_<operand dtype>` in the shader
        /// library, and its CPU loop is in `cpu/ops.rs`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ScalarOp {
            $($(#[$doc])* $op,)*
        }

        impl ScalarOp {
            pub fn name(self) -> &'static str {
                match self { $(Self::$op => $name,)* }
            }

            /// Time for one element, in additions.
            pub fn cost(self) -> usize {
                match self { $(Self::$op => $cost,)* }
            }

            fn signature(self) -> (usize, Takes) {
                match self { $(Self::$op => ($arity, Takes::$takes),)* }
            }
        }
    };
}

scalar_ops! {
    /// To the node's dtype. To the same dtype, it is the copy that makes a view dense.
    Cast: "cast", 1, Any, cost 0;
    Neg: "neg", 1, Numbers, cost 1;
    Abs: "abs", 1, Numbers, cost 1;
    Floor: "floor", 1, Floats, cost 1;
    Sqrt: "sqrt", 1, Floats, cost 4;
    Exp: "exp", 1, Floats, cost 8;
    Log: "log", 1, Floats, cost 12;
    IsNan: "is_nan", 1, Floats, cost 1;
    NanPayload: "nan_payload", 1, Floats, cost 1;
    Not: "not", 1, Bools, cost 0;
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
    And: "and", 2, Bools, cost 0;
    Or: "or", 2, Bools, cost 0;
    /// Condition, value if true, value if false.
    Select: "select", 3, Any, cost 1;
}

impl ScalarOp {
    /// The result's dtype, for any op but a cast.
    pub fn result(self, operand: DType) -> DType {
        match self {
            Self::IsNan | Self::Eq | Self::Lt | Self::Le => DType::Bool,
            Self::NanPayload => DType::I32,
            _ => operand,
        }
    }

    pub fn is_well_typed(self, operands: &[DType], result: DType) -> bool {
        let (arity, takes) = self.signature();
        let (values, dtype) = match (self, operands) {
            (Self::Select, [DType::Bool, values @ .., last]) => (values, *last),
            (Self::Select, _) | (_, []) => return false,
            (_, [values @ .., last]) => (values, *last),
        };
        let taken = match takes {
            Takes::Any => true,
            Takes::Numbers => dtype != DType::Bool,
            Takes::Floats => dtype.is_float(),
            Takes::Bools => dtype == DType::Bool,
        };
        taken
            && operands.len() == arity
            && values.iter().all(|&other| other == dtype)
            && (self == Self::Cast || self.result(dtype) == result)
    }
}
