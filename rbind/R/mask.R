# A mask has the arguments of the function that it hides, and passes plain values straight to it.
# If an argument is a gpu_array, `on_device` gets those that were given. It returns NULL to leave
# the call to base R, and so does any argument that it lacks.
#
# A mask `with_dots` has the arguments of `on_device` instead, which end in dots. That keeps its
# help right where later versions of R have more. `is_ours` can look for arrays inside an argument.
mask <- function(name, on_device, package = "base", with_dots = FALSE, is_ours = is_resident) {
  original <- getExportedValue(package, name)
  arguments <- formals(if (with_dots) on_device else original)
  parameters <- names(arguments)
  is_claimed <- any_given(quote(.claims), parameters)
  # A call of a closure for each argument would slow down plain values.
  if (missing(is_ours)) {
    is_claimed <- call("&&", any_given(quote(is.object), parameters), is_claimed)
  }
  code <- bquote({
    if (.(is_claimed)) {
      return(.(call_with_given(quote(.with_objects), parameters)))
    }
    .(plain_call(original, name, package, arguments))
  })
  as.function(c(arguments, code), mask_scope(name, on_device, is_ours, original))
}

# Code that says whether `test` holds for any argument that was given.
any_given <- function(test, parameters) {
  tests <- for_each(parameters, bquote(!missing(x) && .(test)(x)), bquote(.any(.(test), ...)))
  Reduce(function(a, b) call("||", a, b), tests)
}

is_generic <- function(f) "UseMethod" %in% all.names(body(f))

# What a mask does with plain values. A generic dispatches itself, since a method must be looked for
# from its caller's frame, and may want its caller's expressions.
plain_call <- function(original, name, package, arguments) {
  if (is_generic(original)) {
    return(call("UseMethod", name))
  }
  whole <- call_with_all(call("::", as.name(package), as.name(name)), names(arguments))
  # Passing every argument on is quicker. It is the same unless the function asks which were given,
  # or has a default that depends on what it has done so far.
  asks <- any(c("missing", "nargs") %in% all.names(body(original))) ||
    any(unlist(lapply(formals(original), all.vars)) != "")
  if (asks) call_keeping(whole, Map(was_passed, names(arguments), arguments)) else whole
}

# An argument is also missing if it is a name that is missing in the caller, but base R gets it.
was_passed <- function(parameter, default) {
  if (parameter == "...") {
    return(TRUE)
  }
  x <- as.name(parameter)
  own <- if (missing(default)) "" else deparse1(default)
  bquote(!missing(.(x)) || is.name(substitute(.(x))) && as.character(substitute(.(x))) != .(own))
}

# Where a mask finds `.with_objects`, which takes the calls that have an argument that it claims.
mask_scope <- function(name, on_device, is_ours, original) {
  accepted <- names(formals(on_device))
  claims <- function(x) is_ours(x) || isS4(x)
  with_objects <- function(...) {
    if (!any_argument(is_ours, ...)) {
      return(unmasked(name, ...)(...))
    }
    result <- if ("..." %in% accepted || all(...names() %in% accepted)) on_device(...)
    if (is.null(result)) fall_back_and_return(unmasked(name, ...), ...) else result
  }
  scope <- list(.with_objects = with_objects, .claims = claims, .any = any_argument)
  # Methods are registered in the namespace that encloses their generic.
  list2env(scope, parent = if (is_generic(original)) environment(original) else topenv())
}

is_mask <- function(f) exists(".with_objects", environment(f), inherits = FALSE)

# An expression for each parameter: `code` with the parameter in place of `x`, or else `for_dots`.
for_each <- function(parameters, code, for_dots) {
  for_one <- function(name) do.call(substitute, list(code, list(x = as.name(name))))
  replace(lapply(parameters, for_one), parameters == "...", list(for_dots))
}

call_with_all <- function(f, parameters) {
  arguments <- lapply(parameters, as.name)
  names(arguments) <- replace(parameters, parameters == "...", "")
  as.call(c(f, arguments))
}

call_with_given <- function(f, parameters) {
  call_keeping(call_with_all(f, parameters), for_each(parameters, quote(!missing(x)), TRUE))
}

# Code that runs a call with only the arguments whose tests hold.
call_keeping <- function(call, tests) {
  bquote(eval(quote(.(call))[.(as.call(c(quote(c), TRUE, unname(tests))))]))
}

any_argument <- function(.test, ...) {
  for (argument in list(...)) if (.test(argument)) return(TRUE)
  FALSE
}

# What a mask calls for plain values. Matrix, for one, has S4 generics under the same names, and
# for its objects they are what the mask hides.
unmasked <- function(.name, ...) {
  if (any_argument(isS4, ...)) {
    for (place in setdiff(search(), c(".GlobalEnv", "package:anygpu", raised_masks))) {
      hidden <- get0(.name, as.environment(place), mode = "function", inherits = FALSE)
      if (!is.null(hidden)) return(hidden)
    }
  }
  base_function(.name)
}

# From stats or base.
base_function <- function(name) get(name, envir = asNamespace("stats"))
