# Where gpu_sapply()'s kernels keep values, and the inference of what each variable must hold.

# Longer vectors, and those whose length varies, are in the device's memory. Each has `room`
# elements there, and the launch is repeated with more when one asks for it.
longest_private <- 64L

is_private_size <- function(size) isTRUE(size <= longest_private)

# Functions to `get` and `set` the elements of one vector.
new_lane <- function(storage, size, hint) {
  if (!is_private_size(size)) {
    area <- draft$area_count
    draft$area_count <- area + if (storage == "T" && draft$real == "f64") 2L else 1L
    return(list(
      get = function(k) hold(storage, "load_%s(place(%d, %s))", storage, area, k, weight = 4),
      set = function(k, x) emit_line("store_%s(place(%d, %s), %s);", storage, area, k, x)
    ))
  }
  cell <- new_cell(storage, hint, if (size > 1L) size)
  element <- function(k) if (size > 1L) sprintf("%s[r_clamped(%s, %d)]", cell, k, size) else cell
  list(get = element, set = function(k, x) emit_line("%s = %s;", element(k), x))
}

ask_for_room <- function(length) {
  emit_line("if %s > room { status = CRAMPED + 8 * min(%s, 0xfffffff); return; }", length, length)
}

# What a store must provide for.
shape_of_value <- function(x) {
  list(
    types = x$types, size = as.integer(x$size), is_labelled = is_labelled(x),
    rank = length(x$dims), has_margins = has_margins(x), is_vague = isTRUE(x$is_vague)
  )
}

# Of a variable that is an array at one time and not at another, only the elements can be used.
joined_shape <- function(a, b) {
  is_alike <- a$rank == b$rank
  has_margins <- a$has_margins || b$has_margins
  list(
    types = sort(union(a$types, b$types)),
    size = if (isTRUE(a$size == b$size)) a$size else NA_integer_,
    is_labelled = a$is_labelled || b$is_labelled, rank = if (is_alike) a$rank else 0L,
    has_margins = has_margins, is_vague = a$is_vague || b$is_vague || !is_alike
  )
}

new_store <- function(shape, hint = "") {
  list(
    shape = shape,
    storage = storage_for(shape$types),
    elements = new_lane(storage_for(shape$types), shape$size, hint),
    names = if (shape$is_labelled) new_lane("i32", shape$size, paste0(hint, "Names")),
    tag = if (length(shape$types) > 1L) new_cell("i32", paste0(hint, "Type")),
    length = if (is.na(shape$size)) new_cell("i32", paste0(hint, "Length")),
    dims = vapply(seq_len(shape$rank), function(axis) new_cell("i32", paste0(hint, "Dim")), "")
  )
}

stored_value <- function(store) {
  shape <- store$shape
  numbers_value(
    shape$types, store$elements$get, shape$size, store$length, store$tag, store$names$get,
    dims = if (shape$rank > 0L) store$dims, is_vague = shape$is_vague,
    margins = if (shape$has_margins) rep(list(always(unknown_label)), max(shape$rank, 1L))
  )
}

set_element <- function(store, k, x, from = k, label = label_at(x, from)) {
  if (!is.null(store$names)) store$names$set(k, label)
  store$elements$set(k, stored_at(x, from, store$storage))
}

set_length <- function(store, length) {
  if (!is_private_size(store$shape$size)) ask_for_room(length)
  if (!is.null(store$length)) emit_line("%s = %s;", store$length, length)
}

# `x` must not read the store, unless it is a single number.
fill_store <- function(store, x) {
  set_length(store, x$length)
  each_position(x, function(k) set_element(store, k, x))
  if (!is.null(store$tag)) emit_line("%s = %s;", store$tag, x$tag)
  for (axis in seq_along(store$dims)) emit_line("%s = %s;", store$dims[axis], x$dims[axis])
}

copied_value <- function(x) {
  store <- new_store(shape_of_value(x))
  fill_store(store, x)
  stored_value(store)
}

# A variable has one shape for the whole kernel: the join of all that is assigned to it. When that
# grows after code has relied on it, the draft is stale and is written again. `key` finds the
# variable in the next draft.
new_variable <- function(key, hint) {
  list2env(list(key = key, hint = hint, store = NULL, read_count = 0L), parent = emptyenv())
}

variable_store <- function(variable) {
  shape <- draft$shapes[[variable$key]]
  if (!is.null(shape) && is.null(variable$store)) variable$store <- new_store(shape, variable$hint)
  variable$store
}

widen_variable <- function(variable, shape) {
  known <- draft$shapes[[variable$key]]
  if (!is.null(known)) shape <- joined_shape(known, shape)
  if (!identical(shape, known)) {
    if (!is.null(variable$store) || variable$read_count > 0L) draft$is_stale <- TRUE
    draft$shapes[[variable$key]] <- shape
    variable$store <- NULL
  }
  variable_store(variable)
}

read_variable <- function(variable) {
  variable$read_count <- variable$read_count + 1L
  store <- variable_store(variable)
  if (is.null(store)) never_value else stored_value(store)
}

write_variable <- function(variable, x) {
  if (!is_never(x)) fill_store(widen_variable(variable, shape_of_value(check_numbers(x))), x)
}

# Evaluates `compiling`, and copies its value if that is a vector which may read the variable.
apart_from <- function(variable, compiling) {
  before <- variable$read_count
  x <- compiling
  overlaps <- variable$read_count > before && x$kind == "numbers" && !is_one_number(x)
  if (overlaps) copied_value(x) else x
}
