# Every base R call that has a rule on the device. Each variable in one is drawn at random: see
# `variables`. The differential test and docs/r-functions.md both come from this list.

calls_of <- function(names, ...) {
  forms <- as.list(substitute(list(...)))[-1L]
  with_name <- function(form, name) do.call(substitute, list(form, list(f = as.name(name))))
  unlist(lapply(strsplit(names, " ")[[1L]], function(name) lapply(forms, with_name, name)))
}

surface <- list(
  Operators = c(
    calls_of("+ - * / ^ %% %/% == != < <= > >= & | xor", f(x, y)), calls_of("- + !", f(x))
  ),
  Maths = c(
    calls_of("abs sign sqrt floor ceiling trunc round signif exp expm1 log log1p log2 log10", f(x)),
    calls_of("cos sin tan cospi sinpi tanpi acos asin atan cosh sinh tanh acosh asinh atanh", f(x)),
    calls_of("gamma lgamma digamma trigamma Re Im Mod Arg Conj", f(x)),
    calls_of("round signif log", f(x, count)),
    calls_of("atan2 lbeta pmin pmax", f(x, y)), calls_of("lchoose", f(x, count)),
    calls_of("pmin pmax", f(x, y, 0, na.rm = flag)), calls_of("bitwNot", f(x)),
    calls_of("bitwAnd bitwOr bitwXor", f(v, w)), calls_of("bitwShiftL bitwShiftR", f(x, count))
  ),
  `Tests and casts` = c(
    calls_of("is.na is.nan is.finite is.infinite anyNA", f(x)),
    calls_of("as.double as.integer as.logical as.complex as.vector as.matrix", f(x)),
    alist(ifelse(test, x, y), ifelse(test, NA, x), complete.cases(m, along), complete.cases(v))
  ),
  Distributions = c(
    calls_of("dnorm dlogis dunif dexp dlnorm", f(x, log = flag)),
    calls_of("pnorm plogis punif pexp plnorm", f(x, lower.tail = flag)),
    calls_of("qnorm qlogis qunif qexp qlnorm", f(x)), calls_of("dnorm pnorm", f(x, y, 2)),
    calls_of("dgamma pgamma dchisq pchisq dt pt dpois ppois", f(x, 3)),
    calls_of("dbeta pbeta", f(x, 2, 3)), calls_of("dbinom pbinom", f(x, 5, 0.3)),
    calls_of("dweibull pweibull dcauchy pcauchy df pf", f(x, 2, 3)),
    calls_of("qweibull qcauchy qf qbeta qgamma", f(x / 3, 2, 3, lower.tail = flag)),
    calls_of("qt qchisq", f(x / 3, 4)), calls_of("dgeom pgeom", f(x, 0.3)),
    calls_of("dnbinom pnbinom", f(x, 2.5, 0.3), f(x, 2, mu = y^2 + 1))
  ),
  Summaries = c(
    calls_of("sum prod min max range any all", f(x, na.rm = flag), f(x, y, na.rm = flag)),
    calls_of("mean median sd IQR mad", f(x, na.rm = flag)), calls_of("which.min which.max", f(x)),
    calls_of("cumsum cumprod cummin cummax", f(x)),
    calls_of("rowSums colSums rowMeans colMeans", f(m, na.rm = flag), f(a, dims = 2)),
    alist(
      mean(x, trim = 0.2, na.rm = flag), range(x, finite = TRUE), weighted.mean(v, w, na.rm = flag),
      quantile(x, c(0.1, 0.5), na.rm = flag), max.col(m, "first"), max.col(m, "last"),
      rowsum(m, group, reorder = flag, na.rm = flag), rowsum(along, group),
      tapply(along, group, sum, na.rm = flag), tapply(along, group, mean, na.rm = flag),
      tapply(along, group, var, na.rm = flag), tapply(along, group, sd)
    )
  ),
  Statistics = c(
    calls_of("cov cor", f(m, use = use, method = method), f(m, m2, use), f(v, w, use, method)),
    alist(
      cor(along, m, use, method), var(v, na.rm = flag), var(m, na.rm = flag), var(v, w, use = use),
      scale(m, flag, other_flag), scale(v), scale(m, across, TRUE), scale(m, FALSE, across),
      dist(m, metric, p = 3), as.matrix(dist(m, metric)), dist(v),
      mahalanobis(m, across, diag(ncol(m)) + 0.5, inverted = TRUE)
    )
  ),
  Order = alist(
    sort(x, flag), sort(x, na.last = flag), order(v, decreasing = flag),
    order(v, w, na.last = flag), rank(v, na.last = flag, ties.method = ties), rank(v, "keep"),
    rev(x), which(test, flag),
    which(test, TRUE, flag), findInterval(x, c(-1, 0, 2), flag, other_flag), tabulate(x, 3),
    tabulate(x %% 5L), match(x, y), match(v, x, 0), x %in% v, unique(v), duplicated(v)
  ),
  Indexing = alist(
    x[i], v[i], m[rows, ], m[, columns], m[rows, columns, drop = flag], m[coordinates], x[test],
    a[count, , -1], a[, , count, drop = flag], x[], x[[count]], m[[count, 1]], v[["b"]],
    `[<-`(x, i, value), `[<-`(m, rows, , value), `[<-`(m, coordinates, value = value),
    `[<-`(m, rows, columns, value), `[<-`(x, test, value), `[<-`(x, , value = value),
    `[<-`(a, , count, -1, value = value), `[[<-`(x, count, value = value),
    `[[<-`(m, 1, count, value = value), replace(x, i, value), `diag<-`(m, value),
    `length<-`(x, count), head(x, count), head(x, -1), tail(x, count), tail(x, -1)
  ),
  Shapes = c(
    calls_of("cbind rbind", f(x, y), f(m, along, 1), f(m, NULL, last = across), f(v, w)),
    calls_of("t aperm drop row col diag", f(x)), calls_of("upper.tri lower.tri", f(m, flag)),
    alist(
      c(x, y), c(first = v, NULL, 1), append(v, w, 1), aperm(a, c(2, 3, 1)), diag(v, count),
      diag(v, count, 2), diag(m, names = flag), rep(x, count), rep(x, each = 2, length.out = count),
      rep(v, seq_along(v)), rep_len(x, count), rep.int(x, 2), matrix(x, count, byrow = flag),
      matrix(x, 2, count), matrix(v, ncol = count), array(x, c(2, count, 2)), array(v),
      diff(x), diff(x, count, 2), toeplitz(v)
    )
  ),
  Products = c(
    calls_of("%*% crossprod tcrossprod", f(m, m2), f(m, across), f(along, m), f(v, w)),
    calls_of("crossprod tcrossprod", f(m)), calls_of("fft mvfft", f(x, flag)), alist(x %o% v)
  ),
  `Linear algebra` = alist(
    solve(s), solve(s, s[, 1]), chol(s), chol2inv(s), backsolve(s, s, transpose = flag),
    forwardsolve(s, s), det(s), determinant(s), qr.solve(s, s), svd(s, 0, 0), norm(s, "F"),
    eigen(s, only.values = TRUE), kronecker(s, s), s %x% s, mahalanobis(s, s[, 1], s)
  ),
  `With a function` = alist(
    outer(v, x, "-"), outer(v, w, function(p, q, k) pmax(p, q) * k, k = 2), sweep(m, 2, across),
    sweep(m, 1, along, function(p, q) p * q + 1), sweep(a, c(3, 1), a[1, 1, 1], "/"),
    apply(m, margin, sum, na.rm = flag), apply(m, margin, max), apply(a, c(3, 1), mean),
    apply(m, margin, sd), apply(m, margin, cumsum), apply(m, margin, which.max),
    apply(m, margin, quantile, c(0.2, 0.7), na.rm = TRUE), apply(a, 2, cummax),
    apply(m, margin, function(p) p - p[1]), apply(m, margin, range),
    apply(a, margin, function(p) c(total = sum(p * 2L), first = p[1, 1]))
  )
)

