//! Functions that between them use every primitive, and every way of viewing an array.

use anygpu::{
    Array, Convolution, DType, Distribution, Norm, Order, Random, Result, Tail, Triangle,
    custom_gradient, einsum, fold, if_else, vmap,
};

pub struct Entry {
    pub name: &'static str,
    pub shapes: &'static [&'static [usize]],
    pub function: fn(&[Array]) -> Result<Array>,
}

macro_rules! entries {
    ($($name:literal $([$($extent:literal),*])*: $function:expr;)*) => {
        &[$(Entry { name: $name, shapes: &[$(&[$($extent),*]),*], function: $function }),*]
    };
}

fn indices(values: &[i32], like: &Array) -> Result<Array> {
    Array::from_slice(values, &[values.len()], like.device())
}

fn both_parts(z: Result<Array>) -> Result<Array> {
    let z = z?;
    Array::stack(&[&z.real(), &z.imag()], 0)
}

/// Well conditioned, with distinct singular values, and rows in an order that needs pivoting.
fn regular(x: &Array) -> Result<Array> {
    let &[.., rows, columns] = x.shape() else { unreachable!("it is a matrix") };
    let weights = Array::iota(&[columns], x.dtype(), x.device())?.mul(3)?.add(6)?;
    x + Array::eye(rows, columns, x.dtype(), x.device())?.mul(weights)?.flip(0)
}

fn definite(x: &Array) -> Result<Array> {
    regular(&x.flip(x.rank() - 2)?)?.flip(x.rank() - 2)
}

fn joined(parts: &[Array]) -> Result<Array> {
    let flat = parts.iter().map(Array::flatten).collect::<Result<Vec<_>>>()?;
    Array::concatenate(&flat.iter().collect::<Vec<_>>(), 0)
}

fn lu_factors(x: &[Array]) -> Result<Array> {
    let lu = regular(&x[0])?.lu()?;
    joined(&[lu.lower()?, lu.upper()?])
}

fn qr_factors(x: &[Array]) -> Result<Array> {
    let qr = regular(&x[0])?.qr()?;
    joined(&[qr.complete_q()?, qr.r()?])
}

/// In a form that the signs of the vectors do not change.
fn svd_factors(x: &[Array]) -> Result<Array> {
    let svd = regular(&x[0])?.svd()?;
    joined(&[svd.u.pow(2)?, (&svd.v * svd.u.at(0, 0))?, svd.values])
}

/// The GPU targets run these, and the CPU all.
pub const CORE: &[Entry] = entries! {
    "broadcast arithmetic" [2, 3] [3]: |x| (&x[0] * &x[1])? / (&x[1] + 2);
    "matmul" [3, 4] [2, 4]: |x| x[0].matmul(&x[1].transpose());
    "slices" [4, 5]: |x| x[0].slice_step(1, 1.., 2)?.flip(0)? * x[0].slice(1, ..2);
    "take" [5]: |x| x[0].take(&indices(&[4, 0, 4, 2], &x[0])?, 0)?.pow(2);
    "cumsum" [2, 5]: |x| x[0].cumsum(1)?.pow(2);
    "fold" [2] [4, 2] [2]: |x| {
        let step = |h: &[Array], u: &[Array]| {
            let next = ((&h[0] * &x[2])? + &u[0])?;
            Ok((vec![next.clone()], vec![(&next * &h[0])?]))
        };
        let (last, kept) = fold(4, &x[..1], &x[1..2], step)?;
        &kept[0] * &last[0]
    };
};

