//! Doubles and 64-bit integers on adapters that have neither.

mod arithmetic;
mod engine;
mod harness;
mod inputs;
mod language;
