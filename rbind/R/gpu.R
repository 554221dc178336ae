#' Move values to a device, and back
#'
#' `gpu()` makes a `gpu_array`: an R vector whose values live on a device. It keeps its `dim`,
#' `names` and other attributes. `as_r()` computes one and returns plain R values.
#'
#' A plain operand follows its partner to its device, and takes its float dtype. Arrays that are on
#' two devices never mix; move one with `gpu(x, device = )`.
#'
#' @param x For `gpu()`, a logical or numeric vector, matrix or array, a `gpu_array`, or a list of
#'   these; with `"i64"` or `"u64"`, also decimal strings. For the others, anything.
#' @param dtype One of the [dtypes]. By default, that of `x`: doubles stay doubles.
#' @param device A name from [gpu_set_device()]. By default, where `x` is, or else the default
#'   device.
#' @return `gpu()`: a `gpu_array`, or a list of them. `as_r()`: `x` with every `gpu_array` in it,
#'   through any lists, made plain. `is_gpu()`: `TRUE` or `FALSE`.
#' @examples
#' x <- gpu(matrix(1:6, 2))
#' y <- exp(-x / 2) # nothing has run yet
#' is_gpu(y)
#' as_r(colSums(y))
#' @export
gpu <- function(x, dtype = NULL, device = NULL) {
  dtype <- check_name(dtype, "dtype", optional = TRUE)
  device <- check_name(device, "device", optional = TRUE)
  if (is.list(x) && !is.object(x)) {
    x[] <- lapply(x, gpu, dtype, device)
    return(x)
  }
  if (is.character(x) && !is.object(x) && isTRUE(dtype %in% long_dtypes)) {
    return(from_text(x, dtype, device))
  }
  if (!is_operand(x)) {
    hint <- if (is.data.frame(x)) "; use as.matrix()" else if (is.object(x)) "; use unclass()"
    abort("gpu() takes logical and numeric values, not ", describe(x), hint)
  }
  with_attributes(checked(.Call(wrap__place, x, dtype, device)), user_attributes(x))
}

#' @rdname gpu
#' @export
as_r <- function(x) {
  if (is_gpu(x)) {
    values <- download(x)
    kept <- attributes(x)
    kept$gpu_dtype <- NULL
    kept$class <- if (length(kept$class) > 1L) setdiff(kept$class, "gpu_array")
    attributes(values) <- kept
    values
  } else if (is.list(x) && holds_gpu(x)) {
    values <- lapply(unclass(x), as_r)
    attributes(values) <- replace(attributes(x), "row.names", list(.row_names_info(x, 0L)))
    values
  } else {
    x
  }
}

#' @rdname gpu
#' @export
is_gpu <- function(x) inherits(x, "gpu_array")

holds_gpu <- function(x) {
  is_gpu(x) || (is.list(x) && any(vapply(unclass(x), holds_gpu, NA)))
}

# The values, with any attributes.
download <- function(x) {
  if (!checked(.Call(wrap__prepare_download, x))) {
    return(x)
  }
  checked(.Call(wrap__download, x, vector(typeof(x), length(x))))
}

#' Ask about an array
#'
#' None of these computes or downloads anything.
#'
#' @param x A `gpu_array`, or plain logical or numeric values.
#' @return `shape()`: `dim(x)`, or the length of a vector. `dtype()`: one of the [dtypes].
#'   `device()`: `"cpu"` or `"gpu:N"`, or `NA` for plain values.
#' @examples
#' x <- gpu(matrix(0, 2, 3), dtype = "f32")
#' shape(x)
#' dtype(x > 0)
#' device(x)
#' @export
shape <- function(x) {
  if (is.null(dim(x))) length(x) else dim(x)
}

#' @rdname shape
#' @export
dtype <- function(x) {
  checked(.Call(wrap__dtype_of, check_operand(x)))
}

#' @rdname shape
#' @export
device <- function(x) {
  check_operand(x)
  if (is_gpu(x)) checked(.Call(wrap__device_of, x)) else NA_character_
}

#' @export
print.gpu_array <- function(x, ...) {
  values <- if (is_long_integer(x) && length(x) > 0L) {
    noquote(exact_text(x), right = TRUE)
  } else {
    as_r(x)
  }
  if (is_operand(x)) {
    cat("<gpu_array ", dtype(x), " [", as_extents(shape(x)), "] on ", device(x), ">\n", sep = "")
  }
  print(values, ...)
  invisible(x)
}
