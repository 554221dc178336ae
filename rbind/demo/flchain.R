# Logistic regression of death on the flchain covariates, by Newton's method.
# The same function runs in base R and on the device: only its inputs differ.
library(anygpu, warn.conflicts = FALSE)

fit <- function(x, y) {
  beta <- numeric(ncol(x))
  for (iteration in 1:25) {
    mu <- drop(1 / (1 + exp(-x %*% beta)))
    step <- solve(crossprod(x, mu * (1 - mu) * x), crossprod(x, y - mu))
    beta <- beta + drop(step)
    if (max(abs(step)) < 1e-10) break
  }
  beta
}

model <- death ~ age + sex + log(kappa) + log(lambda) + creatinine + mgus
people <- na.omit(survival::flchain[all.vars(model)])
set.seed(1)
drawn <- sample(nrow(people), 2e6, replace = TRUE)
x <- `rownames<-`(model.matrix(model, people), NULL)[drawn, ]
y <- people$death[drawn]

seconds <- function(expr) system.time(expr)[["elapsed"]]
base_time <- seconds(in_base <- fit(x, y))
first_time <- seconds(fit(gpu(x), gpu(y)))
device_time <- seconds(on_device <- fit(gpu(x), gpu(y)))

# Weighting each person by their draws is the same likelihood as the resample's.
draws <- tabulate(drawn, nrow(people))
reference <- glm(model, binomial, people, weights = draws, start = 0 * in_base, epsilon = 1e-12)
from_glm <- coef(reference)

used <- gpu_devices()
used <- used[used$device == device(gpu(x[1:2, ])), ]
print(on_device)
writeLines(c(
  sprintf("\n%d rows, %d coefficients", nrow(x), ncol(x)),
  sprintf("device:  %s (%s)", used$device, used$description),
  sprintf("base R:  %.3f s", base_time),
  sprintf("anygpu:  %.3f s with transfers (%.3f s the first time)", device_time, first_time),
  sprintf("largest difference from base R: %.1e", max(abs(on_device - in_base))),
  sprintf("largest difference from glm():  %.1e", max(abs(on_device - from_glm)))
))
stopifnot(max(abs(on_device - from_glm)) < 1e-8)
