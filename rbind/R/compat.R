#' Run a script that was written for gpuMagic or gpuR
#'
#' Put `gpu_compat()` in the place of the script's `library()` line. It defines that package's
#' functions for its caller. Neither that package, nor OpenCL, nor a compiler need be installed.
#'
#' | Package | Functions |
#' |---|---|
#' | gpuMagic | `getDeviceList`, `setDevice`, `gpuMatrix`, `gpuEmptMatrix`, `upload`, `download` |
#' | | `.kernel`, `kernel.getOption`, `kernel.getSharedMem`, `gpuSapply` |
#' | gpuR | `vclVector`, `vclMatrix`, `gpuVector`, `gpuMatrix`, `setup_opencl`, `custom_opencl` |
#'
#' Their vectors and matrices are handles, which a kernel or an assignment to elements changes in
#' place. `x[]`, `as.vector()` and `as.matrix()` read one, and arithmetic gives another. [gpu()]
#' gives its present value as a `gpu_array`. Devices are numbered from 1, in the order of the
#' adapters in [gpu_devices()], software ones included.
#'
#' @param package `"gpuMagic"` or `"gpuR"`.
#' @return Invisibly, the names that were defined. From the top level they are attached, as by
#'   `library()`; from anywhere else they are assigned there.
#' @seealso [gpu_kernel()], for the OpenCL C that a kernel may use.
#' @examples
#' local({
#'   gpu_compat("gpuR")
#'   x <- vclVector(c(1, 2, 3), type = "float")
#'   print((2 * x + 1)[])
#'   sum(gpu(x))
#' })
#' @export
gpu_compat <- function(package) {
  caller <- parent.frame()
  functions <- switch(check_name(package, "package"),
    gpuMagic = gpumagic_functions(),
    gpuR = gpur_functions(caller),
    abort("`package` must be \"gpuMagic\" or \"gpuR\", not \"", package, "\"")
  )
  if (identical(caller, globalenv())) {
    # So that they outlive the rm(list = ls()) with which many scripts begin.
    place <- paste0("anygpu:", package)
    if (place %in% search()) detach(place, character.only = TRUE)
    attach(functions, name = place, warn.conflicts = FALSE)
  } else {
    list2env(functions, caller)
  }
  invisible(names(functions))
}

adapters <- function() {
  devices <- gpu_devices()
  devices[devices$api != "cpu", ]
}

numbered_adapter <- function(number) {
  names <- adapters()$device
  if (length(names) == 0L) {
    abort(
      "this machine has no GPU adapter. Install your card's Vulkan, Metal or DirectX 12 driver ",
      "or, with no card, Mesa's software adapter (mesa-vulkan-drivers, or mesa-lavapipe)"
    )
  } else if (!is_count(number) || number > length(names)) {
    abort("a device must be one number from 1 to ", length(names), ", not ", deparse1(number))
  }
  names[number]
}

# `dtypes` is named by a package's own types.
dtype_of_type <- function(type, dtypes) {
  if (!check_name(type, "type") %in% names(dtypes)) {
    abort("`type` must be one of ", toString(names(dtypes)), ", not \"", type, "\"")
  }
  dtypes[[type]]
}

# The kernel for some arguments, which are named as its parameters. A handle that is passed twice
# is one buffer, so that what is written through one name is read through the other.
instance_for <- function(program, arguments, workgroup = NULL) {
  buffers <- Filter(is_handle, arguments[program$names[program$passing == "buffer"]])
  first_name <- function(x) names(buffers)[Position(function(y) base::identical(x, y), buffers)]
  firsts <- lapply(buffers, first_name)
  aliases <- firsts[names(firsts) != unlist(firsts)]
  opencl_instance(program, workgroup, arguments[program$names[program$passing == "local"]], aliases)
}

# As an OpenCL driver would choose one. Its sides are powers of two, which reductions assume.
dividing_workgroup <- function(threads) {
  sizes <- 2^(0:(6L %/% length(threads)))
  vapply(threads, function(count) max(sizes[count %% sizes == 0]), 0)
}

needs_dividing <- function(kernel, program) {
  kernel$has_barriers && length(program$required_workgroup) == 0L
}
