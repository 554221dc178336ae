# Has R itself run the function of gpu_sapply(). `call` has X, FUN, the dots, the program and the
# values that it reads.

# A function from the numbers of some elements to a list of their results.
r_runner <- function(call) {
  delayedAssign("X", as_r(call$X))
  delayedAssign("FUN", plain_read(1L, call))
  # They are read third, after FUN and X.
  dots <- stats::setNames(seq_along(call$dots) + 2L, names(call$dots))
  delayedAssign("plain_dots", lapply(dots, plain_read, call))
  function(elements) {
    element <- 0L
    each <- function(...) {
      lapply(elements, function(i) {
        element <<- i
        FUN(X[[i]], ...)
      })
    }
    withCallingHandlers(do.call(each, plain_dots, quote = TRUE), error = function(e) {
      stop(element_error(e, element))
    })
  }
}

# It keeps the error's own classes and fields.
element_error <- function(e, element) {
  place <- if (!is.null(conditionCall(e))) paste(" in", quoted_call(conditionCall(e)))
  e$message <- paste0("FUN failed for element ", as_extents(element), place, ": ", e$message)
  e["call"] <- list(NULL)
  class(e) <- union("anygpu_error", class(e))
  e
}

# The same for what a kernel leaves to R. Each element is run once, and counted as a fallback.
remembering_runner <- function(call) {
  in_r <- r_runner(call)
  delayedAssign("results", vector("list", length(call$X)))
  delayedAssign("is_known", logical(length(call$X)))
  function(elements, cause) {
    new <- elements[!is_known[elements]]
    if (length(new) > 0L) {
      results[new] <<- lapply(in_r(new), as_r)
      is_known[new] <<- TRUE
      note_fallback(cause, count = length(new))
    }
    results[elements]
  }
}

# The value of a read, made plain. For a function, that is a copy whose free variables are.
plain_read <- function(index, call) {
  x <- call$read[[index]]
  if (!is.function(x) || !any(vapply(call$read, is_gpu, NA))) {
    return(as_r(x))
  }
  # A name can be both a variable and, further out, a function.
  for (mode in c("function", "any")) {
    is_own <- vapply(call$program$reads, function(read) {
      identical(as.list(read$call)[-3L], list(quote(variable_of), read_code(index), mode))
    }, NA)
    names <- vapply(call$program$reads[is_own], function(read) read$call[[3L]], "")
    values <- stats::setNames(lapply(which(is_own), plain_read, call), names)
    if (any(is_own)) environment(x) <- list2env(values, parent = environment(x))
  }
  x
}
