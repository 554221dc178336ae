test_that("mismatched shapes name the op and both shapes", {
  x <- gpu(matrix(1:6, 2))
  expect_anygpu_error(x + t(x), "`+`: non-conformable arrays: a 2 x 3 matrix and a 3 x 2 matrix")
  expect_anygpu_error(x > 1:7, "a 2 x 3 matrix and an integer vector of length 7")
  expect_anygpu_error(x %*% x, "`%*%`: non-conformable arguments: a 2 x 3 matrix and a 2 x 3")
  expect_anygpu_error(crossprod(x, c(1, 2, 3)), "and a double vector of length 3")
  expect_identical(as_r(x), matrix(1:6, 2))
})

test_that("bad arguments name the cause", {
  expect_anygpu_error(gpu(1, dtype = "f128"), "unknown dtype \"f128\"; the dtypes are bool, i8")
  expect_anygpu_error(gpu(1, dtype = "%s%n"), "unknown dtype \"%s%n\"")
  expect_anygpu_error(gpu(1, dtype = NA), "`dtype` must be one string, not a logical vector")
  expect_anygpu_error(gpu(1, device = "tpu"), "unknown device \"tpu\"; the names are cpu, gpu")
  expect_anygpu_error(gpu_set_device("gpu:99"), "there is no device \"gpu:99\" here")
  expect_anygpu_error(gpu("a"), "not a character vector of length 1; leave it plain, or")
  expect_anygpu_error(gpu(iris), "`Species` is an object of class factor; leave it out, or")
  expect_anygpu_error(gpu(factor("a")), "class factor; leave it plain, or use as.integer()")
  expect_anygpu_error(gpu(list(a = 1, b = "2")), "use as.numeric() for numbers")
  expect_anygpu_error(gpu(Matrix::Diagonal(2)), "dense, so use as.matrix()")
  expect_anygpu_error(gpu_shader(gpu(1:2) + 1L, "glsl"), "unknown shader language")
  expect_anygpu_error(gpu_explain(1), "takes a gpu_array")
})

test_that("arrays on two devices never mix, but can be moved", {
  a <- gpu(c(1, 2), "f32", device = "cpu")
  b <- gpu(c(3, 4), "f32", device = "gpu")
  expect_anygpu_error(a + b, "`+`: the arrays are on two devices, cpu (")
  expect_anygpu_error(a %*% b, "two devices")
  expect_anygpu_error(ifelse(a > 1, b, 0), "two devices")
  expect_anygpu_error(gpu_sapply(a, `+`, b), "`gpu_sapply`: the arrays are on two devices")
  moved <- gpu(a * 2, device = device(b))
  expect_identical(gpu_explain(moved + b)$kind, c("map", "transfer", "map"))
  expect_identical(as_r(moved + b), c(5, 8))
})

test_that("an allocation that cannot fit is an error, and R carries on", {
  x <- gpu(as.double(1:1e6))
  pending <- x + 1
  huge <- tcrossprod(x)
  expect_anygpu_error(gpu_eval(pending, huge), "cannot allocate 7.3 TiB on")
  expect_anygpu_error(as_r(huge), "cannot allocate 7.3 TiB on")
  expect_anygpu_error(unclass(huge)[[1]], "cannot allocate 7.3 TiB on")
  expect_identical(as_r(pending), 1:1e6 + 1)
})

test_that("the default device can be listed, set and restored", {
  original <- device(gpu(1))
  earlier <- gpu_set_device("cpu")
  expect_identical(with(gpu_devices(), device[default]), "cpu")
  expect_identical(device(gpu(1)), "cpu")
  gpu_set_device(earlier)
  expect_identical(device(gpu(1)), original)
})

test_that("with no Vulkan driver the package loads and runs on the CPU", {
  code <- c(
    "x <- gpu(1:10); cat(device(x), as_r(sum(x / 2)), gpu_devices()$device, '\n')",
    "cat(tryCatch(gpu(1, device = 'gpu'), anygpu_error = conditionMessage))"
  )
  no_driver <- c("ANYGPU_DEVICE=", "WGPU_BACKEND=vulkan", paste0(
    c("VK_ICD_FILENAMES=", "VK_DRIVER_FILES="), file.path(tempdir(), "missing.json")
  ))
  output <- run_script(code, no_driver)
  expect_identical(output[1], "cpu 27.5 cpu ")
  expect_match(output[2], "no GPU driver was found")
})

test_that("a software adapter is never the default, and a bad setting is named", {
  code <- "cat(with(gpu_devices(), software[default]))"
  expect_identical(run_script(code, "ANYGPU_DEVICE="), "FALSE")
  code <- "cat(tryCatch(gpu(1), anygpu_error = conditionMessage))"
  expect_match(run_script(code, "ANYGPU_DEVICE=tpu"), "ANYGPU_DEVICE: unknown device")
  expect_match(run_script(code, "ANYGPU_PROFILE=weak"), "ANYGPU_PROFILE is \"weak\"")
})

if (.Platform$OS.type == "unix") {
  test_that("a forked child gets a prompt error that names the cure", {
    x <- gpu(runif(1e6))
    work <- function(i) tryCatch(as_r(sum(x)), anygpu_error = conditionMessage)
    expect_match(unlist(parallel::mclapply(1:2, work, mc.cores = 2)), "use parallel::makeCluster")
  })
}
