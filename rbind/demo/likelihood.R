# Maximum likelihood with optim(), and standard errors from the Hessian: a Weibull regression of
# censored survival times.
library(anygpu, warn.conflicts = FALSE)

set.seed(1)
n <- 5000
x <- cbind(intercept = 1, dose = rnorm(n), treated = rbinom(n, 1, 0.5))
lifetime <- rweibull(n, shape = 2, scale = exp(x %*% c(1, -0.5, 0.3)))
time <- pmin(lifetime, 4)
died <- lifetime < 4
data <- gpu(list(x = x, log_time = log(time), died = died))

minus_log_likelihood <- function(theta) {
  z <- (data$log_time - drop(data$x %*% theta[1:3])) / exp(theta[4])
  sum(exp(z) - data$died * (z - theta[4]))
}

value <- gpu_jit(minus_log_likelihood)
slope <- gpu_jit(gpu_gradient(minus_log_likelihood))
fit <- optim(
  c(intercept = 0, dose = 0, treated = 0, log_scale = 0),
  function(theta) as_r(value(theta)),
  function(theta) as_r(slope(theta)$theta),
  method = "BFGS", control = list(fnscale = n, reltol = 1e-14)
)
information <- as_r(gpu_hessian(minus_log_likelihood)(fit$par)$theta$theta)
estimates <- cbind(estimate = fit$par, standard_error = sqrt(diag(solve(information))))
print(estimates)
