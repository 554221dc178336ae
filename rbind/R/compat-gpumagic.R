# gpuMagic's entry points. A handle's `host` is what upload() sends again: its value when it was
# made, assigned to or downloaded.

gpumagic_dtypes <- c(
  bool = "bool", char = "i8", int = "i32", uint = "u32", long = "i64", ulong = "u64",
  half = "f16", float = "f32", double = "f64"
)

# nolint start: object_name_linter. These names are gpuMagic's.
gpumagic_functions <- function() {
  selected <- 1L
  adapter <- function(device) numbered_adapter(if (identical(device, "auto")) selected else device)
  list(
    getDeviceList = function() {
      found <- adapters()
      data.frame(id = seq_len(nrow(found)), platform = found$api, device = found$description)
    },
    setDevice = function(i) {
      for (number in c(i[1L], i)) numbered_adapter(number)
      selected <<- i[1L]
      invisible()
    },
    gpuMatrix = function(data, type = "auto", device = "auto") {
      data <- check_real(without_handle(data), "data")
      gpumagic_handle(gpu(data, gpumagic_dtype(type, data), adapter(device)))
    },
    gpuEmptMatrix = function(row = 1, col = 1, type = "auto", device = "auto") {
      gpumagic_handle(gpu_fill(0, c(row, col), gpumagic_dtype(type, 0), adapter(device)))
    },
    upload = function(x) gpumagic_copy(x, "host", "array"),
    download = function(x) gpumagic_copy(x, "array", "host"),
    kernel.getOption = gpumagic_options,
    kernel.getSharedMem = function(length, type) {
      structure(list(length = length, dtype = gpumagic_dtype(type, 0)), class = "gpu_local_memory")
    },
    .kernel = function(src = "", kernel, parms, .device = "auto",
                       .globalThreadNum = "length(FirstArg)", .options = gpumagic_options()) {
      device <- if (!identical(.device, "auto") || !any(vapply(parms, is_handle, NA))) {
        adapter(.device)
      }
      gpumagic_launch(read_source(src), kernel, parms, device, .globalThreadNum, .options)
    },
    gpuSapply = function(X, FUN, ..., .macroParms = NULL, .device = "auto", loading = "auto",
                         .options = NULL) {
      FUN <- match.fun(FUN)
      is_auto <- identical(.device, "auto")
      device <- if (is_auto && nrow(adapters()) == 0L) "cpu" else adapter(.device[1L])
      result <- gpu_with_device(device, through_handles(gpu_sapply, X, FUN, ...))
      as_r(without_handle(result))
    }
  )
}
# nolint end

gpumagic_dtype <- function(type, data) {
  if (identical(type, "auto")) dtype(data) else dtype_of_type(type, gpumagic_dtypes)
}

gpumagic_handle <- function(array) {
  gpumagic_copy(new_handle(if (is.matrix(array)) array else as.matrix(array)), "array", "host")
}

gpumagic_copy <- function(x, from, to) {
  if (!is_handle(x)) abort("`x` must come from gpuMatrix() or gpuEmptMatrix(), not ", describe(x))
  if (exists(from, x)) assign(to, get(from, x), x)
  invisible(x)
}

gpumagic_options <- function() {
  settings <- list(localThreadNum = "auto", localThreadNumMacro = FALSE, flag = "", autoType = TRUE)
  list(verbose = FALSE, kernelOption = settings)
}

gpumagic_launch <- function(source, entry, parms, device, threads, options) {
  if (!is.list(parms) || length(parms) == 0L) abort("`parms` must be a list of the arguments")
  if (identical(threads, "length(FirstArg)")) threads <- length(parms[[1L]])
  threads <- check_whole(threads, count = length(threads), argument = ".globalThreadNum")
  dividing <- dividing_workgroup(threads)
  settings <- gpumagic_settings(options, gpumagic_type_macros(parms, source), dividing)
  program <- opencl_program(source, entry, settings$flags)
  if (length(parms) != length(program$names)) {
    abort(entry, ": `parms` has ", length(parms), " arguments; it takes ", toString(program$names))
  }
  arguments <- lapply(parms, function(x) if (inherits(x, "gpu_local_memory")) x$length else x)
  names(arguments) <- program$names
  kernel <- instance_for(program, arguments, settings$workgroup)
  if (is.null(settings$workgroup) && needs_dividing(kernel, program)) {
    kernel <- instance_for(program, arguments, dividing)
  }
  outputs <- launch_opencl(kernel, program, lapply(arguments, without_handle), threads, device)
  handles <- Filter(is_handle, arguments[names(outputs)])
  for (name in names(handles)) handles[[name]]$array <- outputs[[name]]
  invisible()
}

# The compiler's flags, and the workgroup size if it has to be settled before compiling.
gpumagic_settings <- function(options, type_macros, dividing) {
  if (is.character(options)) options <- list(kernelOption = list(flag = options))
  if (!is.list(options)) abort("`.options` must come from kernel.getOption(), or be flags")
  given <- utils::modifyList(gpumagic_options(), options)$kernelOption
  workgroup <- if (!identical(given$localThreadNum, "auto")) given$localThreadNum
  flags <- c(if (given$autoType) type_macros, given$flag)
  if (given$localThreadNumMacro) {
    if (is.null(workgroup)) workgroup <- dividing
    flags <- c(sprintf("-Dcl_local_thread_num=%.0f", workgroup[1L]), flags)
  }
  list(flags = flags, workgroup = workgroup)
}

gpumagic_type_macros <- function(parms, source) {
  dtype_of <- function(x, position) {
    if (inherits(x, "gpu_local_memory")) {
      return(x$dtype)
    }
    dtype(check_operand(without_handle(x), paste0("parms[[", position, "]]")))
  }
  dtypes <- unlist(Map(dtype_of, parms, seq_along(parms)))
  # So that an argument that was left out is reported as that, and not as an unknown type.
  used <- regmatches(source$text, gregexpr("(?<=[aA]uto)[0-9]{1,2}", source$text, perl = TRUE))
  dtypes <- c(dtypes, rep("f64", max(0L, as.integer(used[[1L]]) - length(parms))))
  types <- names(gpumagic_dtypes)[match(dtypes, gpumagic_dtypes)]
  macros <- "-Dauto%1$d=%2$s \"-DgAuto%1$d=global %2$s\" \"-DlAuto%1$d=local %2$s\""
  sprintf(macros, seq_along(types), types)[!is.na(types)]
}
