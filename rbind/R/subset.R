#' @include mask.R
NULL

#' @export
`[.gpu_array` <- function(x, ..., drop = TRUE) {
  suits <- is_operand(x) && length(dim(x)) != 1L && is_flag(drop) && is.null(...names())
  result <- if (suits) select(x, given_indices(...), drop)
  if (is.null(result)) NextMethod() else result
}

whole_axis <- structure(list(), class = "anygpu_whole_axis")

given_indices <- function(...) {
  indices <- rep(list(whole_axis), ...length())
  for (k in seq_along(indices)) {
    if (!eval(call("missing", as.name(paste0("..", k))))) indices[k] <- list(...elt(k))
  }
  indices
}

# NULL unless every index names elements that exist.
select <- function(x, indices, drop) {
  if (is_quicker_on_host(x, indices)) {
    NULL
  } else if (length(indices) == 1L) {
    select_elements(x, indices[[1L]])
  } else if (length(indices) > 1L && length(indices) == length(dim(x))) {
    select_slices(x, indices, drop)
  }
}

# A loop that reads and assigns single elements would otherwise upload the array at every step.
is_quicker_on_host <- function(x, indices) {
  all(lengths(indices) == 1L) && is.null(attr(x, "gpu_dtype")) && .Call(wrap__is_on_host, x)
}

select_elements <- function(x, index) {
  if (identical(index, whole_axis)) {
    return(x)
  }
  has_coordinates <- is.matrix(index) && !is.logical(index) && ncol(index) == length(dim(x))
  positions <- if (!has_coordinates) positions_of(index, length(x), names(x))
  if (!is.null(positions)) {
    `names<-`(take(as.vector(x), positions, 1L), labels_at(names(x), positions))
  }
}

select_slices <- function(x, indices, drop) {
  labels <- dimnames(x)
  for (axis in seq_along(indices)) {
    positions <- positions_of(indices[[axis]], dim(x)[axis], labels[[axis]])
    if (is.null(positions)) {
      return(NULL)
    }
    x <- take(x, positions, axis)
    if (!is.null(labels)) labels[axis] <- list(labels_at(labels[[axis]], positions))
  }
  dimnames(x) <- labels
  if (drop) drop(x) else x
}

labels_at <- function(labels, positions) if (!is.null(labels)) labels[as_r(positions)]

# The positions, from 1 to `extent`, that an index names. NULL if one is NA or out of range.
positions_of <- function(index, extent, labels) {
  if (identical(index, whole_axis)) {
    return(seq_len(extent))
  }
  positions <- if (is_gpu(index)) positions_on_device(index, extent)
  if (is.null(positions)) positions_on_host(as_r(index), extent, labels) else positions
}

positions_on_device <- function(index, extent) {
  if (!is_nonempty_real(index)) {
    NULL
  } else if (is.logical(index)) {
    if (length(index) == extent && !anyNA(index)) operate("index", "which", list(index))
  } else {
    positions <- as.integer(index)
    if (isTRUE(as_r(all(positions >= 1L & positions <= extent)))) positions
  }
}

positions_on_host <- function(index, extent, labels) {
  positions <- if (is.character(index)) {
    match(index, labels, incomparables = c("", NA))
  } else if (is_range(index) && index[1L] >= 1L && index[length(index)] <= extent) {
    index
  } else if (!is.logical(index) || length(index) <= extent) {
    tryCatch(seq_len(extent)[as.vector(unclass(index))], error = function(e) NULL)
  }
  if (!anyNA(positions)) as.vector(positions)
}

# R knows that `a:b` is sorted, so for that this takes no time.
is_range <- function(i) {
  is_whole <- !is.object(i) && (is.integer(i) || (length(i) == 1L && are_whole(i)))
  is_whole && length(i) > 0L && !anyNA(i) &&
    as.double(i[length(i)]) - i[1L] == length(i) - 1 && !is.unsorted(i, strictly = TRUE)
}

# For positions that are known to be in range. A run of them is a view.
take <- function(x, positions, axis) {
  if (is_range(positions)) {
    ends <- positions[c(1L, length(positions))]
    operate("structure", "slice", list(x), axis = axis, from = ends[1L], to = ends[2L], by = 1L)
  } else {
    operate("index", "gather", list(x, positions), axis = axis, checked = TRUE)
  }
}

#' @rdname masks
#' @usage NULL
#' @export
which <- mask("which", function(x, arr.ind = FALSE, useNames = TRUE) {
  if (is_operand(x) && is.logical(x) && is_flag(arr.ind) && !(arr.ind && is.array(x))) {
    positions <- operate("index", "which", list(x))
    `names<-`(positions, labels_at(names(x), positions))
  }
})
