# A data frame whose columns are on a device. Its class lets functions of matrices find that out.
frame_on_device <- function(x, dtype, device) {
  for (name in names(x)[!vapply(x, is_operand, NA)]) {
    abort(
      "gpu() takes data frames of logical and numeric columns, and `", name, "` is ",
      describe(x[[name]]), "; leave it out, or code it as numbers with model.matrix()"
    )
  }
  columns <- lapply(x, gpu, dtype, device)
  attributes(columns) <- list_attributes(x)
  `oldClass<-`(columns, union("gpu_frame", oldClass(x)))
}

# attributes() would turn automatic row names into given ones.
list_attributes <- function(x) replace(attributes(x), "row.names", list(.row_names_info(x, 0L)))

is_resident <- function(x) inherits(x, c("gpu_array", "gpu_frame"))

# For the functions that take a data frame as a matrix.
frame_as_matrix <- function(x) if (inherits(x, "gpu_frame")) as.matrix(x) else x

#' @export
as.matrix.gpu_frame <- function(x, rownames.force = NA, ...) {
  is_column <- function(column) is_nonempty_operand(column) && is.null(dim(column))
  if (length(x) == 0L || !all(vapply(x, is_column, NA)) || !holds_gpu(unclass(x))) {
    return(fall_back(as.matrix, x, rownames.force, ...))
  }
  has_row_names <- if (is.na(rownames.force)) .row_names_info(x) > 0L else rownames.force
  result <- gpu_concatenate(lapply(unname(unclass(x)), as.vector), 2L)
  `dimnames<-`(result, list(if (has_row_names) row.names(x), names(x)))
}

#' @export
scale.gpu_frame <- function(x, center = TRUE, scale = TRUE) scale(as.matrix(x), center, scale)
