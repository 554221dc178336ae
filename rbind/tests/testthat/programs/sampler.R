# Parallel Metropolis chains for a Poisson regression, with R-hat and WAIC.
list(
  inputs = function() {
    set.seed(1)
    x <- cbind(1, matrix(rnorm(600), 300))
    list(x = x, y = rpois(300, exp(x %*% c(0.5, 0.3, -0.2))), theta = matrix(rnorm(60, 0, 0.1), 3))
  },
  run = function(x, y, theta) {
    set.seed(2)
    pointwise <- function(theta) dpois(y, exp(x %*% theta), log = TRUE)
    log_post <- function(theta) colSums(pointwise(theta)) + colSums(dnorm(theta, 0, 5, log = TRUE))
    current <- log_post(theta)
    draws <- array(NA, c(dim(theta), 30))
    accepted <- 0
    for (i in 1:30) {
      proposal <- theta + rnorm(length(theta), sd = 0.05)
      candidate <- log_post(proposal)
      move <- log(runif(ncol(theta))) < candidate - current
      theta[, move] <- proposal[, move]
      current <- ifelse(move, candidate, current)
      accepted <- accepted + move
      draws[, , i] <- theta
    }
    within <- rowMeans(apply(draws, 1:2, var))
    between <- apply(apply(draws, 1:2, mean), 1, var)
    ll <- pointwise(theta)
    list(
      rhat = sqrt(29 / 30 + between / within), rate = accepted / 30, theta = theta,
      waic = -2 * sum(log(rowMeans(exp(ll))) - apply(ll, 1, var))
    )
  }
)
