saxpy_source <- c(
  "var<storage> x: array<T>;",
  "var<storage, read_write> y: array<T>;",
  "var<uniform> a: T;",
  "@compute @workgroup_size(256)",
  "fn saxpy(@builtin(global_invocation_id) id: vec3<u32>) {",
  "  y[id.x] += a * x[id.x];",
  "}"
)
saxpy <- gpu_kernel(saxpy_source)

kernel_with <- function(declarations, body, ...) {
  head <- "@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3<u32>) {"
  gpu_kernel(c(declarations, head, body, "}"), ...)
}

test_that("a kernel is a lazy function that leaves its arguments alone", {
  expect_named(formals(saxpy), c("x", "y", "a", "...", ".threads", ".device"))
  expect_output(print(saxpy), "saxpy\\(x, y, a\\).*y output T")
  plain <- matrix(as.double(1:6), 2, dimnames = list(c("a", "b"), NULL))
  y <- gpu(plain)
  expect_identical(counted("kernels", result <- saxpy(t(y) / 2, y, a = 3)), 0)
  expect_identical(device(result), device(y))
  expect_true("custom" %in% gpu_explain(result)$kind)
  expect_match(gpu_shader(result), "fn saxpy(", fixed = TRUE, all = FALSE)
  expect_values(result, plain + 1.5 * c(t(plain)))
  expect_values(y, plain)
  expect_identical(counted("compiles", expect_values(saxpy(1:1009, 1:1009, -0.5), 1:1009 / 2)), 0)
  expect_values(saxpy(y, y, sum(y)), 22 * plain)
  expect_values(saxpy(y, y, 1, .threads = 1), replace(plain, 1, 2))
  expect_values(saxpy(numeric(), numeric(), 1), numeric())
})

test_that("plain values take the dtype that the kernel or their partners have", {
  expect_identical(dtype(saxpy(gpu(1, "f32"), 1:2, 2)), "f32")
  expect_values(saxpy(1:2, c(u = 1L, v = NA), 0L), c(u = 1L, v = NA))
  expect_values(saxpy(gpu(1:2), gpu_output(c(1, 2)), 2), matrix(c(2L, 4L), 1))
  expect_values(saxpy(c(TRUE, FALSE, FALSE), c(TRUE, NA, FALSE), 5L), c(TRUE, NA, FALSE))
  bytes <- saxpy(gpu(c(1, 100), "u8"), gpu_output(2, "u8"), 3)
  expect_identical(dtype(bytes), "u8")
  expect_values(bytes, c(3L, 44L))
  long <- saxpy(gpu("9007199254740993", "i64"), 0, 2)
  expect_identical(as.character(long), "18014398509481986")
})

test_that("matrices are launched by their dim, and several outputs come in a list", {
  places <- kernel_with(
    c(
      "override FIRST: i32; var<uniform> missing: u32; var<storage, read_write> rows: array<i32>;",
      "var<storage, read_write> logs: array<f32>;"
    ),
    c(
      "let at = id.x + missing * id.y;",
      "rows[at] = i32(id.x) + FIRST; logs[at] = log2_f32(f32(1u << id.y));"
    ),
    constants = list(FIRST = 1)
  )
  result <- as_r(places(9, gpu_output(c(9, 3)), gpu_output(c(9, 3))))
  expect_identical(result, list(rows = row(result$rows), logs = col(result$rows) - 1))
  expect_anygpu_error(places(1.5, 1, 1), "`missing`: a kernel's u32 argument takes only whole")
  expect_anygpu_error(places(-1, 1, 1), "`missing`: a kernel's u32 argument takes only whole")
})

