# Kernels in OpenCL C. Each is translated to WGSL, and from there on is like any other.

is_opencl <- function(source, language) {
  language <- check_name(language, "language", optional = TRUE)
  if (is.null(language)) {
    has <- function(pattern) grepl(pattern, source$text)
    is_wgsl <- source$extension == "wgsl" || has("@\\s*compute|var\\s*<\\s*storage")
    source$extension == "cl" || (!is_wgsl && has("\\b(__)?kernel\\b"))
  } else if (language %in% c("wgsl", "opencl")) {
    language == "opencl"
  } else {
    abort("`language` must be \"wgsl\" or \"opencl\", not \"", language, "\"")
  }
}

opencl_kernel <- function(source, entry, options, workgroup) {
  program <- opencl_program(source, entry, options)
  is_local <- program$passing == "local"
  # Any length will do to find the roles, and the faults.
  lengths <- lapply(stats::setNames(nm = program$names[is_local]), function(name) 1)
  kernel <- opencl_instance(program, workgroup, lengths)
  roles <- rep("local length", length(is_local))
  roles[!is_local] <- kernel$parameters$role
  parameters <- list2DF(list(name = program$names, role = roles, type = program$dtypes))
  kernel_function(program$entry, parameters, function(arguments, threads, device) {
    if (!identical(arguments[is_local], lengths) && any(is_local)) {
      kernel <<- opencl_instance(program, workgroup, arguments[is_local])
      lengths <<- arguments[is_local]
    }
    launch_opencl(kernel, program, arguments, threads, device)
  })
}

# `arguments` are in the order of the program's parameters.
launch_opencl <- function(kernel, program, arguments, threads, device = NULL) {
  subjects <- paste0(program$entry, ": `", program$names, "`")
  is_data <- program$passing != "local"
  arguments <- Map(as_declared, arguments[is_data], program$dtypes[is_data], subjects[is_data])
  launch_kernel(kernel, arguments, threads, device)
}

narrow_ranges <- list(i8 = c(-128, 127), u8 = c(0, 255), i16 = c(-32768, 32767), u16 = c(0, 65535))

# WGSL has a narrow type only widened, so it can neither check an argument for it nor give it to an
# output.
as_declared <- function(x, declared, subject) {
  if (is.numeric(x) && declared %in% c(names(narrow_ranges), "f16")) {
    check_narrow(x, declared, subject)
  }
  if (inherits(x, "gpu_output") && is.null(x$dtype)) gpu_output(x$shape, declared) else x
}

check_narrow <- function(x, declared, subject) {
  limits <- narrow_ranges[[declared]]
  takes <- paste(subject, "takes only whole numbers from", limits[1L], "to", limits[2L])
  if (!is_gpu(x)) {
    if (!is.null(limits) && !are_whole(x, limits[1L], limits[2L])) abort(takes)
  } else if (dtype(x) != declared) {
    # A traced array may stand for plain values.
    if (!is_traced(x)) {
      abort(subject, " is ", dtype(x), ", but the kernel declares ", declared, "; cast it first")
    }
    if (!is.null(limits)) gpu_assert(x >= limits[1L] & x <= limits[2L], takes)
  }
}

# One kernel of a source: its entry, line and required_workgroup, and its parameters' names, dtypes
# and passing ("scalar", "buffer" or "local").
opencl_program <- function(source, entry = NULL, options = NULL) {
  if (!is.null(options) && (!is.character(options) || anyNA(options))) {
    abort("`options` must be strings such as \"-D N=4\", not ", describe(options))
  }
  options <- check_name(paste(options, collapse = " "), "options")
  entry <- check_name(entry, "entry", optional = TRUE)
  definition <- list(text = source$text, name = source$name, options, entry)
  c(checked(.Call(wrap__opencl_signature, definition)), list(definition = definition))
}

# `aliases` names, for some buffers, an earlier one that is the same memory.
opencl_instance <- function(program, workgroup = NULL, lengths = list(), aliases = list()) {
  workgroup <- as_r(workgroup)
  if (!is.null(workgroup) && !(length(workgroup) %in% 1:3 && are_whole(workgroup, 1))) {
    abort("`workgroup` must be 1 to 3 positive whole numbers")
  }
  for (name in names(lengths)) {
    lengths[name] <- list(as_r(lengths[[name]]))
    if (!is_count(lengths[[name]])) {
      abort(program$entry, ": `", name, "` is local memory, so pass its number of elements")
    }
  }
  wgsl <- checked(.Call(
    wrap__opencl_wgsl, program$definition, as.double(workgroup), lapply(lengths, as.double), aliases
  ))
  new_kernel(wgsl, program$definition$name)
}
