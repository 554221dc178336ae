# Runs a base R function on downloaded values. The dot keeps a caller's `f = ` from matching it.
fall_back <- function(.f, ...) {
  .Call(wrap__count_fallback)
  # The call names its arguments and does not hold them, or an error would print all their values.
  values <- as_r(list(...))
  symbols <- paste0("x", seq_along(values))
  arguments <- lapply(symbols, as.name)
  names(arguments) <- names(values)
  names(values) <- symbols
  result <- eval(as.call(c(quote(in_base_r), arguments)), c(values, in_base_r = .f))
  if (holds_long_integer(list(...))) check_unrounded(result, values)
  result
}

# For what is otherwise on the device, such as an op with an empty operand. Base R knows the result,
# and that goes back to where the operands are.
fall_back_and_return <- function(.f, ...) {
  result <- fall_back(.f, ...)
  if (!is_operand(result)) {
    return(result)
  }
  with_attributes(checked(.Call(wrap__place_among, result, list(...))), user_attributes(result))
}

# A class hides the implicit ones, "matrix" and "numeric", whose methods would then be missed:
# unique() of a matrix would treat it as a vector. These generics get plain values.
forwarded_generics <- list(
  base = c(
    "all.equal", "anyDuplicated", "as.Date", "as.POSIXct", "as.POSIXlt",
    "determinant", "diff", "duplicated", "isSymmetric", "solve", "summary", "unique"
  ),
  graphics = "boxplot",
  grDevices = "as.raster"
)

forwarder <- function(generic) {
  force(generic)
  function(...) fall_back(generic, ...)
}

.onLoad <- function(libname, pkgname) { # nolint: object_name_linter.
  .Call(wrap__set_cache_folder, enc2utf8(tools::R_user_dir("anygpu", "cache")))
  for (package in names(forwarded_generics)) {
    home <- asNamespace(package)
    for (name in forwarded_generics[[package]]) {
      registerS3method(name, "gpu_array", forwarder(get(name, envir = home)), envir = home)
    }
  }
  registerS3method("head", "gpu_array", picker(utils::head), envir = asNamespace("utils"))
  registerS3method("tail", "gpu_array", picker(utils::tail), envir = asNamespace("utils"))
}

#' @export
as.data.frame.gpu_array <- function(x, row.names = NULL, optional = FALSE, ...) {
  frame <- fall_back(as.data.frame, x, row.names = row.names, optional = optional, ...)
  # A vector's column is named after the caller's expression, which the fallback does not see.
  if (!optional && length(dim(x)) < 2L) names(frame) <- deparse1(substitute(x))
  frame
}

# The other arguments are expressions, which must reach base R unevaluated.
#' @export
subset.gpu_array <- function(x, ...) {
  .Call(wrap__count_fallback)
  call <- match.call()
  call[[1L]] <- base::subset
  call$x <- as_r(x)
  eval.parent(call)
}
