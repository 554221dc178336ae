types <- c(
  bool = "logical", i8 = "integer", i16 = "integer", i32 = "integer", i64 = "double",
  u8 = "integer", u16 = "integer", u32 = "double", u64 = "double", f16 = "double", bf16 = "double",
  f32 = "double", f64 = "double", c64 = "complex", c128 = "complex"
)

test_that("every dtype is the narrowest R type that holds it, and survives serialize()", {
  x <- matrix(c(0, 1, 100, 7), 2, dimnames = list(c("a", "b"), NULL))
  for (dtype in names(types)) {
    expected <- `storage.mode<-`(x, types[[dtype]])
    y <- gpu(x, dtype)
    for (copy in list(y, unserialize(serialize(y, NULL)))) {
      expect_identical(c(dtype(copy), typeof(copy)), c(dtype, types[[dtype]]))
      expect_identical(as_r(copy), expected)
      expect_identical(as_r(copy[[3]]), expected[[3]])
    }
  }
})

test_that("casts on the device agree with casts on the way in", {
  skip_on_baseline()
  x <- c(0, 1, 2.75, 100)
  for (from in cases(c("f64", "u8", names(types)[1:12]), 2)) {
    for (to in names(types)) {
      expect_values(gpu_cast(gpu(x, from), to), as_r(gpu(as_r(gpu(x, from)), to)))
    }
  }
  expect_values(gpu_cast(gpu(c(2^31, 5), "u32"), "i32"), c(NA, 5L))
  expect_values(gpu(c(1 + 2^-11 + 2^-40, 1e5), "f16"), c(1 + 2^-10, Inf))
  expect_identical(is.na(as_r(gpu(c(NA, 1), "bf16"))), c(TRUE, FALSE))
})

test_that("what an integer dtype cannot hold is an error, from the host or the device", {
  misfits <- list(u8 = 256, u64 = -1L, i8 = -129, i16 = NA, i64 = 2^63, u32 = NaN)
  for (dtype in cases(names(misfits), 2)) {
    x <- c(misfits[[dtype]], TRUE)
    expect_anygpu_error(gpu(x, dtype), paste("does not fit", dtype))
    expect_anygpu_error(gpu_cast(gpu(x), dtype), paste("does not fit", dtype))
  }
  expect_values(gpu_cast(gpu(c(-128.9, 127.9)), "i8"), c(-128L, 127L))
  expect_anygpu_error(gpu(1:2, "u8") %/% gpu(0:1, "u8"), "undefined result does not fit u8")
  expect_anygpu_error(gpu(1i, "f64"), "would lose the imaginary part")
  expect_anygpu_error(gpu_cast(gpu(1i), "i32"), "would lose the imaginary part")
})

test_that("dtypes promote as documented", {
  of <- function(dtype) gpu(1:2, dtype)
  promoted <- list(
    u8 = of("u8") + of("u8"), i16 = of("u8") * of("i8"), i32 = of("u8") + 1L, f64 = of("u8") + 1,
    f64 = of("i16") / of("i16"), i64 = of("u32") - 1L, f32 = of("f16") + of("bf16"),
    f16 = of("f16") * 0.1, f16 = of("i32") * of("f16"), u64 = of("u64") + 1, f64 = of("i64") * 0.5,
    c64 = of("f32") * 1i, c128 = of("c64") + of("f64"), c64 = of("c64") / 3, f32 = Mod(of("c64")),
    i32 = sum(of("u8")), i64 = cumsum(of("u32")), u16 = max(of("u16")), f64 = as.double(of("u32"))
  )
  expect_identical(unname(vapply(promoted, dtype, "")), names(promoted))
  expect_values(gpu(c(200, 1), "u8") + gpu(c(100, 1), "u8"), c(44L, 2L))
  expect_values(sum(gpu(rep(255, 1000), "u8")), 255000L)
  expect_values(sort(gpu(c(3, -1, 2), "i8")), c(-1L, 2L, 3L))
  expect_values(mean(gpu(c(6e4, 6e4, NA, 3e4), "f16"), na.rm = TRUE), 49984)
})

