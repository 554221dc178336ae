//! Base R's semantics, composed from the engine's ops so that they fuse.

pub mod elementwise;
pub mod reduce;
