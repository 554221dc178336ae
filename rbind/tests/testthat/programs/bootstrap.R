# Bootstrap intervals for a trimmed skewness, a correlation and a ratio of means, with a jackknife.
list(
  inputs = function() {
    set.seed(1)
    x <- rexp(400)
    list(x = x, y = x + rgamma(400, 2), draws = 500L)
  },
  run = function(x, y, draws) {
    set.seed(2)
    n <- length(x)
    idx <- matrix(sample(n, n * draws, replace = TRUE), n)
    skewness <- function(v) mean((v - mean(v))^3) / sd(v)^3
    xs <- matrix(x[idx], n)
    stats <- apply(xs, 2, function(v) c(skew = skewness(v), mad = mad(v), trimmed = mean(v, 0.1)))
    r <- apply(idx, 2, function(i) cor(x[i], y[i]))
    ratio <- colMeans(xs) / colMeans(matrix(y[idx], n))
    jack <- (sum(x) - x) / (sum(y) - y)
    accel <- sum((mean(jack) - jack)^3) / (6 * sum((mean(jack) - jack)^2)^1.5)
    z0 <- qnorm(mean(ratio < mean(x) / mean(y)))
    z <- z0 + qnorm(c(0.025, 0.975))
    list(
      ci = t(apply(stats, 1, quantile, c(0.025, 0.975))), se = apply(stats, 1, sd),
      fisher = tanh(mean(atanh(r)) + c(-2, 2) * sd(atanh(r))),
      bca = quantile(ratio, pnorm(z0 + z / (1 - accel * z)), names = FALSE)
    )
  }
)
