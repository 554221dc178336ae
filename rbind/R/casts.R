#' Convert an array to another dtype
#'
#' The conversion runs on the device, and fuses. It follows `as.logical()`, `as.integer()` and
#' `as.double()`, but keeps attributes. See [dtypes] for values that do not fit.
#'
#' @inheritParams shape
#' @param dtype One of the [dtypes].
#' @return A `gpu_array`.
#' @examples
#' gpu_cast(gpu(c(a = 1.9, b = NA)), "i32")
#' @export
gpu_cast <- function(x, dtype) {
  gpu(check_operand(x), check_name(dtype, "dtype"))
}

# `dtype` is NULL to keep it.
as_bare_vector <- function(x, dtype) {
  result <- checked(.Call(wrap__place, x, dtype, NULL))
  if (!is.null(dim(result))) dim(result) <- NULL
  result
}

# To R any float is a double already, so it keeps its dtype.
as_floating <- function(x) if (is.complex(x)) x else unary("as.double", x, labels_of)

#' @export
as.double.gpu_array <- function(x, ...) {
  if (is_real(x)) as_bare_vector(as_floating(x), NULL) else fall_back(as.double, x)
}

#' @export
as.integer.gpu_array <- function(x, ...) {
  if (is_real(x)) as_bare_vector(x, "i32") else fall_back(as.integer, x)
}

#' @export
as.complex.gpu_array <- function(x, ...) {
  if (!is_operand(x)) {
    return(fall_back(as.complex, x))
  }
  x <- as_floating(x)
  as_bare_vector(x, if (dtype(x) %in% c("f64", "c128")) "c128" else "c64")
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
    complex = as.complex(x),
    character = as.character(x),
    fall_back(as.vector, x, mode)
  )
}
