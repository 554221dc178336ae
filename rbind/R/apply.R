#' @rdname masks
#' @export
apply <- function(X, MARGIN, FUN, ..., simplify = TRUE) {
  FUN <- match.fun(FUN)
  if (!is_gpu(X)) {
    return(base::apply(X, MARGIN, FUN, ..., simplify = simplify))
  }
  name <- function_name(FUN, c(applied_summaries, "which.min", "which.max", "quantile", scans))
  result <- if (!is.null(name) && isTRUE(simplify) && are_axes(MARGIN, X)) {
    apply_by_name(name, X, MARGIN, list(...))
  }
  if (is.null(result)) fall_back(base::apply, X, MARGIN, FUN, ..., simplify = simplify) else result
}

applied_summaries <- c("sum", "prod", "mean", "min", "max", "any", "all", "median", "var", "sd")

# Which of these `f` is, as base R has it or as we mask it.
function_name <- function(f, names) {
  is_it <- function(name) identical(f, base_function(name)) || identical(f, get(name, topenv()))
  Find(is_it, names)
}

# NULL unless the function, with these further arguments, runs on the device.
apply_by_name <- function(name, x, margin, arguments) {
  if (name == "quantile") {
    do.call(function(...) apply_quantile(x, margin, ...), arguments)
  } else if (name %in% applied_summaries) {
    apply_summary(name, x, margin, arguments)
  } else if (length(arguments) > 0L) {
    NULL
  } else if (name %in% scans) {
    apply_scan(name, x, margin)
  } else {
    # A line that is all NA has no position, and then the result is a list.
    result <- summarise_margin(sub("which.", "arg", name, fixed = TRUE), x, margin, FALSE)
    if (!anyNA(result)) result
  }
}

apply_summary <- function(op, x, margin, arguments) {
  if (length(arguments) == 0L) arguments <- list(na.rm = FALSE)
  is_covariance <- op == "var" && length(dim(x)) - length(margin) > 1L
  if (identical(names(arguments), "na.rm") && !is_covariance) {
    summarise_margin(op, x, margin, arguments$na.rm)
  }
}

apply_quantile <- function(.x, .margin, probs = seq(0, 1, 0.25), na.rm = FALSE, ...) {
  if (...length() == 0L && length(probs) > 1L && is.null(names(dimnames(.x)))) {
    result <- base_quantiles(.x, .margin, probs, na.rm)
    if (!is.null(result)) with_line_labels(result, quantile_names(probs), .x, .margin)
  }
}

apply_scan <- function(op, x, margin) {
  others <- setdiff(axes_of(x), margin)
  line <- prod(dim(x)[others])
  if (can_scan(op, x) && line > 1L && is.null(names(dimnames(x)))) {
    lines <- gpu_reshape(aperm(x, c(others, margin)), c(line, dim(x)[margin]))
    labels <- if (length(others) == 1L) dimnames(x)[[others]]
    with_line_labels(scan_along(op, lines, 1L), labels, x, margin)
  }
}

# For a result whose first axis has what the function gave for each line.
with_line_labels <- function(result, first, x, margin) {
  labels <- c(list(first), lapply(margin, function(axis) dimnames(x)[[axis]]))
  if (any(lengths(labels) > 0L)) dimnames(result) <- labels
  result
}
