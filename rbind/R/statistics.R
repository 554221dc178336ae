#' @include mask.R
NULL

#' @rdname masks
#' @usage NULL
#' @export
var <- mask("var", package = "stats", function(x, na.rm = FALSE) {
  if (length(dim(x)) < 2L) summarise("var", x, NULL, na.rm)
})

#' @rdname masks
#' @usage NULL
#' @export
sd <- mask("sd", package = "stats", function(x, na.rm = FALSE) summarise("sd", x, NULL, na.rm))

#' @importFrom stats median
#' @export
median.gpu_array <- function(x, na.rm = FALSE, ...) {
  result <- summarise("median", x, NULL, na.rm)
  if (is.null(result)) fall_back_and_return(median, x, na.rm = na.rm, ...) else result
}

#' @importFrom stats quantile
#' @export
quantile.gpu_array <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, ...) {
  result <- if (...length() == 0L && is_flag(names)) base_quantiles(x, NULL, probs, na.rm)
  if (is.null(result)) {
    return(fall_back_and_return(quantile, x, probs = probs, na.rm = na.rm, names = names, ...))
  }
  `names<-`(result, if (names) quantile_names(probs))
}

are_probabilities <- function(p) {
  is.numeric(p) && !is.object(p) && length(p) > 0L && !anyNA(p) && all(p >= 0 & p <= 1)
}

quantile_names <- function(probs) names(quantile(0, probs))

# For an NA that is not to be removed, base R has an error.
base_quantiles <- function(x, margin, probs, na_rm) {
  if (are_probabilities(probs) && (isTRUE(na_rm) || !anyNA(x))) {
    summarise("quantile", x, margin, na_rm, probs = probs)
  }
}

# Its length depends on whether anything is not NA, so this waits.
position_of <- function(op) {
  function(x) {
    result <- summarise(op, x, NULL, FALSE)
    position <- as_r(result)
    if (!is.null(result) && !is.na(position)) `names<-`(result, names(x)[position])
  }
}

#' @rdname masks
#' @usage NULL
#' @export
which.min <- mask("which.min", position_of("argmin"))

#' @rdname masks
#' @usage NULL
#' @export
which.max <- mask("which.max", position_of("argmax"))

#' @rdname masks
#' @usage NULL
#' @export max.col
max.col <- mask("max.col", function(m, ties.method = "random") {
  is_repeatable <- identical(ties.method, "first") || identical(ties.method, "last")
  if (!is_repeatable || !is_nonempty_real(m) || !is.matrix(m)) {
    return(NULL)
  }
  column <- switch(ties.method,
    first = summarise("argmax", m, 1L, FALSE),
    last = ncol(m) + 1L - summarise("argmax", gpu_flip(m, 2L), 1L, FALSE)
  )
  ifelse(summarise("any", is.na(m), 1L, FALSE), NA_integer_, column)
})
