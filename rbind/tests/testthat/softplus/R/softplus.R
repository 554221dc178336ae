# nolint start: object_usage_linter. The linter sees no imports of a package that is not installed.
softplus <- function(x, sharpness = 1) {
  given <- as_gpu_arrays(x = x, sharpness = sharpness)
  gpu_assert(given$sharpness > 0, "`sharpness` must be positive")
  unit_softplus(given$x * given$sharpness) / given$sharpness
}
# nolint end

# Composed, its slope at 0 would be that of the kinks in pmax() and abs().
unit_softplus <- gpu_custom_gradient(
  function(x) pmax(x, 0) + log1p(exp(-abs(x))),
  function(cotangent, value, x) list(x = cotangent * plogis(x))
)
