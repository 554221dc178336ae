test_that("a plain operand in a loop is uploaded once", {
  plain <- runif(1000)
  x <- gpu(rep(1, 1000))
  expect_identical(counted("upload_bytes", for (step in 1:5) x <- gpu_eval(x * plain)), 8000)
  expect_values(x, plain * plain * plain * plain * plain)
})

test_that("a loop with more plain operands than are kept at first sends none a third time", {
  plains <- replicate(70, runif(1000), simplify = FALSE)
  x <- gpu(0)
  round <- function() counted("upload_bytes", for (plain in plains) x + plain)
  sent <- replicate(4, round())
  expect_identical(sent[-2], c(70 * 8000, 0, 0))
  expect_values(x + plains[[1]], plains[[1]])
})

test_that("a plain operand that has changed, even in place, is uploaded again", {
  for (len in c(1000, 300001)) {
    plain <- runif(len)
    zero <- gpu_fill(0, len)
    earlier <- zero + plain
    original <- plain + 0
    for (position in c(1, len %/% 2, len)) {
      plain[position] <- -position
      expect_values(zero + plain, plain)
    }
    expect_values(earlier, original)
  }
})

test_that("equal bytes are not one operand in another type, shape or dtype", {
  counts <- rep(0:1, 500)
  doubles <- readBin(writeBin(counts, raw()), "double", 500)
  expect_values(gpu(0) + counts, counts + 0)
  expect_values(gpu(0) + doubles, doubles)
  expect_values(gpu(0L) + counts, counts)
  expect_values(gpu(0) + matrix(counts, 10), matrix(counts + 0, 10))
  expect_identical(dtype(gpu(0, "f32") + counts), "f32")
})

test_that("plain operands that are kept take bounded memory, and gpu() keeps none", {
  x <- gpu(0)
  for (step in 1:100) x + rep(step + 0.5, 2^12)
  invisible(gc())
  expect_lte(counted("bytes_in_use", {
    for (step in 1:100) list(x + rep(-step - 0.5, 2^12), gpu(rep(step + 0.5, 2^16)))
    gc()
  }), 0)
})

test_that("values survive a journey of several chunks", {
  len <- 3 * 2^20 + 2^18 + 3
  expect_identical(as_r(gpu(seq_len(len) / 7)), seq_len(len) / 7)
  expect_identical(as_r(gpu(seq_len(len), "f32")), as.double(seq_len(len)))
  expect_identical(as_r(gpu(seq_len(len) %% 251L, "u8")), seq_len(len) %% 251L)
})

test_that("compiled shaders are kept on disk, and damage there changes nothing", {
  skip_if(device(gpu(1)) == "cpu" || !"vulkan" %in% gpu_devices()$api)
  cache <- tempfile()
  code <- "cat(as_r(gpu(1:2, 'f32') * 3))"
  run <- function(cache) run_script(code, paste0("ANYGPU_CACHE=", cache))
  expect_identical(run(cache), "3 6")
  path <- list.files(cache, "^shader", recursive = TRUE, full.names = TRUE)
  bytes <- readBin(path, "raw", file.size(path))
  writeBin(replace(bytes, length(bytes), !bytes[length(bytes)]), path)
  expect_identical(run(cache), "3 6")
  expect_identical(file.size(path), as.double(length(bytes)))
  # The folder's place is taken by a file, so nothing can be written.
  expect_identical(run(path), "3 6")
})
