# A mixture of multivariate normals by EM.
list(
  inputs = function() {
    set.seed(1)
    x <- as.matrix(iris[sample(150, 3000, replace = TRUE), 1:4]) + rnorm(12000, sd = 0.1)
    list(x = `rownames<-`(x, NULL), k = 3L)
  },
  run = function(x, k) {
    n <- nrow(x)
    p <- ncol(x)
    log_density <- function(mu, sigma) {
      log_det <- 2 * sum(log(diag(chol(sigma))))
      -0.5 * (mahalanobis(x, mu, sigma) + log_det + p * log(2 * pi))
    }
    start <- ceiling(k * rank(x[, 3], ties.method = "first") / n)
    resp <- outer(start, 1:k, "==") * 1
    trace <- c()
    repeat {
      nk <- colSums(resp)
      mu <- t(resp) %*% x / nk
      sigma <- lapply(1:k, function(j) {
        centred <- sweep(x, 2, mu[j, ])
        crossprod(centred * sqrt(resp[, j])) / nk[j] + diag(1e-6, p)
      })
      joint <- function(j) log(nk[j] / n) + log_density(mu[j, ], sigma[[j]])
      lp <- do.call(cbind, lapply(1:k, joint))
      total <- apply(lp, 1, function(l) max(l) + log(sum(exp(l - max(l)))))
      resp <- exp(lp - total)
      trace <- c(trace, sum(total))
      if (length(trace) > 7 || length(trace) > 1 && abs(diff(tail(trace, 2))) < 1e-6) break
    }
    list(
      mu = mu, sigma = sigma, weights = nk / n, trace = trace, class = apply(resp, 1, which.max),
      bic = -2 * sum(total) + (k * (p + p * (p + 1) / 2) + k - 1) * log(n)
    )
  }
)
