# The names in one call of a function that gpu_sapply() compiles. Every call is compiled in place,
# with a scope of its own. A name is `bound` to a value that never changes, or is a variable.

# The names that some code assigns to, once for each assignment.
local_names <- function(code, depth = 0L) {
  if (!is.call(code) || identical(code[[1L]], quote(`function`))) {
    return(character())
  }
  check_nesting(depth)
  assigns <- is.name(code[[1L]]) && as.character(code[[1L]]) %in% c("<-", "=", "for")
  inner <- lapply(as.list(code), local_names, depth + 1L)
  c(if (assigns && length(code) > 2L) target_name(code[[2L]]), unlist(inner, use.names = FALSE))
}

deepest_nesting <- 100L

check_nesting <- function(depth) {
  if (depth > deepest_nesting) refuse_call("it is nested too deeply")
}

# `f` is the compiler's value for the function: the user's, one defined in `f$scope`, or composed.
new_scope <- function(f, key, caller) {
  list2env(parent = emptyenv(), list(
    f = f, key = key, caller = caller, assigned = local_names(body(f$object)),
    bound = list(), variables = list(), dots = list(), given = character(), key_counts = integer(),
    # The variables that are sure to have been assigned, and those that may have been.
    set = character(), seen = character(),
    loop_depth = 0L, branch_depth = 0L, is_in_argument = FALSE
  ))
}

next_key <- function(scope, what) {
  count <- scope$key_counts[what] <- sum(scope$key_counts[what], 1L, na.rm = TRUE)
  paste0(scope$key, "/", what, " ", count)
}

scope_variable <- function(scope, name) {
  if (is.null(scope$variables[[name]])) {
    scope$variables[[name]] <- new_variable(paste0(scope$key, "$", name), name)
  }
  scope$variables[[name]]
}

# A variable that may be read before it is assigned has a flag, which each call lowers at its start.
flag_key <- function(scope) paste0(scope$key, "?")

lower_flags <- function(scope) {
  flagged <- draft$shapes[[flag_key(scope)]]
  scope$flags <- vapply(flagged, function(name) started_cell("i32", "0"), "")
}

check_is_set <- function(scope, name) {
  if (name %in% names(scope$flags)) {
    leave_if("%s == 0", scope$flags[[name]])
  } else {
    draft$shapes[[flag_key(scope)]] <- union(draft$shapes[[flag_key(scope)]], name)
    draft$is_stale <- TRUE
  }
}

is_local_yet <- function(scope, name) {
  name %in% scope$seen || scope$loop_depth > 0L && name %in% scope$assigned
}

# `mode` is "function" for the name in a call, for which R passes over other values.
look_up <- function(scope, name, mode = "any") {
  bound <- scope$bound[[name]]
  if (!is.null(bound) && (mode == "any" || bound$kind == "function")) {
    if (bound$kind == "empty") left_to_r() else bound
  } else if (mode == "any" && is_local_yet(scope, name)) {
    if (!name %in% scope$set) check_is_set(scope, name)
    x <- read_variable(scope_variable(scope, name))
    if (is_never(x)) left_to_r() else x
  } else if (!is.null(scope$f$scope)) {
    look_up(scope$f$scope, name, mode)
  } else if (isTRUE(scope$f$is_composed)) {
    list(kind = "function", rule_name = name)
  } else {
    free_value(scope$f$index, name, mode)
  }
}

assign_name <- function(scope, name, x) {
  is_once <- sum(scope$assigned == name) == 1L && !name %in% names(formals(scope$f$object))
  if (isTRUE(x$is_given) && is_once && scope$branch_depth == 0L) {
    scope$bound[[name]] <- x
    return(x)
  }
  if (x$kind != "numbers") {
    refuse_call("a function, string or list must be assigned once, outside any `if` or loop")
  }
  assign_variable(scope, name, x)
}

assign_variable <- function(scope, name, x) {
  variable <- scope_variable(scope, name)
  write_variable(variable, x)
  if (name %in% names(scope$flags)) emit_line("%s = 1;", scope$flags[[name]])
  scope$set <- union(scope$set, name)
  scope$seen <- union(scope$seen, name)
  stored_value(variable$store)
}

bind_parameter <- function(scope, name, x) {
  if (!name %in% scope$assigned) {
    scope$bound[[name]] <- x
  } else if (x$kind == "empty") {
    scope$seen <- union(scope$seen, name)
  } else {
    assign_name(scope, name, x)
  }
}

# Evaluates the compiling of code that may not run, and gives what is sure to be assigned after it.
within_branch <- function(scope, compiling) {
  before <- scope$set
  scope$branch_depth <- scope$branch_depth + 1L
  force(compiling)
  scope$branch_depth <- scope$branch_depth - 1L
  on.exit(scope$set <- intersect(before, scope$set))
  scope$set
}

# Some arguments by the names of the parameters that they match. Those in the dots are in `...`.
matched_arguments <- function(f, arguments) {
  call <- as.call(c(quote(f), stats::setNames(as.list(seq_along(arguments)), names(arguments))))
  matched <- tryCatch(match.call(f, call, expand.dots = FALSE), error = function(e) {
    refuse_call("its arguments must be among (", toString(names(formals(f))), "), each once")
  })
  pick <- function(k) if (is.numeric(k)) arguments[[k]] else lapply(k, pick)
  lapply(as.list(matched)[-1L], pick)
}
