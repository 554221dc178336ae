# Scaling out: logistic regression by a gradient that is summed over shards of the data. Each shard
# stays on the device of one worker, and only the coefficients and the gradient travel.
library(anygpu, warn.conflicts = FALSE)

set.seed(1)
n <- 20000
x <- cbind(intercept = 1, dose = rnorm(n), treated = rbinom(n, 1, 0.5))
y <- rbinom(n, 1, plogis(x %*% c(-1, 0.5, 2)))

# One for each worker. With two cards, c("gpu:0", "gpu:1").
devices <- c(device(gpu(0)), "cpu")
cluster <- parallel::makeCluster(length(devices))
shards <- Map(
  function(rows, device) list(data = list(x = x[rows, ], y = y[rows]), device = device),
  parallel::splitIndices(n, length(devices)), devices
)

keep_shard <- function(shard) {
  library(anygpu, warn.conflicts = FALSE)
  data <- gpu(shard$data, device = shard$device)
  loss <- function(beta) {
    eta <- drop(data$x %*% beta)
    sum(log1p(exp(eta)) - data$y * eta)
  }
  assign("slope", gpu_jit(gpu_gradient(loss)), globalenv())
  device(data$x)
}
shard_gradient <- function(beta) as_r(get("slope", globalenv())(beta)$beta)
uploaded <- function() gpu_stats()$upload_bytes
# Or each would carry the data around it to the workers.
environment(keep_shard) <- environment(shard_gradient) <- environment(uploaded) <- globalenv()

homes <- unlist(parallel::clusterApply(cluster, shards, keep_shard))
at_start <- unlist(parallel::clusterCall(cluster, uploaded))

# The Hessian is at most X'X / 4, so steps of this size cannot overshoot.
step <- solve(crossprod(x) / 4)
beta <- numeric(ncol(x))
repeat {
  gradient <- Reduce(`+`, parallel::clusterCall(cluster, shard_gradient, beta))
  beta <- beta - drop(step %*% gradient)
  if (max(abs(gradient)) < 1e-6) break
}

since <- unlist(parallel::clusterCall(cluster, uploaded)) - at_start
parallel::stopCluster(cluster)
print(beta)
print(data.frame(device = homes, bytes_of_shard = at_start, bytes_uploaded_since = since))
