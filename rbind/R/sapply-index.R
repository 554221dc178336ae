# Subscripts in gpu_sapply()'s kernels. Each becomes `positions`: a vector of integers that are
# positive or NA.

# From an `at` or a `label`, or NULL, to that of the elements at some positions.
at_positions <- function(at, positions) {
  force(positions)
  if (!is.null(at)) function(k) at(hold("i32", "r_offset(%s)", positions$at(k)))
}

# Where a logical vector, recycled to `extent`, is TRUE. For an NA it gives NA, or else nothing.
positions_where <- function(mask, extent = mask, keeps_missing = FALSE) {
  store <- new_store(shape_of_value(list(types = 2L, size = NA)))
  emit_line("%s = 0;", store$length)
  each_position(extent, function(k) {
    code <- logical_at(mask, recycled_position(mask, k, extent))
    emit_if(sprintf(if (keeps_missing) "%s != 0" else "%s == 1", code), {
      emit_line("%s += 1;", store$length)
      position <- sprintf("r_pick_i32(%s, %s + 1, 0)", code, k)
      # It counts on when the room is full, to ask for enough at once.
      emit_if(paste(store$length, "<= room"), {
        store$elements$set(paste(store$length, "- 1"), position)
      })
    })
  })
  ask_for_room(store$length)
  stored_value(store)
}

positions_without <- function(dropped, length) {
  dropped <- checked_positions(dropped, allows_missing = FALSE)
  if (is_one_number(dropped)) {
    gap <- dropped$at("0")
    at <- function(k) hold("i32", "%s + 1 + i32(%s + 1 >= %s)", k, k, gap)
    return(numbers_value(2L, at, NA, hold("i32", "%s - i32(%s <= %s)", length, gap, length)))
  }
  leave_if("%s == 0", dropped$length)
  kept <- new_store(shape_of_value(list(types = 1L, size = NA)))
  fill_store(kept, numbers_value(1L, always("1"), NA, length))
  each_position(dropped, function(k) {
    position <- dropped$at(k)
    emit_if(sprintf("%s <= %s", position, length), kept$elements$set(paste(position, "- 1"), "0"))
  })
  positions_where(stored_value(kept))
}

# Emits `check` for each of some positions, or for a range only its ends.
check_each_position <- function(positions, check) {
  if (is.null(positions$ends)) {
    each_position(positions, function(k) check(positions$at(k)))
  } else {
    emit_if(sprintf("%s > 0", positions$length), lapply(positions$ends, check))
  }
}

checked_positions <- function(index, allows_missing) {
  if (1L %in% check_numbers(index)$types) leave_if("%s == 1", index$tag)
  is_real <- 3L %in% index$types && !is_whole_constant(index)
  at <- function(k) {
    if (is_real) hold("i32", "r_position(%s)", index$at(k)) else integer_at(index, k)
  }
  positions <- numbers_value(2L, at, index$size, index$length, ends = index$ends)
  if (!is_whole_constant(index) || index$constant < 1) {
    test <- if (allows_missing) "(%1$s < 1) & (%1$s != NA)" else "%s < 1"
    check_each_position(positions, function(position) leave_if(test, position))
  }
  positions
}

position_named <- function(text, label, length) {
  if (is.null(label)) refuse_call("nothing there has names")
  if (!is.null(attr(label, "find"))) {
    return(attr(label, "find")(text))
  }
  found <- started_cell("i32", "0")
  code <- if (is.na(text) || !nzchar(text)) unknown_label else literal_label(text)
  each_position(list(size = NA, length = length), function(k) {
    name <- label(k)
    leave_if("(%s < 0) | (%s >= %d)", name, name, first_input_label)
    emit_line("if (%s == 0) & (%s == %s) { %s = %s + 1; }", found, name, code, found, k)
  })
  found
}

