test_that("a logistic gradient runs only when it is read, as two kernels, with base R's answer", {
  set.seed(1)
  gradient <- function(x, y, beta) crossprod(x, y - 1 / (1 + exp(-x %*% beta)))
  inputs <- list(matrix(rnorm(5000), 1000), rbinom(1000, 1, 0.5), rnorm(5))
  expect_equal(counted("kernels", lazy <- do.call(gradient, c(gpu(inputs[1:2]), inputs[3]))), 0)
  expect_equal(nrow(gpu_explain(lazy)), 2)
  expect_equal(counted("kernels", result <- as_r(lazy)), 2)
  expect_equal(result, do.call(gradient, inputs), tolerance = 1e-13)
  expect_equal(counted("kernels", as_r(lazy)), 0)
})

test_that("gpu_explain shows each kernel, what it fused and the bytes it moves", {
  a <- gpu(runif(1000))
  b <- gpu(runif(1000))
  chain <- gpu_explain(exp(-a * a / 2) * b + sqrt(abs(a * b)) - 1)
  expect_identical(with(chain, list(kind, bytes_read, bytes_written)), list("map", 16000, 8000))
  squares <- sum((a - b)^2)
  expect_identical(gpu_explain(squares)$ops, "sub, mul, sum")
  expect_output(print(gpu_explain(squares)), "1 kernel, moving 15.6 KiB\n1. reduce on ")
  expect_equal(nrow(gpu_explain(list(sum(a), max(a), sum(a^2, na.rm = TRUE)))), 1)
  expect_output(print(gpu_explain(gpu_eval(squares))), "Nothing to run")
})

test_that("gpu_shader gives each language", {
  y <- sum(exp(gpu(runif(10), "f32")))
  expect_match(gpu_shader(y), "fn exp_f32", fixed = TRUE)
  expect_match(gpu_shader(y, "msl"), "kernel void", fixed = TRUE)
  expect_match(gpu_shader(y, "hlsl"), "numthreads", fixed = TRUE)
  expect_identical(gpu_shader(y, "spirv")[[1]][1:4], as.raw(c(0x03, 0x02, 0x23, 0x07)))
  expect_identical(gpu_shader(gpu_eval(y)), character())
})

test_that("a new scalar or a new length compiles nothing", {
  run <- function(n, k) {
    x <- matrix(runif(3 * n), n)
    expect_as_base(function(x) crossprod(x, exp(x %*% c(k, 1, 2)) * k + 1L), x, ulps = 64)
  }
  run(1000, 0.5)
  expect_equal(counted("compiles", for (n in c(10, 1001, 50003)) run(n, 1 / n)), 0)
})

test_that("a long loop does work in proportion to its length, in bounded memory", {
  skip_on_baseline()
  for (reads in c(FALSE, TRUE)) {
    steps <- if (reads) 5000 else 1e5
    expected <- runif(100)
    x <- gpu(expected)
    kernels <- counted("kernels", for (step in seq_len(steps)) {
      x <- x * 0.999 + step
      expected <- expected * 0.999 + step
      if (reads) as_r(x)
    })
    expect_identical(as_r(x), expected)
    expect_lte(kernels, if (reads) steps else steps / 50)
  }
})

test_that("results that R has yet to collect do not pile up on the device", {
  skip_on_baseline()
  x <- gpu(runif(2^22))
  invisible(gc())
  start <- gpu_stats()$bytes_in_use
  growth <- vapply(1:60, function(i) {
    gpu_eval(x + i)
    gpu_stats()$bytes_in_use - start
  }, 0)
  expect_lt(max(growth), 512 * 2^20)
})

test_that("a result is still young after a collection inside its own expression", {
  skip_on_baseline()
  x <- gpu(runif(1e5))
  after_collection <- function(x) {
    gc(full = FALSE)
    x
  }
  invisible(gc())
  for (turn in 1:3) {
    kept <- counted("bytes_in_use", {
      gpu_eval(after_collection(x) + turn)
      gc(full = FALSE)
    })
    expect_lte(kept, 0)
  }
})

test_that("a loop that fills columns does not keep every version of the matrix", {
  skip_if_not(runs_all)
  paths <- gpu_eval(gpu_fill(1, c(2^17, 100)) + 0)
  invisible(gc())
  start <- gpu_stats()$bytes_in_use
  for (j in 2:60) paths[, j] <- paths[, j - 1] + 1
  gpu_eval(paths)
  expect_lt(gpu_stats()$bytes_in_use - start, 1.5 * 2^30)
  expect_values(paths[2^17, 59:61], c(59, 60, 1))
})

test_that("R's garbage is collected before an allocation is given up", {
  skip_if_not(runs_all)
  too_large <- outer(gpu(runif(2e5)), runif(2e5))
  garbage <- gpu(runif(1e5))
  # Now it is old, and only a full collection will find it.
  for (turn in 1:3) gc()
  rm(garbage)
  freed <- -counted("bytes_in_use", expect_anygpu_error(gpu_eval(too_large), "cannot allocate"))
  expect_gte(freed, 8e5)
})
