# What the transforms share: wrapping a function, and calling it on traced arrays.

check_function <- function(f, argument = deparse(substitute(f))) {
  if (!is.function(f)) abort("`", argument, "` must be a function, not ", describe(f))
  f
}

parameters_of <- function(f) {
  if (is.null(args(f))) alist(... = ) else formals(args(f)) # nolint: spaces_inside_linter.
}

check_parameters <- function(names, f, argument = deparse(substitute(names))) {
  if (!is.null(names) && (!is.character(names) || anyNA(names) || anyDuplicated(names))) {
    abort("`", argument, "` must be names of arguments, each once, not ", describe(names))
  }
  known <- names(parameters_of(f))
  unknown <- setdiff(names, setdiff(known, "..."))
  if (length(unknown) > 0L && !"..." %in% known) {
    abort(
      "`", argument, "` names `", unknown[1L], "`, which is not an argument of the function; ",
      if (length(known) > 0L) paste("choose from", toString(known)) else "it has none"
    )
  }
  names
}

# A function with the arguments of `f`, which hands `handler` a list of those that it was given.
with_arguments_of <- function(f, handler) {
  parameters <- parameters_of(f)
  given <- call_with_given(quote(list), names(parameters))
  if (!"..." %in% names(parameters)) {
    all <- call_with_all(quote(list), as.character(names(parameters)))
    given <- bquote(if (nargs() == .(length(parameters))) .(all) else .(given))
  }
  code <- call(".handler", given)
  as.function(c(parameters, code), list2env(list(.handler = handler), parent = baseenv()))
}

# As do.call(), but the call names its arguments, since an error could not print a tracer's values.
call_by_name <- function(f, arguments) {
  symbols <- paste0("x", seq_along(arguments), recycle0 = TRUE)
  call <- as.call(c(quote(f), lapply(`names<-`(symbols, names(arguments)), as.name)))
  eval(call, c(`names<-`(arguments, symbols), f = f))
}

# Finishes a native call that called back. A jump out of the callback has waited until now.
resumed <- function(result) {
  if (inherits(result, "anygpu_jump")) .External(c_resume, result)
  checked(result)
}

is_symbolic <- function(x) .Call(wrap__is_traced, x, FALSE)

# Whether it is symbolic, or has a derivative that a download would lose.
is_traced <- function(x) .Call(wrap__is_traced, x, TRUE)

# Before base R is given the values of some arguments.
check_untraced <- function(arguments, frame) {
  if (.Call(wrap__is_tracing) && any(vapply(take_apart(arguments)$leaves, is_traced, NA))) {
    generator$was_refused <- TRUE
    abort(
      "`", culprit(frame)$call, "` does not run on the device with these arguments, so it ",
      "cannot be traced or differentiated; if one is a setting, name it in `static`. Else ",
      "write it with functions that do, or give it as_r() values inside ",
      "gpu_custom_gradient(), or move it out of the transformed function"
    )
  }
}

# Whether a traced array's values were refused to some code since this was last asked.
take_refusal <- function() {
  on.exit(generator$was_refused <- FALSE)
  .Call(wrap__take_refusal) || isTRUE(generator$was_refused)
}

# A refusal inside `expr` is no concern of the code around it.
forgetting_refusals <- function(expr) {
  earlier <- take_refusal()
  on.exit({
    take_refusal()
    generator$was_refused <- earlier
  })
  expr
}

# If tryCatch() caught a refusal, its handler would silently stand in for the code.
with_no_refusal <- function(expr) {
  forgetting_refusals({
    force(expr)
    if (take_refusal()) {
      abort(
        "tryCatch() or try() caught an error that came only from tracing, as of `if` on a traced ",
        "array, so the result would be wrong; take it away to see that error"
      )
    }
    expr
  })
}

random_seed <- function() globalenv()[[".Random.seed"]]

# Evaluates code that is traced once and run many times, in which a draw by base R would be frozen.
# `lane` counts the slices or steps, so that each gets draws of its own.
tracing <- function(expr, lane = NULL) {
  outer <- list(lanes = generator$lanes, depth = generator$depth)
  on.exit(list2env(outer, generator))
  if (generator$depth == 0L) generator$seed <- random_seed()
  generator$depth <- generator$depth + 1L
  generator$lanes <- c(generator$lanes, if (!is.null(lane)) list(lane))
  value <- with_no_refusal(expr)
  check_seed_unchanged()
  value
}

check_seed_unchanged <- function() {
  if (!identical(random_seed(), generator$seed)) {
    abort(
      "R's random number generator was used or seeded in code that is traced once, so every run ",
      "would get the same numbers; draw with gpu_runif() or its kin, or pass the draws in"
    )
  }
}

# Two words for each draw, from R's generator.
draw_keys <- function(count) {
  if (generator$depth > 0L) check_seed_unchanged()
  keys <- floor(stats::runif(2L * count) * 2^32)
  if (generator$depth > 0L) generator$seed <- random_seed()
  keys
}

# The state for one draw in traced code, or NULL where the usual way will do.
traced_state <- function() {
  lanes <- generator$lanes
  if (length(lanes) > 0L) {
    on.exit(generator$lanes <- lanes)
    generator$lanes <- lanes[-length(lanes)]
    lane <- lanes[[length(lanes)]]
    gpu_rinteger(3L, 2^32 - 1, "u32", device(lane)) + lane
  } else if (is.null(generator$state) && !is.null(generator$keys)) {
    generator$keys <- generator$keys + 1L
    checked(.Call(wrap__jit_state))
  }
}