# `axis` has the `length` and `label` of what the subscript chooses from.
subscript_positions <- function(index, axis, allows_missing) {
  if (index$kind == "empty") {
    at <- function(k) sprintf("(%s + 1)", k)
    size <- if (grepl("^[0-9]+$", axis$length)) as.integer(axis$length) else NA
    return(numbers_value(2L, at, size, axis$length, ends = c("1", axis$length)))
  }
  if (index$kind == "text") {
    index <- scalar_value(2L, position_named(index$constant, axis$label, axis$length))
  }
  if (!is.null(index$negated)) {
    return(positions_without(index$negated, axis$length))
  }
  if (!identical(check_numbers(index)$types, 1L)) {
    return(checked_positions(index, allows_missing))
  }
  leave_if("%s > %s", index$length, axis$length)
  length <- hold("i32", "select(%s, 0, %s == 0)", axis$length, index$length)
  positions <- positions_where(index, list(size = NA, length = length), keeps_missing = TRUE)
  if (allows_missing) positions else checked_positions(positions, FALSE)
}

linear_positions <- function(x, index, allows_missing) {
  may_be_array <- function(x) !is.null(x$dims) || isTRUE(x$is_vague)
  has_rows <- may_be_array(index) && !identical(index$types, 1L) && !is_one_number(index)
  if (has_rows && may_be_array(x)) {
    refuse_call("a matrix cannot be the subscript of a matrix")
  }
  subscript_positions(index, x, allows_missing)
}

# The elements of an array that some subscripts choose, as a vector of positions with the
# attributes of the subset.
array_positions <- function(x, subscripts) {
  if (length(dims_of(x)) != length(subscripts)) refuse_call("it has the wrong number of subscripts")
  axes <- lapply(seq_along(subscripts), function(axis) {
    whole <- list(length = x$dims[axis], label = x$margins[[axis]])
    positions <- subscript_positions(subscripts[[axis]], whole, allows_missing = FALSE)
    check_each_position(positions, function(position) leave_if("%s > %s", position, whole$length))
    replace(positions, "label", list(at_positions(whole$label, positions)))
  })
  kept <- Filter(Negate(is_one_number), axes)
  dims <- vapply(kept, `[[`, "", "length")
  extent <- matrix_extent(if (length(kept) == 0L) "1" else dims)
  at <- function(k) {
    terms <- character()
    left <- length(kept)
    for (axis in axes) {
      left <- left - !is_one_number(axis)
      wraps <- !is_one_number(axis) && left > 0L
      along <- if (wraps) hold("i32", "r_recycled(%s, %s)", k, axis$length) else k
      terms <- c(terms, axis$at(along))
      if (wraps) k <- hold("i32", "r_div_i32(%s, %s)", k, axis$length)
    }
    inward <- function(axis, outer) {
      hold("i32", "r_cell(%s, %s, %s)", terms[axis], x$dims[axis], outer)
    }
    Reduce(inward, seq_along(axes)[-length(axes)], terms[length(axes)], right = TRUE)
  }
  if (length(kept) > 1L) {
    margins <- lapply(kept, `[[`, "label")
    return(numbers_value(2L, at, extent$size, extent$length, dims = dims, margins = margins))
  }
  numbers_value(2L, at, extent$size, extent$length, label = dropped_label(axes, kept, extent))
}

# A single element has a name only if just one axis does.
dropped_label <- function(axes, kept, extent) {
  named <- Filter(is_labelled, axes)
  if (length(named) == 0L) {
    return(NULL)
  }
  function(k) {
    labels <- vapply(named, label_at, "")
    alone <- if (length(named) == 1L) labels else sprintf("min(0, %s)", labels[1L])
    along <- if (length(kept) == 0L) no_label else label_at(kept[[1L]], k)
    hold("i32", "select(%s, %s, %s == 1)", along, alone, extent$length)
  }
}

subset_value <- function(x, ...) {
  subscripts <- list(...)
  check_not_null(x)
  if (length(subscripts) == 1L) {
    return(if (..1$kind == "empty") x else linear_subset(x, linear_positions(x, ..1, TRUE)))
  }
  positions <- array_positions(x, subscripts)
  # R drops an extent that happens to be 1, and the result is no longer a matrix.
  for (extent in positions$dims) leave_if("%s == 1", extent)
  numbers_value(
    x$types, at_positions(x$at, positions), positions$size, positions$length, x$tag,
    positions$label,
    dims = positions$dims, margins = positions$margins
  )
}

