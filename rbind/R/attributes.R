# The attributes that say what a gpu_array is. Native code sets them, and `dim`.
own_attributes <- c("class", "gpu_dtype")
label_attributes <- c("names", "dimnames")
dist_class <- c("gpu_array", "dist")

# Whether a value can be an operand on a device.
is_operand <- function(x) {
  (is.double(x) || is.integer(x) || is.logical(x) || is.complex(x)) &&
    (!is.object(x) || is_our_class(oldClass(x)))
}

is_our_class <- function(class) {
  class[1L] == "gpu_array" && (length(class) == 1L || identical(class, dist_class))
}

is_nonempty_operand <- function(x) is_operand(x) && length(x) > 0L

is_real <- function(x) is_operand(x) && !is.complex(x)

are_nonempty_operands <- function(...) all(vapply(list(...), is_nonempty_operand, NA))

# A real vector or matrix with some rows of observations.
is_table_of_reals <- function(x) is_nonempty_real(x) && length(dim(x)) %in% c(0L, 2L)

is_nonempty_real <- function(x) is_real(x) && length(x) > 0L

user_attributes <- function(x) {
  all <- attributes(x)
  kept <- all[!names(all) %in% c(own_attributes, "dim")]
  if (inherits(x, "dist")) c(kept, list(class = dist_class)) else kept
}

labels_of <- function(x) {
  all <- attributes(x)
  all[names(all) %in% label_attributes]
}

has_labels <- function(x) length(labels_of(x)) > 0L

unlabelled_attributes <- function(x) {
  all <- user_attributes(x)
  all[!names(all) %in% label_attributes]
}

# For a result as long as `x`.
shaped_like <- function(result, x, kept_attributes = user_attributes) {
  if (!identical(dim(result), dim(x))) dim(result) <- dim(x)
  with_attributes(result, kept_attributes(x))
}

with_attributes <- function(result, added) {
  if (length(added) > 0L) attributes(result) <- c(attributes(result), added)
  result
}
