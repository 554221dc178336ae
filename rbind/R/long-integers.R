# A double cannot hold every i64 or u64. These are the exact ways in and out.

long_dtypes <- c("i64", "u64")

is_long_integer <- function(x) is_operand(x) && dtype(x) %in% long_dtypes

fits_doubles <- function(x) !is_operand(x) || checked(.Call(wrap__fits_doubles, x))

holds_long_integer <- function(x) {
  if (is.list(x)) any(vapply(unclass(x), holds_long_integer, NA)) else is_long_integer(x)
}

# Base R works in doubles, so a result this large may have been rounded, unless it was an input.
check_unrounded <- function(result, inputs) {
  large <- function(x) {
    if (is.list(x)) {
      unlist(lapply(unclass(x), large))
    } else if (is.double(x)) {
      unclass(x)[is.finite(unclass(x)) & abs(unclass(x)) >= 2^53]
    }
  }
  if (!all(large(result) %in% large(inputs))) {
    abort(
      "base R works on these 64-bit integers in doubles, which may round a result at or beyond ",
      "2^53; to allow that, use gpu_cast(x, \"f64\")"
    )
  }
}

from_text <- function(x, dtype, device) {
  if (anyNA(x) || !all(validUTF8(x))) abort("a string is NA or not text, and does not fit ", dtype)
  shaped_like(checked(.Call(wrap__from_text, as.vector(x), dtype, device)), x)
}

# With the labels and `dim`, for showing.
exact_text <- function(x) {
  text <- checked(.Call(wrap__to_text, x))
  attributes(text) <- c(list(dim = dim(x)), labels_of(x))
  text
}

#' @export
as.character.gpu_array <- function(x, ...) {
  if (is_long_integer(x)) as.vector(exact_text(x)) else fall_back(as.character, x, ...)
}

#' @export
format.gpu_array <- function(x, ...) {
  if (fits_doubles(x)) fall_back(format, x, ...) else format_exactly(x, ...)
}

# The dots take the arguments of format() that mean nothing for a whole number shown in full.
format_exactly <- function(x, trim = FALSE, ..., width = 0L, big.mark = "", big.interval = 3L) {
  text <- exact_text(x)
  marked <- prettyNum(text, big.mark, big.interval = big.interval, preserve.width = "none")
  widths <- nchar(marked, "width")
  text[] <- paste0(strrep(" ", pmax(max(width, if (!trim) widths) - widths, 0L)), marked)
  text
}

# What serialize() stores, in place of doubles. altrep.c calls both, and sees to the attributes.
exact_state <- function(x) {
  if (!fits_doubles(x)) list(dtype = dtype(x), words = as_r(gpu_bitcast(gpu(x), "u32")))
}

from_exact_state <- function(state) gpu_bitcast(gpu(state$words, "u32"), state$dtype)
