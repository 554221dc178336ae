# Runs an op of one of the families in src/rust/src/rules, with its options in the dots. The result
# has no attribute of the operands, and is NULL where the answer is left to base R.
operate <- function(.family, .op, .operands, ...) {
  checked(.Call(wrap__operate, .family, .op, .operands, list(...)))
}

# A mask has the arguments of the function that it hides, and passes plain values straight to it.
# If an argument is a gpu_array, `on_device` gets those that were given. It returns NULL to leave
# the call to base R, and so does any argument that it lacks.
mask <- function(name, on_device, package = "base") {
  force(on_device)
  original <- getExportedValue(package, name)
  .with_objects <- function(...) {
    if (!any_argument(is_gpu, ...)) {
      return(unmasked(name, ...)(...))
    }
    accepted <- names(formals(on_device))
    result <- if ("..." %in% accepted || all(...names() %in% accepted)) on_device(...)
    if (is.null(result)) fall_back_and_return(base_function(name), ...) else result
  }

  parameters <- names(formals(original))
  is_dots <- parameters == "..."
  each <- function(code, for_dots) {
    codes <- lapply(parameters, function(name) do.call(substitute, list(code, list(x = as.name(name)))))
    replace(codes, is_dots, list(for_dots))
  }
  call_with_all <- function(f) {
    as.call(c(f, stats::setNames(each(quote(x), quote(...)), replace(parameters, is_dots, ""))))
  }
  call_with_given <- function(f) {
    given <- as.call(c(quote(c), TRUE, each(quote(!missing(x)), TRUE)))
    bquote(eval(quote(.(call_with_all(f)))[.(given)]))
  }
  # Passing every argument on is quicker, and the same unless the function asks which were given.
  asks <- any(c("missing", "nargs") %in% all.names(body(original)))
  plain <- (if (asks) call_with_given else call_with_all)(call("::", as.name(package), as.name(name)))
  tests <- each(quote((!missing(x) && is.object(x))), quote(any_argument(is.object, ...)))
  has_object <- Reduce(function(a, b) call("||", a, b), tests)
  code <- bquote(if (.(has_object)) .(call_with_given(quote(.with_objects))) else .(plain))
  as.function(c(formals(original), code))
}

any_argument <- function(.test, ...) {
  for (argument in list(...)) if (.test(argument)) return(TRUE)
  FALSE
}

# What a mask calls for plain values. Matrix, for one, has S4 generics under the same names, and if
# it was attached first then they are what the mask hides.
unmasked <- function(.name, ...) {
  attached <- if (any_argument(isS4, ...)) match("package:anygpu", search()) else NA
  if (is.na(attached)) base_function(.name) else get(.name, pos = attached + 1L, mode = "function")
}

# From stats or base.
base_function <- function(name) get(name, envir = asNamespace("stats"))
