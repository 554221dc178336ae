# Small inputs of kinds that other array libraries have got wrong. Those that are large, or that
# concern only the engine, are in the conformance suite too.

test_that("maths neither overflows nor loses a sign, a literal or a NaN", {
  expect_both_ways(function(x) tanh(x %*% diag(3)), t(c(44, 45, 1000)))
  expect_both_ways(function(x, y) x^y, c(-3, -2, -8, 0, NA), c(2, 3, 1 / 3, 0, 0), ulps = 1)
  expect_both_ways(function(x) c(x * Inf, x + NaN, x - (-2), x / sqrt(2)), c(1, 3))
  ones <- gpu(c(1, 1), "f32")
  expect_values(ones * ones - 1e10 * (1 - ones), c(1, 1))
  expect_both_ways(function(x) c(cummax(x), pmax(x, 1), which.max(x)), c(3, NaN, 5, 5))
  expect_as_base(function(x) apply(x, 2, max), cbind(c(1, NaN), 2:3))
  expect_values(gpu_log_sum_exp(c(Inf, 2, 3)), Inf)
  expect_both_ways(function(x, y) x %% y, c(6, -7, 7), c(6, 3, -3))
  expect_both_ways(function(x) x %/% 0L, c(5L, 0L))
})

test_that("empty and odd shapes are as in base R", {
  expect_as_base(function(x) which(x > 9), 1:3)
  for (f in c(sum, max, crossprod, tcrossprod)) expect_as_base(f, matrix(0, 0, 2))
  expect_both_ways(function(x) t(x) + 1, matrix(1:310, 10))
  for (n in cases(c(129, 1, 5, 127, 500))) {
    expect_as_base(`%*%`, matrix(seq_len(5 * n) %% 7, n), matrix(seq_len(5 * 127) %% 3, 5))
  }
})

test_that("views fuse as copies would", {
  x <- array(c(5, 1, 4, 2, 9, 7), 2:4)
  expect_both_ways(function(x) sort(aperm(x, 3:1)[4:1, , ] * 2 + x[1, 1, ]), x)
  expect_both_ways(function(x) colSums(outer(rev(x[, 1, 1]), x[1, , 1], "-")), x)
})

test_that("one array has one value, and a plan fits every extent", {
  set.seed(1)
  expect_as_base(function(a, b) any(a * b + a == max(a * b + a)), runif(1e4), runif(1e4))
  for (n in c(1, 1000)) expect_both_ways(function(x) sum(x * 2), as.double(seq_len(n)))
})

test_that("large inputs are right to the last element", {
  x <- (1:32769 * 7919) %% 1009
  expect_as_base(function(x) c(sort(x), cumsum(x)), x)
  skip_if_not(runs_all)
  expect_values(tail(gpu_seq(1, 17e6) + 1L, 2), 17000000:17000001)
  batch <- array(rep(1:70000, each = 4), c(2, 2, 70000))
  expect_values(gpu_matmul(batch + 0, diag(2)), batch + 0)
  long <- gpu_eval(gpu_fill(1, 2^25 + 8, "f32") + gpu_seq(1, 2^25 + 8) * 0L)
  expect_values(c(sum(long[1:2^25]), long[2^25 + 8]), c(33554432, 1))
  expect_as_base(function(...) Reduce(`+`, list(...)), 1:3, 2:4, 3:5, 4:6, 5:7, 6:8, 7:9, 8:10)
  expect_values(Reduce(`+`, gpu(lapply(1:20, `+`, 0:2))), 210L + 20L * 0:2)
})

test_that("integers do not wrap, and close values do not cancel", {
  expect_as_base(`%*%`, matrix(1:1e4, 10), matrix(1e4:1, 1000))
  expect_as_base(function(x) c(mean(x > 0L), mean(x)), .Machine$integer.max - 0:3)
  points <- 3000 + matrix(c(0, 0, 1e-7, 0, 0, 1e-7), 3)
  expect_as_base(function(x) as.matrix(dist(x)), points, ulps = 2)
  expect_as_base(function(x) c(var(x), cov(x, x)), 1e7 + c(0.1, 0.2, 0.3), ulps = 8)
})

test_that("recycling is base R's, with its warning", {
  x <- matrix(1:4, 2)
  for (n in c(2, 4, 3)) expect_as_base(`+`, x, seq_len(n))
  expect_silent(gpu(x) + 1:2)
  expect_warning(gpu(x) + 1:3, "not a multiple")
})

test_that("in an assignment the last one wins, and nothing else changes", {
  program <- function(m, y, i) {
    before <- m
    m[m < 2] <- 0
    m[y > 1, 1] <- y[y > 1]
    m[c(i, i), 2] <- 1:4
    shifted <- m
    shifted[2:5] <- shifted[1:4]
    c(before, m, shifted, m[, i], i)
  }
  expect_as_base(program, matrix(1:16 / 2, 4), c(1, 5, 0, 7), c(2, 4))
})

test_that("random draws reach their ends, and stay finite", {
  skip_if_not(runs_all)
  set.seed(1)
  expect_values(range(gpu_rinteger(1000, 7)), c(1L, 7L))
  expect_values(all(is.finite(gpu_rnorm(2^24, dtype = "f32"))), TRUE)
})

test_that("results that R cannot see do not pile up", {
  skip_if_not(runs_all)
  x <- gpu_eval(gpu_seq(0.5, length.out = 25e6))
  start <- gpu_stats()$bytes_in_use
  growth <- vapply(1:200, function(i) {
    gpu_eval(x + i)
    gpu_stats()$bytes_in_use - start
  }, 0)
  expect_lt(max(growth), 8 * 200e6)
})
