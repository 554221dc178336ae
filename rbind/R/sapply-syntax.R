#' @include sapply-compile.R
NULL

# Blocks, assignment, definitions and checks in gpu_sapply()'s kernels.

compile_assignment <- function(parts, scope, is_used) {
  check_is_statement(scope)
  target <- parts[[1L]]
  name <- target_name(target)
  x <- apart_from(scope_variable(scope, name), compile_code(parts[[2L]], scope))
  scope$changed <- union(scope$changed, name)
  if (is_never(x)) {
    x
  } else if (is.call(target)) {
    compile_replacement(target, x, scope, is_used)
  } else {
    assign_name(scope, name, x)
  }
}

compile_replacement <- function(target, x, scope, is_used) {
  operator <- deparse1(target[[1L]])
  if (any(!operator %in% c("[", "[["), !is.name(target[[2L]]), nzchar(names(target)))) {
    refuse_call("only a variable or its elements can be assigned to")
  }
  if (is_used) x <- copied_value(check_numbers(x))
  name <- as.character(target[[2L]])
  variable <- scope_variable(scope, name)
  whole <- look_up(scope, name)
  subscripts <- compile_arguments(as.list(target)[-1:-2], scope, function(code, scope) {
    settled_subscript(variable, compile_operand(code, scope))
  })
  if (any(vapply(c(list(whole), subscripts), is_never, NA))) {
    return(never_value)
  }
  # The first assignment to a free variable makes a local copy.
  if (!is_local_yet(scope, name)) assign_variable(scope, name, check_numbers(whole))
  if (operator == "[") {
    assign_elements(variable, subscripts, x)
  } else {
    check_not_null(whole)
    assign_elements(variable, check_one_each(subscripts), only_element(x))
  }
  x
}

list2env(envir = syntax_forms, list(
  "(" = function(parts, scope, is_used) compile_code(parts[[1L]], scope, is_used),
  "{" = function(parts, scope, is_used) {
    x <- literal_value(NULL)
    for (k in seq_along(parts)) {
      x <- compile_code(parts[[k]], scope, is_used && k == length(parts))
      if (is_never(x)) break
    }
    x
  },
  "<-" = compile_assignment, "=" = compile_assignment,
  "<<-" = function(parts, scope, is_used) {
    refuse_call("the elements run at once, so none can change what the others see")
  },
  "function" = function(parts, scope, is_used) {
    object <- as.function(c(as.list(parts[[1L]]), parts[2L]), emptyenv())
    list(kind = "function", object = object, scope = scope, is_given = TRUE)
  },
  "::" = function(parts, scope, is_used) {
    names <- lapply(parts, as.character)
    input_value(as.call(c(quote(getExportedValue), names)), names[[2L]])
  },
  "$" = function(parts, scope, is_used) {
    x <- compile_operand(parts[[1L]], scope)
    if (x$kind != "list") refuse_call("`$` needs a list from outside the function")
    list_element(x, as.character(parts[[2L]]), exact = FALSE)
  }
))

compile_stopifnot <- function(parts, scope) {
  for (part in parts) {
    x <- compile_operand(part, scope)
    if (isFALSE(x$constant) && isTRUE(scope$f$is_composed)) {
      refuse_call("it is not compiled with these arguments")
    }
    if (is_never(x)) {
      return(x)
    }
    if (!identical(check_numbers(x)$types, 1L)) leave_if("%s != 1", x$tag)
    each_position(x, function(k) leave_if("%s != 1", logical_at(x, k)))
  }
  literal_value(NULL)
}

compile_missing <- function(parts, scope) {
  name <- as.character(parts[[1L]])
  if (name == "...") {
    return(literal_value(length(scope$dots) == 0L))
  }
  if (!name %in% names(formals(scope$f$object))) refuse_call("`", name, "` is not an argument")
  is_given <- name %in% scope$given
  if (!is_given && (name %in% scope$changed || scope$loop_depth > 0L && name %in% scope$assigned)) {
    refuse_call("it must come before any assignment to `", name, "`")
  }
  literal_value(!is_given)
}

lazy_forms$stop <- function(parts, scope) left_to_r()
lazy_forms$stopifnot <- compile_stopifnot
lazy_forms$missing <- compile_missing
