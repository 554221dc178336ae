skip_on_baseline()

# A new process whose default is an adapter that emulates doubles, as on a laptop. The default is
# never a software adapter, so one is stood in.
on_laptop <- function(code, cache, tuning = "on") {
  prologue <- c(
    "invisible(.Call(anygpu:::wrap__set_device, 'gpu', FALSE))",
    "x <- gpu(c(1, 2)); calibrated <- gpu_stats()$kernels > 0"
  )
  env <- c("ANYGPU_DEVICE=", "ANYGPU_PROFILE=baseline", "ANYGPU_CACHE=")
  env <- c(env, paste0("R_USER_CACHE_DIR=", cache), paste0("ANYGPU_TUNE=", tuning))
  run_script(c(prologue, code), env) # nolint: object_usage_linter.
}

cached_file <- function(cache) list.files(cache, "^fastest", recursive = TRUE, full.names = TRUE)

test_that("doubles go to the winner of a trial, which is remembered", {
  cache <- tempfile()
  code <- "cat(calibrated, device(x), gpu_devices()$doubles[1])"
  first <- on_laptop(code, cache)
  winner <- sub(". ", "", readLines(cached_file(cache)))
  expect_identical(first, paste(TRUE, winner, "emulated"))
  for (remembered in c("0 cpu", "1 gpu:0")) {
    writeLines(remembered, cached_file(cache))
    expect_identical(on_laptop(code, cache), paste(FALSE, substring(remembered, 3), "emulated"))
  }
  expect_identical(on_laptop(code, cache, "off"), "FALSE cpu emulated")
  writeBin(as.raw(c(255, 0, 1)), cached_file(cache))
  expect_match(on_laptop(code, cache), "^TRUE ")
  # The folder's place is taken by a file, so nothing can be written.
  expect_match(on_laptop(code, cached_file(cache)), "^TRUE ")
})

test_that("arrays that were placed by the trial follow their partner", {
  cache <- tempfile()
  on_laptop("", cache)
  writeLines("0 cpu", cached_file(cache))
  output <- on_laptop(cache = cache, c(
    "show <- function(y) cat(device(y), dtype(y), as_r(y), '\\n')",
    "single <- gpu(c(3, 4), 'f32'); named <- gpu(c(5, 6), device = 'gpu')",
    "show(gpu(1:2)); show(single); show(single * gpu(1:2)); show(single + x)",
    "show(exp(x * 0) + named); show(gpu_cast(x, 'f32')); show(ifelse(single > 3, 1, 2))",
    "mixed <- function() (x + named) + gpu(1, device = 'cpu')",
    "writeLines(tryCatch(mixed(), anygpu_error = function(e) 'error'))",
    "earlier <- gpu_set_device('gpu'); show(gpu(7)); cat(earlier)"
  ))
  expect_identical(trimws(output), c(
    "cpu i32 1 2", "gpu:0 f32 3 4", "gpu:0 f32 3 8", "cpu f64 4 6", "gpu:0 f64 6 7",
    "gpu:0 f32 1 2", "cpu f64 2 1", "error", "gpu:0 f64 7", "default"
  ))
})
