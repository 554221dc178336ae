skip_on_baseline()

# The Jacobian of base R's own function, by central differences.
differences_of <- function(f, x, step = 1e-5) {
  column <- function(k) {
    as.vector(f(`[<-`(x, k, x[k] + step)) - f(`[<-`(x, k, x[k] - step))) / (2 * step)
  }
  unname(do.call(cbind, lapply(seq_along(x), column)))
}

test_that("R's functions have the derivatives of base R's", {
  x <- matrix(c(0.9, 0.3, 1.4, 0.55, 1.1, 0.7, 1.7, 0.45, 1.25, 0.8, 0.2, 1.6), 4)
  functions <- expression(
    x^2 / (1 + x) - 2^x, x %*% t(x), sweep(x, 2, colMeans(x)), x[c(1, 1, 3), -2], x^x, x %% 0.37,
    ifelse(x > 1, log(x - 1), x), pmax(x, 1) * pmin(x, 0.6), cumsum(x), cumprod(x), cummax(x),
    prod(x), range(x), mean(x), sort(x), rev(x), diff(x), median(x), quantile(x, 0.3), var(x),
    sd(x), cor(x), scale(x), as.matrix(dist(x)), crossprod(x), outer(x[, 1], x[, 2], "/"),
    apply(x, 2, max), rowsum(x, c(1, 2, 1, 2)),
    cbind(x, 1, x[, 1]), rep(x, 2), `[<-`(x, 2, 2:3, x[1, 1]^2), `[<-`(x, x > 1, 0), diag(x),
    `diag<-`(x, 2), Mod(fft(x)), Re(fft(fft(x[, 1])^2, inverse = TRUE)), atan2(x, 2), lgamma(x),
    dnorm(x, x[1], x[2], log = TRUE), pnorm(x, lower.tail = FALSE), qlogis(x / 2),
    dgamma(2, shape = x, rate = x[1]), pgamma(x, x[2]), pt(x, 3 + x[1]), pbeta(0.3, x, 2),
    dpois(2, x), dbinom(1, 3, x / 2, log = TRUE), weighted.mean(x[, 1], x[, 2]), log(x, 3),
    sum(c(x, NA) * x[1], na.rm = TRUE), mean(c(x, NA)^2, na.rm = TRUE), round(x) * x,
    solve(x[-1, ]), solve(x[-1, ], x[1, ]), chol(crossprod(x)), chol2inv(x), det(x[-1, ]),
    determinant(x[-2, ])$modulus, backsolve(x, x[-1, ], transpose = TRUE), qr.Q(qr(x)),
    qr.R(qr(t(x))), qr.coef(qr(x[, -1]), x[, 1]), qr.resid(qr(x[, -1]), x[, 1]), qr.solve(x[-1, ]),
    svd(x)$d, svd(x)$u^2, svd(t(x))$v^2, eigen(crossprod(x))$vectors^2, norm(x, "2"),
    x %x% x[1:2, ], eigen(x[-1, ], symmetric = TRUE, only.values = TRUE)$values,
    mahalanobis(x, x[1, ], cov(x))
  )
  for (code in cases(functions, 3L)) {
    f <- as.function(c(alist(x = ), code)) # nolint: spaces_inside_linter.
    expected <- differences_of(function(x) suppressWarnings(f(x)), x)
    # Each of the two modes.
    found <- as.vector(as_r(gpu_jacobian(f)(gpu(x))$x))
    expect_equal(found, as.vector(expected), tolerance = 1e-7, label = deparse1(code))
    if (runs_all) {
      slopes <- gpu_gradient(function(x) sum(f(x)))
      expect_equal(as.vector(as_r(slopes(x)$x)), colSums(expected), tolerance = 1e-7)
      expect_equal(as_r(gpu_jit(slopes)(x)), as_r(slopes(x)), label = deparse1(code))
    }
  }
})

test_that("a gradient is shaped as its arguments are, through lists", {
  w <- matrix(1:4, 2, dimnames = list(c("a", "b"), NULL))
  p <- list(w = w, more = list(b = c(u = 2), "text"))
  f <- function(p, x, unused) sum(p$w^2) * p$more$b * x
  found <- as_r(gpu_value_and_gradient(f, c("x", "p"))(p, gpu(0.5), "anything"))
  slopes <- list(w = p$w * 2, more = list(b = c(u = 15), "text"))
  expect_identical(found, list(value = c(u = 30), gradient = list(x = 60, p = slopes)))
  expect_named(gpu_gradient(f)(p, 0.5, 3L), c("p", "x"))
  expect_identical(as_r(gpu_gradient(function(x, y) 1)(1, c(2, 3))), list(x = 0, y = c(0, 0)))
  single <- gpu_gradient(function(w) sum(gpu(c(1, 2), "f32", "cpu") * w))(3)$w
  expect_identical(list(as_r(single), dtype(single)), list(3, "f64"))
})