test_that("a comparison with NA is NA in a dtype that has none", {
  i <- gpu(5, "i64")
  expect_values(gpu(c(1L, NA)) < i, c(TRUE, NA))
  skip_if_not(runs_all)
  bytes <- gpu(c(1, 200), "u8")
  expect_values(bytes == NA, c(NA, NA)) # nolint: equals_na_linter.
  expect_values(bytes >= gpu(c(NA, TRUE)), c(NA, TRUE))
  expect_values(gpu("9007199254740993", "u64") > c(2^53, NA, NaN), c(TRUE, NA, NA))
  expect_values(outer(c(1L, NA), gpu(0:2, "i64"), "<"), outer(c(1L, NA), 0:2, "<"))
  expect_values(findInterval(gpu(c(1L, NA)), gpu(c(0, 2), "i64")), c(1L, NA))
  expect_anygpu_error(i + NA, "does not fit i64")
})

test_that("halves are worked on in singles, and rounded once", {
  skip_if_not(runs_all)
  for (dtype in c("f16", "bf16")) {
    expect_rounded <- function(actual, expected) {
      expect_identical(dtype(actual), dtype)
      expect_values(actual, as_r(gpu(expected, dtype)))
    }
    for (top in c(600, 2e-4)) {
      x <- gpu(c(0, top, NA), dtype)
      expect_rounded(sd(x[1:2]), sd(as_r(x)[1:2]))
      expect_rounded(gpu_sd(x, na.rm = TRUE), sd(as_r(x)[1:2]))
    }
    expect_rounded(dbinom(gpu(0, dtype), 70000, 1e-5), dbinom(0, 70000, 1e-5))
    expect_rounded(log(gpu(8, dtype), 1e5), log(8, 1e5))
    drawn <- function(...) gpu_with_state(gpu_rng_state(1), gpu_rgamma(2, 1e5, ...))$value
    expect_rounded(drawn(1e5, dtype = dtype), as_r(drawn(1e5, dtype = "f32")))
    expect_rounded(drawn(scale = gpu(2^-10, dtype)), as_r(drawn(1024, dtype = "f32")))
  }
})

test_that("a dtype that base R hands on is trusted only if the values fit", {
  x <- gpu(1:2, "u8")
  x[[1]] <- 300L
  expect_values(x + x, c(600L, 4L))
  expect_identical(dtype(unserialize(serialize(x, NULL))), "i32")
  expect_identical(dtype(stats::pnorm(gpu(1:2, "i16"))), "f64")
  expect_identical(dtype(stats::pnorm(gpu(1:2, "i64"))), "f64")
})

huge <- c(a = "9007199254740993", b = "-9223372036854775808", c = "5")

test_that("an integer beyond 2^53 has exact ways in and out", {
  x <- gpu(huge, "i64")
  expect_identical(as.character(x), unname(huge))
  expect_identical(as.character(x[1] + 2), "9007199254740995")
  expect_identical(paste(max(gpu(c("18446744073709551615", "1"), "u64"))), "18446744073709551615")
  expect_identical(trimws(format(x)), huge)
  expect_match(capture.output(x)[3], "9007199254740993 -9223372036854775808 +5")
  expect_values(x == 2^53, c(a = FALSE, b = FALSE, c = FALSE))
  expect_values(gpu_cast(x, "f64"), c(a = 2^53, b = -2^63, c = 5))
  expect_values(gpu(c(-2^53, 2^53), "i64"), c(-2^53, 2^53))
  for (text in c("1.5", "9223372036854775808", "", NA)) {
    expect_anygpu_error(gpu(text, "i64"), "does not fit i64")
  }
})

test_that("an integer beyond 2^53 is never rounded silently", {
  x <- gpu(huge, "i64")
  rounders <- c(
    as_r, as.double, as.complex, mean, sqrt, rle, summary, as.list, base::which.max, stats::sd,
    function(x) unclass(x)[[1]], function(x) x * 0.5, function(x) x / 1,
    function(x) c(x, 0.5), function(x) x %*% c(0.5, 1, 1), function(x) unclass(x) + 0,
    function(x) serialize(x, NULL, version = 2), function(x) `[<-`(x, 3, 0.5)
  )
  for (f in rounders) expect_anygpu_error(f(x), "beyond 2^53")
  if (runs_all) expect_identical(as.character(unique(c(x, x))), unique(as.character(x)))
})

