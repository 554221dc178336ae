scans <- c("cumsum", "cumprod", "cummin", "cummax")

can_scan <- function(op, x) is_nonempty_real(x) || (is_nonempty_operand(x) && op == "cumsum")

# Base R's form, which runs through all the elements.
cumulate <- function(op, x) {
  result <- .External(c_shortcut, "scan", op, x)
  if (!is.null(result)) {
    return(result)
  }
  if (can_scan(op, x)) `names<-`(operate("scan", op, list(as.vector(x)), axis = 1L), names(x))
}

scan_along <- function(op, x, axis) {
  if (op == "cumsum") check_operand(x) else check_real(x)
  shaped_like(operate("scan", op, list(x), axis = check_axis(axis, x)), x, labels_of)
}

#' Running totals along an axis
#'
#' `cumsum()` and its kin on each line along an axis, with their types and their rules for `NA`.
#'
#' @inheritParams gpu_sort
#' @return A `gpu_array` with the shape and labels of `x`.
#' @examples
#' x <- gpu(rbind(c(2, 1, 3), c(4, 6, 5)))
#' gpu_cumsum(x, axis = 2)
#' gpu_cumprod(x)
#' gpu_cummax(x, 2) - gpu_cummin(x, 2)
#' @export
gpu_cumsum <- function(x, axis = 1L) scan_along("cumsum", x, axis)

#' @rdname gpu_cumsum
#' @export
gpu_cumprod <- function(x, axis = 1L) scan_along("cumprod", x, axis)

#' @rdname gpu_cumsum
#' @export
gpu_cummin <- function(x, axis = 1L) scan_along("cummin", x, axis)

#' @rdname gpu_cumsum
#' @export
gpu_cummax <- function(x, axis = 1L) scan_along("cummax", x, axis)