test_that("Jacobians and Hessians have the result's axes first", {
  f <- function(a, b) c(sum = sum(a) * b, first = a[[1]]^2)
  slopes <- gpu_jacobian(function(a, b) `names<-`(f(a, b), c("s", "f")))
  found <- as_r(slopes(c(x = 1, y = 2, z = 4), 3))
  by_a <- matrix(c(3, 2, 3, 0, 3, 0), 2, dimnames = list(c("s", "f"), c("x", "y", "z")))
  expect_identical(found, list(a = by_a, b = matrix(c(7, 0), dimnames = list(c("s", "f"), NULL))))
  expect_identical(dim(gpu_jacobian(t)(matrix(0, 2, 3))$x), c(3L, 2L, 2L, 3L))
  curvature <- gpu_hessian(function(a, b) sum(a^3) * b)
  for (h in list(curvature, gpu_jit(curvature))) {
    expected <- list(
      a = list(a = diag(c(12, 24)), b = cbind(c(3, 12))),
      b = list(a = rbind(c(3, 12)), b = cbind(0))
    )
    expect_identical(as_r(h(c(1, 2), 2)), expected)
  }
})

test_that("derivatives nest, in both modes, and eager code may branch", {
  slope <- function(f) function(x) gpu_gradient(f)(x)$x
  f <- function(x) if (x > 0) x^4 else -x
  expect_identical(unlist(as_r(list(slope(slope(slope(f)))(2), slope(f)(-1)))), c(48, -1))
  expect_identical(as_r(slope(function(x) x^c(1))(0)), 1)
  power <- function(x, k) x^k
  moved <- gpu_jvp(power, list(x = c(1, 2), k = 3), list(x = c(1, 10)))
  expect_identical(as_r(moved), list(value = c(1, 8), tangent = c(3, 120)))
  pulled <- gpu_vjp(power, list(x = c(1, 2), k = 3), c(0, 1), "x")
  expect_identical(as_r(pulled$gradient), list(x = c(0, 12)))
  expect_identical(as_r(slope(function(x) x * gpu_stop_gradient(x) + as_r(x))(3)), 3)
})

test_that("a custom rule holds under every transform", {
  softplus <- gpu_custom_gradient(
    function(x, k = 1) log1p(exp(k * x)),
    function(cotangent, value, x, k) list(x = cotangent * k * plogis(k * x))
  )
  slope <- function(x) gpu_gradient(softplus, "x")(x, k = 2)$x
  expect_identical(as_r(gpu_jit(gpu_vmap(slope))(c(1000, 0))), c(2, 1))
  total <- function(x) sum(gpu_vmap(softplus)(x))
  expect_identical(as_r(gpu_gradient(total)(c(1000, 0))$x), c(1, 0.5))
  expect_identical(as_r(gpu_hessian(softplus)(0)$x$x), cbind(0.25))
  expect_identical(as_r(gpu_jvp(softplus, list(x = 1000), list(x = 3))$tangent), 3)

  # Eagerly, a rule also lets base R take part.
  bessel <- gpu_custom_gradient(
    function(x) besselJ(as_r(x), 0),
    function(cotangent, value, x) list(x = -cotangent * besselJ(as_r(x), 1))
  )
  expect_equal(as_r(gpu_gradient(function(x) bessel(2 * x))(1)$x), -2 * besselJ(2, 1))
  wrong <- gpu_custom_gradient(sum, function(cotangent, value, ...) cotangent)
  expect_anygpu_error(gpu_gradient(function(x) wrong(x = x))(1), "named by arguments")
})

test_that("a derivative is never lost silently", {
  slope <- function(f) gpu_gradient(f)(c(1, 2))
  expect_anygpu_error(slope(function(x) max(0, x)), "put the gpu_array first")
  expect_anygpu_error(slope(function(x) sum(c(1, x))), "would lose its derivative")
  expect_anygpu_error(slope(function(x) sum(besselJ(x, 0))), "would lose its derivative")
  expect_anygpu_error(slope(function(x) sum(summary(x))), "does not run on the device")
  expect_anygpu_error(slope(function(x) x^2), "sum it, or use gpu_jacobian()")
  expect_anygpu_error(gpu_gradient(function(x, y) x, "z"), "choose from x, y")
  expect_anygpu_error(gpu_gradient(function(x, y = 1) x, "y")(1), "`y` was not given")
  expect_anygpu_error(gpu_gradient(function(x) 1)("a"), "no number to differentiate by")
  expect_identical(as_r(slope(sum)[[1]]), c(1, 1))
  skip_if_not(runs_all)
  # Under gctorture() each step takes seconds.
  steps <- as.numeric(Sys.getenv("ANYGPU_TEST_STEPS", 1200))
  one_by_one <- function(x) {
    for (i in seq_len(steps)) x[1] <- x[1] + x[2]
    x[1]
  }
  expect_identical(as_r(slope(one_by_one)$x), c(1, steps))
})
