# Making, measuring and reducing vectors and matrices in gpu_sapply()'s kernels.

# The `size` and `length` that a value asks for.
requested_extent <- function(n) {
  if (is_whole_constant(n) && n$constant >= 0) {
    return(list(size = as.integer(n$constant), length = as.character(as.integer(n$constant))))
  }
  n <- only_element(n)
  if (1L %in% n$types) leave_if("%s == 1", n$tag)
  if (3L %in% n$types) leave_if("lt_T(%s, 0.0)", n$at("0"))
  length <- hold("i32", "%s", integer_at(n))
  leave_if("%s < 0", length)
  list(size = NA_integer_, length = length)
}

zeros_rule <- function(zero) {
  function(length = literal_value(0L)) {
    extent <- requested_extent(length)
    numbers_value(type_rank(zero), literal_value(zero)$at, extent$size, extent$length)
  }
}

# Whole numbers in steps of 1 or -1. `ends` is code for the first and the last.
range_value <- function(from, step, extent) {
  force(from)
  at <- function(k) hold("i32", "%s + %s * %s", from, step, k)
  last <- hold("i32", "r_range_end(%s, %s, %s)", from, step, extent$length)
  numbers_value(2L, at, extent$size, extent$length, ends = c(from, last))
}

colon_value <- function(from, to) {
  if (is_whole_constant(from) && is_whole_constant(to) && abs(to$constant - from$constant) < 2^30) {
    size <- as.integer(abs(to$constant - from$constant)) + 1L
    step <- if (to$constant < from$constant) "-1i" else "1i"
    return(range_value(integer_at(from), step, list(size = size, length = as.character(size))))
  }
  from <- only_element(from)
  to <- only_element(to)
  first <- hold("i32", "%s", integer_at(from))
  if (3L %in% from$types && !is_whole_constant(from)) leave_if("!is_whole_T(%s)", from$at("0"))
  last <- hold("i32", "r_last_%s(%s, %s)", storage_for(to$types), first, to$at("0"))
  length <- hold("i32", "r_range_length(%s, %s)", first, last)
  leave_if("%s <= 0", length)
  step <- hold("i32", "select(1, -1, %s < %s)", last, first)
  range_value(first, step, list(size = NA_integer_, length = length))
}

held_extent <- function(x) {
  list(size = check_numbers(x)$size, length = hold("i32", "%s", x$length))
}

# R joins a tag to the names under it, or numbers it. Those are not worked out here.
tagged_label <- function(x, tag) {
  force(x)
  if (!nzchar(tag)) {
    return(x$label)
  }
  function(k) {
    is_plain <- sprintf("(%s == 1) & (%s == 0)", x$length, label_at(x, k))
    hold("i32", "select(%s, %s, %s)", unknown_label, literal_label(tag), is_plain)
  }
}

combined_value <- function(...) {
  parts <- lapply(list(...), check_numbers)
  if (any(names(parts) %in% c("recursive", "use.names"))) refuse_call("c() takes no options here")
  if (length(parts) == 0L) {
    return(literal_value(NULL))
  }
  for (k in seq_along(names(parts))) {
    parts[[k]]["label"] <- list(tagged_label(parts[[k]], names(parts)[k]))
  }
  type <- widest_type(parts)
  if (length(parts) == 1L) {
    x <- parts[[1L]]
    return(numbers_value(x$types, x$at, x$size, x$length, x$tag, x$label))
  }
  labelled <- Filter(is_labelled, parts)
  size <- sum(vapply(parts, function(x) as.integer(x$size), 0L))
  store <- new_store(shape_of_value(list(
    types = type$types, size = size, label = if (length(labelled) > 0L) identity
  )))
  add <- function(total, x) hold("i32", "r_add_i32(%s, %s)", total, x$length)
  starts <- Reduce(add, parts, "0", accumulate = TRUE)
  if (is.na(size)) leave_if("%s == NA", starts[[length(starts)]])
  set_length(store, starts[[length(starts)]])
  # If any part has names, the others get blank ones.
  is_named <- function(x) sprintf("((%s > 0) & (%s != 0))", x$length, x$label("0"))
  blank <- hold("i32", "i32(%s)", paste(c("false", lapply(labelled, is_named)), collapse = " | "))
  Map(parts, starts[seq_along(parts)], f = function(x, start) {
    each_position(x, function(k) {
      label <- sprintf("r_label_or(%s, %s)", label_at(x, k), blank)
      set_element(store, paste(start, "+", k), x, k, label)
    })
  })
  if (!is.null(store$tag)) emit_line("%s = %s;", store$tag, type$tag)
  stored_value(store)
}

