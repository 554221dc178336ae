#' @include mask.R
NULL

are_edges <- function(edges) {
  n <- length(edges)
  is_real(edges) && n > 1L && isTRUE(as_r(all(edges[2:n] >= edges[1:(n - 1L)])))
}

#' @rdname masks
#' @usage NULL
#' @export
findInterval <- mask("findInterval", function(x, vec, rightmost.closed = FALSE, all.inside = FALSE,
                                              left.open = FALSE) {
  are_flags <- is_flag(rightmost.closed) && is_flag(all.inside) && is_flag(left.open)
  if (!are_flags || !is_nonempty_real(x) || !are_edges(vec)) {
    return(NULL)
  }
  x <- as.vector(x)
  vec <- as.vector(vec)
  found <- operate("order", "findInterval", list(x, vec), left_open = left.open)
  if (rightmost.closed) {
    found <- if (left.open) found + (x == vec[1L]) else found - (x == vec[length(vec)])
  }
  if (all.inside) gpu_clamp(found, 1L, length(vec) - 1L) else found
})

#' @rdname masks
#' @usage NULL
#' @export
tabulate <- mask("tabulate", function(bin, nbins = largest_bin(bin)) {
  if (!is_nonempty_real(bin) || is.logical(bin)) {
    return(NULL)
  }
  nbins <- as_r(nbins)
  if (length(nbins) == 1L && are_whole(nbins, 0, .Machine$integer.max)) {
    operate("index", "tabulate", list(bin), count = nbins)
  }
})

largest_bin <- function(bin) trunc(max(pmax(bin, 1L, na.rm = TRUE)))

#' @export
rowsum.gpu_array <- function(x, group, reorder = TRUE, na.rm = FALSE, ...) {
  # The groups name the result's rows, so they are needed on the host.
  group <- as_r(group)
  if (!is_flag(reorder) || !is_flag(na.rm) || !can_sum_rows(x, group)) {
    return(fall_back_and_return(rowsum, x, group, reorder = reorder, na.rm = na.rm, ...))
  }
  groups <- if (reorder) sort(unique(group)) else unique(group)
  terms <- gpu_reshape(x, c(NROW(x), NCOL(x)))
  if (na.rm) terms <- ifelse(is.na(terms), gpu_fill_like(terms, 0L, shape = 1L), terms)
  sums <- gpu_sum_by_group(terms, match(group, groups), length(groups))
  `dimnames<-`(sums, list(as.character(groups), if (is.matrix(x)) colnames(x)))
}

can_sum_rows <- function(x, group) {
  are_groups <- is.atomic(group) && is.null(dim(group)) && length(group) == NROW(x) && !anyNA(group)
  are_groups && is_nonempty_real(x) && !is.logical(x) && length(dim(x)) <= 2L
}

#' Count and sum in groups
#'
#' `gpu_histogram()` counts the values between each two neighbours of `breaks`, as [hist()] does
#' with `include.lowest = TRUE`. `gpu_sum_by_group()` is [rowsum()] along any axis, for groups that
#' are numbered already and stay on the device. Both leave out what is in no group.
#'
#' @inheritParams gpu_sort
#' @param breaks At least two numbers, in increasing order.
#' @param right Whether each interval is closed on the right, and not on the left.
#' @param group For each position along `axis`, a number from 1 to `n`.
#' @param n The number of groups.
#' @return A `gpu_array`. For `gpu_sum_by_group()`, `axis` has extent `n`.
#' @examples
#' gpu_histogram(gpu_rnorm(1000), -3:3)
#' gpu_sum_by_group(matrix(1:6, 3), c(2, 1, 2), 2)
#' @export
gpu_histogram <- function(x, breaks, right = TRUE) {
  if (!are_edges(breaks)) abort("`breaks` must be at least two numbers, in increasing order")
  operate("order", "histogram", list(check_real(x), breaks), left_open = check_flag(right))
}

#' @rdname gpu_histogram
#' @export
gpu_sum_by_group <- function(x, group, n, axis = 1L) {
  axis <- check_axis(axis, check_operand(x))
  if (length(check_real(group)) != shape(x)[axis]) {
    abort("`group` is ", describe(group), ", which does not fit axis ", axis, " of ", describe(x))
  }
  n <- check_whole(n, 0, .Machine$integer.max)
  operate("index", "sum_by_group", list(x, as.vector(group)), count = n, axis = axis)
}
