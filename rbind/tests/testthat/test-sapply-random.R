# Random functions, whose variables change type and length, and may have names.

one_of <- function(...) ...elt(sample.int(...length(), 1L))

any_name <- function(...) as.name(sample(c(...), 1L))

random_number <- function(depth) {
  if (depth == 0L) {
    return(one_of(
      any_name("a", "b", "x"), any_name("a", "b", "x"), any_name("a", "b", "x"),
      one_of(0L, 2L, 3L, 46341L, 0.5, -2, 0, TRUE, FALSE, NA)
    ))
  }
  number <- function() random_number(depth - 1L)
  vector <- function() random_vector(depth - 1L)
  one_of(
    call(one_of("+", "-", "*", "+", "*", "/", "%%", "%/%"), number(), number()),
    call(one_of("<", "==", "&", "||", "max", "pmin"), number(), number()),
    call(one_of("-", "!", "abs", "is.na", "as.integer", "is.integer", "floor"), number()),
    call("if", call("isTRUE", call(">", number(), 1)), number(), number()),
    call("ifelse", number(), number(), number()),
    call(one_of("sum", "length", "anyNA"), vector()),
    call("[", vector(), random_position()),
    call(one_of("count_down", "capped"), number())
  )
}

random_position <- function() one_of(1L, 2, 3L, quote(x), quote(x %% 2L + 1L))

random_vector <- function(depth) {
  if (depth == 0L) {
    return(one_of(quote(v), quote(v), quote(w), quote(1:x), quote(M[x %% 2L + 1L, ])))
  }
  vector <- function() random_vector(depth - 1L)
  one_of(
    call(one_of("+", "*", ">", "c"), vector(), one_of(vector(), random_number(depth - 1L))),
    call("c", p = random_number(depth - 1L), random_number(0L)),
    call("[", vector(), one_of(call("-", random_position()), quote(2:1), quote(c(TRUE, x > 2)))),
    call(one_of("rev", "unname", "-", "cummax"), vector()),
    vector()
  )
}

random_statement <- function(depth, in_loop = FALSE) {
  block <- function(in_loop) {
    as.call(c(quote(`{`), replicate(2L, random_statement(depth - 1L, in_loop), FALSE)))
  }
  test <- function() call("isTRUE", call(">", random_number(1L), 1))
  if (depth > 0L && stats::runif(1L) < 0.5) {
    return(one_of(
      call("if", test(), block(in_loop), block(in_loop)),
      call("for", any_name("a", "b"), one_of(quote(1:x), quote(w), quote(3:2)), block(TRUE))
    ))
  }
  one_of(
    call("<-", any_name("a", "b"), random_number(2L)),
    call("<-", any_name("a", "b"), random_number(1L)),
    call("<-", quote(v), call("[", random_vector(2L), quote(1:(x + 1L)))),
    call("<-", call("[", quote(v), one_of(random_position(), quote(2:3))), random_number(1L)),
    call("if", test(), if (in_loop) one_of(quote(break), quote(next)) else quote(return(a)))
  )
}

test_that("random functions give sapply's answer", {
  count_down <- function(n) {
    for (k in 3:1) if (isTRUE(n > k)) return(k)
    n
  }
  capped <- function(n) if (isTRUE(n > 2)) return(2L) else n
  w <- c(one = 1L, two = NA, three = -3L)
  M <- matrix(c(0.5, 2, -1, 4), 2, dimnames = list(NULL, c("p", "q")))
  skip_on_baseline()
  for (seed in seq_len(if (nzchar(Sys.getenv("ANYGPU_TEST_ALL"))) 60L else 3L)) {
    set.seed(seed)
    f <- function(x, a = 1L, b = x / 2, v = c(x, 2L)) NULL
    last <- one_of(quote(c(a, b, v)), quote(a), quote(v), random_number(2L), random_vector(2L))
    body(f) <- as.call(c(quote(`{`), replicate(4L, random_statement(2L), FALSE), last))
    expect_as_sapply(1:5, f, by_kernel = FALSE)
    with_fuel(1, expect_as_sapply(1:5, f, simplify = FALSE, by_kernel = FALSE))
  }
})
