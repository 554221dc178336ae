#' @include mask.R
NULL

# The results of a rule, as a list, or NULL.
linalg <- function(.op, .operands, ...) {
  operate("linalg", .op, .operands, ..., waits = !inspection$is_open)
}

is_real_matrix <- function(x) is_nonempty_real(x) && is.matrix(x)

is_square <- function(x) is_real_matrix(x) && nrow(x) == ncol(x)

# Whether it can be the right side of a system.
is_sides <- function(x) is_nonempty_real(x) && (is.matrix(x) || !is.array(x))

is_one_between <- function(x, least, greatest) length(x) == 1L && are_whole(x, least, greatest)

is_tolerance <- function(x) is.numeric(x) && !is.object(x) && length(x) == 1L && is.finite(x)

# In the defaults of svd() and qr.X(), which their masks never evaluate.
utils::globalVariables(c("n", "p", "R"))

linalg_mask <- function(name, on_device) mask(name, on_device, is_ours = is_gpu_or_its_qr)

is_gpu_or_its_qr <- function(x) is_gpu(if (is.list(x) && is.qr(x)) x$qr else x)

#' @rdname masked_linear_algebra
#' @export
norm <- linalg_mask("norm", function(x, type = "O") {
  type <- if (is.character(type) && length(type) == 1L) toupper(type) else ""
  if (is_real_matrix(x) && type %in% c("O", "1", "I", "F", "E", "M", "2")) {
    linalg("norm", list(x), type = type)[[1L]]
  }
})

# nolint start: object_name_linter.
kronecker_on_device <- function(X, Y, FUN = "*", make.dimnames = FALSE) {
  is_plain_product <- identical(FUN, "*") && isFALSE(make.dimnames)
  is_factor <- is_factor_of_product(X) && is_factor_of_product(Y)
  if (is_plain_product && is_factor && (is.matrix(X) || is.matrix(Y))) {
    linalg("kronecker", lapply(list(X, Y), function(x) if (is.matrix(x)) x else as_column(x)))
  }
}
# nolint end

#' @rdname masked_linear_algebra
#' @export
kronecker <- linalg_mask("kronecker", kronecker_on_device)

#' @rdname masked_linear_algebra
#' @export
`%x%` <- function(X, Y) if (is_gpu(X) || is_gpu(Y)) kronecker(X, Y) else base::`%x%`(X, Y)
