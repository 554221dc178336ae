# The programs in rbind/inst/workloads, unedited, on the default device and in base R. Prints a
# Markdown table. Usage: Rscript bench/workloads.R [SCALE [NAME...]]
#
# Each time is that of a second run, from plain inputs to plain results.
library(anygpu, warn.conflicts = FALSE)
script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "timing.R"))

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

cat("On", with(gpu_devices(), description[default]), "at scale", size, "\n\n")
cat("| Program | Base R (s) | anygpu (s) | Speed-up | First run (s) | Error |\n")
cat("|---|---|---|---|---|---|\n")
speed_ups <- vapply(paths, function(path) {
  code <- parse(path)[[1L]]
  programs <- list(base = eval(code, unmasked), ours = eval(code, globalenv()))
  inputs <- programs$base$inputs(size)
  results <- new.env()
  twice <- function(name, run) {
    replicate(2L, {
      gc()
      seconds_taken(function() assign(name, run(), results))
    })
  }
  base <- twice("base", function() do.call(programs$base$run, inputs))
  ours <- twice("ours", function() as_r(do.call(programs$ours$run, gpu(inputs))))
  cat(sprintf(
    "| %s | %.3g | %.3g | %.3g | %.3g | %.0e |\n", sub("[.]R$", "", basename(path)),
    base[2L], ours[2L], base[2L] / ours[2L], ours[1L], worst_error(results$ours, results$base)
  ))
  base[2L] / ours[2L]
}, 0)
cat(sprintf("| Geometric mean | | | %.3g | | |\n", exp(mean(log(speed_ups)))))
