# docs/r-functions.md says what was seen here. `make docs` writes it.

types <- c("logical", "integer", "double", "complex")

# nolint start: object_usage_linter.

# TRUE if a call stays on the device, FALSE if it falls back, and NA if base R refuses it too.
stays <- function(call, type) {
  values <- variables(call, type, is_tame = TRUE)
  is_array <- !names(values) %in% options_of_calls & !vapply(values, is.character, NA)
  moved <- replace(values, is_array, gpu(values[is_array]))
  fallbacks <- counted("fallbacks", outcome <- outcome_with(call, moved))
  if (inherits(outcome$value, "error")) NA else fallbacks == 0
}

cell <- function(calls, type) {
  seen <- stats::na.omit(vapply(rep(calls, 2L), stays, NA, type))
  if (length(seen) == 0L) "" else c("base R", "in part", "device")[1L + any(seen) + all(seen)]
}

section <- function(title) {
  names <- vapply(surface[[title]], function(call) as.character(call[[1L]]), "")
  row <- function(calls) paste(vapply(types, cell, "", calls = calls), collapse = " | ")
  rows <- vapply(split(surface[[title]], factor(names, unique(names))), row, "")
  marks <- ifelse(names(rows) %in% getNamespaceExports("anygpu"), "\\*", "")
  shown <- paste0("`", sub("|", "\\|", names(rows), fixed = TRUE), "`", marks)
  functions <- vapply(split(shown, factor(rows, unique(rows))), toString, "")
  c(
    "", paste("##", title), "", paste("| Functions |", paste(types, collapse = " | "), "|"),
    "|---|---|---|---|---|", paste("|", functions, "|", names(functions), "|")
  )
}

# nolint end

test_that("the table of functions is up to date", {
  path <- test_path("..", "..", "..", "docs", "r-functions.md")
  skip_if(device(gpu(1)) != "cpu" || !dir.exists(dirname(path)))
  # What base R refuses changes between versions.
  version <- sprintf("An empty cell is an error in base R %s too.", getRversion()[, 1:2])
  is_writing <- nzchar(Sys.getenv("ANYGPU_WRITE_DOCS"))
  skip_if_not(is_writing || any(startsWith(readLines(path), version)), "it is for another R")
  set.seed(1)
  page <- c(
    "# Base R's functions on the device", "",
    "`make docs` writes this page, by calling each function on each type and counting fallbacks.",
    paste(version, "A function that is not here"),
    "[falls back](r.md#fallbacks), unless it is written in terms of these. A star marks a",
    "[mask](r.md#masks).",
    unlist(lapply(names(surface), section))
  )
  if (is_writing) writeLines(page, path)
  expect_identical(readLines(path), page)
})
