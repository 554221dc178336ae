# Reduces over all axes but `margin`. NULL where the answer is left to base R.
summarise <- function(op, x, margin, na_rm, ...) {
  if (is_operand(x) && is_flag(na_rm)) {
    operate("reduce", op, list(x), margin = as.integer(margin), na_rm = na_rm, ...)
  }
}

# The same, with the labels of the margin.
summarise_margin <- function(op, x, margin, na_rm) {
  result <- summarise(op, x, margin, na_rm)
  labels <- dimnames(x)[margin]
  if (is.null(result) || length(labels) == 0L) {
    result
  } else if (length(margin) == 1L) {
    `names<-`(result, labels[[1L]])
  } else {
    `dimnames<-`(result, labels)
  }
}

#' @export
Summary.gpu_array <- function(..., na.rm = FALSE) {
  x <- if (...length() == 1L) ..1 else joined_if_long(list(...), na.rm)
  result <- summarise(.Generic, x, NULL, na.rm)
  if (is.null(result)) fall_back_and_return(base_function(.Generic), ..., na.rm = na.rm) else result
}

# Base R would summarise several arguments in doubles, which round a total of 64-bit integers.
joined_if_long <- function(parts, na_rm) {
  parts <- Filter(Negate(is.null), parts)
  are_values <- all(vapply(parts, is_operand, NA)) && !"finite" %in% names(parts)
  if (!are_values || !any(vapply(parts, is_long_integer, NA))) {
    return(NULL)
  }
  # Those have no NA, so one that stays is left to base R.
  has_na <- vapply(parts, anyNA, NA)
  if (isTRUE(na_rm) || !any(has_na)) {
    parts[has_na] <- lapply(parts[has_na], function(x) x[!is.na(x)])
    gpu_concatenate(lapply(parts, as.vector))
  }
}

#' @export
mean.gpu_array <- function(x, trim = 0, na.rm = FALSE, ...) {
  result <- if (identical(trim, 0)) summarise("mean", x, NULL, na.rm)
  if (is.null(result)) fall_back_and_return(mean, x, trim = trim, na.rm = na.rm, ...) else result
}

#' @export
anyNA.gpu_array <- function(x, recursive = FALSE) as_r(any(is.na(x)))

row_or_column_summary <- function(name, op, keeps_rows) {
  function(x, na.rm = FALSE, dims = 1L, ...) {
    if (!is_gpu(x)) {
      return(unmasked(name, x)(x, na.rm, dims, ...))
    }
    axes <- seq_along(dim(x))
    result <- if (is_operand(x) && length(dims) == 1L && dims %in% axes[-length(axes)]) {
      margin <- axes[(axes <= dims) == keeps_rows]
      summarise_margin(op, if (is_long_integer(x)) x else as_floating(x), margin, na.rm)
    }
    if (is.null(result)) fall_back_and_return(base_function(name), x, na.rm, dims) else result
  }
}

#' @rdname masks
#' @export
rowSums <- row_or_column_summary("rowSums", "sum", keeps_rows = TRUE)

#' @rdname masks
#' @export
colSums <- row_or_column_summary("colSums", "sum", keeps_rows = FALSE)

#' @rdname masks
#' @export
rowMeans <- row_or_column_summary("rowMeans", "mean", keeps_rows = TRUE)

#' @rdname masks
#' @export
colMeans <- row_or_column_summary("colMeans", "mean", keeps_rows = FALSE)