linear_subset <- function(x, positions) {
  storage <- storage_for(x$types)
  choose <- function(type, get, otherwise) {
    function(k) {
      k <- hold("i32", "r_offset(%s)", positions$at(k))
      hold(type, "select(%s, %s, r_is_inside(%s, %s))", otherwise(), get(k), k, x$length)
    }
  }
  beyond <- function() sprintf("r_label_like(%s, %s)", x$label("0"), missing_label)
  numbers_value(
    x$types, choose(storage, x$at, function() missing_code(storage)), positions$size,
    positions$length, x$tag, if (is_labelled(x)) choose("i32", x$label, beyond),
    is_vague = isTRUE(x$is_vague) && is.null(x$dims)
  )
}

check_one_each <- function(subscripts) {
  lapply(subscripts, function(index) {
    if (index$kind == "text") {
      return(index)
    }
    if (identical(index$types, 1L)) refuse_call("the subscript of `[[` cannot be logical")
    c(bare_value(only_element(index)), list(constant = index$constant))
  })
}

element_value <- function(x, ...) {
  if (x$kind == "list" && ...length() == 1L) {
    return(list_element(x, ..1$constant, exact = TRUE))
  }
  subscripts <- check_one_each(list(...))
  positions <- if (length(subscripts) == 1L) {
    subscript_positions(subscripts[[1L]], check_numbers(x), allows_missing = FALSE)
  } else {
    array_positions(check_numbers(x), subscripts)
  }
  position <- only_element(positions)
  leave_if("%s > %s", position$at("0"), x$length)
  element <- hold(storage_for(x$types), "%s", at_positions(x$at, position)("0"))
  scalar_value(x$types, element, tag = x$tag)
}

# Lengthens a stored vector with NA, so that it has this position.
lengthen_to <- function(store, position) {
  emit_if(sprintf("%s > %s", position, store$length), {
    ask_for_room(position)
    blank <- if (!is.null(store$names)) {
      first <- hold("i32", "select(%s, 0, %s == 0)", store$names$get("0"), store$length)
      hold("i32", "r_label_like(%s, %s)", first, blank_label)
    }
    emit_loop({
      emit_line("if %s >= %s { break; }", store$length, position)
      set_element(store, store$length, literal_value(NA), label = blank)
      emit_line("%s += 1;", store$length)
    })
  })
}

# Evaluates the compiling of a subscript, and copies it if assigning to the variable may change it.
settled_subscript <- function(variable, compiling) {
  before <- variable$read_count
  index <- compiling
  if (variable$read_count == before || index$kind != "numbers") {
    return(index)
  }
  negated <- if (!is.null(index$negated)) list(negated = copied_value(index$negated))
  c(copied_value(index), negated)
}

# Assigns to some elements of a variable. Neither the subscripts nor the value may read it.
assign_elements <- function(variable, subscripts, value) {
  x <- read_variable(variable)
  is_linear <- length(subscripts) == 1L
  may_grow <- is_linear && is.null(x$dims) && !isTRUE(subscripts[[1L]]$constant <= x$size) &&
    subscripts[[1L]]$kind == "numbers"
  type <- widest_type(list(x, check_not_null(value)))
  shape <- replace(shape_of_value(x), "types", list(type$types))
  if (may_grow) shape$size <- NA_integer_
  store <- widen_variable(variable, shape)
  x <- read_variable(variable)

  positions <- if (is_linear) {
    linear_positions(x, subscripts[[1L]], allows_missing = FALSE)
  } else {
    array_positions(x, subscripts)
  }
  if (!is_one_number(value)) {
    leave_if("(%1$s == 0) | (r_recycled(%2$s, %1$s) != 0)", value$length, positions$length)
  }
  each_position(positions, function(k) {
    position <- positions$at(k)
    if (may_grow) lengthen_to(store, position) else leave_if("%s > %s", position, x$length)
    element <- stored_at(value, recycled_position(value, k, positions), store$storage)
    store$elements$set(sprintf("(%s - 1)", position), element)
  })
  if (!is.null(store$tag)) emit_line("%s = %s;", store$tag, type$tag)
}

index_rules <- function() {
  list(
    "[" = subset_value, "[[" = element_value,
    which = function(x) {
      if (!identical(x$types, 1L)) leave_if("%s != 1", x$tag)
      positions <- positions_where(x)
      replace(positions, "label", list(at_positions(x$label, positions)))
    }
  )
}
