# Functions that have no rule on the device, and that the programs use.
expected_fallbacks <- c("approx", "filter", "p.adjust")

for (path in list.files(system.file("workloads", package = "anygpu"), full.names = TRUE)) {
  test_that(paste(basename(path), "gives base R's answer, unedited"), {
    code <- parse(path)[[1L]]
    in_base_r <- eval(code, unmasked_scope)
    inputs <- in_base_r$inputs(1)
    profile <- gpu_profile(do.call(eval(code, globalenv())$run, gpu(inputs)))
    expect_null(mismatch(as_r(profile$value), do.call(in_base_r$run, inputs), 1e-8, 0))
    expect_identical(setdiff(profile$fallbacks$fun, expected_fallbacks), character())
    # A fallback may read a few arrays. Anything more would be a loop that downloads.
    read <- tapply(profile$fallbacks$values, profile$fallbacks$fun, max)
    # Where doubles are emulated, the engine moves a product to the CPU if that is quicker.
    is_emulated <- with(gpu_devices(), doubles[default]) == "emulated"
    moved <- with(profile$kernels, sum(bytes_read[is_emulated & kind == "transfer"]))
    expect_lt(profile$download_bytes - moved, 8 * (max(lengths(inputs)) / 2 + 3 * sum(read)))
  })
}

# Those that read values: a plain array that is indexed by, or assigned, one on the device; table().
programs_that_fall_back <- c("cox.R", "neighbours.R", "sampler.R")

for (path in list.files(test_path("programs"), full.names = TRUE)) {
  test_that(paste(basename(path), "gives base R's answer, unedited"), {
    skip_if_not(runs_all)
    code <- parse(path)[[1L]]
    in_base_r <- eval(code, unmasked_scope)
    inputs <- in_base_r$inputs()
    fallbacks <- counted("fallbacks", value <- do.call(eval(code, globalenv())$run, gpu(inputs)))
    expect_null(mismatch(as_r(value), do.call(in_base_r$run, inputs), 1e-8, 0))
    expect_identical(fallbacks > 0, basename(path) %in% programs_that_fall_back)
  })
}
