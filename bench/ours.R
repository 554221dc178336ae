# Times anygpu for run.py. Arguments: a device, then name:work:extents:base_r for each row.
# Prints a CSV line for each row, dtype and storage order.
library(anygpu, warn.conflicts = FALSE)
script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
timing <- new.env()
source(file.path(dirname(script), "timing.R"), local = timing)

work <- list(
  chain = function(a, b) exp(-a * a / 2) * b + sqrt(abs(a * b)) - 1,
  sum_sq = function(a, b) sum((a - b)^2),
  scale = function(x) {
    centred <- t(x) - colMeans(x)
    t(centred / sqrt(rowSums(centred^2) / (nrow(x) - 1)))
  },
  softmax = function(x) {
    e <- exp(x - apply(x, 1, max))
    e / rowSums(e)
  },
  logistic = function(x, y, beta) {
    eta <- x %*% beta
    list(sum(y * eta - log(1 + exp(eta))), crossprod(x, y - 1 / (1 + exp(-eta))))
  },
  matmul = function(a, b) a %*% b,
  crossprod = function(x) crossprod(x)
)

random_inputs <- function(name, extents) {
  shapes <- switch(name,
    matmul = list(extents[1:2], extents[2:3]),
    logistic = list(extents, extents[1], extents[2]),
    rep(list(extents), if (length(extents) == 1L) 2L else 1L)
  )
  lapply(shapes, function(shape) {
    structure(runif(prod(shape), -0.5, 0.5), dim = if (length(shape) > 1L) shape)
  })
}

upload <- function(x, dtype, order) {
  if (is.matrix(x) && order == "row") t(gpu(t(x), dtype)) else gpu(x, dtype)
}

# Against base R in f64, relative to the largest value.
largest_error <- function(result, expected) {
  if (is.list(expected)) {
    return(max(mapply(largest_error, result, expected)))
  }
  max(abs(range(as_r(result) - expected))) / max(abs(range(expected)))
}

# An idle GPU drops its clocks, and short kernels take seconds to bring them back.
raise_clocks <- function() {
  x <- gpu(matrix(runif(2^22), 2^11), "f32")
  start <- Sys.time()
  while (device(x) != "cpu" && Sys.time() - start < 0.5) gpu_eval(x %*% x %*% x %*% x)
}

run_row <- function(name, work_name, extents, with_base_r) {
  f <- work[[work_name]]
  inputs <- random_inputs(work_name, extents)
  expected <- do.call(f, inputs)
  base_r <- if (with_base_r) timing$median_milliseconds(function() do.call(f, inputs)) else NA
  for (dtype in c("f32", "f64")) {
    for (order in if (length(extents) > 1L) c("column", "row") else "-") {
      arrays <- gpu_eval(lapply(inputs, upload, dtype, order))
      timed <- function() gpu_eval(do.call(f, arrays))
      first <- 1000 * timing$seconds_taken(timed)
      raise_clocks()
      milliseconds <- timing$median_milliseconds(timed)
      before <- gpu_stats()$kernels
      result <- timed()
      kernels <- gpu_stats()$kernels - before
      error <- largest_error(result, expected)
      stopifnot(error < if (dtype == "f32") 1e-4 else 1e-12)
      writeLines(paste(name, dtype, order, milliseconds, first, error, kernels, base_r, sep = ","))
    }
  }
}

arguments <- commandArgs(trailingOnly = TRUE)
gpu_set_device(arguments[1])
message("anygpu on ", with(gpu_devices(), description[default]), "; ", R.version.string)
set.seed(1)
for (row in strsplit(arguments[-1], ":")) {
  run_row(row[1], row[2], as.numeric(strsplit(row[3], "x")[[1]]), row[4] == "1")
}
