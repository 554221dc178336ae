# ANYGPU_TEST_CALLS sets how many calls are drawn, and ANYGPU_TEST_SEED which.
setting <- function(name, default) as.integer(Sys.getenv(name, default))

# There base R loses digits, as docs/r-differences.md says.
has_huge_quotient <- function(call, values) {
  identical(call[[1L]], quote(`%%`)) && any(values$x %in% .Machine$integer.max) &&
    any(values$y != round(values$y), na.rm = TRUE)
}

test_that("random calls give base R's answers, errors and warnings about recycling", {
  set.seed(setting("ANYGPU_TEST_SEED", 7L))
  calls <- unlist(surface, use.names = FALSE)
  count <- setting("ANYGPU_TEST_CALLS", if (runs_all) 20L * length(calls) else 40L)
  problems <- character()
  for (call in rep_len(sample(calls), count)) {
    values <- variables(call, c("logical", "integer", "double", "double"), FALSE)
    if (has_huge_quotient(call, values)) next
    placed <- random_placement(values)
    expected <- outcome_with(call, values, unmasked_scope)
    actual <- outcome_with(call, replace(values, placed, gpu(values[placed])))
    problem <- if (inherits(expected$value, "error") || inherits(actual$value, "error")) {
      if (inherits(expected$value, "error") != inherits(actual$value, "error")) "only one fails"
    } else if (expected$recycles != actual$recycles) {
      "only one warns"
    } else {
      mismatch(actual$value, expected$value, 1e-11)
    }
    if (!is.null(problem)) {
      problems <- c(problems, paste0(
        deparse1(call), ": ", problem, "\n  with: ", shown(values), " (on the device: ",
        toString(names(values)[placed]), ")\n  got:  ", shown(actual$value),
        "\n  want: ", shown(expected$value)
      ))
    }
  }
  firsts <- problems[!duplicated(sub("\n.*", "", problems))]
  expect(length(problems) == 0L, paste(c(length(problems), firsts), collapse = "\n"))
})
