# An ensemble Kalman filter for a ring of coupled states, with some observations missing.
list(
  inputs = function() {
    set.seed(1)
    obs <- matrix(rnorm(15 * 10), 15)
    obs[sample(150, 20)] <- NA
    list(obs = obs, ensemble = matrix(rnorm(40 * 300), 40), h = diag(40)[seq(1, 40, 4), ])
  },
  run = function(obs, ensemble, h) {
    set.seed(2)
    d <- nrow(ensemble)
    m <- ncol(ensemble)
    taper <- exp(-abs(outer(1:d, 1:d, "-")) / 5)
    means <- NULL
    loglik <- 0
    for (t in seq_len(nrow(obs))) {
      ensemble <- 0.8 * ensemble + 0.1 * (ensemble[c(2:d, 1), ] + ensemble[c(d, 1:(d - 1)), ]) +
        rnorm(d * m, sd = 0.3)
      seen <- !is.na(obs[t, ])
      ht <- h[seen, , drop = FALSE]
      p <- cov(t(ensemble)) * taper
      s <- ht %*% p %*% t(ht) + 0.5 * diag(sum(seen))
      gain <- p %*% t(ht) %*% solve(s)
      v <- obs[t, seen] - ht %*% rowMeans(ensemble)
      loglik <- loglik - 0.5 * (log(det(s)) + t(v) %*% solve(s, v))
      noisy <- obs[t, seen] + matrix(rnorm(sum(seen) * m, sd = sqrt(0.5)), ncol = m)
      ensemble <- ensemble + gain %*% (noisy - ht %*% ensemble)
      means <- rbind(means, rowMeans(ensemble))
    }
    list(means = means, loglik = as.numeric(loglik), spread = sqrt(mean(apply(ensemble, 1, var))))
  }
)
