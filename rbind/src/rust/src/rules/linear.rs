//! Products and transforms. To the engine each matrix is its transpose, so factors change places.

use super::integers::totalled;
use crate::kind::Kind;
use crate::request::{Answer, Request, unknown};
use crate::vector::Vector;
use anygpu::{Array, Convolution, DType, Result};

pub fn apply(request: &Request) -> Result<Answer> {
    let count = request.operands.len();
    let factors = || request.operands_as(count, request.promotion(count).common().total());
    let result = match request.op {
        "%*%" | "crossprod" | "tcrossprod" => base_product(request),
        "matmul" => totalled(&factors()?, |x| x[1].matmul(&x[0])),
        "einsum" => {
            let subscripts = request.text("subscripts")?;
            let mut factors = factors()?;
            // R has no scalars, so a vector of length 1 stands for one.
            let inputs = subscripts.split("->").next().unwrap_or_default();
            for (factor, term) in factors.iter_mut().zip(inputs.split(',')) {
                if term.is_empty() && factor.array.len() == 1 {
                    factor.array = factor.array.reshape(&[])?;
                }
            }
            totalled(&factors, |x| anygpu::einsum(&subscripts, &x.iter().collect::<Vec<_>>()))
        }
        "convolve" => {
            let padding: Vec<_> = request.extents("padding")?.iter().map(|&n| [n, n]).collect();
            let how = (Convolution::default().padding(&padding).groups(request.count("groups")?))
                .stride(&request.extents("stride")?)
                .dilation(&request.extents("dilation")?);
            totalled(&factors()?, |x| x[0].convolve(&x[1], &how))
        }
        "fft" => transform(request),
        op => Err(unknown(op)),
    };
    result.map(Answer::One)
}

/// The result has `rows` rows, which settles how a vector is to lie.
fn base_product(request: &Request) -> Result<Vector> {
    let factors = request.operands_as(2, request.promotion(2).product())?;
    let (x, y, rows) = (&factors[0].array, &factors[1].array, request.count("rows")?);
    let depth = x.len() / rows;
    let laid = |factor: &Array, transposed: bool, shape: [usize; 2]| {
        if transposed { factor.transpose() } else { factor.clone() }.reshape(&shape)
    };
    let left = laid(x, request.op == "crossprod", [depth, rows])?;
    let right = laid(y, request.op == "tcrossprod", [y.len() / depth, depth])?;
    Vector::of(right.matmul(&left)?)
}

/// R's inverse does not divide by the length.
fn transform(request: &Request) -> Result<Vector> {
    let x = request.operand_as(0, request.operands[0].kind.floating())?;
    let inverse = request.flag("inverse")?;
    let turned = |z: Array| if inverse { z.conj() } else { Ok(z) };
    let z = turned(x.array.cast(x.kind.promote(Kind(DType::C64)).0)?)?;
    Vector::of(turned(request.axes("axes")?.iter().try_fold(z, |z, &axis| z.fft(axis))?)?)
}
