expect_exact <- function(actual, expected, dtype = "i64") {
  testthat::expect_identical(c(dtype(actual), as.character(actual)), c(dtype, expected))
}

test_that("sequences of 64-bit integers are exact", {
  expect_exact(gpu_seq(1e18, length.out = 3, dtype = "i64"), paste0("100000000000000000", 0:2))
  skip_if_not(runs_all)
  long <- function(...) gpu_seq(..., dtype = "i64")
  expect_exact(long(0, by = 2^40 + 1, length.out = 1e4)[1e4], "10994016766142223")
  expect_exact(long(1e18, 1e18 + 128, length.out = 129)[2], "1000000000000000001")
  expect_exact(long(1, 2^61, by = 2^60), c("1", "1152921504606846977"))
  expect_exact(gpu_seq_like(gpu(0, "u64"), 2^63, 2^63 - 1024)[2], "9223372036854775807", "u64")
  expect_values(long(5, 2.5), c(5, 4, 3))
  expect_values(long(0, 5, by = 2.5), c(0, 2, 5))
  expect_values(long(7, 7, by = 0), 7)
  expect_values(long(7, length.out = 0), numeric())
  expect_anygpu_error(long(2^62, by = 2^62, length.out = 2), "does not fit i64")
  expect_anygpu_error(gpu_seq(1, -1, dtype = "u64"), "does not fit u64")
  expect_anygpu_error(long(1e18, by = 1.5, length.out = 3), "beyond 2^53")
  expect_anygpu_error(long(0, 1e18, length.out = 4), "beyond 2^53")
})

test_that("a plain whole number beyond 2^53 joins a 64-bit integer", {
  expect_exact(gpu(5, "i64") + 2^54, "18014398509481989")
  skip_if_not(runs_all)
  x <- gpu("1700000000000000001", "i64")
  expect_exact(gpu(1, "u64") + 2^63, "9223372036854775809", "u64")
  expect_values(x > 1.6e18, TRUE)
  expect_exact(x %/% 1e18, "1")
  expect_exact(pmin(x, 2^62), "1700000000000000001")
  expect_anygpu_error(x + 2^63, "beyond 2^53")
})

test_that("sums and products of 64-bit integers are exact", {
  skip_if_not(runs_all)
  p <- gpu(3e9 + 1, "i64")
  products <- list(outer(p, p), p %*% p, crossprod(p), prod(c(p, p)), prod(p, 3e9 + 1))
  for (product in c(products, list(cumprod(c(p, p))[2]))) {
    expect_exact(product, "9000000006000000001")
  }
  m <- gpu(matrix(c(2^53, 1), 1), "i64")
  for (total in list(rowSums(m), colSums(t(m)), sum(m[1], NA, 1, na.rm = TRUE))) {
    expect_exact(total, "9007199254740993")
  }
  expect_values(sum(p, NA), NA_real_)
  expect_values(outer(p, 0.5), matrix(1.5e9 + 0.5))
  expect_values(rowMeans(gpu(matrix(1:2, 1), "i64")), 1.5)
})

test_that("a draw rounds no integer beyond 2^53", {
  skip_if_not(runs_all)
  x <- gpu("9007199254740993", "i64")
  expect_anygpu_error(gpu_rbinom(2, x, 1, "i64"), "`size` has a value beyond 2^53")
  expect_anygpu_error(gpu_rnorm(1, x, 0, "f64"), "`mean` has a value beyond 2^53")
  expect_anygpu_error(gpu_rpois(1, 1e17, "i64"), "beyond 2^53")
  expect_exact(gpu_rbinom(1, x - 1, 1, "i64"), "9007199254740992")
})

test_that("an integer beyond 2^53 can be looked at", {
  skip_if_not(runs_all)
  x <- gpu(c(a = "-9007199254740993", b = "1000"), "i64")
  expect_exact(head(x, 1), "-9007199254740993")
  expect_values(tail(x, 1), c(b = 1000))
  expect_identical(dim(head(cbind(x, x), 1)), 1:2)
  expect_identical(capture.output(str(unname(x))), " 'gpu_array' i64 [1:2] -9007199254740993 1000")
  marked <- c(a = "-9,007,199,254,740,993", b = "1,000")
  expect_identical(format(x, big.mark = ",", trim = TRUE), marked)
  expect_identical(format(x, big.mark = ","), format(marked, justify = "right"))
  expect_identical(format(x, justify = "left"), format(x))
})

test_that("work in doubles gives no rounded integer", {
  x <- gpu(3, "i64")
  expect_anygpu_error(x^34, "beyond 2^53")
  skip_if_not(runs_all)
  expect_values(x^33, 5559060566555523)
  expect_values(x / 0, Inf)
  near <- gpu(2^53 - 1, "i64")
  expect_anygpu_error(3^(x + 31), "beyond 2^53")
  expect_anygpu_error(near / (1 / 3), "beyond 2^53")
  expect_anygpu_error(near + gpu(2, "u64"), "beyond 2^53")
  expect_anygpu_error(near * c(3, NA), "beyond 2^53")
  expect_anygpu_error(outer(near, 2, "^"), "beyond 2^53")
  expect_anygpu_error(near %*% gpu(3), "beyond 2^53")
  expect_anygpu_error(fall_back(diff, c(-near, near - 1)), "beyond 2^53")
  expect_equal(as_r(unique(c(near, near) + 1)), 2^53)
})

test_that("an integer NA can stand beside a 64-bit integer", {
  skip_if_not(runs_all)
  x <- gpu(c("9007199254740993", "2"), "i64")
  for (gappy in list(c(NA, 1L), gpu(c(NA, 1L)), c(NA, 1))) {
    expect_exact(pmin(x, gappy, na.rm = TRUE), c("9007199254740993", "1"))
    expect_values(pmax(gappy, x), c(NA, 2))
    expect_values(gpu_histogram(gappy, gpu(c(-1, 0, 5), "i64")), 0:1)
  }
  expect_exact(pmax(x, gpu(1:2)), c("9007199254740993", "2"))
})
