#' @rdname masks
#' @export
outer <- function(X, Y, FUN = "*", ...) {
  if (!identical(FUN, "*")) FUN <- match.fun(FUN)
  if (!is_gpu(X) && !is_gpu(Y)) {
    return(base::outer(X, Y, FUN, ...))
  }
  result <- if (...length() == 0L) outer_on_device(list(X, Y), FUN)
  if (is.null(result)) fall_back_and_return(base::outer, X, Y, FUN, ...) else result
}

outer_on_device <- function(operands, f) {
  op <- if (is.character(f)) f else function_name(f, operators)
  if (is.null(op) || !all(vapply(operands, is_nonempty_operand, NA))) {
    return(NULL)
  }
  # For "*", and only by that name, base R takes a matrix product, which is never an integer.
  # But doubles would round a product of 64-bit integers.
  needs_doubles <- is.character(f) && !any(grepl("^(b?f|c|.64)", vapply(operands, dtype, "")))
  result <- operate("elementwise", op, if (needs_doubles) lapply(operands, as.double) else operands)
  if (!is.null(result)) {
    dim(result) <- unlist(lapply(operands, shape), use.names = FALSE)
    if (any(vapply(operands, has_labels, NA))) {
      dimnames(result) <- do.call(c, lapply(operands, labels_by_axis))
    }
  }
  result
}

labels_by_axis <- function(x) {
  labels <- if (is.array(x)) dimnames(x) else list(names(x))
  if (is.null(labels)) vector("list", length(dim(x))) else labels
}
