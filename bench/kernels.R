# Users' own kernels against the built-in ops, on the default device. Prints Markdown tables.
library(anygpu, warn.conflicts = FALSE)
script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "timing.R"))

saxpy_with <- function(statement) {
  gpu_kernel(c(
    "var<storage> x: array<f32>;",
    "var<storage, read_write> y: array<f32>;",
    "var<uniform> a: f32;",
    "@compute @workgroup_size(256)",
    "fn saxpy(@builtin(global_invocation_id) id: vec3<u32>) {", statement, "}"
  ))
}
saxpy <- saxpy_with("y[id.x] += a * x[id.x];")
# An index that is not plainly the thread's own makes the engine copy `y` first.
copying_saxpy <- saxpy_with("let i = arrayLength(&y) - 1u - id.x; y[i] += a * x[i];")

where <- gpu_devices()[gpu_devices()$default, ]
n <- if (where$software || where$api == "cpu") 2^22 else 2^26
x <- gpu_eval(gpu_runif(n, dtype = "f32"))
y <- gpu_eval(gpu_runif(n, dtype = "f32"))
steps <- list(
  "Fused `y + a * x`" = function() y + 2 * x,
  "Hand-written" = function() saxpy(x, y, 2),
  "Hand-written, with an index of its own" = function() copying_saxpy(x, y, 2)
)
for (step in steps) stopifnot(as_r(all(step() == y + 2 * x)))

# An idle card runs at a fraction of its clock.
warm_until <- Sys.time() + 0.5
while (Sys.time() < warm_until) gpu_eval(y + 2 * x)
milliseconds <- vapply(steps, function(step) median_milliseconds(function() gpu_eval(step())), 0)
cat(sprintf("| saxpy of 2^%d f32 on %s | ms | GB/s | Of fused |\n", log2(n), where$description))
cat("|---|---|---|---|\n")
cat(sep = "", sprintf(
  "| %s | %.3g | %.3g | %.0f%% |\n",
  names(steps), milliseconds, 12 * n / milliseconds / 1e6, 100 * milliseconds[1] / milliseconds
))
