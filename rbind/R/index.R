# An index becomes positions, counted from 1: a run, which is a view, or integers, which are on the
# device if the index was. The functions here give NULL for an index that is rare or wrong, and
# base R's rules are then applied to a stand-in.

whole_axis <- structure(list(), class = "anygpu_whole_axis")

is_whole_axis <- function(index) inherits(index, "anygpu_whole_axis")

given_indices <- function(...) {
  indices <- rep(list(whole_axis), ...length())
  for (k in seq_along(indices)) {
    if (!eval(call("missing", as.name(paste0("..", k))))) indices[k] <- list(...elt(k))
  }
  names(indices) <- ...names()
  indices
}

# Calls `[` or one of its kin on plain values.
subscript <- function(op, x, indices, ...) {
  argument <- function(k) {
    if (is_whole_axis(indices[[k]])) substitute() else call("[[", quote(indices), k)
  }
  arguments <- stats::setNames(lapply(seq_along(indices), argument), names(indices))
  eval(as.call(c(as.name(op), quote(x), arguments, quote(...))))
}

# For base R's rules, which need them on the host.
plain_indices <- function(indices) {
  note_fallback("its index is not one that the device takes", indices)
  as_r(indices)
}

run <- function(from, count, by = 1L) list(from = from, count = count, by = by)

is_run <- is.list

count_of <- function(positions) if (is_run(positions)) positions$count else length(positions)

expanded <- function(positions) {
  if (!is_run(positions)) {
    return(positions)
  }
  as.integer(seq.int(positions$from, by = positions$by, length.out = positions$count))
}

# For a rule that takes a run for each axis.
by_runs <- function(op, operands, runs) {
  field <- function(name) vapply(runs, `[[`, 0, name)
  operate("subset", op, operands, from = field("from"), by = field("by"), shape = field("count"))
}

# Plain positions without NA, as a run if they are evenly spaced.
as_run <- function(positions) {
  count <- length(positions)
  if (count < 2L) {
    return(run(c(positions, 1L)[1L], count))
  }
  found <- run(positions[1L], count, positions[2L] - positions[1L])
  if (found$by == 0L || positions[count] != found$from + (count - 1) * found$by) {
    return(positions)
  }
  # R knows that `a:b` is sorted, so for that this takes no time.
  is_even <- if (found$by == 1L) {
    !is.unsorted(positions, strictly = TRUE)
  } else {
    all(positions == expanded(found))
  }
  if (is_even) found else positions
}

labels_at <- function(labels, positions) {
  is_all <- is_run(positions) && positions$count == length(labels) && positions$by == 1L
  if (is.null(labels) || is_all) labels else labels[expanded(as_r(positions))]
}

# Positions for each axis, or with one index for `x` as a vector. Those from an index on the device
# may be NA if `allows_na`, and past the end of a vector if `is_open`.
all_positions <- function(x, indices, is_open = FALSE, allows_na = TRUE) {
  count <- length(indices)
  if (length(dim(x)) == 1L || !is.null(names(dim(x))) || count == 0L) {
    return(NULL)
  }
  positions <- if (count > 1L) {
    if (count != length(dim(x))) {
      return(NULL)
    }
    labels <- if (is.null(dimnames(x))) list(NULL) else dimnames(x)
    Map(positions_of, unname(indices), dim(x), labels, FALSE, allows_na)
  } else if (are_coordinates(indices[[1L]], x)) {
    list(positions_at_coordinates(indices[[1L]], dim(x), allows_na))
  } else {
    list(positions_of(indices[[1L]], length(x), names(x), is_open, allows_na))
  }
  if (!any(vapply(positions, is.null, NA))) positions
}

positions_of <- function(index, extent, labels, is_open, allows_na) {
  if (is_whole_axis(index)) {
    run(1L, extent)
  } else if (!is_gpu(index)) {
    positions_on_host(index, extent, labels)
  } else if (!is_real(index) || !allows_na && happens(is.na(index))) {
    NULL
  } else if (length(index) == 0L) {
    run(1L, 0L)
  } else if (!is.logical(index)) {
    positions_on_device(as.vector(index), extent, is_open)
  } else if (is_open || length(index) <= extent) {
    operate("subset", "chosen", list(recycled(index, max(extent, length(index)))))
  }
}

positions_on_device <- function(index, extent, is_open) {
  is_beyond <- if (is_open) FALSE else index >= extent + 1
  if (!happens(index < 1L | is_beyond)) {
    as.integer(index)
  } else if (happens(is_beyond)) {
    NULL
  } else if (!happens(index <= -1L)) {
    as.integer(index)[is.na(index) | index >= 1L]
  } else if (!happens(index >= 1L | !is.finite(index))) {
    is_kept <- recycled(beside(TRUE, index), extent)
    which(assign_at(is_kept, list(-as.integer(index)), FALSE))
  }
}

positions_on_host <- function(index, extent, labels) {
  found <- if (is_nonempty_real(index) && is.numeric(index)) one_signed(index, extent)
  if (!is.null(found)) {
    return(found)
  }
  positions <- if (is.character(index)) {
    match(index, labels, incomparables = c("", NA))
  } else if (!is.logical(index) || length(index) <= extent) {
    tryCatch(seq_len(extent)[as.vector(unclass(index))], error = function(e) NULL)
  }
  if (!is.null(positions) && !anyNA(positions)) as_run(positions)
}

# For the numbers that need no list of the whole axis.
one_signed <- function(index, extent) {
  ends <- c(min(index), max(index))
  if (isTRUE(all(ends >= 1L & ends < extent + 1))) {
    as_run(as.integer(index))
  } else if (isTRUE(all(ends <= -1L & ends >= -extent))) {
    without_end(as.integer(-index), extent)
  }
}

# What `x[-1]` and the like leave.
without_end <- function(excluded, extent) {
  found <- as_run(excluded)
  if (is_run(found) && abs(found$by) == 1L) {
    if (min(excluded) == 1L) {
      run(found$count + 1L, extent - found$count)
    } else if (max(excluded) == extent) {
      run(1L, extent - found$count)
    }
  }
}

are_coordinates <- function(index, x) {
  is.matrix(index) && !is.logical(index) && is.array(x) && ncol(index) == length(dim(x))
}

positions_at_coordinates <- function(index, extents, allows_na) {
  if (!is_nonempty_real(index) || prod(extents) > .Machine$integer.max) {
    return(NULL)
  }
  positions <- is_wrong <- FALSE
  for (axis in rev(seq_along(extents))) {
    along <- as.vector(index[, axis])
    is_wrong <- is_wrong | along < 1L | along >= extents[axis] + 1
    positions <- positions * extents[axis] + (suppressWarnings(as.integer(along)) - 1L)
  }
  if (!is_gpu(index)) {
    if (isFALSE(any(is_wrong))) as_run(positions + 1L)
  } else if (!happens(if (allows_na) is_wrong else is_wrong | is.na(is_wrong))) {
    positions + 1L
  }
}
