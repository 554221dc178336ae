# Base R's functions that gpu_sapply() compiles from R code, as it does the user's helpers. They are
# never run. In them, stop() hands the element to R.

running_rule <- function(step, start) {
  eval(bquote(function(x) {
    x <- c(x) + .(start)
    for (k in seq_along(x)[-1L]) x[k] <- .(step)(x[[k - 1L]], x[[k]])
    x
  }))
}

first_extreme_rule <- function(beats) {
  eval(bquote(function(x) {
    best <- 0L
    for (k in seq_along(x)) {
      if (!is.na(x[[k]]) && (best == 0L || .(beats)(x[[k]], x[[best]]))) best <- k
    }
    stopifnot(best > 0L)
    best + is.na(x[best])
  }))
}

composed_seq <- function(from = 1, to, by, length.out) {
  stopifnot(length(from) == 1L, is.finite(from))
  if (missing(by) && missing(length.out)) {
    if (missing(to)) 1L:from else from:to
  } else if (missing(length.out)) {
    steps <- (to[[1L]] - from[[1L]]) / by[[1L]]
    stopifnot(length(to) == 1L, length(by) == 1L, steps > 1e-6)
    x <- from[[1L]] + 0L:floor(steps + 1e-10) * by[[1L]]
    if (by > 0) pmin(x, to) else pmax(x, to)
  } else if (missing(to) && !missing(by)) {
    stopifnot(length(length.out) == 1L, length(by) == 1L, length.out > 1, is.double(from))
    from[[1L]] + 0L:(ceiling(length.out) - 1) * by[[1L]]
  } else {
    stopifnot(missing(by), length.out > 2, is.double(from), length(to) == 1L, is.finite(to))
    last <- ceiling(length.out) - 1
    ifelse(0L:last == last, to, from + 0L:last * ((to - from) / last))
  }
}

# Shell's sort, which needs no second vector.
composed_sort <- function(x, decreasing = FALSE) {
  order <- as.vector(which(!is.na(x)))
  gap <- 1L
  while (gap < length(order) %/% 3L) gap <- 3L * gap + 1L
  while (gap > 0L) {
    for (k in gap + seq_len(max(0L, length(order) - gap))) {
      moved <- order[[k]]
      place <- k
      while (place > gap) {
        other <- order[[place - gap]]
        is_tied <- x[[moved]] == x[[other]]
        if (if (is_tied) moved > other else (x[[moved]] > x[[other]]) != decreasing) break
        order[[place]] <- other
        place <- place - gap
      }
      order[[place]] <- moved
    }
    gap <- gap %/% 3L
  }
  x[order]
}

composed_choose <- function(n, k) {
  # Zeros, with the length and the names that a function of two vectors has.
  zeros <- 0 * atan2(n, k)
  n <- as.vector(n + zeros)
  k <- as.vector(round(k))
  is_count <- n == round(n)
  stopifnot(is.finite(n), is.finite(k), is_count | abs(n - round(n)) > 1e-7 * pmax(1, abs(n)))
  k <- ifelse(is_count & n >= 0 & n - k < k, n - k, k)
  ways <- as.double(k >= 0)
  for (j in seq_len(max(0, k))) ways <- ways * ifelse(j <= k, (n - j + 1) / j, 1)
  abs(zeros) + ifelse(is_count, round(ways), ways)
}

composed_var <- function(x, ..., na.rm = FALSE) {
  stopifnot(missing(...), length(x) > 0L, !is.matrix(x))
  count <- length(x) - na.rm * sum(is.na(x))
  centre <- mean(x, na.rm = na.rm)
  squares <- sum(ifelse(is.na(x), 0, (x - centre)^2))
  if (count < 2L || !na.rm && anyNA(x)) NA_real_ else squares / (count - 1)
}

composed_median <- function(x, na.rm = FALSE) {
  sorted <- sort(as.vector(x))
  middle <- (length(sorted) + 1L) %/% 2L
  if (middle == 0L || !na.rm && anyNA(x)) {
    sorted[NA_integer_]
  } else if (length(sorted) %% 2L == 1L) {
    sorted[middle]
  } else {
    mean(sorted[middle + 0:1])
  }
}

composed_range <- function(..., na.rm = FALSE, finite) {
  if (missing(finite)) {
    c(min(..., na.rm = na.rm), max(..., na.rm = na.rm))
  } else {
    x <- c(...)
    x <- x[is.finite(x) | if (finite) FALSE else TRUE]
    c(min(x, na.rm = na.rm), max(x, na.rm = na.rm))
  }
}

composed_diff <- function(x, lag) {
  stopifnot(!is.matrix(x))
  if (missing(lag)) {
    x[-1L] - x[-max(1L, length(x))]
  } else {
    stopifnot(length(lag) == 1L, lag >= 1, lag == trunc(lag), lag < length(x))
    x[(lag + 1L):length(x)] - x[seq_len(length(x) - lag)]
  }
}

composed_rep <- function(x, times = 1L, length.out, each = 1L, ...) {
  stopifnot(missing(...), length(times) == 1L, length(each) == 1L, times >= 0, each >= 1)
  each <- as.integer(each)
  if (!missing(length.out)) stopifnot(length(x) > 0L)
  count <- if (missing(length.out)) length(x) * each * as.integer(times) else length.out
  x[(seq_len(count) - 1L) %/% each %% length(x) + 1L]
}

composed_rules <- function() {
  list(
    identity = function(x) x,
    invisible = function(x) x,
    xor = function(x, y) (x | y) & !(x & y),
    isTRUE = function(x) is.logical(x) && length(x) == 1L && !is.na(x) && x,
    isFALSE = function(x) is.logical(x) && length(x) == 1L && !is.na(x) && !x,
    anyNA = function(x) any(is.na(x)),
    factorial = function(x) gamma(x + 1),
    lfactorial = function(x) lgamma(x + 1),
    beta = function(a, b) exp(lbeta(a, b)),
    choose = composed_choose,
    range = composed_range,
    var = composed_var,
    sd = function(x, na.rm = FALSE) sqrt(var(as.double(x), na.rm = na.rm)),
    cumsum = running_rule(quote(`+`), 0L), cumprod = running_rule(quote(`*`), 0),
    cummin = running_rule(quote(min), 0L), cummax = running_rule(quote(max), 0L),
    which.min = first_extreme_rule(quote(`<`)), which.max = first_extreme_rule(quote(`>`)),
    sort = composed_sort,
    median = composed_median,
    rev = function(x) x[length(x) + 1L - seq_along(x)],
    diff = composed_diff,
    rep = composed_rep,
    seq = composed_seq,
    "%in%" = function(x, table) {
      found <- logical(length(x))
      for (entry in table) {
        is_same_gap <- is.na(x) & is.na(entry) & is.nan(x) == is.nan(entry)
        found <- found | as.vector(is_same_gap | !is.na(x == entry) & x == entry)
      }
      found
    },
    crossprod = function(x, y = x) t(x) %*% y
  )
}
