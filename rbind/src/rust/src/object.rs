//! R objects, as `altrep.c` and R's C API show them.

use crate::vector::Kind;
use anygpu::{Error, ErrorKind, Result};
use extendr_api::prelude::{GetSexp, Robj};
use std::borrow::Cow;
use std::ffi::{c_int, c_void};

type Sexp = *mut c_void;

const LGLSXP: c_int = 10;
const INTSXP: c_int = 13;
const REALSXP: c_int = 14;

#[repr(C)]
struct Description {
    handle: *mut c_void,
    dim: *const c_int,
    length: isize,
    rank: c_int,
    r#type: c_int,
    has_class: c_int,
    has_other_class: c_int,
    claims_singles: c_int,
    has_other_attributes: c_int,
}

unsafe extern "C" {
    pub safe fn anygpu_fork_depth() -> c_int;
    fn anygpu_describe(x: Sexp) -> Description;
    fn anygpu_wrap(
        handle: *mut c_void,
        r#type: c_int,
        dim: *const c_int,
        rank: c_int,
        single: c_int,
    ) -> Sexp;
    fn DATAPTR_OR_NULL(x: Sexp) -> *mut c_void;
    fn LOGICAL_GET_REGION(x: Sexp, first: isize, count: isize, into: *mut c_void) -> isize;
    fn INTEGER_GET_REGION(x: Sexp, first: isize, count: isize, into: *mut c_void) -> isize;
    fn REAL_GET_REGION(x: Sexp, first: isize, count: isize, into: *mut c_void) -> isize;
}

/// A logical, integer or double vector whose class, if it has one, is `gpu_array`.
pub struct Object<'a> {
    sexp: Sexp,
    /// Null unless the vector is one of ours.
    pub handle: *mut c_void,
    /// Empty for none.
    pub dim: &'a [c_int],
    pub len: usize,
    /// Never `Single`, which R cannot tell from `Double`.
    pub kind: Kind,
    /// That does not prove that it is on a device: `readRDS()` keeps the class.
    pub has_class: bool,
    /// Its `gpu_dtype` attribute says f32. That does not prove that its values fit.
    pub claims_singles: bool,
    /// Besides `dim`, the class and `gpu_dtype`.
    pub has_other_attributes: bool,
}

pub enum Values<'a> {
    /// Logicals too.
    Integers(Cow<'a, [i32]>),
    Doubles(Cow<'a, [f64]>),
}

/// Collects with an error, and not an abort, when memory runs out.
pub fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut collected = Vec::new();
    let fault = |_| {
        Error::new(ErrorKind::OutOfMemory, format!("no host memory for {} values", items.len()))
    };
    collected.try_reserve_exact(items.len()).map_err(fault)?;
    collected.extend(items);
    Ok(collected)
}

impl<'a> Object<'a> {
    /// `None` for anything that cannot go to a device.
    pub fn of(x: &'a Robj) -> Option<Self> {
        // SAFETY: `x` is protected while it is borrowed, and with it its `dim` of `rank` integers.
        let (sexp, about, dim) = unsafe {
            let about = anygpu_describe(x.get().cast());
            let dim = if about.rank > 0 {
                std::slice::from_raw_parts(about.dim, about.rank as usize)
            } else {
                &[]
            };
            (x.get().cast(), about, dim)
        };
        let kind = match about.r#type {
            _ if about.has_other_class != 0 => return None,
            LGLSXP => Kind::Logical,
            INTSXP => Kind::Integer,
            REALSXP => Kind::Double,
            _ => return None,
        };
        Some(Self {
            sexp,
            handle: about.handle,
            dim,
            len: about.length as usize,
            kind,
            has_class: about.has_class != 0,
            claims_singles: about.claims_singles != 0,
            has_other_attributes: about.has_other_attributes != 0,
        })
    }

    /// The values on the host.
    pub fn values(&self) -> Result<Values<'a>> {
        // SAFETY: each arm names the element type and the function of the vector's own type.
        unsafe {
            Ok(match self.kind {
                Kind::Logical => Values::Integers(self.elements(LOGICAL_GET_REGION)?),
                Kind::Integer => Values::Integers(self.elements(INTEGER_GET_REGION)?),
                Kind::Single | Kind::Double => Values::Doubles(self.elements(REAL_GET_REGION)?),
            })
        }
    }

    /// A compact vector such as `1:n` is copied out, since expanding it could raise an R error here.
    ///
    /// # Safety
    /// The elements must be of type `T`, and `get_region` must be R's function for them.
    unsafe fn elements<T: Copy + Default>(
        &self,
        get_region: unsafe extern "C" fn(Sexp, isize, isize, *mut c_void) -> isize,
    ) -> Result<Cow<'a, [T]>> {
        // SAFETY: the vector is protected for `'a`, and both pointers have room for `len` elements.
        unsafe {
            let data = DATAPTR_OR_NULL(self.sexp);
            if !data.is_null() && self.len > 0 {
                return Ok(Cow::Borrowed(std::slice::from_raw_parts(data.cast(), self.len)));
            }
            let mut copy = collect(std::iter::repeat_n(T::default(), self.len))?;
            get_region(self.sexp, 0, self.len as isize, copy.as_mut_ptr().cast());
            Ok(Cow::Owned(copy))
        }
    }

    /// # Safety
    /// The vector must be plain, and nothing else may refer to it yet.
    pub unsafe fn into_bytes(self) -> &'a mut [u8] {
        // SAFETY: a plain vector always has its data, and the caller has it alone.
        unsafe {
            std::slice::from_raw_parts_mut(
                DATAPTR_OR_NULL(self.sexp).cast(),
                self.len * self.kind.host_width(),
            )
        }
    }
}

/// A new `gpu_array`.
///
/// # Safety
/// R takes over `handle`, which must be a boxed `Handle` of this kind and of the length of `dim`.
pub unsafe fn new_gpu_array(handle: *mut c_void, kind: Kind, dim: &[c_int]) -> Robj {
    let r#type = match kind {
        Kind::Logical => LGLSXP,
        Kind::Integer => INTSXP,
        Kind::Single | Kind::Double => REALSXP,
    };
    let single = c_int::from(kind == Kind::Single);
    // SAFETY: the caller's duty, and `dim` has as many extents as the call says.
    unsafe {
        Robj::from_sexp(
            anygpu_wrap(handle, r#type, dim.as_ptr(), dim.len() as c_int, single).cast(),
        )
    }
}
