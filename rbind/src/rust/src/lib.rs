//! The native half of the R package: R's vectors and R's rules, in terms of the engine's arrays.

mod calls;
mod collector;
mod handle;
mod host;
mod inspect;
mod object;
mod operand;
mod placement;
mod rules;
mod session;
mod vector;

extendr_api::extendr_module! {
    mod anygpu;
    use calls;
    use inspect;
}
