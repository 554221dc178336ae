//! Dtypes, placeholders, scalars and the maths library.

use super::{assert_fails, kernel, saxpy, vector};
use crate::targets::{Outcome, cases, real_dtypes};
use anygpu::{Array, DType, Declared, Device, Role};

cases! { shared on gpu baseline: every_dtype_keeps_its_own, scalars_keep_all_their_bits }
cases! { shared on gpu baseline: the_library_gives_the_engines_bits }
cases! { shared on baseline: arrays_are_limited_and_scalars_are_not }

fn every_dtype_keeps_its_own(device: Device) -> Outcome {
    for dtype in real_dtypes() {
        let typed = |values: &[i32]| vector(values, Device::cpu()).cast(dtype)?.to_device(device);
        let call = saxpy();
        let y = call.call().with("x", typed(&[0, 1, 100])?).with("y", typed(&[0, 5, 4])?);
        let y = y.with("a", 3).run()?.remove(0);
        let expected = match dtype {
            DType::Bool => [0, 1, 1],
            DType::I8 | DType::U8 => [0, 8, 48],
            _ => [0, 8, 304],
        };
        assert_eq!(y.dtype(), dtype);
        assert_eq!(
            y.to_device(Device::cpu())?.cast(DType::I32)?.to_vec::<i32>()?,
            expected,
            "{dtype}"
        );
    }
    Ok(())
}

fn scalars_keep_all_their_bits(device: Device) -> Outcome {
    let copy = kernel(
        "struct Options { small: i32, third: f64, shift: U } var<uniform> options: Options;
         var<uniform> long: i64; alias Pair = array<T, 2>; var<storage, read_write> reals: Pair;
         var<storage, read_write> longs: array<i64>;",
        "let whole = options; reals = array(T(whole.third) * 1.5, T(options.small));
         longs[0] = long + i64(1u << u32(options.shift >> 1u));",
    );
    let declared: Vec<_> = copy.parameters().iter().map(|p| (&*p.name, p.role, &p.dtype)).collect();
    assert_eq!(declared[1], ("third", Role::Scalar, &Declared::Fixed(DType::F64)));
    assert_eq!(declared[2], ("shift", Role::Scalar, &Declared::Placeholder("U".into())));
    assert_eq!(declared[4], ("reals", Role::Output, &Declared::Placeholder("T".into())));
    let third = vector(&[0.0, 1.0 / 7.0], device).at(0, 1)?;
    let call = copy.call().with("small", -3).with("third", third).with("shift", 4);
    let call = call.with("long", (1i64 << 60) + 1).zeros("reals", &[2], DType::F64);
    let found = call.zeros("longs", &[1], DType::I64).threads(&[1]).run()?;
    assert_eq!(found[0].to_vec::<f64>()?, [1.0 / 7.0 * 1.5, -3.0]);
    assert_eq!(found[1].to_vec::<i64>()?, [(1 << 60) + 5]);
    Ok(())
}

fn the_library_gives_the_engines_bits(device: Device) -> Outcome {
    let exp = kernel("var<storage, read_write> y: array<T>;", "y[id.x] = exp_T(y[id.x]);");
    for dtype in [DType::F32, DType::F64] {
        let x = vector(&[-3.5, 0.0, 0.25, 1000.0], Device::cpu()).cast(dtype)?.to_device(device)?;
        let bits = |y: &Array| y.to_device(Device::cpu())?.cast(DType::F64)?.to_vec::<f64>();
        assert_eq!(bits(&exp.call().with("y", &x).run()?[0])?, bits(&x.exp()?)?);
    }
    Ok(())
}

fn arrays_are_limited_and_scalars_are_not(device: Device) -> Outcome {
    let sum_of = |arrays: usize| {
        let names: Vec<_> = (0..arrays + 40).map(|n| format!("v{n}")).collect();
        let (mut declarations, mut body) =
            ("var<storage, read_write> y: array<i32>;".to_owned(), String::new());
        for (n, name) in names.iter().enumerate() {
            declarations +=
                &format!("var<{}> {name}: i32;", if n < arrays { "storage" } else { "uniform" });
            body += &format!("y[id.x] += {name};");
        }
        let sum = kernel(&declarations, &body);
        let call = sum.call().with("y", vector(&[0, 1], device));
        names.iter().zip(1..).fold(call, |call, (name, n)| call.with(name, n)).run()
    };
    assert_eq!(sum_of(7)?[0].to_vec::<i32>()?, [1128, 1129]);
    assert_fails(sum_of(8), "needs 9 storage bindings, and this GPU's limit is 8");
    Ok(())
}
