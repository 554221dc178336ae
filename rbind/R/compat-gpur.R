# gpuR's entry points.

gpur_dtypes <- c(int = "i32", integer = "i32", float = "f32", double = "f64")
gpur_objects <- c("vclVector", "vclMatrix", "gpuVector", "gpuMatrix", "scalar")

# `home` is where custom_opencl() defines its functions.
gpur_functions <- function(home) {
  force(home)
  # These are not generic in base R, or not in every version.
  lifted <- c(
    "%*%", "%o%", "crossprod", "tcrossprod", "rowSums", "colSums", "rowMeans", "colMeans"
  )
  lift <- function(f) function(...) through_handles(f, ...)
  c(lapply(mget(lifted, topenv(), inherits = TRUE), lift), list(
    vclVector = gpur_vector, gpuVector = gpur_vector,
    vclMatrix = gpur_matrix, gpuMatrix = gpur_matrix,
    setup_opencl = gpur_setup,
    custom_opencl = function(kernel, cl_args, type) {
      f <- gpur_function(check_name(kernel, "kernel"), cl_args, type)
      assign(tools::file_path_sans_ext(basename(kernel)), f, envir = home)
      invisible()
    }
  ))
}

gpur_handle <- function(values, type, ctx_id) {
  dtype <- if (!is.null(type)) dtype_of_type(type, gpur_dtypes)
  new_handle(gpu(values, dtype, if (!is.null(ctx_id)) numbered_adapter(ctx_id)))
}

gpur_vector <- function(data = 0, length = NULL, type = NULL, ctx_id = NULL) {
  data <- as.vector(without_handle(data))
  if (!is.null(length)) data <- rep(data, length.out = check_whole(length))
  gpur_handle(data, type, ctx_id)
}

gpur_matrix <- function(data = 0, nrow = NULL, ncol = NULL, type = NULL, ctx_id = NULL) {
  data <- without_handle(data)
  extents <- Filter(Negate(is.null), list(nrow = nrow, ncol = ncol))
  if (!is.matrix(data) || length(extents) > 0L) data <- do.call(matrix, c(list(data), extents))
  gpur_handle(data, type, ctx_id)
}

gpur_setup <- function(objects, intents, queues, kernel_maps = NULL) {
  if (!all(objects %in% gpur_objects)) abort("`objects` must be among ", toString(gpur_objects))
  if (!all(intents %in% c("IN", "OUT", "INOUT"))) abort("`intents` must be IN, OUT or INOUT")
  if (is.null(kernel_maps)) kernel_maps <- rep(NA_character_, length(objects))
  if (any(lengths(list(intents, queues, kernel_maps)) != length(objects))) {
    abort("`intents`, `queues` and `kernel_maps` must each have an element for every object")
  }
  list2DF(list(object = objects, intents = intents, queues = as.list(queues), map = kernel_maps))
}

gpur_function <- function(path, table, type) {
  dtype_of_type(type, gpur_dtypes)
  if (!"queues" %in% names(table)) abort("`cl_args` must come from setup_opencl()")
  source <- read_source(path)
  programs <- lapply(unique(unlist(table$queues)), opencl_program, source = source)
  programs <- programs[order(vapply(programs, `[[`, 0L, "line"))]
  rows <- lapply(programs, gpur_rows, table)
  names <- make.unique(ifelse(is.na(table$map), "argument", table$map))
  run <- function(arguments) {
    for (k in seq_along(programs)) {
      gpur_launch(programs[[k]], arguments[rows[[k]]], table[rows[[k]], ])
    }
    invisible()
  }
  parameters <- stats::setNames(rep(list(substitute()), length(names)), names)
  code <- call(".run", as.call(c(quote(base::list), lapply(names, as.name))))
  as.function(c(parameters, code), list2env(list(.run = run), parent = baseenv()))
}

# The row of the table for each of a kernel's parameters.
gpur_rows <- function(program, table) {
  queued <- which(vapply(table$queues, is.element, NA, el = program$entry))
  maps <- table$map[queued]
  if (all(is.na(maps))) maps <- program$names[seq_along(queued)]
  if (!identical(sort(unname(maps), na.last = TRUE), sort(program$names))) {
    abort(
      program$entry, ": it takes ", toString(program$names), ", but setup_opencl() gives it ",
      toString(maps)
    )
  }
  queued[match(program$names, maps)]
}

gpur_launch <- function(program, arguments, table) {
  names(arguments) <- program$names
  for (k in which(table$object != "scalar" & !vapply(arguments, is_handle, NA))) {
    abort(
      program$entry, ": `", program$names[k], "` must be a ", table$object[k], ", not ",
      describe(arguments[[k]])
    )
  }
  kernel <- instance_for(program, arguments)
  is_out <- table$intents != "IN" & table$object != "scalar"
  model <- c(arguments[is_out], Filter(is_handle, arguments))[[1L]]
  threads <- if (kernel$workgroup_size[2L] > 1L) shape(model) else length(model)
  if (needs_dividing(kernel, program)) {
    kernel <- instance_for(program, arguments, dividing_workgroup(threads))
  }
  # A gpuR kernel finds a matrix row by row.
  flipped <- function(x) if (is.matrix(x)) t(x) else x
  values <- lapply(lapply(arguments, without_handle), flipped)
  outputs <- launch_opencl(kernel, program, values, threads)
  # A gpuVector or gpuMatrix that only goes in is a copy to the kernel.
  kept <- arguments[is_out | startsWith(table$object, "vcl")]
  for (name in names(outputs)) {
    for (x in kept) if (base::identical(x, arguments[[name]])) x$array <- flipped(outputs[[name]])
  }
}