# Runs `step` over all the elements of some vectors, from `start`. It is given code for the state,
# the vector and code for a position.
folded_code <- function(parts, type, start, step, skips = "false", weight = 1) {
  force(skips)
  advance <- function(state, x, k) {
    x$at <- always(x$at(k))
    after <- hold(type, "%s", step(state, x), weight = weight)
    if (skips == "false") {
      return(after)
    }
    kept <- started_cell(type, after)
    emit_line("if %s & r_is_missing_%s { %s = %s; }", skips, typed_argument(x, k), kept, state)
    kept
  }
  fold <- function(state, x) {
    if (is_one_number(x)) {
      return(advance(state, x, "0"))
    }
    cell <- started_cell(type, state)
    each_position(x, function(k) emit_line("%s = %s;", cell, advance(cell, x, k)))
    cell
  }
  Reduce(fold, parts, start)
}

present_count <- function(parts, skips) {
  if (skips == "false") {
    return(sprintf("(%s)", paste(c("0", vapply(parts, `[[`, "", "length")), collapse = " + ")))
  }
  folded_code(parts, "i32", "0", function(count, x) paste(count, "+ 1"), skips)
}

# R adds and multiplies in extended precision, for which a pair of floats stands in.
pair_total <- function(parts, skips, name = "r_sum", start = 0, weight = 8) {
  step <- function(total, x) sprintf("%s(%s, %s)", name, total, real_at(x))
  folded_code(parts, "Pair_T", sprintf("pair_T(%s)", real_literal(start)), step, skips, weight)
}

# A sum of integers that does not fit one is a double, or in older versions of R it is NA.
sum_value <- function(..., na.rm = literal_value(FALSE)) {
  parts <- list(...)
  type <- widest_type(parts, 2L)
  if (!3L %in% type$types) {
    step <- function(total, x) sprintf("r_count(%s, %s)", total, x$at("0"))
    total <- folded_code(parts, "Count", "Count()", step, flag_code(na.rm))
    leave_if("r_overflows(%s)", total)
    return(scalar_value(2L, hold("i32", "r_counted(%s)", total)))
  }
  total <- hold("T", "r_total(%s)", pair_total(parts, flag_code(na.rm)))
  if (2L %in% type$types) leave_if("(%s == 2) & le_T(2147483648.0, abs_T(%s))", type$tag, total)
  scalar_value(type$types, total, tag = type$tag)
}

# Of no integers at all, it is an infinite double.
extreme_rule <- function(name, sign) {
  function(..., na.rm = literal_value(FALSE)) {
    parts <- list(...)
    skips <- flag_code(na.rm)
    type <- widest_type(parts, 2L)
    storage <- storage_for(type$types)
    if (2L %in% type$types) leave_if("(%s == 2) & (%s == 0)", type$tag, present_count(parts, skips))
    start <- literal_value(sign * if (storage == "T") Inf else .Machine$integer.max)$at("0")
    step <- function(best, x) {
      sprintf("%s_%s(%s, %s)", name, storage, best, stored_at(x, "0", storage))
    }
    scalar_value(type$types, folded_code(parts, storage, start, step, skips), tag = type$tag)
  }
}

quantifier_rule <- function(name, start) {
  function(..., na.rm = literal_value(FALSE)) {
    step <- function(state, x) sprintf("%s(%s, %s)", name, state, logical_at(x))
    scalar_value(1L, folded_code(list(...), "i32", start, step, flag_code(na.rm)))
  }
}

type_test_rule <- function(ranks) {
  function(x) {
    if (isTRUE(x$is_given)) {
      return(literal_value(isTRUE(x$types %in% ranks)))
    }
    tests <- paste(sprintf("(%s == %d)", check_numbers(x)$tag, ranks), collapse = " | ")
    scalar_value(1L, hold("i32", "i32(%s)", tests))
  }
}

dims_of <- function(x) {
  if (is.null(x$dims)) refuse_call("it needs a value that is always a matrix or an array")
  x$dims
}

# A vector counts as one column.
matrix_dims <- function(x) {
  if (isTRUE(x$is_vague) || length(x$dims) > 2L) {
    if (length(x$dims) != 2L) refuse_call("it needs what is always a matrix, or always a vector")
  }
  if (is.null(x$dims)) c(x$length, "1") else x$dims
}

matrix_extent <- function(dims) {
  if (all(grepl("^[0-9]{1,4}$", dims))) {
    size <- as.integer(prod(as.integer(dims)))
    return(list(size = size, length = as.character(size)))
  }
  length <- Reduce(function(a, b) hold("i32", "r_mul_i32(%s, %s)", a, b), dims)
  leave_if("%s == NA", length)
  list(size = NA_integer_, length = length)
}

