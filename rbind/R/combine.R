# Base R works out the labels, from stand-ins for the values that take a byte each.
stand_in <- function(x) {
  if (!is.null(x)) `attributes<-`(raw(length(x)), c(list(dim = dim(x)), labels_of(x)))
}

#' @export
c.gpu_array <- function(..., recursive = FALSE, use.names = TRUE) {
  given <- list(...)
  parts <- Filter(Negate(is.null), given)
  if (!all(vapply(parts, is_operand, NA)) || !is_flag(use.names)) {
    return(NextMethod())
  }
  result <- gpu_concatenate(lapply(parts, as.vector))
  if (use.names && (!is.null(names(given)) || any(vapply(parts, has_labels, NA)))) {
    names(result) <- names(do.call(c, lapply(given, stand_in)))
  }
  result
}

# Not every version of R hands `deparse.level` to a method, but the generic's frame has it.
#' @export
cbind.gpu_array <- function(..., deparse.level = parent.frame()$deparse.level) {
  bind("cbind", 2L, list(...), substitute(list(...)), deparse.level)
}

#' @export
rbind.gpu_array <- function(..., deparse.level = parent.frame()$deparse.level) {
  bind("rbind", 1L, list(...), substitute(list(...)), deparse.level)
}

bind <- function(name, axis, parts, expressions, deparse_level) {
  expressions <- as.list(expressions)[-1L]
  # The methods for these name every column after its expression, and no row.
  names(parts) <- if (any(vapply(parts, inherits, NA, c("data.frame", if (axis == 2L) "ts")))) {
    bound_names(parts, expressions, if (axis == 2L) 2 else 0)
  } else {
    bound_names(parts, expressions, deparse_level, control = NULL)
  }
  # Values in a call have no names to lend it.
  in_base_r <- function(parts) do.call(base_function(name), parts)

  result <- bind_on_device(Filter(Negate(is.null), parts), axis)
  if (is.null(result)) {
    return(rearranged(parts, in_base_r))
  }
  if (!is.null(names(parts)) || any(vapply(parts, has_labels, NA))) {
    dimnames(result) <- dimnames(in_base_r(small_stand_ins(parts, axis)))
  }
  result
}

# An axis on which no part has labels need not be long.
small_stand_ins <- function(parts, axis) {
  labels_on <- function(x, k) if (is.matrix(x)) dimnames(x)[[k]] else if (k != axis) names(x)
  is_bare <- function(k) all(vapply(parts, function(x) is.null(labels_on(x, k)), NA))
  most <- c(if (is_bare(1L)) 2L else Inf, if (is_bare(2L)) 2L else Inf)
  if (!is.null(names(parts))) most[axis] <- Inf
  lapply(parts, function(x) {
    if (is.matrix(x)) {
      `dimnames<-`(base::array(raw(1L), pmin(dim(x), most)), dimnames(x))
    } else if (!is.null(x)) {
      `names<-`(raw(min(length(x), most[-axis])), names(x))
    }
  })
}

# A vector's row or column is named by its tag, or else after its expression.
bound_names <- function(parts, expressions, deparse_level, ...) {
  tags <- if (is.null(names(parts))) character(length(parts)) else names(parts)
  is_vector <- vapply(parts, function(x) is.atomic(x) && !is.matrix(x), NA)
  is_shown <- 2 %in% deparse_level | 1 %in% deparse_level & vapply(expressions, is.name, NA)
  deparsed <- is_vector & is_shown & !nzchar(tags)
  tags[deparsed] <- vapply(expressions[deparsed], deparse1, "", ...)
  if (any(nzchar(tags))) tags
}

# NULL unless every part is as long as the others, or is one number.
bind_on_device <- function(parts, axis) {
  if (!all(vapply(parts, is_nonempty_operand, NA))) {
    return(NULL)
  }
  extents <- vapply(parts, function(x) if (is.matrix(x)) dim(x)[-axis] else length(x), 0)
  is_number <- extents == 1L & !vapply(parts, is.matrix, NA)
  extent <- max(extents)
  if (!all(extents == extent | is_number)) {
    return(NULL)
  }
  as_line <- function(x) {
    if (length(x) < extent) x <- recycled(beside(x, Find(is_gpu, parts)), extent)
    `dim<-`(x, replace(c(extent, extent), axis, 1L))
  }
  gpu_concatenate(lapply(parts, function(x) if (is.matrix(x)) x else as_line(x)), axis)
}
