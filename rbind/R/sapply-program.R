# A program is FUN compiled for one signature: its shader, and what the host needs to launch it.

programs <- list2env(list(recent = list()), parent = emptyenv())
programs_cached <- 64L

# The `program` for a call, and the values that it has `read`. `given` has FUN, X and the dots.
program_for <- function(given) {
  key <- list(read_signature(given$FUN), names(given$dots), length(given$dots))
  for (program in programs$recent) {
    read <- if (base::identical(program$key, key)) replayed_reads(program$reads, given)
    if (!is.null(read)) {
      return(list(program = program, read = read))
    }
  }
  program <- list2env(c(compile_program(given), list(key = key)), parent = emptyenv())
  programs$recent <- utils::head(c(program, programs$recent), programs_cached)
  list(program = program, read = replayed_reads(program$reads, given))
}

compile_program <- function(given) {
  # Reading a free variable can force a promise, which may compile a program of its own.
  outer <- as.list(draft)
  on.exit({
    rm(list = ls(draft), envir = draft)
    list2env(outer, draft)
  })
  draft$given <- given
  start_draft(list(), "f64")
  repeat {
    # How deep R's stack lets the compiler go depends on the system.
    result <- tryCatch(draft_element(), stackOverflowError = function(e) check_nesting(Inf))
    real <- real_type_among(lapply(draft$reads, `[[`, "object"))
    if (!draft$is_stale && real == draft$real) break
    start_draft(draft$shapes, real)
  }
  c(
    written_shader(storage_for(result$types)), mget(c("real", "area_count", "sites"), draft),
    mget(c("labels", "label_sets"), draft),
    list(result = result, reads = lapply(draft$reads, `[`, c("call", "signature")))
  )
}

# Drafts one thread's work, and gives the shape of its result.
draft_element <- function() {
  draft$call <- quote(FUN(X[[i]], ...))
  f <- with_rule(input_value(quote(given$FUN), "FUN"), "FUN")
  x <- input_value(quote(given$X), "X")
  element <- x$at("first_element + thread")
  tags <- names(draft$given$dots)
  dots <- lapply(stats::setNames(seq_along(draft$given$dots), tags), function(k) {
    name <- if (isTRUE(nzchar(tags[k]))) tags[k] else paste0("..", k)
    input_value(bquote(given$dots[[.(k)]]), name)
  })
  value <- apply_function(f, c(list(scalar_value(x$types, element)), dots), NULL, "FUN")
  if (is_never(value)) value <- literal_value(NA)
  if (identical(check_numbers(value)$types, 0L)) refuse_call("it gives NULL, and not numbers")
  draft_result(value)
}

draft_result <- function(x) {
  storage <- storage_for(x$types)
  is_fixed <- is_private_size(x$size)
  label_area <- if (is_labelled(x)) draft$area_count
  names <- if (is_labelled(x)) new_lane("i32", NA, "")
  if (!is_fixed || is_labelled(x)) ask_for_room(x$length)
  each_position(x, function(k) {
    if (is_labelled(x)) names$set(k, x$label(k))
    emit_line("result[thread * width + %s] = %s;", k, stored_at(x, k, storage))
  })
  emit_line("status = DONE + %s + 8 * %s;", x$tag, x$length)
  list(
    types = x$types, width = if (is_fixed) max(x$size, 1L), label_area = label_area,
    has_attributes = !is.null(x$dims) || isTRUE(x$is_vague)
  )
}
