# A small neural network learns to tell the inside of a circle from the outside.
library(anygpu, warn.conflicts = FALSE)

set.seed(1)
points <- gpu_runif(c(2, 512), -1, 1, dtype = "f32")
inside <- colSums(points^2) < 0.5

layer <- function(inputs, outputs) {
  weights <- gpu_rnorm_like(points, sd = 1 / sqrt(inputs), shape = c(outputs, inputs))
  list(weights = weights, bias = gpu_fill_like(points, 0, outputs))
}
network <- list(hidden = layer(2, 16), output = layer(16, 1))

log_odds <- function(network, x) {
  hidden <- tanh(network$hidden$weights %*% x + network$hidden$bias)
  drop(network$output$weights %*% hidden + network$output$bias)
}
loss <- function(network, x, y) -mean(plogis((2 * y - 1) * log_odds(network, x), log.p = TRUE))

step <- gpu_jit(function(network, x, y, rate) {
  slopes <- gpu_gradient(loss, "network")(network, x, y)$network
  descend <- function(layer, slope) Map(function(w, g) w - rate * g, layer, slope)
  Map(descend, network, slopes)
})
for (epoch in 1:600) network <- step(network, points, inside, 1)

accuracy <- as_r(mean((log_odds(network, points) > 0) == inside))
cat("Accuracy:", accuracy, "\n")
