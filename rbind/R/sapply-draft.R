# The kernel that gpu_sapply() is writing, as a tree of statements. Code is WGSL text in which `T`
# is the float type. Each statement knows the `last_loop` inside it, or 0.
draft <- new.env(parent = emptyenv())

most_steps <- 10000L

# `shapes` is what earlier drafts have learned about the variables.
start_draft <- function(shapes, real) {
  list2env(envir = draft, list(
    shapes = shapes, real = real, is_stale = FALSE,
    block = list(), step_count = 0L, name_count = 0L, loop_count = 0L, weight = 0,
    cells = list(), area_count = 0L, sites = character(), call = NULL, depth = 0L,
    reads = list(), bindings = list(), labels = c("", NA), label_sets = list()
  ))
}

quoted_call <- function(code) {
  lines <- trimws(deparse(code, width.cutoff = 200L, nlines = 2L))
  is_whole <- length(lines) == 1L && nchar(lines) <= 120L
  paste0("`", substr(lines[1L], 1L, 120L), if (!is_whole) " ...", "`")
}

refuse_call <- function(...) {
  abort("gpu_sapply() cannot compile ", quoted_call(draft$call), ": ", ...)
}

# Only letters and digits of the user's own name reach the shader, and never the capital `T`.
fresh_name <- function(prefix, hint = "") {
  draft$name_count <- draft$name_count + 1L
  hint <- tolower(substr(gsub("[^A-Za-z0-9]", "", hint, useBytes = TRUE), 1L, 24L))
  paste0(prefix, draft$name_count, if (nzchar(hint)) "_", hint)
}

count_step <- function() {
  draft$step_count <- draft$step_count + 1L
  if (draft$step_count > most_steps) {
    refuse_call("with its helpers, the function has over ", most_steps, " steps")
  }
}

add_statement <- function(kind, ..., last_loop = 0L) {
  statement <- list(kind = kind, ..., last_loop = last_loop)
  count_step()
  draft$block[[length(draft$block) + 1L]] <- statement
  invisible()
}

emit_line <- function(format, ...) add_statement("line", text = sprintf(format, ...))

# Computes a value here, once, and gives its name. `weight` is its cost, in float additions.
hold <- function(type, format, ..., weight = 0) {
  text <- sprintf(format, ...)
  name <- fresh_name("t")
  draft$weight <- draft$weight + weight
  add_statement("hold", name = name, type = type, text = text)
  name
}

# A variable of the thread; an array if it has a `count`.
new_cell <- function(type, hint = "", count = NULL) {
  name <- fresh_name("v", hint)
  draft$cells[[name]] <- list(type = type, count = count)
  name
}

started_cell <- function(type, start) {
  cell <- new_cell(type)
  emit_line("%s = %s;", cell, start)
  cell
}

# The statements that evaluating `emitting` adds.
captured <- function(emitting) {
  outer <- draft$block
  draft$block <- list()
  force(emitting)
  on.exit(draft$block <- outer)
  draft$block
}

emit_block <- function(block) draft$block <- c(draft$block, block)

last_loop_in <- function(block) max(0L, vapply(block, `[[`, 0L, "last_loop"))

emit_if <- function(test, yes, no = NULL) {
  force(test)
  yes <- captured(yes)
  no <- captured(no)
  add_statement("if", text = test, yes = yes, no = no, last_loop = last_loop_in(c(yes, no)))
}

# Each turn burns fuel. A thread that has none left pauses here, and a later launch resumes it.
emit_loop <- function(body) {
  id <- draft$loop_count <- draft$loop_count + 1L
  outer_weight <- draft$weight
  draft$weight <- 1
  body <- captured(body)
  toll <- captured({
    emit_line("if fuel <= 0 { status = PAUSED + 8 * %d; return; }", id)
    emit_line("fuel -= %d;", as.integer(draft$weight))
  })
  draft$weight <- outer_weight
  add_statement("loop", id = id, body = c(toll, body), last_loop = draft$loop_count)
}

# A WGSL function, so that `return` can leave any number of loops.
emit_routine <- function(hint, body) {
  body <- captured(body)
  name <- fresh_name("f", hint)
  add_statement("routine", name = name, body = body, last_loop = last_loop_in(body))
}

# Where R would raise an error, or do what the kernel cannot, the element is handed to R.
leave_if <- function(format, ...) {
  test <- sprintf(format, ...)
  site <- quoted_call(draft$call)
  draft$sites <- union(draft$sites, site)
  emit_line("if %s { status = LEFT + 8 * %d; return; }", test, match(site, draft$sites))
}

longest_unrolled <- 4L

# Calls `body` with each 0-based position of a vector.
each_position <- function(x, body, unrolls = TRUE) {
  if (unrolls && isTRUE(x$size <= longest_unrolled)) {
    for (k in seq_len(x$size)) body(as.character(k - 1L))
    return(invisible())
  }
  counter <- started_cell("i32", "0")
  emit_loop({
    emit_line("if %s >= %s { break; }", counter, x$length)
    position <- hold("i32", "%s", counter)
    emit_line("%s += 1;", counter)
    body(position)
  })
}
