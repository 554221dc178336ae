#' @export
print.gpu_array <- function(x, ..., max = NULL) {
  if (!is_operand(x)) {
    print(as_r(x), ..., max = max)
    return(invisible(x))
  }
  shown <- printed_part(x, if (is.null(max)) getOption("max.print") else max)
  values <- if (is_long_integer(x) && length(x) > 0L) {
    noquote(exact_text(shown), right = TRUE)
  } else {
    as_r(shown)
  }
  cat("<gpu_array ", dtype(x), " [", as_extents(shape(x)), "] on ", device(x), ">\n", sep = "")
  print(values, ..., max = max)
  if (length(shown) < length(x)) {
    omitted <- format(length(x) - length(shown), scientific = FALSE)
    cat(" [ reached getOption(\"max.print\") -- omitted", omitted, "entries ]\n")
  }
  invisible(x)
}

# The first rows of the first matrices, as far as `most` values go.
printed_part <- function(x, most) {
  if (length(x) <= most + 1) {
    return(x)
  }
  if (length(dim(x)) < 2L) {
    return(x[seq_len(most)])
  }
  extents <- dim(x)
  for (axis in c(2L, 1L, axes_of(x)[-(1:2)])) {
    extents[axis] <- max(min(extents[axis], most), 1)
    most <- most %/% extents[axis]
  }
  subscript("[", x, lapply(extents, seq_len), drop = FALSE)
}

#' @rawNamespace S3method(utils::str,gpu_array)
str.gpu_array <- function(object, give.attr = TRUE, give.length = TRUE, nest.lev = 0L,
                          indent.str = " ", ...) {
  if (!is_operand(object)) {
    return(utils::str(as_r(object), give.attr = give.attr, indent.str = indent.str, ...))
  }
  first <- as.vector(object)[seq_len(min(length(object), 5L))]
  shown <- if (is_long_integer(first)) {
    as.character(first)
  } else {
    vapply(as_r(first), format, "", digits = 3L)
  }
  ranges <- sub("^1:0$", "0", sprintf("1:%.0f", as.double(shape(object))))
  extents <- if (give.length || is.array(object)) paste0("[", toString(ranges), "]")
  cat(" 'gpu_array'", dtype(object), extents, shown, if (length(object) > 5L) "...")
  cat("\n")
  others <- if (give.attr) user_attributes(object)
  for (name in setdiff(names(others), "class")) {
    cat(indent.str, "- attr(*, \"", name, "\")=", sep = "")
    utils::str(others[[name]], nest.lev = nest.lev + 1L, indent.str = paste(indent.str, ".."))
  }
  invisible()
}
