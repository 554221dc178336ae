# A double cannot hold every i64 or u64. These are the exact ways in and out.

long_dtypes <- c("i64", "u64")

is_long_integer <- function(x) is_operand(x) && dtype(x) %in% long_dtypes

fits_doubles <- function(x) !is_operand(x) || checked(.Call(wrap__fits_doubles, x))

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
  if (fits_doubles(x)) fall_back(format, x, ...) else format(exact_text(x), ..., justify = "right")
}

# What serialize() stores, in place of doubles. altrep.c calls both, and sees to the attributes.
exact_state <- function(x) {
  if (!fits_doubles(x)) list(dtype = dtype(x), words = as_r(gpu_bitcast(gpu(x), "u32")))
}

from_exact_state <- function(state) gpu_bitcast(gpu(state$words, "u32"), state$dtype)
