# Time and memory of one row at two sizes, for run.py. The arguments are a device, the row's work,
# its extents, the larger ones, and a dtype.
library(anygpu, warn.conflicts = FALSE)
folder <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
shared <- new.env()
for (file in c("timing.R", "work.R")) source(file.path(folder, file), local = shared)

arguments <- commandArgs(trailingOnly = TRUE)
gpu_set_device(arguments[1])
name <- arguments[2]
uniform <- function(shape) gpu_runif(shape, -0.5, 0.5, dtype = arguments[5])

# Freed memory is kept for reuse, so this rises to the peak and stays there.
bytes_held <- function() with(gpu_stats(), bytes_in_use + bytes_pooled)

measured <- function(extents) {
  before <- bytes_held()
  inputs <- shared$random_inputs(name, extents, uniform)
  # At the larger size a random matrix is singular, as far as f32 can tell.
  if (name == "solve") diag(inputs[[1]]) <- sqrt(extents[1])
  gpu_eval(inputs)
  call <- function() gpu_eval(do.call(shared$work[[name]], inputs))
  call()
  peak <- bytes_held() - before
  shared$raise_clocks()
  c(shared$median_milliseconds(call), peak / 2^30)
}

shared$wait_for_turn()
for (extents in strsplit(arguments[3:4], "x")) writeLines(toString(measured(as.numeric(extents))))
