skip_on_baseline()

test_that("a mask is exported, with the arguments of the function that it hides", {
  hidden <- intersect(ls(asNamespace("anygpu")), c(ls(baseenv()), getNamespaceExports("stats")))
  expect_gt(length(hidden), 50)
  with_dots <- c(
    "%*%", "crossprod", "tcrossprod", "rowSums", "colSums", "rowMeans", "colMeans", "identical",
    "findInterval", "toeplitz", "max.col"
  )
  for (name in setdiff(hidden, with_dots)) {
    original <- get(name, asNamespace("stats"))
    expect_identical(formals(getExportedValue("anygpu", name)), formals(original), label = name)
  }
})

test_that("plain values get exactly base R's answer", {
  plus <- function(a, b) a + b
  passing_on <- function(x, n) diag(x, n)
  calls <- expression(
    diag(2), diag(, 2), diag(nrow = 2), diag(1:2, 3, 4), diag(matrix(1:4, 2)), var(1:3, c(2, 5, 4)),
    dgamma(1, 2, scale = 3), dgamma(1, 2, 3), pt(1, 2), pt(1, 2, 3), dnorm(1, , 2),
    order(c("b", "a"), 2:1, decreasing = TRUE), order(factor(2:1)), order(),
    rank(c(2, 2), ties = "mi"), tabulate(c(1, 3)),
    pmin(as.Date("2020-01-01") + 0:1, as.Date("2020-01-01")), which(diag(2) > 0, TRUE),
    outer(1:2, 1:2, "plus"), outer(1:2, 1:2), max.col(diag(2), "f"), sd(c(1, NA, 3), TRUE),
    findInterval(2, 1:3, left = TRUE), toeplitz(1:2)
  )
  unmasked <- list2env(list(plus = plus), parent = asNamespace("stats"))
  for (call in calls) expect_identical(eval(call), eval(call, unmasked), label = deparse1(call))
  expect_identical(passing_on(1:2), base::diag(1:2))
})

test_that("plain values get base R's answer when an argument is missing in the caller", {
  calls <- expression(
    diag(2, n), matrix(0, n), array(0, n), var(1:3, n), tabulate(1:3, n), solve(2, n),
    svd(1, n), dgamma(1, 2, scale = n), chol2inv(diag(2), n)
  )
  for (call in calls) {
    outcome <- function(scope) {
      tryCatch(as.function(c(formals(function(n) NULL), call), scope)(), error = conditionMessage)
    }
    expect_identical(outcome(globalenv()), outcome(unmasked_scope), label = deparse1(call))
  }
})

test_that("a masked generic finds local and registered methods, and shows them its call", {
  solve.local <- function(a, b, ...) substitute(a)
  all.equal.local <- function(target, current, ...) substitute(current)
  mine <- structure(2, class = "local")
  expect_identical(solve(mine), quote(mine))
  expect_identical(all.equal(mine, 1 + 1), quote(1 + 1))
  registerS3method("solve", "registered", function(a, b, ...) "found", envir = baseenv())
  expect_identical(solve(structure(2, class = "registered")), "found")
  expect_true(all.equal(as.POSIXct("2020-01-01"), as.POSIXct("2020-01-01")))
})

test_that("a mask evaluates each argument once", {
  count <- 0
  counting <- function(x) {
    count <<- count + 1
    x
  }
  dgamma(counting(1), counting(2))
  order(counting(gpu(2:1)))
  gpu(1:3)[counting(5)]
  expect_equal(count, 4)
})

test_that("no two files of the package define one name", {
  paths <- list.files(test_path("..", "..", "R"), full.names = TRUE)
  skip_if(length(paths) == 0L)
  assigns <- function(code) is.call(code) && identical(code[[1L]], quote(`<-`))
  code <- Filter(assigns, unlist(lapply(paths, function(path) as.list(parse(path)))))
  names <- vapply(code, function(line) deparse1(line[[2L]]), "")
  expect_identical(names[duplicated(names)], character())
})