test_that("a kernel works under transforms", {
  x <- gpu(c(1, 2))
  twice <- gpu_jit(function(x, a) saxpy(x, saxpy(x, gpu_output(2), a), a))
  expect_values(twice(x, 2), c(4, 8))
  expect_identical(counted("compiles", expect_values(twice(x, -1), c(-2, -4))), 0)
  expect_anygpu_error(twice(gpu(1:2), 0.5), "whole numbers")
  expect_values(gpu_jit(saxpy)(x, x, 2), c(3, 6))
  by_column <- gpu_vmap(function(y) saxpy(x, y, 10))
  expect_values(by_column(matrix(c(1, 2, 3, 4), 2)), matrix(c(11, 22, 13, 24), 2))

  triple <- function(x) saxpy(x, x, 2)
  expect_anygpu_error(gpu_gradient(function(x) sum(triple(x)))(x), "gpu_custom_gradient")
  ruled <- gpu_custom_gradient(triple, function(cotangent, value, x) list(x = triple(cotangent)))
  slope <- gpu_gradient(function(x) sum(ruled(x)^2))
  expect_values(slope(x)$x, c(18, 36))
  expect_values(gpu_jit(slope)(x)$x, c(18, 36))
})

test_that("a source may be a file from any editor, and a kernel can be saved", {
  path <- tempfile(fileext = ".wgsl")
  text <- paste0("// caf\u00e9\r\n", paste(saxpy_source, collapse = "\r\n"))
  encoded <- function(text, encoding) iconv(text, "UTF-8", encoding, toRaw = TRUE)[[1]]
  marked <- lapply(c("UTF-8", "UTF-16LE"), encoded, text = paste0("\ufeff", text))
  for (bytes in c(marked, list(encoded(text, "latin1")))) {
    writeBin(bytes, path)
    expect_values(gpu_kernel(path)(1, 2, 3), 5)
  }
  writeBin(encoded(sub("a * x", "b * x", text, fixed = TRUE), "UTF-8"), path)
  expect_anygpu_error(gpu_kernel(path), paste0(basename(path), ":7:14: no definition"))
  writeBin(raw(), path)
  expect_anygpu_error(gpu_kernel(path), "no entry point")
  writeBin(raw(2^20 + 1), path)
  expect_anygpu_error(gpu_kernel(path), "limit of 1 MiB")
  expect_anygpu_error(gpu_kernel("nowhere.wgsl"), "no file that can be read")
  expect_values(unserialize(serialize(saxpy, NULL))(1, 2, 3), 5)
})

test_that("missing, extra and mistyped arguments are named", {
  expect_anygpu_error(saxpy(1, a = 2), "saxpy: `y` is missing; it takes x, y, a")
  expect_anygpu_error(saxpy(1, 2, 3, b = 4), "there is no argument `b`")
  expect_anygpu_error(saxpy(1, 2, 3, 4), "it was given 4 arguments")
  expect_anygpu_error(saxpy("1", 2, 3), "`x` must be logical or numeric")
  expect_anygpu_error(saxpy(gpu_output(1), 2, 3), "for it is no output")
  expect_anygpu_error(saxpy(1i, 2, 3), "`x` is complex")
  expect_anygpu_error(saxpy(gpu(1), gpu(1, "f32"), 3), "`y` is f32, but `x` makes T f64")
  expect_anygpu_error(saxpy(1, 2, 1:2), "`a` is a scalar")
  expect_anygpu_error(saxpy(1, 2, 3, .threads = -1), "`.threads` must be")
  expect_anygpu_error(gpu_kernel(saxpy_source, constants = list(2)), "must all have names")
})

test_that("with no adapter, the error says how to get one", {
  code <- c(
    sprintf("saxpy <- gpu_kernel('%s')", paste(saxpy_source, collapse = " ")),
    "cat(tryCatch(saxpy(1, 2, 3), anygpu_error = conditionMessage))"
  )
  output <- run_script(code, c("ANYGPU_DEVICE=default", "WGPU_BACKEND=noop"))
  expect_match(output, "saxpy: .* needs a GPU adapter.*mesa-vulkan-drivers")
})
