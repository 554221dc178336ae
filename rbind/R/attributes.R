# The attributes that say what a gpu_array is. Native code sets them, and `dim`.
own_attributes <- c("class", "gpu_dtype")
label_attributes <- c("names", "dimnames")

# Whether a value can be an operand on a device.
is_operand <- function(x) {
  (is.double(x) || is.integer(x) || is.logical(x)) &&
    (!is.object(x) || identical(oldClass(x), "gpu_array"))
}

is_nonempty_operand <- function(x) is_operand(x) && length(x) > 0L

user_attributes <- function(x) {
  all <- attributes(x)
  all[!names(all) %in% c(own_attributes, "dim")]
}

labels_of <- function(x) {
  all <- attributes(x)
  all[names(all) %in% label_attributes]
}

with_attributes <- function(result, added) {
  if (length(added) > 0L) attributes(result) <- c(attributes(result), added)
  result
}
