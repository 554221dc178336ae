#' @include mask.R
NULL

# Base R's functions that refuse whatever has a class, or tell it from a plain value.

#' @rdname masked_downloads
#' @export
rle <- mask("rle", function(x) fall_back(base::rle, x, .cause = not_on_device))

#' @rdname masked_downloads
#' @export
embed <- mask("embed", package = "stats", function(...) {
  fall_back_and_return(stats::embed, ..., .cause = not_on_device)
})

#' @rdname masked_downloads
#' @export is.vector
is.vector <- mask("is.vector", function(x, mode = "any") {
  is_bare <- is_gpu(x) && all(names(attributes(x)) %in% c("names", own_attributes))
  is_bare && base::is.vector(vector(typeof(x)), mode)
})

#' @rdname masked_downloads
#' @usage all.equal(target, current, ...)
#' @export all.equal
all.equal <- mask("all.equal", is_ours = holds_gpu, function(...) {
  fall_back(base::all.equal, ..., .cause = not_on_device)
})

#' @rdname masked_downloads
#' @export
identical <- function(x, y, ...) {
  if (inherits(x, "gpu_array") || inherits(y, "gpu_array")) {
    return(identical_values(x, y, ...))
  }
  base::identical(x, y, ...) || is.list(x) && holds_gpu(list(x, y)) && identical_values(x, y, ...)
}

identical_values <- function(x, y, ...) {
  is_alike <- typeof(x) == typeof(y) && length(x) == length(y)
  is_alike && fall_back(base::identical, x, y, ..., .cause = not_on_device)
}

# abline() takes whatever has a class for a fitted model, and qqline() calls it.

#' @rdname masked_downloads
#' @export
abline <- function(a = NULL, b = NULL, ...) graphics::abline(downloaded(a), b, ...)

#' @rdname masked_downloads
#' @export
qqline <- function(y, datax = FALSE, distribution = qnorm, probs = c(0.25, 0.75), qtype = 7, ...) {
  stats::qqline(downloaded(y), datax, distribution, downloaded(probs), qtype, ...)
}
