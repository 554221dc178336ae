#' @include sapply-compile.R
NULL

# Branches, loops and jumps in gpu_sapply()'s kernels.

# Code for a condition, which is 1, 0 or NA.
condition_code <- function(x) logical_at(only_element(x))

compile_if <- function(parts, scope, is_used) {
  test <- compile_code(parts[[1L]], scope)
  if (is_never(test)) {
    test
  } else if (!is_flag(test$constant)) {
    compile_branches(condition_code(test), parts[-1L], scope, is_used)
  } else {
    compile_code(c(parts, list(NULL))[[if (test$constant) 2L else 3L]], scope, is_used)
  }
}

compile_branches <- function(code, branches, scope, is_used) {
  force(code)
  result <- new_variable(next_key(scope, "if"), "if")
  goes_on <- list()
  branch <- function(compiling) {
    set <- within_branch(scope, if (is_used) write_variable(result, compiling) else compiling)
    if (!is_never(compiling)) goes_on <<- c(goes_on, list(set))
  }
  # Without an `else` the value is NULL, which would make every use of it a vector.
  otherwise <- function() if (is_used) left_to_r() else literal_value(NULL)
  emit_if(sprintf("%s == 1", code), branch(compile_code(branches[[1L]], scope, is_used)), {
    leave_if("%s == NA", code)
    branch(if (length(branches) > 1L) compile_code(branches[[2L]], scope, is_used) else otherwise())
  })
  if (length(goes_on) == 0L) {
    return(never_value)
  }
  scope$set <- Reduce(intersect, goes_on)
  if (is_used) read_variable(result) else literal_value(NULL)
}

within_loop <- function(scope, compiling) {
  scope$loop_depth <- scope$loop_depth + 1L
  within_branch(scope, compiling)
  scope$loop_depth <- scope$loop_depth - 1L
}

compile_while <- function(test, body, scope) {
  outer <- scope$can_break
  scope$can_break <- FALSE
  within_loop(scope, emit_loop({
    x <- compile_code(test, scope)
    if (!is_never(x) && !isTRUE(x$constant)) {
      code <- condition_code(x)
      emit_if(sprintf("%s != 1", code), {
        leave_if("%s == NA", code)
        emit_line("break;")
      })
    }
    if (!is_never(x)) compile_code(body, scope, is_used = FALSE)
  }))
  is_endless <- isTRUE(test) && !scope$can_break
  scope$can_break <- outer
  if (is_endless) never_value else literal_value(NULL)
}

compile_for <- function(parts, scope, is_used) {
  check_is_statement(scope)
  values <- compile_code(parts[[2L]], scope)
  if (is_never(values)) {
    return(values)
  }
  is_settled <- isTRUE(check_numbers(values)$is_given) || !is.null(values$ends)
  if (!is_settled) values <- copied_value(bare_value(values))
  name <- as.character(parts[[1L]])
  # A loop over nothing sets its variable to NULL.
  scope$set <- setdiff(scope$set, name)
  if (name %in% names(scope$flags)) emit_line("%s = 0;", scope$flags[[name]])
  outer <- scope$can_break
  within_loop(scope, each_position(values, unrolls = FALSE, function(k) {
    assign_name(scope, name, scalar_value(values$types, values$at(k), tag = values$tag))
    compile_code(parts[[3L]], scope, is_used = FALSE)
  }))
  scope$can_break <- outer
  literal_value(NULL)
}

compile_jump <- function(statement, scope) {
  check_is_statement(scope)
  if (scope$loop_depth == 0L) refuse_call("it is not in a loop")
  if (statement == "break") scope$can_break <- TRUE
  emit_line("%s;", statement)
  never_value
}

compile_return <- function(parts, scope, is_used) {
  check_is_statement(scope)
  if (length(parts) > 1L) refuse_call("it can return only one value")
  x <- if (length(parts) == 1L) compile_code(parts[[1L]], scope) else literal_value(NULL)
  if (identical(x$types, 0L)) {
    return(left_to_r())
  }
  write_variable(scope$result, x)
  emit_line("return;")
  never_value
}

# `settling` is the value on the left with which the right is not evaluated.
compile_shortcut <- function(parts, scope, name, settling) {
  left <- compile_code(parts[[1L]], scope)
  if (is_never(left) || identical(left$constant, settling)) {
    return(left)
  }
  if (identical(left$constant, !settling)) {
    right <- compile_code(parts[[2L]], scope)
    is_known <- is_never(right) || is_flag(right$constant)
    return(if (is_known) right else scalar_value(1L, condition_code(right)))
  }
  first <- hold("i32", "%s", condition_code(left))
  weight <- draft$weight
  both <- "0"
  block <- captured(within_branch(scope, {
    right <- compile_code(parts[[2L]], scope)
    if (!is_never(right)) both <- hold("i32", "%s(%s, %s)", name, first, condition_code(right))
  }))
  # A little arithmetic is quicker done than jumped over.
  if (draft$weight - weight <= 8 && all(vapply(block, `[[`, "", "kind") == "hold")) {
    emit_block(block)
    return(scalar_value(1L, both))
  }
  result <- started_cell("i32", first)
  emit_if(sprintf("%s != %d", first, settling), {
    emit_block(block)
    emit_line("%s = %s;", result, both)
  })
  scalar_value(1L, result)
}

compile_switch <- function(parts, scope) {
  choice <- compile_operand(parts[[1L]], scope)
  cases <- parts[-1L]
  if (is_never(choice)) {
    return(choice)
  }
  if (choice$kind == "text") {
    tags <- if (is.null(names(cases))) character(length(cases)) else names(cases)
    first <- c(which(tags == choice$constant), which(tags == ""), length(cases) + 1L)[1L]
    taken <- Find(function(k) k >= first && nzchar(deparse1(cases[[k]])), seq_along(cases))
    return(if (is.null(taken)) left_to_r() else compile_code(cases[[taken]], scope))
  }
  name <- fresh_name(" switch")
  scope$bound[[name]] <- scalar_value(2L, hold("i32", "%s", integer_at(only_element(choice))))
  case <- function(k, otherwise) {
    as.call(c(quote(`if`), call("==", as.name(name), k), cases[k], otherwise))
  }
  compile_code(Reduce(case, seq_along(cases), NULL, right = TRUE), scope)
}

list2env(envir = syntax_forms, list(
  "if" = compile_if,
  "for" = compile_for,
  "while" = function(parts, scope, is_used) compile_while(parts[[1L]], parts[[2L]], scope),
  "repeat" = function(parts, scope, is_used) compile_while(TRUE, parts[[1L]], scope),
  "break" = function(parts, scope, is_used) compile_jump("break", scope),
  "next" = function(parts, scope, is_used) compile_jump("continue", scope),
  "return" = compile_return,
  "&&" = function(parts, scope, is_used) compile_shortcut(parts, scope, "r_and", FALSE),
  "||" = function(parts, scope, is_used) compile_shortcut(parts, scope, "r_or", TRUE)
))

lazy_forms$switch <- compile_switch