pub const REST: &[Entry] = entries! {
    "neg, abs, sub" [4] [4]: |x| (x[0].sub(1)?.abs()? * x[1].neg())? - &x[0];
    "sqrt, exp, log" [4]: |x| (x[0].sqrt()? * x[0].exp())? + x[0].log();
    "pow" [3] [2, 1]: |x| x[0].pow(&x[1]);
    "rem and floor" [4] [4]: |x| (x[0].mul(5)?.rem(&x[1])? * x[0].mul(3)?.floor())? * &x[1];
    "minimum, maximum, select" [6] [6]:
        |x| x[0].lt(1)?.select(x[0].minimum(&x[1])?, x[0].maximum(&x[1])?)?.pow(3);
    "tanh and the normal" [3] []: |x| {
        let normal = Distribution::Normal { mean: (&x[1]).into(), sd: 2.into() };
        normal.log_cdf(&x[0].tanh()?, Tail::Upper)
    };
    "a gamma's tail by its shape" [3] [3]:
        |x| Distribution::Gamma { shape: (&x[1]).into(), scale: 2.into() }.cdf(&x[0], Tail::Upper);
    "draws" [3] [3]: |x| {
        let normal = Distribution::Normal { mean: (&x[0]).into(), sd: (&x[1]).into() };
        Random::new(1, x[0].device()).sample(&normal, &[2, 3], DType::F64)?.pow(2)
    };
    "sums" [2, 3, 4]: |x| x[0].pow(2)?.sum([0, 2])? * x[0].permute(&[2, 0, 1])?.mean(..);
    "extremes" [3, 4]: |x| x[0].max(0)?.pow(2)? * x[0].min(..);
    "variance and log-sum-exp" [3, 4]: |x| x[0].variance(1, 1)? * x[0].log_sum_exp(1);
    "prod" [2, 5]: |x| x[0].prod(1);
    "cumprod" [7, 2]: |x| x[0].cumprod(0);
    "cummin and cummax" [2, 6]: |x| x[0].cummin(1)? * x[0].cummax(1);
    "sort and top-k" [5, 2]:
        |x| x[0].sort(0, Order::Descending)?.slice(0, ..2)? * x[0].top_k(2, 0, Order::Ascending)?.0;
    "quantiles" [7]: |x| x[0].quantile(&[0.1, 0.7], 0)? * x[0].median(0);
    "argmax" [2, 4]: |x| x[0].take_along(&x[0].argmax(1)?.insert_axis(1)?, 1)?.pow(2);
    "take rows" [4, 3]: |x| x[0].take_or(&indices(&[3, 9, 3], &x[0])?, 0, 2)?.pow(2);
    "scatter" [5] [3]: |x| x[0].scatter(&indices(&[1, 3, 1], &x[0])?, &x[1], 0)?.pow(2);
    "scatter-add" [2, 4] [2, 3]: |x| x[0].scatter_add(&indices(&[1, 3, 1], &x[0])?, &x[1], 1)?.pow(2);
    "many groups" [6]: |x| x[0].sum_by_group(&indices(&[70, 3, 70, -1, 0, 3], &x[0])?, 80, 0)?.pow(2);
    "concatenate" [2, 3] [2, 1]: |x| Array::concatenate(&[&x[0], &x[1], &x[0].flip(0)?], 1)?.pow(2);
    "update" [4, 5] [2, 2]: |x| x[0].transpose().update_step(&[1, 0], &[2, 3], &x[1])?.pow(2);
    "pad" [2, 2] []: |x| x[0].pad(&[[1, 0], [2, 1]], &x[1])?.pow(2);
    "reshape of a transpose" [4, 6]: |x| x[0].transpose().flatten()?.slice(0, 3..17)?.pow(2);
    "diagonals" [3, 4]: |x| x[0].diagonal(1)?.diagonal_matrix()?.matmul(&x[0].lower_triangle(0)?);
    "tile and repeat" [2, 2]: |x| x[0].tile(&[2, 3])? * x[0].repeat(2, 0)?.repeat(3, 1);
    "an argument as it is" [3] [2]: |x| Ok(x[0].clone());
    "nothing" [0, 3] [3]: |x| (&x[0] * &x[1])?.sum(0)? + x[1].pow(2);
    "matrix times vector" [3, 4] [4]: |x| x[0].matmul(&x[1])?.matmul(&x[0]);
    "batched matmul" [2, 1, 3, 2] [3, 2, 2]: |x| x[0].matmul(&x[1]);
    "crossprod" [4, 3]: |x| x[0].transpose().matmul(&x[0]);
    "einsum" [2, 3, 3] [3, 2]: |x| einsum("aii,ib->ba", &[&x[0], &x[1]]);
    "convolution" [1, 2, 5, 4] [2, 2, 2, 3]:
        |x| x[0].convolve(&x[1], &Convolution::default().padding(&[[1, 0], [1, 1]]).stride(&[2, 1]));
    "dilated convolution" [1, 1, 9] [1, 1, 3]:
        |x| x[0].convolve(&x[1], &Convolution::default().dilation(&[2]));
    "fft" [2, 6] [2, 6]: |x| both_parts(x[0].complex(&x[1])?.fft(1)?.pow(2)?.ifft(0));
    "fft of a prime length" [67]: |x| x[0].fft(0)?.abs();
    "complex functions" [3] [3]: |x| {
        let z = x[0].complex(&x[1])?;
        both_parts(z.exp()?.mul(z.sqrt()?)?.div(z.log()?.add(3)?))
    };
    "complex powers" [3] [3]: |x| both_parts(x[0].complex(&x[1])?.pow(x[1].complex(0.5)?)?.div(x[0].complex(1)?));
    "cholesky" [2, 4, 4]: |x| definite(&x[0])?.cholesky();
    "triangular solves" [3, 3] [2, 3, 2]: |x| {
        let matrix = definite(&x[0])?;
        let halfway = matrix.solve_triangular(&x[1], Triangle::Lower)?;
        matrix.transpose().solve_triangular(&halfway, Triangle::Lower)?
            + matrix.solve_triangular(&halfway, Triangle::Upper)
    };
    "tall lu" [5, 3]: lu_factors;
    "wide lu" [3, 5]: lu_factors;
    "solve and inverse" [4, 4] [4]: |x| regular(&x[0])?.solve(&x[1])? * regular(&x[0])?.inverse();
    "determinants" [2, 3, 3]:
        |x| regular(&x[0])?.determinant()?.div(500)? + regular(&x[0])?.log_determinant()?.log_magnitude;
    "tall qr" [2, 5, 3]: qr_factors;
    "square qr" [3, 3]: qr_factors;
    "wide qr" [3, 5]: qr_factors;
    "least squares" [5, 3] [5, 2]: |x| {
        let matrix = regular(&x[0])?;
        matrix.transpose().least_squares(&matrix.least_squares(&x[1])?)?.mul(50)
    };
    "eigen" [2, 3, 3]: |x| {
        let eigen = definite(&x[0])?.symmetric_eigen()?;
        joined(&[eigen.vectors.pow(2)?, eigen.values])
    };
    "tall svd" [5, 3]: svd_factors;
    "square svd" [3, 3]: svd_factors;
    "wide svd" [2, 4]: svd_factors;
    "values alone" [3, 3] [3, 4]:
        |x| definite(&x[0])?.symmetric_eigenvalues()? * regular(&x[1])?.singular_values();
    "pseudo-inverses" [4, 2] [2, 3]: |x| {
        let product = regular(&x[0])?.matmul(&regular(&x[1])?)?;
        (product.pseudo_inverse(None)? + product.pseudo_inverse(Some(1e-6)))?.mul(50)
    };
    "norms and kronecker" [3, 4] [2, 2]: |x| {
        let norms = [Norm::One, Norm::Frobenius, Norm::Spectral].map(|norm| regular(&x[0])?.norm(norm));
        joined(&norms.into_iter().collect::<Result<Vec<_>>>()?)?.insert_axis(0)?.kronecker(&x[1])
    };
    "another device" [3]: |x| x[0].to_device(anygpu::Device::cpu())?.pow(3)?.to_device(x[0].device());
    "a custom rule" [3] [3]: |x| {
        let cube = |x: &[Array]| Ok(vec![x[0].pow(3)?]);
        let cubed = custom_gradient(&x[..1], cube, |x, y, g| Ok(vec![(&g[0] * (&y[0] / &x[0]))?.mul(3)?]))?;
        &cubed[0] * &x[1]
    };
    "vmap" [3, 2] [2, 2]:
        |x| Ok(vmap(x, &[Some(0), None], |x| Ok(vec![x[1].matmul(&x[0])?.sin()?]))?.swap_remove(0));
    "branches in a batch" [5] []: |x| {
        let choose = |x: &[Array]| {
            let root = || Ok(vec![(x[0].sub(1)?.sqrt()? * &x[1])?]);
            if_else(&x[0].gt(1.05)?, root, || Ok(vec![(&x[0] * &x[1])?.cos()?]))
        };
        Ok(vmap(x, &[Some(0), None], choose)?.swap_remove(0))
    };
    "a loop in a loop" [2] [2]: |x| {
        let inner = |h: &[Array], _: &[Array]| Ok((vec![(&h[0] * &x[1])?.sin()?], vec![]));
        let outer = |h: &[Array], _: &[Array]| Ok((fold(2, h, &[], inner)?.0, h.to_vec()));
        let (last, kept) = fold(3, &x[..1], &[], outer)?;
        &kept[0] + &last[0]
    };
};
