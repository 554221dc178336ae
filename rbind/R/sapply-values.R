# What an R expression is to gpu_sapply()'s compiler. Most are of the kind "numbers", with:
#
#   types    the ranks that it may have: 0 NULL, 1 logical, 2 integer, 3 double
#   tag      code for the rank that it has. It is stored as the widest of `types`
#   size     its length if that is fixed, or NA; `length` is code for it
#   at       a function from code for a 0-based position to code for that element
#   label    likewise for the names, if it may have any; see `no_label`
#   dims     code for the extents of an array; `margins` has a `label` or NULL for each
#   is_vague whether it may have attributes that are not tracked
#
# A vector is lazy: nothing is stored until it is assigned. A single number is computed at once.

rank_types <- c("NULL", "logical", "integer", "double")

type_rank <- function(x) match(typeof(x), rank_types) - 1L

storage_for <- function(types) if (3L %in% types) "T" else "i32"

numbers_value <- function(types, at, size = 1L, length = size, tag = types, label = NULL, ...) {
  if (isTRUE(size == 1L)) {
    at <- always(at("0"))
    if (!is.null(label)) label <- always(label("0"))
  }
  tag <- as.character(if (base::length(types) > 1L) tag else types)
  length <- as.character(if (is.na(size)) length else as.integer(size))
  list(
    kind = "numbers", types = types, tag = tag, size = size, length = length, at = at,
    label = label, ...
  )
}

always <- function(code) {
  force(code)
  function(k) code
}

scalar_value <- function(types, code, ...) numbers_value(types, always(code), ...)

is_one_number <- function(x) isTRUE(x$size == 1L)

# Of code that does not go on: `stop()`, `return()`, `break` and `next`.
never_value <- list(kind = "never")

is_never <- function(x) x$kind == "never"

left_to_r <- function() {
  leave_if("true")
  never_value
}

# A value that `is_given` is the same throughout the kernel.
literal_value <- function(x) {
  if (is.character(x) && length(x) == 1L) {
    return(list(kind = "text", constant = x, is_given = TRUE))
  }
  if (is.null(x)) {
    return(numbers_value(0L, always("NA"), 0L, is_given = TRUE))
  }
  if (!is_real(x) || length(x) != 1L || !is.null(attributes(x))) {
    refuse_call("a constant must be one logical, integer or double, not ", describe(x))
  }
  code <- if (is.double(x)) real_literal(x) else if (is.na(x)) "NA" else sprintf("%di", x)
  scalar_value(type_rank(x), code, constant = x, is_given = TRUE)
}

# Hidden from the driver's compiler, which would take x * 0 for 0.
real_literal <- function(x) {
  if (is.na(x)) {
    return(if (is.nan(x)) "nan_T()" else "r_na()")
  }
  is_finite <- abs(x) <= if (draft$real == "f32") 3.4028234e38 else .Machine$double.xmax
  size <- if (is_finite) sprintf("rounded_T(%s)", decimal_text(abs(x))) else "infinity_T()"
  if (x < 0 || 1 / x < 0) sprintf("neg_T(%s)", size) else size
}

decimal_text <- function(x) sprintf(if (x == trunc(x) && x < 1e15) "%.1f" else "%.16e", x)

is_whole_constant <- function(x) {
  are_whole(x$constant, -.Machine$integer.max, .Machine$integer.max)
}

check_numbers <- function(x) {
  if (x$kind != "numbers") {
    what <- c(text = "a string", list = "a list", empty = "an empty argument")[x$kind]
    refuse_call("it needs numbers or logicals, not ", if (is.na(what)) "a function" else what)
  }
  x
}

# NULL is only for building vectors with.
check_not_null <- function(x) {
  if (0L %in% check_numbers(x)$types) leave_if("%s == 0", x$tag)
  x
}

# Each of these gives code for an element, converted.

real_at <- function(x, k = "0") {
  if (!is.null(x$constant)) {
    real_literal(as.double(x$constant))
  } else if (3L %in% x$types) {
    x$at(k)
  } else {
    hold("T", "r_real(%s)", x$at(k), weight = 1)
  }
}

integer_at <- function(x, k = "0") {
  if (is_whole_constant(x)) {
    sprintf("%di", as.integer(x$constant))
  } else if (3L %in% x$types) {
    hold("i32", "r_integer(%s)", x$at(k), weight = 1)
  } else {
    x$at(k)
  }
}

logical_at <- function(x, k = "0") {
  if (max(x$types) <= 1L) x$at(k) else hold("i32", "r_logical_%s", typed_argument(x, k))
}

stored_at <- function(x, k, storage) if (storage == "T") real_at(x, k) else integer_at(x, k)

# Ends the name of a function that has a form for each storage, and calls it.
typed_argument <- function(x, k) sprintf("%s(%s)", storage_for(x$types), x$at(k))

missing_code <- function(storage) if (storage == "T") "r_na()" else "NA"

# The only element of what must have one.
only_element <- function(x) {
  if (is_one_number(check_numbers(x))) {
    return(x)
  }
  leave_if("%s != 1", x$length)
  numbers_value(x$types, x$at, tag = x$tag)
}

# Code for an option such as `na.rm`.
flag_code <- function(x) {
  if (is_flag(x$constant)) {
    return(tolower(x$constant))
  }
  code <- logical_at(only_element(x))
  leave_if("%s == NA", code)
  sprintf("(%s == 1)", code)
}

# The `types` and `tag` of the widest of some values, and of the rank `least`.
widest_type <- function(values, least = 0L) {
  all <- lapply(values, `[[`, "types")
  floor <- max(least, vapply(all, min, 0L))
  types <- sort(unique(c(floor, Filter(function(rank) rank > floor, unlist(all)))))
  if (length(types) == 1L) {
    return(list(types = types, tag = as.character(types)))
  }
  widen <- function(tag, x) hold("i32", "max(%s, %s)", tag, x$tag)
  list(types = types, tag = Reduce(widen, values, as.character(floor)))
}

# A name is a number. Those from 1 are in `draft$labels`, and those from `first_input_label` are
# the names of the inputs. For an unknown one, R is asked.
no_label <- "0"
blank_label <- "1"
missing_label <- "2"
unknown_label <- "-1"
first_input_label <- 65536L

literal_label <- function(text) {
  draft$labels <- union(draft$labels, text)
  as.character(match(text, draft$labels))
}

label_at <- function(x, k = "0") if (is.null(x$label)) no_label else x$label(k)

is_labelled <- function(x) !is.null(x$label)

has_margins <- function(x) !all(vapply(x$margins, is.null, NA))

# The elements alone.
bare_value <- function(x) numbers_value(x$types, x$at, x$size, x$length, x$tag)
