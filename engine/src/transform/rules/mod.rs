//! For each op on the tape: how it runs on a batch, and how a cotangent passes back through it.

pub mod batching;
mod distributions;
mod elementwise;
mod launch;
mod linalg;
mod looping;
pub mod pullback;
#[cfg(test)]
mod tests;
mod views;

pub use views::unview;
