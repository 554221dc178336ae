//! Every function against its references. `docs/accuracy.md` explains the measure.

pub mod functions;
mod references;

use crate::oracle::Host;
use crate::targets::{self, Outcome, cases};
use anygpu::{DType, Device};
use references::{Row, SECTIONS, Section};
use std::collections::BTreeMap;
use std::fmt::Write;

cases! { shared: rounding, elementary, special, distributions }

fn rounding(device: Device) -> Outcome {
    assert_within_bounds("exact", device)
}

fn elementary(device: Device) -> Outcome {
    assert_within_bounds("elementary", device)
}

fn special(device: Device) -> Outcome {
    assert_within_bounds("special", device)
}

fn distributions(device: Device) -> Outcome {
    assert_within_bounds("distribution", device)
}

/// Each function that has references, with the number of its arguments.
pub fn functions_with_arities() -> BTreeMap<&'static str, usize> {
    SECTIONS.iter().map(|section| (&*section.function, section.rows[0].arguments.len())).collect()
}

/// Covers the comparisons with R at the edges too.
fn assert_within_bounds(kind: &str, device: Device) -> Outcome {
    let mut faults = String::new();
    let sections: Vec<_> =
        SECTIONS.iter().filter(|section| section.kind.starts_with(kind)).collect();
    assert!(!sections.is_empty(), "there are no references of the kind {kind}");
    for section in sections {
        let Section { dtype, function, options, .. } = section;
        let mut errors = section.errors(device)?;
        errors.retain(|&(error, ..)| error > section.bound());
        errors.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (error, got, Row { arguments, high, .. }) in errors.iter().take(5) {
            let call = format!("{dtype} {function}{arguments:?} {}", options.join(" "));
            writeln!(faults, "{call} is {got:e}, not {high:e}: off by {error:.2e}").unwrap();
        }
    }
    assert!(faults.is_empty(), "\n{faults}");
    Ok(())
}

impl Section {
    fn is_in_ulps(&self) -> bool {
        self.kind == "exact" || self.kind.starts_with("elementary")
    }

    fn bound(&self) -> f64 {
        match self.dtype {
            _ if self.kind == "exact" => 0.0,
            _ if self.is_in_ulps() => 4.0,
            DType::F32 => 1e-5,
            _ => 1e-12,
        }
    }

    /// Each row, after its error and the device's result.
    fn errors(&self, device: Device) -> Result<Vec<(f64, f64, &Row)>, anygpu::Error> {
        let least_normal = least_normal(self.dtype);
        let may_flush = self.dtype == DType::F32 && device != Device::cpu();
        let is_flushable = |x: f64| may_flush && x != 0.0 && x.abs() < least_normal;
        let rows: Vec<&Row> = self
            .rows
            .iter()
            .filter(|row| !row.arguments.iter().any(|&x| is_flushable(x)))
            .collect();
        let column = |n| Host::from_fn(&[rows.len()], self.dtype, |i| rows[i[0]].arguments[n]);
        let arguments: Vec<_> =
            (0..rows[0].arguments.len()).map(|n| column(n).on(device)).collect();
        let results = Host::read(&functions::evaluate(&self.function, &self.options, &arguments)?);
        assert_eq!(results.dtype, self.dtype);
        let judged = results.values.into_iter().zip(rows).map(|(got, row)| {
            let was_flushed = got == 0.0 && is_flushable(row.high);
            (if was_flushed { 0.0 } else { self.error(got, row) }, got, row)
        });
        Ok(judged.collect())
    }

    fn error(&self, got: f64, row: &Row) -> f64 {
        let is_single = self.dtype == DType::F32;
        let nearest = if is_single { f64::from(row.high as f32) } else { row.high };
        // R's log probabilities have zeros of either sign, to no rule.
        let is_zero = row.high == 0.0 && self.is_in_ulps() && self.kind != "elementary";
        if self.kind == "exact" || is_zero || !nearest.is_finite() || !got.is_finite() {
            let agrees = got.to_bits() == nearest.to_bits() || (got.is_nan() && nearest.is_nan());
            return if agrees { 0.0 } else { f64::INFINITY };
        }
        let size = row.high.abs().max(row.floor).max(least_normal(self.dtype));
        let difference = ((got - row.high) - row.low).abs();
        if !self.is_in_ulps() {
            return difference / size;
        }
        let binade = f64::from_bits(size.to_bits() >> 52 << 52);
        difference / binade / crate::check::epsilon(self.dtype)
    }
}

fn least_normal(dtype: DType) -> f64 {
    if dtype == DType::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE }
}

/// Writes each target's worst errors into the folder that `ANYGPU_ACCURACY` names.
#[test]
#[ignore = "`make accuracy` runs it"]
fn measure() -> Outcome {
    let folder = std::env::var("ANYGPU_ACCURACY").expect("ANYGPU_ACCURACY names a folder");
    let all = [("", targets::cpu()), ("", targets::gpu()), (", baseline", targets::baseline())];
    for (profile, device) in all {
        let adapter = if device == Device::cpu() { "CPU" } else { device.description() };
        let title = format!("{}{profile}", adapter.split(['(', ',']).next().unwrap().trim_end());
        let mut text = format!("{title}\n");
        for section in SECTIONS.iter().filter(|x| x.kind != "exact" && !x.kind.ends_with("edges")) {
            let worst = section.errors(device)?.iter().map(|x| x.0).fold(0.0, f64::max);
            let Section { kind, dtype, function, options, .. } = section;
            writeln!(text, "{kind},{dtype},{function},{},{worst:.2e}", options.join(" ")).unwrap();
        }
        let words: Vec<_> =
            title.split(|c: char| !c.is_alphanumeric()).filter(|x| !x.is_empty()).collect();
        std::fs::write(format!("{folder}/{}.csv", words.join("-").to_lowercase()), text).unwrap();
    }
    Ok(())
}
