# From the batches of gpu_sapply() to the value that sapply() gives.

# A function from the labels of one result to its names.
name_reader <- function(program, read) {
  inputs <- unlist(lapply(program$label_sets, fetch_read, NULL, read), use.names = FALSE)
  function(labels) {
    is_input <- labels >= first_input_label
    names <- c("", program$labels)[pmax(labels, 0L) + 1L]
    names[is_input] <- inputs[labels[is_input] - first_input_label + 1L]
    if (any(labels != 0L)) names
  }
}

report_over <- function(batches, field) vapply(batches, function(batch) batch$report[[field]], 0)

# The length that all the results have, or NA.
common_length <- function(batches) {
  length <- unique(c(report_over(batches, "longest"), report_over(batches, "shortest")))
  if (length(length) == 1L && length > 0 && all(report_over(batches, "left") == 0)) length else NA
}

# The results, which all have this length, as one vector on the device.
joined_results <- function(batches, length) {
  pieces <- lapply(batches, function(batch) {
    if (batch$width == length) {
      return(batch$result)
    }
    as.vector(gpu_reshape(batch$result, c(batch$width, batch$count))[seq_len(length), ])
  })
  result <- if (length(pieces) == 1L) pieces[[1L]] else gpu_concatenate(pieces)
  rank <- max(report_over(batches, "rank"))
  if (typeof(result) == rank_types[rank + 1L]) result else gpu_cast(result, c("bool", "i32")[rank])
}

# NULL if the names need R's own rules.
vector_result <- function(batches, outer_names, names_of) {
  labels <- unlist(lapply(batches, function(batch) as_r(batch$labels)))
  if (any(labels < 0L) || any(labels > 0L) && !is.null(outer_names)) {
    return(NULL)
  }
  names <- if (any(labels > 0L)) names_of(labels) else outer_names
  with_attributes(joined_results(batches, 1L), if (!is.null(names)) list(names = names))
}

# The rows are named as the first result is.
matrix_result <- function(batches, length, outer_names, names_of, first_in_r) {
  labels <- as_r(batches[[1L]]$labels[1L, ])
  inner_names <- if (any(labels < 0L)) names(first_in_r()) else names_of(as.integer(labels))
  result <- joined_results(batches, length)
  dim(result) <- c(length, length(result) / length)
  if (!is.null(c(inner_names, outer_names))) dimnames(result) <- list(inner_names, outer_names)
  result
}

# The results of a batch as a list of plain values. Those that R must work out are marked `is_owed`.
listed_results <- function(batch, names_of, is_labelled) {
  status <- batch_status(batch)
  ranks <- status %% 8L - status_done
  lengths <- status %/% 8L
  values <- matrix(as_r(batch$result), batch$width)
  labels <- as_r(batch$labels)
  is_owed <- ranks < 0L
  results <- vector("list", batch$count)
  for (k in which(ranks > 0L)) {
    result <- as.vector(values[seq_len(lengths[k]), k], rank_types[ranks[k] + 1L])
    if (!is.null(labels)) {
      own <- labels[k, seq_len(lengths[k])]
      is_owed[k] <- any(own < 0L)
      names(result) <- names_of(own)
    }
    results[[k]] <- result
  }
  # Even an empty vector can have names.
  list(results = results, is_owed = is_owed | is_labelled & lengths == 0L)
}

simplified_list <- function(results, names, simplify) {
  names(results) <- names
  if (isFALSE(simplify)) results else simplify2array(results, higher = simplify == "array")
}
