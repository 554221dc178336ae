#' Compute arrays now
#'
#' Computes its arguments together, so that they share kernels, and waits for the device. The values
#' stay there. Results never depend on this; it is for timing, and for choosing when work happens.
#'
#' @param ... Arrays, or lists that hold them. Anything else is passed over.
#' @return Invisibly, the argument if there is one, or else a list of them.
#' @examples
#' x <- gpu(runif(1e5))
#' system.time(gpu_eval(sum(x), max(x)))
#' @export
gpu_eval <- function(...) {
  # Forced apart. A collection among the arguments of .External() would age their list,
  # and then only a full collection could free the results.
  given <- list(...)
  checked(.External(c_evaluate, given))
  invisible(if (length(given) == 1L) ..1 else given)
}

inspection <- new.env(parent = emptyenv())
inspection$is_open <- FALSE

# Evaluates `x`, and factorisations in it do not wait for their results, which leaves steps to show.
left_pending <- function(x) {
  was_open <- inspection$is_open
  on.exit(inspection$is_open <- was_open)
  inspection$is_open <- TRUE
  x
}

#' See the kernels behind an array
#'
#' Both describe the work that is still to be done, and neither does it. An array that has been
#' computed has no kernels left. A factorisation is computed at its call, so write that call in the
#' argument: `gpu_explain(eigen(x))`.
#'
#' @param x A `gpu_array`. For `gpu_explain()`, also a list of arrays to compute together.
#' @param language `"wgsl"`, `"spirv"`, `"msl"` or `"hlsl"`.
#' @return `gpu_explain()`: a data frame with a row for each step: its `kind`, `device` and `size`,
#'   the `ops` that it fuses, `bytes_read` and `bytes_written`. It prints as a report.
#'
#'   `gpu_shader()`: a string for each kernel, or for SPIR-V a list of raw vectors. For an array on
#'   the CPU, it is what a GPU would run.
#' @examples
#' x <- gpu(runif(1000), dtype = "f32")
#' y <- sum((x - 0.5)^2)
#' gpu_explain(y)
#' cat(gpu_shader(y, "msl"))
#' @export
gpu_explain <- function(x) {
  x <- left_pending(x)
  if (!holds_gpu(x)) abort("gpu_explain() takes a gpu_array, not ", describe(x))
  explanation <- checked(.Call(wrap__explain, x))
  steps <- as.data.frame(explanation$steps)
  structure(steps, report = explanation$report, class = c("gpu_explanation", class(steps)))
}

#' @export
print.gpu_explanation <- function(x, ...) {
  writeLines(attr(x, "report"))
  invisible(x)
}

# A part of the table is no longer what the report describes.
#' @export
`[.gpu_explanation` <- function(x, ...) {
  structure(x, report = NULL, class = "data.frame")[...]
}

#' @rdname gpu_explain
#' @export
gpu_shader <- function(x, language = "wgsl") {
  x <- left_pending(x)
  if (!is_gpu(x) || !is_operand(x)) abort("gpu_shader() takes a gpu_array, not ", describe(x))
  shaders <- checked(.Call(wrap__shaders, x, check_name(language, "language")))
  if (language == "spirv") shaders else as.character(shaders)
}

#' Count what anygpu has done
#'
#' @return A list of running totals for this R process. Subtract two to see what some code did.
#' * `kernels`: fused kernels launched, on the CPU too.
#' * `compiles`: shaders compiled by a GPU driver.
#' * `plans`: graphs planned, because no cached plan fitted.
#' * `submits`: batches of kernels sent to a GPU.
#' * `upload_bytes`, `download_bytes`: bytes copied to and from devices.
#' * `fallbacks`: times that values were handed to base R for work that is not done on a device.
#' * `bytes_in_use`: bytes that arrays hold now, including those that R has yet to collect.
#' * `bytes_pooled`: bytes that have been freed and are now kept for reuse.
#' @examples
#' before <- gpu_stats()
#' as_r(sum(gpu(1:10) / 2))
#' gpu_stats()$kernels - before$kernels
#' @export
gpu_stats <- function() .Call(wrap__stats)