test_that("saveRDS keeps an integer beyond 2^53", {
  path <- tempfile(fileext = ".rds")
  long <- gpu(rep(huge[1:2], 50), "i64")
  saveRDS(list(gpu(huge, "i64"), structure(long, dim = c(10, 10)), gpu(huge[[1]], "u64")), path)
  code <- c(
    sprintf("x <- readRDS(%s)", deparse1(path)),
    "cat(sapply(x, dtype), names(x[[1]]), dim(x[[2]]), sapply(x, function(x) paste(x[1])))"
  )
  expected <- paste("i64 i64 u64 a b c 10 10", huge[1], huge[1], huge[1])
  expect_identical(run_script(code), expected)
})

test_that("complex numbers follow base R", {
  skip_on_baseline()
  z <- c(a = 3 + 4i, b = -2 + 0i, c = NA, d = 0.5i, e = 0i)
  functions <- c(
    "Mod", "Re", "Im", "Arg", "Conj", "abs", "-", "!", "is.na", "is.nan", "is.finite", "as.complex",
    "as.logical", "rev", "sum", "mean", "cumsum", "t"
  )
  inputs <- list(z, z[-3], c(-1, 0, -0, 2.5), matrix(-1:2, 2))
  for (f in cases(functions, 5)) {
    for (x in cases(inputs)) expect_as_base(f, x, ulps = 2)
  }
  for (op in cases(c("*", "/", "+", "-", "==", "!=", "&"), 2)) {
    for (y in cases(list(1 - 2i, 2, 1:5, c(NA, 1, 2, 3, 4)))) {
      expect_as_base(op, z, y, ulps = 2)
      expect_as_base(op, y, z[-5], on = 1, ulps = 2)
    }
  }
  for (f in cases(c(sqrt, exp, log))) expect_as_base(f, z, ulps = 4)
  expect_as_base(function(z) z^2, z[-3])
  expect_as_base(`%*%`, matrix(z[-3], 2), matrix(1:4, 2))
  left_to_base <- c(sin, prod, sort, max, as.double, cumprod, function(z) z^z, function(z) z < 1)
  for (f in left_to_base) expect_as_base(f, z, on_device = FALSE)
  expect_as_base(ifelse, c(FALSE, NA), 1i, 2, on_device = FALSE)
})

test_that("complex infinities are base R's, so an orbit that overflows has escaped", {
  skip_on_baseline()
  parts <- c(0, 1, -2, 1e20, Inf, -Inf, NaN)
  z <- complex(real = rep(parts, 7), imaginary = rep(parts, each = 7))
  as_parts <- function(f) function(...) cbind(Re(f(...)), Im(f(...)))
  expect_as_base(as_parts(`*`), rep(z, 49), rep(z, each = 49))
  for (f in cases(c(function(z) z^2, sqrt, exp, function(z) z / 4))) {
    expect_as_base(as_parts(f), z[Re(z) != 1e20 | is.na(z)], ulps = 4)
  }
  expect_as_base(as_parts(function(z) mean(z, na.rm = TRUE)), c(Inf, 1i, NA))
  steps_inside <- function(point) {
    z <- steps <- 0
    for (step in 1:15) {
      z <- z^2 + point
      steps <- steps + (Mod(z) < 2)
    }
    steps
  }
  expect_as_base(steps_inside, outer(seq(-2, 1, 0.25), 1i * seq(-1.5, 1.5, 0.25), "+"))
})

test_that("a function that is left to base R uploads nothing but its result", {
  z <- unserialize(serialize(gpu(1:100 + 1i), NULL))
  expect_equal(counted("upload_bytes", sin(z)), 1600)
})

test_that("bits can be read as another dtype", {
  expect_values(gpu_bitcast(gpu(c(a = 1, b = -2), "f32"), "u32"), c(a = 0x3f800000, b = 0xc0000000))
  bytes <- gpu_bitcast(gpu(c(258, 1), "u16"), "u8")
  expect_values(bytes, matrix(c(2L, 1L, 1L, 0L), 2))
  expect_values(gpu_bitcast(bytes, "i16"), c(258L, 1L))
  expect_anygpu_error(gpu_bitcast(TRUE, "u8"), "takes integer and float dtypes, not bool")
  expect_anygpu_error(gpu_bitcast(gpu(matrix(1:12, 3), "u8"), "f32"), "first axis of 4, not 3 x 4")
})
