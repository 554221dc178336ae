# Which names a function may look up outside itself, by reading its code.

# Code that calls one of these on anything but a literal name may read any variable.
dynamic_readers <- c(
  "get", "get0", "mget", "dynGet", "exists", "eval", "evalq", "eval.parent", "globalenv"
)

# These find a function by its name, which their first argument may compute.
function_finders <- c("do.call", "match.fun")

# As `variables`, and as `functions`. `asked` are those that it may ask any environment for.
free_names <- function(f) {
  found <- new.env()
  walk_code(call("function", formals(f), body(f)), character(), found)
  list(
    variables = unique(found$variables), functions = unique(found$functions), asked = found$asked,
    all = isTRUE(found$is_dynamic) || any(c(".GlobalEnv", dynamic_readers) %in% found$variables)
  )
}

# Notes what `code` reads that is not `bound`, and returns what is sure to be bound after it.
walk_code <- function(code, bound, found) {
  if (is.name(code)) {
    found$variables <- c(found$variables, setdiff(as.character(code), c(bound, "")))
  } else if (is.character(code)) {
    found$functions <- c(found$functions, possible_names(code))
  } else if (is.call(code)) {
    return(walk_call(code, bound, found))
  }
  bound
}

possible_names <- function(text) text[!is.na(text) & nchar(text, "bytes") %in% 1:255]

# That of `f` or `package::f`, or else "".
called_name <- function(head) {
  if (is.call(head) && deparse(head[[1L]])[1L] %in% c("::", ":::")) head <- head[[3L]]
  if (is.name(head)) as.character(head) else ""
}

note_lookup <- function(name, target, found) {
  if (name %in% dynamic_readers && is.character(target)) {
    found$asked <- c(found$asked, possible_names(target))
  } else if (name %in% dynamic_readers) {
    found$is_dynamic <- TRUE
  } else if (name %in% function_finders && is.call(target)) {
    if (!called_name(target[[1L]]) %in% c("function", "::", "$", "[[")) found$is_dynamic <- TRUE
  }
}

walk_call <- function(code, bound, found) {
  walk <- function(code, known = bound) walk_code(code, known, found)
  # An argument may never be evaluated, so what it assigns does not count.
  walk_each <- function(parts, known = bound) {
    lapply(parts, walk_code, known, found)
    bound
  }
  parts <- as.list(code)[-1L]
  name <- called_name(code[[1L]])
  walk(if (nzchar(name)) name else code[[1L]])
  if (name %in% c(dynamic_readers, function_finders)) {
    note_lookup(name, if (length(parts) > 0L) parts[[1L]], found)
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
    ":::" = walk(if (as.character(parts[[2L]]) %in% dynamic_readers) as.name(parts[[2L]])),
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
