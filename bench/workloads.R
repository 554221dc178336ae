# The programs in rbind/inst/workloads, unedited, on the default device and in base R. Prints a
# Markdown table. Usage: Rscript bench/workloads.R [SCALE [NAME...]]
#
# Each time is from plain inputs to plain results. Ours is that of a second run, and base R's
# follows a small one. MC_CORES sets how many processes make the inputs.
library(anygpu, warn.conflicts = FALSE)

arguments <- commandArgs(TRUE)
size <- as.numeric(c(arguments, 100)[1L])
pattern <- paste(arguments[-1L], collapse = "|")
paths <- list.files(system.file("workloads", package = "anygpu"), pattern, full.names = TRUE)

# Where base R's functions are not masked.
unmasked <- list2env(list(head = utils::head, tail = utils::tail), parent = asNamespace("stats"))

# The worst difference in any result, as a share of that result's largest value.
worst_error <- function(actual, expected) {
  share <- function(a, b) {
    if (!identical(is.na(a), is.na(b))) {
      return(Inf)
    }
    max(0, abs(a - b), na.rm = TRUE) / max(abs(b), .Machine$double.xmin, na.rm = TRUE)
  }
  max(mapply(share, actual, expected))
}

programs <- lapply(paths, function(path) parse(path)[[1L]])
# Before anygpu's first use, since this forks.
all_inputs <- parallel::mclapply(programs, function(code) eval(code, unmasked)$inputs(size))

timed <- function(run) {
  gc()
  start <- unclass(Sys.time())
  value <- run()
  list(seconds = unclass(Sys.time()) - start, value = value)
}

cat("On", with(gpu_devices(), description[default]), "at scale", size, "\n\n")
cat("| Program | Base R (s) | anygpu (s) | Speed-up | First run (s) | Error |\n")
cat("|---|---|---|---|---|---|\n")
speed_ups <- mapply(paths, programs, all_inputs, FUN = function(path, code, inputs) {
  in_base_r <- eval(code, unmasked)
  do.call(in_base_r$run, in_base_r$inputs(1))
  base <- timed(function() do.call(in_base_r$run, inputs))
  run <- eval(code, globalenv())$run
  first <- timed(function() as_r(do.call(run, gpu(inputs))))
  ours <- timed(function() as_r(do.call(run, gpu(inputs))))
  cat(sprintf(
    "| %s | %.3g | %.3g | %.3g | %.3g | %.0e |\n", sub("[.]R$", "", basename(path)), base$seconds,
    ours$seconds, base$seconds / ours$seconds, first$seconds, worst_error(ours$value, base$value)
  ))
  base$seconds / ours$seconds
})
cat(sprintf("| Geometric mean | | | %.3g | | |\n", exp(mean(log(speed_ups)))))
