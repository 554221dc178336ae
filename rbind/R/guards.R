# A trace freezes what a function reads besides its arguments. A guard notices when that changes.

# Code that calls one of these on anything but a literal name may read any variable.
dynamic_readers <- c(
  "get", "get0", "mget", "dynGet", "exists", "eval", "evalq", "eval.parent", "globalenv"
)

# The names that `f` may look up outside itself: as `variables`, and as `functions`.
free_names <- function(f) {
  found <- new.env()
  walk_code(call("function", formals(f), body(f)), character(), found)
  is_dynamic <- isTRUE(found$is_dynamic) || ".GlobalEnv" %in% found$variables
  list(variables = unique(found$variables), functions = unique(found$functions), all = is_dynamic)
}

# Notes what `code` reads that is not `bound`, and returns what is sure to be bound after it.
walk_code <- function(code, bound, found) {
  if (is.name(code)) {
    found$variables <- c(found$variables, setdiff(as.character(code), c(bound, "")))
  } else if (is.character(code)) {
    found$functions <- c(found$functions, code[!is.na(code) & nzchar(code) & nchar(code) < 256L])
  } else if (is.call(code)) {
    return(walk_call(code, bound, found))
  }
  bound
}

walk_call <- function(code, bound, found) {
  walk <- function(code, known = bound) walk_code(code, known, found)
  # An argument may never be evaluated, so what it assigns does not count.
  walk_each <- function(parts, known = bound) {
    lapply(parts, walk_code, known, found)
    bound
  }
  parts <- as.list(code)[-1L]
  name <- if (is.name(code[[1L]])) as.character(code[[1L]]) else ""
  walk(if (nzchar(name)) name else code[[1L]])
  if (name %in% dynamic_readers) {
    is_literal <- length(parts) > 0L && is.character(parts[[1L]])
    if (is_literal) found$variables <- c(found$variables, parts[[1L]]) else found$is_dynamic <- TRUE
  }
  switch(name,
    "{" = Reduce(function(known, part) walk(part, known), parts, bound),
    "<-" = ,
    "=" = c(walk_target(parts[[1L]], walk(parts[[2L]]), found), target_name(parts[[1L]])),
    "<<-" = walk_each(c(parts[2L], Filter(is.call, parts[1L]))),
    "if" = Reduce(intersect, lapply(c(parts[-1L], list(NULL))[1:2], walk, walk(parts[[1L]]))),
    "for" = walk_each(parts[3L], c(walk(parts[[2L]]), as.character(parts[[1L]]))),
    "function" = walk_each(c(as.list(parts[[1L]]), parts[2L]), c(bound, names(parts[[1L]]))),
    "$" = ,
    "@" = walk(parts[[1L]]),
    "::" = ,
    ":::" = bound,
    walk_each(parts)
  )
}

# `names(x)[i] <- ` reads `x` and `i`, and calls `[<-` and `names<-`.
walk_target <- function(target, bound, found) {
  if (is.call(target)) walk_code(target, bound, found)
  while (is.call(target)) {
    found$functions <- c(found$functions, paste0(deparse(target[[1L]]), "<-"))
    target <- target[[2L]]
  }
  bound
}

target_name <- function(target) {
  if (is.call(target)) target_name(target[[2L]]) else as.character(target)
}

# Those from `env` up to the global one or a namespace, where users define things.
own_scopes <- function(env) {
  if (isNamespace(env) || identical(env, baseenv()) || identical(env, emptyenv())) {
    list()
  } else {
    c(env, if (!identical(env, globalenv())) own_scopes(parent.env(env)))
  }
}

# A probe is a call that gives the values of some variables.
contents_probe <- function(env) as.call(list(as.list.environment, env, all.names = TRUE))

probes_of_function <- function(f) {
  env <- environment(f)
  free <- free_names(f)
  defined <- unlist(lapply(own_scopes(env), ls, all.names = TRUE))
  generics <- paste0(c(free$functions, "Ops", "Math", "Summary"), ".")
  methods <- Filter(function(name) any(startsWith(name, generics)), defined)
  everything <- if (free$all) setdiff(defined, c(".Random.seed", ".Last.value"))
  probe <- function(names, mode) {
    # An argument of an enclosing function may be one that fails, and that nothing asks for.
    is_readable <- function(name) {
      !inherits(try(get0(name, env, mode), silent = TRUE), "try-error")
    }
    names <- Filter(is_readable, unique(names))
    if (length(names) > 0L) as.call(list(mget, names, env, mode, list(NULL), TRUE))
  }
  c(probe(c(free$variables, everything), "any"), probe(c(free$functions, methods), "function"))
}

# One probe for all that `f` can reach, and that the functions and environments in `values` can.
guard_of <- function(f, values) {
  probes <- if (!is.primitive(f)) probes_of_function(f)
  visited <- list(f)
  pending <- c(values, lapply(probes, eval))
  while (length(pending) > 0L) {
    x <- pending[[1L]]
    pending <- pending[-1L]
    if (is.list(x)) {
      pending <- c(pending, Filter(is.recursive, unname(unclass(x))))
    } else if (is_guarded(x) && !any(vapply(visited, identical, NA, x))) {
      added <- if (is.function(x)) probes_of_function(x) else list(contents_probe(x))
      visited <- c(visited, x)
      probes <- c(probes, added)
      pending <- c(pending, lapply(added, eval))
    }
  }
  as.call(c(list, probes))
}

is_guarded <- function(x) {
  if (typeof(x) == "closure") {
    !isNamespace(environment(x))
  } else {
    typeof(x) == "environment" && !nzchar(environmentName(x))
  }
}