matrix_value <- function(data = literal_value(NA), nrow, ncol, byrow = literal_value(FALSE)) {
  rows <- if (!missing(nrow)) requested_extent(nrow)$length
  columns <- if (!missing(ncol)) requested_extent(ncol)$length else if (is.null(rows)) "1"
  other <- function(given) hold("i32", "r_div_i32(%s + %s - 1, %s)", data$length, given, given)
  if (is.null(rows)) rows <- other(columns)
  dims <- c(rows, if (is.null(columns)) other(rows) else columns)
  extent <- matrix_extent(dims)
  if (!is_one_number(data)) leave_if("%s == 0", data$length)
  by_row <- flag_code(byrow)
  at <- function(k) {
    if (by_row != "false") {
      k <- hold("i32", "select(%s, r_transposed(%s, %s), %s)", k, k, toString(dims), by_row)
    }
    data$at(recycled_position(data, k, extent))
  }
  numbers_value(data$types, at, extent$size, extent$length, data$tag, dims = dims)
}

transposed_value <- function(x) {
  dims <- rev(matrix_dims(x))
  at <- function(k) x$at(hold("i32", "r_transposed(%s, %s)", k, toString(dims)))
  margins <- if (is.null(x$dims)) list(NULL, x$label) else rev(x$margins)
  numbers_value(x$types, at, x$size, x$length, x$tag, dims = dims, margins = margins)
}

# A vector is a row on the left and a column on the right. If that does not conform, R decides.
product_value <- function(x, y) {
  left <- if (is.null(x$dims)) rev(matrix_dims(x)) else matrix_dims(x)
  right <- matrix_dims(y)
  leave_if("%s != %s", left[2L], right[1L])
  dims <- c(left[1L], right[2L])
  extent <- matrix_extent(dims)
  at <- function(k) {
    row <- hold("i32", "r_recycled(%s, %s)", k, dims[1L])
    column <- hold("i32", "r_div_i32(%s, %s)", k, dims[1L])
    term <- function(j) {
      a <- real_at(x, sprintf("(%s + %s * %s)", row, j, left[1L]))
      hold("T", "mul_T(%s, %s)", a, real_at(y, sprintf("(%s + %s * %s)", j, column, right[1L])))
    }
    terms <- numbers_value(3L, term, NA_integer_, right[1L])
    add <- function(total, x) sprintf("add_T(%s, %s)", total, x$at("0"))
    folded_code(list(terms), "T", real_literal(0), add)
  }
  margins <- list(x$margins[[1L]], y$margins[[2L]])
  copied_value(numbers_value(3L, at, extent$size, extent$length, dims = dims, margins = margins))
}

extent_rule <- function(axis, of = dims_of) {
  function(x) scalar_value(2L, hold("i32", "%s", of(x)[axis]))
}

# R measures a list or a data frame.
or_of_list <- function(name, rule) {
  function(x) if (x$kind == "list") input_value(call(name, read_code(x$index)), name) else rule(x)
}

vector_rules <- function() {
  list(
    c = combined_value, ":" = colon_value,
    seq_len = function(length.out) range_value("1i", "1i", requested_extent(length.out)),
    seq_along = function(along.with) range_value("1i", "1i", held_extent(along.with)),
    double = zeros_rule(0), numeric = zeros_rule(0), integer = zeros_rule(0L),
    logical = zeros_rule(FALSE),
    length = or_of_list("length", function(x) scalar_value(2L, held_extent(x)$length)),
    nrow = or_of_list("nrow", extent_rule(1L)), ncol = or_of_list("ncol", extent_rule(2L)),
    NROW = extent_rule(1L, matrix_dims), NCOL = extent_rule(2L, matrix_dims),
    dim = function(x) do.call(combined_value, lapply(dims_of(x), scalar_value, types = 2L)),
    is.matrix = function(x) {
      if (isTRUE(x$is_vague)) matrix_dims(x)
      scalar_value(1L, as.character(as.integer(length(x$dims) == 2L)))
    },
    unname = function(obj) replace(obj, c("label", "margins"), list(NULL)),
    as.vector = function(x) bare_value(x),
    is.null = type_test_rule(0L), is.logical = type_test_rule(1L), is.integer = type_test_rule(2L),
    is.double = type_test_rule(3L), is.numeric = type_test_rule(2:3),
    sum = sum_value,
    prod = function(..., na.rm = literal_value(FALSE)) {
      total <- pair_total(list(...), flag_code(na.rm), "r_product", 1, 30)
      scalar_value(3L, hold("T", "r_total(%s)", total))
    },
    mean = function(x, ..., na.rm = literal_value(FALSE)) {
      if (...length() > 0L) refuse_call("only `x` and `na.rm` can be given")
      skips <- flag_code(na.rm)
      total <- pair_total(list(x), skips)
      count <- present_count(list(x), skips)
      scalar_value(3L, hold("T", "r_mean(%s, %s)", total, count, weight = 60))
    },
    min = extreme_rule("r_min", 1L), max = extreme_rule("r_max", -1L),
    any = quantifier_rule("r_or", "0"), all = quantifier_rule("r_and", "1"),
    matrix = matrix_value, t = transposed_value, "%*%" = product_value
  )
}
