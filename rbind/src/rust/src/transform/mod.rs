//! The `.Call`s behind `gpu_jit()` and its kin. R code takes lists apart into their arrays, the
//! leaves, and passes a callback from leaves to leaves.

mod callback;
mod control;
mod derivative;
mod jit;
mod leaves;

extendr_api::extendr_module! {
    mod transform;
    use control;
    use derivative;
    use jit;
    use leaves;
}