one_of <- function(...) ...elt(sample.int(...length(), 1L))

# Tame ones are never empty or infinite, and their indices are valid.
random_values <- function(count, type, is_tame) {
  pool <- switch(type,
    logical = c(TRUE, FALSE),
    integer = c(-2:4, if (!is_tame && runif(1) < 0.1) .Machine$integer.max),
    double = c(-2:3, round(rnorm(6), 2), if (!is_tame && runif(1) < 0.2) c(Inf, -Inf, NaN)),
    complex = complex(real = round(rnorm(6), 2), imaginary = round(rnorm(6), 2))
  )
  values <- sample(pool, count, replace = TRUE)
  if (!is_tame && runif(1) < 0.4) values[runif(count) < 0.25] <- NA
  values
}

random_array <- function(extents, type, is_tame) {
  values <- random_values(prod(extents), type, is_tame)
  labels <- lapply(extents, function(extent) if (runif(1) < 0.3) letters[seq_len(extent)])
  if (length(extents) == 1L) {
    return(`names<-`(values, labels[[1L]]))
  }
  if (runif(1) < 0.1) names(labels) <- LETTERS[seq_along(labels)]
  array(values, extents, if (any(lengths(labels) > 0L)) labels)
}

# Of the type and the length of `like`.
positive_definite <- function(like) {
  size <- length(like)
  values <- diag(size) * (size + 1) + if (is.logical(like)) 0 else 1
  array(as.vector(values, typeof(like)), c(size, size))
}

