#' anygpu: lazy, fused arrays on any GPU
#'
#' Wrap an input in [gpu()] and carry on in base R. Arithmetic, summaries and matrix products are
#' recorded, not run. When a value is needed they are fused into a few kernels.
#'
#' @section On the device:
#' * Operators: `+ - * / ^ %% %/%`, comparisons, `& | !`.
#' * `abs`, `sqrt`, `exp`, `log`, `floor`, `ceiling`, `ifelse`, `is.na`, `is.nan`, `is.finite`,
#'   `is.infinite`.
#' * `as.double`, `as.integer`, `as.logical`, `as.vector`.
#' * `sum`, `mean`, `min`, `max`, `range`, `any`, `all`, `anyNA`, `rowSums`, `colSums`, `rowMeans`,
#'   `colMeans`, and `apply` with `sum`, `mean`, `min` or `max`.
#' * `%*%`, `crossprod`, `tcrossprod`, `t`, `aperm`, `drop`, `dim<-`.
#'
#' Any other function downloads the values and runs in base R. [gpu_stats()] counts that as a
#' fallback.
#'
#' @section Errors:
#' Errors have class `anygpu_error`. Arrays that exist are unharmed by one.
#'
#' @useDynLib anygpu, .registration = TRUE
#' @keywords internal
"_PACKAGE"
