//! Einstein summation and convolution, against loops over every index.

use crate::check::assert_equal;
use crate::errors::assert_fails;
use crate::oracle::{Host, for_each_index};
use crate::targets::{Outcome, cases};
use anygpu::{Array, Convolution, DType, Device, ErrorKind, einsum};
use fastrand::Rng;

cases! { shared: contractions, bad_subscripts, convolutions, bad_convolutions }

/// Each letter has its own extent. `subscripts` is explicit, and has no `...`.
fn summed(subscripts: &str, dtype: DType) -> (Vec<Host>, Host) {
    let (inputs, output) = subscripts.split_once("->").unwrap();
    let pick = |term: &str, values: &[usize]| -> Vec<usize> {
        term.bytes().map(|letter| values[usize::from(letter - b'a')]).collect()
    };
    let extents = [3, 4, 2, 5, 6]
        .iter()
        .zip('a'..)
        .map(|(&extent, letter)| if inputs.contains(letter) { extent } else { 1 });
    let (extents, rng) = (extents.collect::<Vec<_>>(), &mut Rng::with_seed(1));
    let operands: Vec<Host> =
        inputs.split(',').map(|term| Host::whole(&pick(term, &extents), dtype, rng)).collect();
    let mut result = Host::from_fn(&pick(output, &extents), dtype, |_| 0.0);
    for_each_index(&extents, |index| {
        let term: f64 = inputs
            .split(',')
            .zip(&operands)
            .map(|(term, host)| host.at(&pick(term, index)))
            .product();
        result.set(&pick(output, index), result.at(&pick(output, index)) + term);
    });
    (operands, result)
}

fn contractions(device: Device) -> Outcome {
    let cases = [
        ("ab,bc->ac", "ab,bc->ac"),
        ("ab, bc", "ab,bc->ac"),
        ("ba", "ba->ab"),
        ("aa", "aa->"),
        ("aab->ba", "aab->ba"),
        ("a,b->ab", "a,b->ab"),
        ("ab,ab->", "ab,ab->"),
        ("abc,d->b", "abc,d->b"),
        ("...ij,...jk->...ki", "deab,ebc->deca"),
        ("i...,i...", "abc,ac->bc"),
        ("ab,bc,cd,de->ea", "ab,bc,cd,de->ea"),
        ("ab,ac,ad->bcd", "ab,ac,ad->bcd"),
        ("a,->a", "a,->a"),
    ];
    for (subscripts, explicit) in cases {
        for dtype in [DType::F32, DType::I32] {
            let (operands, expected) = summed(explicit, dtype);
            let operands: Vec<Array> = operands.iter().map(|host| host.on(device)).collect();
            assert_equal(
                subscripts,
                &einsum(subscripts, &operands.iter().collect::<Vec<_>>())?,
                &expected,
            );
        }
    }
    // In the order given, the first two would make 2^40 elements.
    let ones = Array::iota(&[1 << 20], DType::I32, device)?.lt(3)?;
    assert_eq!(einsum("a,b,a,b", &[&ones; 4])?.to_scalar::<i32>()?, 9);
    Ok(())
}

fn bad_subscripts(device: Device) -> Outcome {
    let x = Array::iota(&[2, 3], DType::F32, device)?;
    let failures = [
        ("ab", "one term for each of 2 arrays"),
        ("ab,abc", "\"abc\" does not name each axis of shape [2, 3]"),
        ("ab,ba", "have extents 3 and 2"),
        ("ab,ab->c", "each letter after ->"),
        ("ab,ab->aa", "each letter after ->"),
        ("a1,ab", "'1' in \"a1\" is neither a letter"),
        ("......,ab", "'.' in"),
    ];
    for (subscripts, text) in failures {
        assert_fails(einsum(subscripts, &[&x, &x]), ErrorKind::Shape, text);
    }
    Ok(())
}

fn convolutions(device: Device) -> Outcome {
    // Input, kernel, stride, padding, dilation and groups.
    type Case = (&'static [usize], &'static [usize], usize, [usize; 2], usize, usize);
    let cases: [Case; 6] = [
        (&[1, 1, 50], &[1, 1, 7], 1, [0, 0], 1, 1),
        (&[2, 3, 20], &[4, 3, 3], 2, [2, 1], 3, 1),
        (&[2, 3, 9, 8], &[5, 3, 3, 2], 1, [1, 1], 1, 1),
        (&[2, 4, 9, 8], &[6, 2, 2, 3], 3, [0, 2], 2, 2),
        (&[1, 3, 6, 6], &[3, 1, 3, 3], 1, [1, 1], 1, 3),
        (&[2, 2, 5, 4, 6], &[3, 2, 2, 4, 1], 2, [1, 0], 1, 1),
    ];
    let rng = &mut Rng::with_seed(2);
    for (n, (input, window, stride, padding, dilation, groups)) in cases.into_iter().enumerate() {
        let dtype = [DType::F32, DType::F64, DType::I32][n % 3];
        let (x, kernel) = (Host::whole(input, dtype, rng), Host::whole(window, dtype, rng));
        let places = (2..input.len()).map(|axis| {
            (input[axis] + padding[0] + padding[1] - dilation * (window[axis] - 1) - 1) / stride + 1
        });
        let shape: Vec<usize> = [input[0], window[0]].into_iter().chain(places).collect();
        let expected = Host::from_fn(&shape, dtype, |index| {
            let mut total = 0.0;
            for_each_index(&window[1..], |tap| {
                let channel = index[1] / (window[0] / groups) * window[1] + tap[0];
                let space = (2..input.len()).map(|axis| {
                    (index[axis] * stride + tap[axis - 1] * dilation).wrapping_sub(padding[0])
                });
                let at: Vec<usize> = [index[0], channel].into_iter().chain(space).collect();
                if at.iter().zip(input).all(|(i, extent)| i < extent) {
                    total += x.at(&at) * kernel.at(&[&[index[1]], tap].concat());
                }
            });
            total
        });
        let how = Convolution::default()
            .stride(&[stride])
            .padding(&[padding])
            .dilation(&[dilation])
            .groups(groups);
        assert_equal("convolve", &x.on(device).convolve(&kernel.on(device), &how)?, &expected);
    }
    Ok(())
}

fn bad_convolutions(device: Device) -> Outcome {
    let (x, plain) = (Array::iota(&[1, 2, 5], DType::F32, device)?, Convolution::default);
    let failures = [
        (x.convolve(&x.flatten()?, &plain()), "two axes before the spatial ones"),
        (x.convolve(&x.slice(1, ..1)?, &plain()), "do not have the channels"),
        (x.convolve(&x, &plain().dilation(&[2])), "leave no place for the window"),
        (x.convolve(&x, &plain().stride(&[0])), "must be at least 1"),
        (x.convolve(&x, &plain().stride(&[1, 1])), "the stride needs one value"),
    ];
    for (result, text) in failures {
        assert_fails(result, ErrorKind::Shape, text);
    }
    Ok(())
}
