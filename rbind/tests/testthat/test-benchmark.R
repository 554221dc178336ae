skip_on_baseline()

test_that("gpu_benchmark times each series, with progress, and leaves R's random numbers alone", {
  skip_if_not(runs_all)
  set.seed(1)
  seed <- .Random.seed
  shown <- capture_messages(timings <- gpu_benchmark(c("cpu", "cpu"), c(100, 10), seconds = 5))
  expect_match(shown[8], "[ 8/8] sort of 100", fixed = TRUE)
  expect_identical(.Random.seed, seed)
  expect_named(timings, c("work", "size", "device", "dtype", "transfers", "seconds", "speed_up"))
  expect_identical(anyDuplicated(timings[1:5]), 0L)
  expect_identical(timings[1:4, "dtype"], rep(c("f64", "f32"), each = 2))
  expect_true(all(timings$speed_up > 0 & is.finite(timings$speed_up)))
})

test_that("it stops when its time is up, and refuses bad arguments", {
  expect_silent(none <- gpu_benchmark("cpu", 1e9, seconds = 1e-9, progress = FALSE))
  expect_output(print(none), "Nothing was timed")
  expect_identical(dim(summary(none)), c(0L, 7L))
  expect_anygpu_error(gpu_benchmark(NA_character_), "`devices` must be names")
  expect_anygpu_error(plot(none), "nothing was timed")
  expect_anygpu_error(gpu_benchmark("abacus"), "unknown device")
  expect_anygpu_error(gpu_benchmark(1), "`devices` must be names")
  expect_anygpu_error(gpu_benchmark(sizes = c(10, NA)), "`sizes` must be whole numbers")
  expect_anygpu_error(gpu_benchmark(seconds = 0), "`seconds` must be more than 0")
})

test_that("a device pays from the size after its last loss", {
  timings <- expand.grid(
    size = 10^(3:6), dtype = c("f64", "f32"), work = c("sum", "sort"), device = "gpu:0",
    transfers = FALSE, stringsAsFactors = FALSE
  )
  timings$speed_up <- c(2, 0.5, 3, 9, 2, 3, 4, 50, 0.1, 2, 2, 0.9, 0.1, 4, 5, 6)
  class(timings) <- c("gpu_benchmark", "data.frame")
  attr(timings, "devices") <- c("gpu:0" = "A card")
  expect_identical(summary(timings)$pays_from, c(1e5, 1e3, NA, 1e4))
  expect_identical(capture.output(print(timings))[-(1:3)], c(
    "gpu:0 (A card)",
    "              f64         f32",
    "sum  100,000 (9x) 1,000 (50x)",
    "sort    no (0.9x) 10,000 (6x)",
    "In f64 it pays from 100,000 elements that stay on it, but not for sort.",
    "In f32 it pays from 10,000 elements that stay on it."
  ))
  cut_short <- structure(timings[-16, ], class = class(timings), devices = c("gpu:0" = "A card"))
  expect_output(print(cut_short), "10,000 (5x*)", fixed = TRUE)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  settings <- graphics::par("mfrow", "mar", "oma")
  expect_identical(plot(timings), timings)
  expect_identical(graphics::par("mfrow", "mar", "oma"), settings)
})