random_index <- function(extent, is_tame) {
  some <- function(pool, count = sample.int(4L, 1L)) pool[sample.int(length(pool), count, TRUE)]
  if (is_tame) {
    return(one_of(some(seq_len(extent), 2L), -1, c(TRUE, FALSE), extent:1))
  }
  one_of(
    some(seq_len(max(extent, 1L))), some(c(0:(extent + 2), NA)), -some(0:(extent + 1)), some(-1:2),
    some(c(TRUE, FALSE), extent), some(c(TRUE, FALSE, NA)), some(c(letters[1:3], "")), extent:1,
    some(c(1.9, 0.5, 2.2)), integer(), NULL, factor(2:1), seq(1, max(extent, 1), by = 2), NA
  )
}

# `of` gives an array of some extents, and `extent` one of those.
draws <- alist(
  v = of(extent()), m = of(extent(), extent()), a = of(extent(), extent(), extent()),
  x = if (is_tame) m else one_of(v, v, m, m, a),
  y = if (is_tame) of(shape(x)) else one_of(of(shape(x)), of(shape(x)), of(1L), of(extent())),
  s = positive_definite(of(extent())), w = of(length(v)),
  m2 = of(nrow(m), if (is_tame) ncol(m) else extent()),
  along = of(nrow(m)), across = of(ncol(m)), test = random_array(shape(x), "logical", is_tame),
  value = if (is_tame) of(1L) else one_of(of(1L), of(1L), of(2L), of(extent())),
  group = random_values(nrow(m), one_of("integer", "double", "logical"), is_tame),
  i = random_index(min(length(x), 9L), is_tame),
  rows = random_index(nrow(m), is_tame), columns = random_index(ncol(m), is_tame),
  coordinates = matrix(sample(c(1, 1, 2, 2, 3, if (!is_tame) one_of(1, 0, NA)), 4L, TRUE), 2L),
  count = if (is_tame) 2L else one_of(0, 1, 1L, 2, 2L, 3), margin = one_of(1, 2),
  flag = runif(1) < 0.5, other_flag = runif(1) < 0.5,
  use = one_of("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise"),
  method = one_of("pearson", "spearman"), ties = one_of("average", "first", "last", "max", "min"),
  metric = one_of("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")
)

# Values for the variables in a call. Each is drawn when it is first needed.
variables <- function(call, types, is_tame) {
  drawn <- list2env(parent = environment(), list(
    extent = function() if (is_tame) sample(3:4, 1L) else sample(c(0:5, 1:4), 1L),
    of = function(...) random_array(c(...), types[sample.int(length(types), 1L)], is_tame)
  ))
  for (name in names(draws)) do.call(delayedAssign, list(name, draws[[name]], drawn, drawn))
  mget(intersect(all.vars(call), names(draws)), drawn)
}

options_of_calls <- c("flag", "other_flag", "margin")

# Which values go to the device: the first, or all that can, or a random few.
random_placement <- function(values) {
  can_go <- vapply(values, function(x) is.numeric(x) || is.logical(x) || is.complex(x), NA) &
    !names(values) %in% options_of_calls
  some <- can_go & runif(length(values)) < 0.5
  if (any(some)) some else can_go & cumsum(can_go) == 1L
}

# The value or the error, and whether there was a warning about recycling.
outcome_with <- function(call, values, home = globalenv()) {
  recycles <- FALSE
  note <- function(warning) {
    recycles <<- recycles || grepl("multiple|recycle", conditionMessage(warning))
    invokeRestart("muffleWarning")
  }
  scope <- list2env(values, parent = home)
  value <- tryCatch(withCallingHandlers(as_r(eval(call, scope)), warning = note), error = identity)
  list(value = value, recycles = recycles)
}
