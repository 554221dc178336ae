//! The nodes of a call of a user's kernel.

use super::Array;
use super::trace::Op;
use crate::device::Device;
use crate::error::Result;
use crate::graph::{Access, CustomCall, DType, Layout, Primitive};
use std::sync::Arc;

impl Array {
    /// Each output that is not empty, as a vector. The call is one op on the tape.
    pub(crate) fn launched(
        call: &Arc<CustomCall>,
        operands: &[Self],
        device: Device,
    ) -> Result<Vec<Self>> {
        let first_scalar = operands.len() - call.scalars.len();
        let ready = |(number, x): (usize, &Self)| match x.constant_value() {
            Some(value) if number >= first_scalar => {
                Ok(Self::constant(value, x.dtype(), &[], device))
            }
            _ => x.dense(),
        };
        let operands = operands.iter().enumerate().map(ready).collect::<Result<Vec<_>>>()?;
        let edges = operands.iter().map(|x| (x, Access::identity(x.len())));
        let primitive = Primitive::Custom(call.clone());
        let all = Self::untraced(primitive, edges, DType::I32, Layout::row_major(&[]), device)?;
        let outputs = call.outputs().enumerate().filter(|(_, array)| array.len > 0);
        let outputs = outputs.map(|(number, array)| {
            let (edge, layout) = ([(&all, Access::identity(1))], Layout::row_major(&[array.len]));
            Self::untraced(Primitive::Output(number), edge, array.dtype, layout, device)
        });
        Self::record(Op::Launch(call.clone()), operands, outputs.collect::<Result<_>>()?)
    }
}
