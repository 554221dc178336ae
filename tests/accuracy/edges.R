# What base R gives for special arguments and invalid parameters, in the format of references.py.
# Every argument is exact in f32.

section <- function(kind, title, arguments, values, dtypes = c("f32", "f64"), floor = 0) {
  columns <- lapply(c(arguments, list(values)), sprintf, fmt = "%.17g")
  rows <- gsub("NA", "NaN", do.call(paste, c(columns, 0, floor)))
  for (dtype in dtypes) writeLines(c(paste("@", kind, dtype, title), rows))
}

grid <- function(...) unname(as.list(expand.grid(...)))

on_grid <- function(kind, title, f, arguments, options = list(), ...) {
  section(kind, title, arguments, suppressWarnings(do.call(f, c(arguments, options))), ...)
}

sizes <- c(0, 0.25, 0.5, 1, 1.5, 2, 3, 2^30, Inf)
edges <- c(sizes, -sizes, NaN)

for (name in c(
  "expm1", "log1p", "log2", "log10", "sin", "cos", "tan", "sinpi", "cospi", "tanpi", "asin", "acos",
  "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"
)) {
  on_grid("elementary-edges", name, name, list(edges))
}
on_grid("elementary-edges", "atan2", atan2, grid(edges, edges))
on_grid("elementary-edges", "log_base", log, grid(edges, edges))
for (name in c("gamma", "lgamma", "digamma", "trigamma")) {
  on_grid("special-edges", name, name, list(edges), floor = 1)
}
on_grid("special-edges", "lbeta", lbeta, grid(edges, edges), floor = 1)
# R loses digits for a fractional n with a large k.
on_grid("special-edges", "lchoose", lchoose, grid(edges, edges[edges != 2^30]), floor = 1)

for (name in c("trunc", "round", "sign")) {
  on_grid("exact", name, name, list(c(edges, 2.5, -3.5, 0.5 - 2^-25, 2^23 - 0.5, 2^23 + 1)))
}
set.seed(1)
digits <- sample(c(-22:22, -280:300), 20000, TRUE, rep(c(30, 1), c(45, 581)))
ties <- (floor(10^runif(20000, 0, 16)) + sample(c(0.5, 0.5, 0.3, 0), 20000, TRUE)) / 10^digits
ties <- ties * sample(c(-1, 1), 20000, TRUE)
on_grid("exact", "round_digits", round, list(ties, digits), dtypes = "f64")
on_grid("exact", "signif", signif, list(ties, sample(22, 20000, TRUE)), dtypes = "f64")
on_grid("exact", "round_digits", round, grid(edges[abs(edges) != 2^30], c(edges, 400, -400)))
on_grid("exact", "signif", signif, grid(edges, edges))
sixteenths <- sample(-1e5:1e5, 2000) / 16
digits <- sample(c(-3:-1, 3:4), 2000, TRUE)
on_grid("exact", "round_digits", round, list(sixteenths, digits), dtypes = "f32")
on_grid("exact", "signif", signif, list(sixteenths, sample(5, 2000, TRUE)), dtypes = "f32")

points <- c(-Inf, -1, -0.5, 0, 0.25, 0.5, 1, 2, 3, Inf, NaN)
parameters <- c(-Inf, -1, 0, 0.5, 1, 3, Inf, NaN)
arities <- c(
  norm = 2, logis = 2, unif = 2, exp = 1, lnorm = 2, gamma = 2, chisq = 1, beta = 2, t = 1,
  binom = 2, pois = 1
)
# Where R's answer is an accident, such as pexp(1, -Inf), or is NaN only for some x.
accidents <- list(
  exp = function(x, rate) rate == -Inf,
  gamma = function(x, shape, scale) shape == Inf,
  chisq = function(x, df) df == Inf,
  beta = function(x, a, b) x >= 1 & (a %in% c(0, Inf) | b %in% c(0, Inf)),
  binom = function(x, size, prob) size == Inf
)
for (name in names(arities)) {
  arguments <- do.call(grid, c(list(points), rep(list(parameters), arities[[name]])))
  if (name %in% names(accidents)) {
    arguments <- lapply(arguments, `[`, !do.call(accidents[[name]], arguments) %in% TRUE)
  }
  if (name == "gamma") names(arguments) <- c("", "shape", "scale")
  check <- function(prefix, words, options, ...) {
    f <- paste0(prefix, name)
    on_grid("distribution-edges", paste(c(f, words), collapse = " "), f, arguments, options, ...)
  }
  for (log in c(FALSE, TRUE)) {
    check("d", if (log) "log", list(log = log), floor = as.numeric(log))
    for (tail in c("lower", "upper")) {
      options <- list(lower.tail = tail == "lower", log.p = log)
      check("p", c(tail, if (log) "log"), options)
      if (match(name, names(arities)) <= 5) check("q", c(tail, if (log) "log"), options, floor = 1)
    }
  }
}
