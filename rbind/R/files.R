#' Save and load NumPy and safetensors files
#'
#' R's `x[i, j]` is the file's `a[i-1, j-1]`. The files keep dtypes and shapes, and no labels. If a
#' save fails, a file that was there is as it was.
#'
#' Their bools and integers have no `NA`, so saving one is an error; cast to `"f64"` first. An
#' `"i32"` array that holds -2147483648, which R would take for `NA`, loads as `"i64"`.
#'
#' @inheritParams gpu
#' @param arrays An array, or a list of them, on a device or plain. One without a name is called
#'   `arr_0`, `arr_1` and so on, by its place.
#' @param path To save, it ends in `.npy` (one array), `.npz` or `.safetensors`.
#' @return `gpu_save()`: `path`, invisibly. `gpu_load()`: the `gpu_array` in a `.npy` file, or else
#'   a named list of them, in the file's order.
#' @examples
#' path <- tempfile(fileext = ".safetensors")
#' gpu_save(list(weights = gpu(diag(2), "bf16"), steps = 10L), path)
#' gpu_load(path)
#' @export
gpu_save <- function(arrays, path) {
  file <- path.expand(check_name(path, "path"))
  if (!is.list(arrays) || is.object(arrays)) arrays <- list(arrays)
  for (x in arrays) check_operand(x, "arrays")
  names <- sprintf("arr_%d", seq_along(arrays) - 1L)
  is_named <- which(!is.na(names(arrays)) & nzchar(names(arrays)))
  names[is_named] <- vapply(names(arrays)[is_named], check_name, "", "names(arrays)")
  checked(.Call(wrap__save, file, names, arrays))
  invisible(path)
}

#' @rdname gpu_save
#' @export
gpu_load <- function(path, device = NULL) {
  device <- check_name(if (is.null(device)) "default" else device, "device")
  loaded <- checked(.Call(wrap__load, path.expand(check_name(path, "path")), device))
  if (identical(loaded$names, "")) loaded$arrays[[1L]] else `names<-`(loaded$arrays, loaded$names)
}
