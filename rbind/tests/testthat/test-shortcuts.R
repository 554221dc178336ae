# An attribute sends a call past the native shortcuts, to the R code that defines it.
check_with_attribute <- function(f, ...) {
  arrays <- list(...)
  outcome <- function(arrays) {
    result <- outcome_of(f, arrays) # nolint: object_usage_linter.
    if (inherits(result, "error")) {
      return(conditionMessage(result))
    }
    list(is_gpu(result), dtype(result), as_r(`attr<-`(result, "note", NULL)))
  }
  outcomes <- list(outcome(arrays), outcome(lapply(arrays, `attr<-`, "note", 1)))
  # There are thousands of these, and an expectation takes longer than the two calls.
  if (!identical(outcomes[[1L]], outcomes[[2L]])) stop(deparse1(list(f, as_r(arrays), outcomes)))
}

shapes <- list(1, 3, c(1, 1), c(3, 1), c(1, 3), c(3, 2), c(2, 3), c(3, 2, 2))
of_shape <- function(shape, dtype = "f64") {
  values <- c(2, 5, 3, 7, 1, 4, 6, 9, 8, 12, 10, 11)[seq_len(prod(shape))]
  gpu(if (length(shape) > 1L) array(values, shape) else values, dtype)
}

test_that("shortcuts for two operands agree with the R code", {
  skip_if_not(runs_all)
  calls <- c(`%*%`, crossprod, tcrossprod, `-`, function(x, y) outer(x, y, "-"))
  expect_silent(for (f in calls) {
    for (x in shapes) {
      for (y in shapes) check_with_attribute(f, of_shape(x), of_shape(y, "f32"))
    }
  })
})

test_that("shortcuts for one operand agree with the R code", {
  skip_if_not(runs_all)
  with_each <- function(f, values) lapply(values, function(value) function(x) f(x, value))
  axes <- list(NULL, 1, 2L, 2:1, c(1, 1), 3, 0, -1, 1.5, NA, NA_integer_, TRUE, "a", numeric())
  calls <- c(
    t, sum, range, any, rowSums, colMeans, as_r, function(x) rowSums(x, dims = 2),
    cumsum, cumprod, cummin, cummax,
    with_each(function(x, na_rm) max(x / (x > 2) * 0, na.rm = na_rm), list(TRUE, FALSE, NA, 1L)),
    with_each(function(x, axis) apply(x, axis, max), axes), with_each(gpu_argmin, axes),
    with_each(gpu_reshape, c(shapes, axes, 6)), with_each(gpu_broadcast, c(shapes, axes))
  )
  expect_silent(for (f in calls) {
    for (dtype in c("f32", "i32")) {
      for (shape in shapes) check_with_attribute(f, of_shape(shape, dtype))
    }
  })
})

test_that("shortcuts for evenly spaced indices agree with the R code", {
  skip_if_not(runs_all)
  indices <- alist(1, 2:1, -1, 0, 4, 1.5, NA_real_, TRUE, cbind(1, 2), ) # nolint
  subscripts <- c(lapply(indices, list), Map(list, rep(indices, 10), rep(indices, each = 10)))
  expect_silent(for (subscript in subscripts) {
    at <- as.call(c(quote(`[`), quote(x), subscript))
    kept <- as.call(c(as.list(at), drop = FALSE))
    for (code in c(at, kept, bquote((`[<-`)(x, ..(subscript), value = c(0.5, 7)), splice = TRUE))) {
      f <- as.function(c(alist(x = ), code)) # nolint
      for (shape in list(3, c(3, 2), c(1, 3))) check_with_attribute(f, of_shape(shape, "i32"))
    }
  })
})
