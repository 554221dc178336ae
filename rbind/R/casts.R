#' Convert an array to another dtype
#'
#' The conversion runs on the device, and fuses. It follows `as.logical()`, `as.integer()` and
#' `as.double()`, but keeps attributes.
#'
#' @inheritParams shape
#' @param dtype `"f64"`, `"f32"`, `"i32"` or `"bool"`.
#' @return A `gpu_array`.
#' @examples
#' gpu_cast(gpu(c(a = 1.9, b = NA)), "i32")
#' @export
gpu_cast <- function(x, dtype) {
  gpu(check_operand(x, "gpu_cast"), check_name(dtype, "dtype"))
}

# `dtype` is NULL to keep it.
as_bare_vector <- function(x, dtype) {
  result <- checked(.Call(wrap__place, x, dtype, NULL))
  if (!is.null(dim(result))) dim(result) <- NULL
  result
}

# To R an f32 array is a double already.
float_dtype <- function(x) if (!is.double(x)) "f64"

#' @export
as.double.gpu_array <- function(x, ...) {
  if (is_operand(x)) as_bare_vector(x, float_dtype(x)) else as.double(as_r(x))
}

#' @export
as.integer.gpu_array <- function(x, ...) {
  if (is_operand(x)) as_bare_vector(x, "i32") else as.integer(as_r(x))
}

#' @export
as.logical.gpu_array <- function(x, ...) {
  if (is_operand(x)) as_bare_vector(x, "bool") else as.logical(as_r(x))
}

#' @export
as.vector.gpu_array <- function(x, mode = "any") {
  if (!is_operand(x)) {
    return(as.vector(as_r(x), mode))
  }
  switch(mode,
    any = as_bare_vector(x, NULL),
    double = ,
    numeric = as.double(x),
    integer = as.integer(x),
    logical = as.logical(x),
    fall_back(as.vector, x, mode)
  )
}
