# Hamiltonian Monte Carlo for a correlated normal. It is written for one chain, and runs 256.
library(anygpu, warn.conflicts = FALSE)

centre <- c(1, -2)
covariance <- matrix(c(1, 0.8, 0.8, 2), 2)
precision <- solve(covariance)
energy <- function(q) sum((q - centre) * (precision %*% (q - centre))) / 2
force <- function(q) -gpu_gradient(energy)(q)$q

leapfrog <- function(state, size = 0.25) {
  p <- state$p + size / 2 * force(state$q)
  q <- state$q + size * p
  list(q = q, p = p + size / 2 * force(q))
}
transition <- function(q) {
  start <- list(q = q, p = gpu_rnorm_like(q))
  end <- gpu_loop(start, function(state) leapfrog(state), n = 7)
  total <- function(state) energy(state$q) + sum(state$p^2) / 2
  gpu_if(log(gpu_runif(1)) < total(start) - total(end), end$q, q)
}
chain <- function(q) gpu_loop(q, transition, n = 60, keep = TRUE)$kept

set.seed(1)
draws <- gpu_jit(gpu_vmap(chain))(gpu_rnorm(c(2, 256)))
settled <- t(matrix(as_r(draws[, -(1:10), ]), 2))
print(list(mean = colMeans(settled), covariance = cov(settled)))
