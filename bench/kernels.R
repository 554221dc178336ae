# Users' own kernels against built-in ops and R, on the default device. Prints Markdown tables.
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

# The Mandelbrot set's escape times, in doubles: an R function against the same loop in WGSL.
escape_time <- function(i, re, im, limit) {
  cx <- re[i]
  cy <- im[i]
  x <- y <- 0
  k <- 0L
  while (k < limit && x * x + y * y <= 4) {
    next_x <- x * x - y * y + cx
    y <- 2 * x * y + cy
    x <- next_x
    k <- k + 1L
  }
  k
}
escape_kernel <- gpu_kernel("
  var<storage> re: array<f64>;
  var<storage> im: array<f64>;
  var<storage, read_write> counts: array<i32>;
  var<uniform> limit: i32;

  @compute @workgroup_size(64)
  fn escape_time(@builtin(global_invocation_id) id: vec3<u32>) {
    let cx = re[id.x];
    let cy = im[id.x];
    var x = 0.0lf;
    var y = 0.0lf;
    var k = 0;
    while k < limit && x * x + y * y <= 4.0 {
      let next_x = x * x - y * y + cx;
      y = 2.0 * x * y + cy;
      x = next_x;
      k++;
    }
    counts[id.x] = k;
  }
")

side <- if (where$software || where$api == "cpu") 100L else 1000L
limit <- 1000L
plain <- expand.grid(re = seq(-2, 0.5, length.out = side), im = seq(-1.25, 1.25, length.out = side))
plain <- c(plain, list(i = seq_len(side^2)))
resident <- gpu_eval(gpu(plain))
compiled <- function(on) gpu_sapply(on$i, escape_time, on$re, on$im, limit)
by_hand <- function(on) escape_kernel(on$re, on$im, gpu_output(side^2), limit)
in_r <- 1000 * seconds_taken(function() {
  expected <<- sapply(plain$i, escape_time, plain$re, plain$im, limit)
})
# The driver may fuse the hand-written multiplications, which changes a few counts near the edge.
stopifnot(identical(compiled(plain), expected), mean(as_r(by_hand(plain)) == expected) > 0.99)

warm_until <- Sys.time() + 0.5
while (Sys.time() < warm_until) gpu_eval(by_hand(resident))
cat(sprintf("\n| Mandelbrot, %d points, f64 | sapply (ms) | gpu_sapply (ms) | WGSL (ms) ", side^2))
cat("| sapply / gpu_sapply | gpu_sapply / WGSL |\n|---|---|---|---|---|---|\n")
ways <- list(
  "Plain vectors in and out" = list(on = plain, finish = as_r),
  "On the device" = list(on = resident, finish = gpu_eval)
)
for (title in names(ways)) {
  way <- ways[[title]]
  ours <- median_milliseconds(function() way$finish(compiled(way$on)))
  wgsl <- median_milliseconds(function() way$finish(by_hand(way$on)))
  cells <- sprintf("%.0f | %.3g | %.3g | %.0f | %.2f", in_r, ours, wgsl, in_r / ours, ours / wgsl)
  cat("|", title, "|", cells, "|\n")
}
