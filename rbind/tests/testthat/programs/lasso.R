# The lasso by coordinate descent, and again by accelerated proximal steps.
list(
  inputs = function() {
    set.seed(1)
    x <- matrix(rnorm(2000 * 12), 2000, dimnames = list(NULL, month.abb))
    list(x = x, y = drop(x[, 1:3] %*% c(2, -1, 0.5)) + rnorm(2000))
  },
  run = function(x, y) {
    soft <- function(z, g) sign(z) * pmax(abs(z) - g, 0)
    n <- nrow(x)
    x <- scale(x)
    y <- y - mean(y)
    lambda <- 0.1 * max(abs(crossprod(x, y))) / n
    beta <- rep(0, ncol(x))
    names(beta) <- colnames(x)
    r <- y
    for (pass in 1:20) {
      old <- beta
      for (j in seq_along(beta)) {
        r <- r + x[, j] * beta[j]
        beta[j] <- soft(sum(x[, j] * r) / n, lambda) / mean(x[, j]^2)
        r <- r - x[, j] * beta[j]
      }
      if (sum((beta - old)^2) < 1e-12) break
    }
    step <- n / norm(x, "2")^2
    b <- z <- matrix(0, ncol(x), 1)
    for (i in 1:30) {
      previous <- b
      b <- soft(z - step * t(x) %*% (x %*% z - y) / n, step * lambda)
      z <- b + (i - 1) / (i + 2) * (b - previous)
    }
    list(
      beta = beta, proximal = b, active = names(which(b[, 1] != 0)),
      r2 = 1 - var(r) / var(y), objective = mean(r^2) / 2 + lambda * sum(abs(beta))
    )
  }
)
