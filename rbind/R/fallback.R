# Runs a base R function on downloaded values.
fall_back <- function(base_function, ...) {
  .Call(wrap__count_fallback)
  # The call names its arguments and does not hold them, or an error would print all their values.
  values <- as_r(list(...))
  symbols <- paste0("x", seq_along(values))
  arguments <- lapply(symbols, as.name)
  names(arguments) <- names(values)
  names(values) <- symbols
  eval(as.call(c(quote(base_function), arguments)), values, environment())
}

# For corners of an op that is otherwise on the device, such as an empty operand. Base R knows the
# result's attributes, and the result goes back to where its operands are.
fall_back_and_return <- function(base_function, ...) {
  result <- fall_back(base_function, ...)
  arrays <- Filter(function(x) is_gpu(x) && is_operand(x), list(...))
  if (!is_operand(result) || length(arrays) == 0L) {
    return(result)
  }
  floats <- unique(vapply(Filter(is.double, arrays), dtype, ""))
  gpu(result, if (is.double(result) && identical(floats, "f32")) "f32", device(arrays[[1L]]))
}

base_function <- function(name) get(name, envir = baseenv())

# A class hides the implicit ones, "matrix" and "numeric", whose methods would then be missed:
# unique() of a matrix would treat it as a vector. These generics get plain values.
forwarded_generics <- list(
  base = c(
    "all.equal", "anyDuplicated", "as.Date", "as.POSIXct", "as.POSIXlt",
    "determinant", "diff", "duplicated", "format", "isSymmetric", "solve", "sort", "subset",
    "summary", "unique"
  ),
  graphics = "boxplot",
  grDevices = "as.raster",
  utils = c("head", "tail")
)

forwarder <- function(generic) {
  force(generic)
  function(...) fall_back(generic, ...)
}

.onLoad <- function(libname, pkgname) { # nolint: object_name_linter.
  for (package in names(forwarded_generics)) {
    home <- asNamespace(package)
    for (name in forwarded_generics[[package]]) {
      registerS3method(name, "gpu_array", forwarder(get(name, envir = home)), envir = home)
    }
  }
}

#' @export
as.data.frame.gpu_array <- function(x, row.names = NULL, optional = FALSE, ...) {
  frame <- fall_back(as.data.frame, x, row.names = row.names, optional = optional, ...)
  # A vector's column is named after the caller's expression, which the fallback does not see.
  if (!optional && length(dim(x)) < 2L) names(frame) <- deparse1(substitute(x))
  frame
}
