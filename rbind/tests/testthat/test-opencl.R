skip_if(nrow(adapters()) == 0L, "kernels need an adapter")

axpy <- "
__kernel void axpy(__global const REAL* in, __global REAL* out, const REAL scale) {
  const size_t i = get_global_id(0);
  out[i] = scale * in[i] + out[i];
}"

test_that("a kernel is a function with its own names, and leaves its inputs alone", {
  f <- gpu_kernel(axpy, options = "-D REAL=double")
  expect_named(formals(f), c("in", "out", "scale", "...", ".threads", ".device"))
  x <- matrix(c(0.1, NA, 3, Inf, 5, 6), 2)
  y <- gpu(x / 7)
  expect_identical(merge_missing(as_r(f(x, y, scale = 1 / 3))), 1 / 3 * x + x / 7)
  expect_identical(as_r(y), x / 7)
  expect_identical(as_r(gpu_jit(function(y) f(y, y, 2))(gpu(1:3 / 2))), 3 * 1:3 / 2)
  expect_error(f(x, y), "axpy: `scale` is missing", class = "anygpu_error")
  expect_error(f(gpu(x, "f32"), y, 1), "axpy: .*`in`", class = "anygpu_error")
})

test_that("a kernel with no bounds check runs once for each element", {
  f <- gpu_kernel("kernel void count(global int* y, global int* n) {
    y[get_global_id(0)] += get_global_id(0) + 1;
    if (get_global_id(0) + 1 >= get_global_size(0)) atomic_inc(n);
  }")
  for (n in c(1, 1009, if (device(gpu(1)) != "cpu") 65535 * 256 + 7)) {
    result <- f(gpu_output(n), 0L)
    expect_true(as_r(all(result$y == gpu_seq(1, n))))
    expect_identical(as_r(result$n), 1L)
  }
})

test_that("local memory takes a length, and workgroups must divide the launch", {
  flip <- gpu_kernel(workgroup = 4, "kernel void flip(global char* x, local char* seen) {
    seen[get_local_id(0)] = x[get_global_id(0)] + get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = seen[get_local_size(0) - 1 - get_local_id(0)];
  }")
  result <- flip(gpu_output(8), seen = 4)
  expect_identical(dtype(result), "i8")
  expect_identical(as_r(result), c(3:0, 7:4))
  expect_error(flip(gpu_output(7), 4), "workgroup size of 4 must divide", class = "anygpu_error")
  expect_error(flip(gpu_output(8), 1:4), "`seen` is local memory", class = "anygpu_error")
  expect_error(flip(gpu_output(8), 1e9), "`seen` needs a length", class = "anygpu_error")

  groups <- gpu_kernel("kernel void groups(global int* y) { y[0] = get_num_groups(0); }")
  expect_error(groups(0L, .threads = 300), "size of 256 must divide", class = "anygpu_error")
})

test_that("an argument must fit its narrow type", {
  f <- gpu_kernel("kernel void f(global char* x, ushort k, global int* y) { y[0] = x[0] + k; }")
  expect_identical(as_r(f(-128, 65535, 0L)), 65407L)
  expect_identical(as_r(f(gpu(5, "i8"), TRUE, 0L)), 6L)
  expect_identical(as_r(gpu_jit(function(x) f(x, 1, 0L))(5L)), 6L)
  expect_anygpu_error(f(300, 1, 0L), "f: `x` takes only whole numbers from -128 to 127")
  expect_anygpu_error(gpu_jit(function(x) f(x, 1, 0L))(300L), "from -128 to 127")
  expect_anygpu_error(f(1, 65536, 0L), "f: `k` takes only whole numbers from 0 to 65535")
  expect_anygpu_error(f(gpu(300L), 1, 0L), "f: `x` is i32, but the kernel declares i8")
})

test_that("errors point into the file as it was saved", {
  path <- file.path(tempdir(), "faulty.cl")
  lines <- c("\ufeffkernel void f(global float* y) {", "  y[0] = 1; float4 v;", "}")
  writeLines(lines, path, sep = "\r\n", useBytes = TRUE)
  message <- "faulty.cl:2:13: the vector type `float4` is not supported\n"
  excerpt <- "    y[0] = 1; float4 v;\n              ^"
  expect_error(gpu_kernel(path), paste0(message, excerpt), fixed = TRUE, class = "anygpu_error")
  expect_error(gpu_kernel(axpy), "kernel:2:\\d+: unknown type `REAL`", class = "anygpu_error")
  expect_error(gpu_kernel(axpy, constants = list(N = 1)), "-D", class = "anygpu_error")
  expect_error(gpu_kernel(axpy, options = 1), "`options`", class = "anygpu_error")
  expect_error(gpu_kernel(axpy, language = "cuda"), "`language`", class = "anygpu_error")
  deep <- paste0("kernel void f() { ", strrep("(", 1e5), " }")
  expect_error(gpu_kernel(deep), "nested more than", class = "anygpu_error")
})
