//! Calling the user's R function from inside a transform. The other half is `callback.c`.

use super::leaves::Leaves;
use crate::placement::{self, Site};
use crate::session::call;
use anygpu::{Array, Error, ErrorKind, Result};
use extendr_api::prelude::{Attributes, GetSexp, Robj};
use std::cell::Cell;
use std::ffi::{c_int, c_void};

unsafe extern "C" {
    fn anygpu_call_back(
        f: *mut c_void,
        argument: *mut c_void,
        has_jumped: *mut c_int,
    ) -> *mut c_void;
}

thread_local!(static HELD_JUMP: Cell<Option<Robj>> = const { Cell::new(None) });

/// As [`call`], for work that calls back. A jump out of R code is returned as an `anygpu_jump`.
pub fn transforming(work: impl Fn() -> Result<Robj>) -> Robj {
    let result = call(work);
    let Some(mut jump) = HELD_JUMP.take() else { return result };
    jump.set_class(["anygpu_jump"]).expect("a list can have a class");
    jump
}

/// What the function makes with no device named goes to `site`.
pub fn call_back(function: &Robj, leaves: Robj, site: Site) -> Result<Robj> {
    let mut has_jumped = 0;
    // SAFETY: both are protected while they are borrowed, and the C function always returns.
    let evaluate = || unsafe {
        let (function, leaves) = (function.get().cast(), leaves.get().cast());
        Robj::from_sexp(anygpu_call_back(function, leaves, &mut has_jumped).cast())
    };
    let result = placement::with_default(site, evaluate);
    if has_jumped == 0 {
        return Ok(result);
    }
    HELD_JUMP.set(Some(result));
    Err(Error::new(ErrorKind::Value, "the R function did not return"))
}

impl Leaves {
    /// The function's results, when these arrays stand in for the leaves.
    pub fn pass(&self, arrays: &[Array], function: &Robj) -> Result<Self> {
        Self::as_they_are(&call_back(function, self.wrapped(arrays)?, self.site)?, self.site)
    }
}
