# S4 dispatches on a class, and ours hides "matrix" and "numeric", for which Matrix has its methods.
# Left alone, it refuses a gpu_array or recurses for ever. These methods hand it plain values.

# Those that take one of Matrix's objects and one of ours, in either order.
paired_generics <- c(
  "Ops", "%*%", "crossprod", "tcrossprod", "kronecker", "solve",
  "qr.coef", "qr.fitted", "qr.resid", "qr.qy", "qr.qty"
)

# Those that base R lacks, so that no S3 method of ours is their default.
lone_generics <- c(
  "band", "expm", "forceSymmetric", "isDiagonal", "isTriangular", "lu", "nnzero", "Schur",
  "skewpart", "symmpart", "tril", "triu"
)

matrix_classes <- c(
  "Matrix", "denseMatrix", "generalMatrix", "sparseMatrix", "CsparseMatrix", "RsparseMatrix",
  "TsparseMatrix", "dgCMatrix"
)

register_matrix_methods <- function(...) {
  # Our namespace is sealed by now, and S4 must write its tables somewhere.
  home <- list2env(list(.packageName = "anygpu"), parent = asNamespace("Matrix"))
  methods::setOldClass("gpu_array", where = home)
  again <- quote(dispatch_plain(.Generic, environment(), nargs()))
  register <- function(name, signatures, code = again) {
    generic <- methods::getGeneric(name, where = home)
    method <- as.function(c(formals(generic), code), asNamespace("anygpu"))
    for (signature in signatures) methods::setMethod(generic, signature, method, where = home)
  }
  ours <- "gpu_array"
  pairs <- list(c("Matrix", ours), c(ours, "Matrix"), c("MatrixFactorization", ours))
  indices <- list(c("Matrix", ours), c("Matrix", "ANY", ours), c("Matrix", ours, ours))
  for (name in paired_generics) register(name, pairs)
  for (name in lone_generics) register(name, ours)
  register("[", indices)
  register("[<-", c(indices, list(c("Matrix", "ANY", "ANY", ours))))
  for (class in matrix_classes) {
    register("coerce", list(c(ours, class)), bquote(methods::as(downloaded(from), .(class))))
  }
}

# Calls the generic again from a method's frame. callGeneric() would turn `x[i, ]` into `x[i]`.
dispatch_plain <- function(name, frame, count) {
  parameters <- names(formals(sys.function(sys.parent())))
  is_given <- vapply(parameters, function(p) !eval(call("missing", as.name(p)), frame), NA)
  for (p in setdiff(parameters[is_given], "...")) frame[[p]] <- downloaded(frame[[p]])
  is_leading <- cumsum(parameters == "...") == 0L
  named <- setdiff(parameters[is_given & !is_leading], "...")
  has_dots <- "..." %in% parameters[is_given]
  count <- count - length(named) - if (has_dots) eval(quote(...length()), frame) else 0L
  leading <- lapply(seq_len(max(count, which(is_given & is_leading))), function(k) {
    if (is_given[k]) as.name(parameters[k]) else substitute()
  })
  arguments <- c(leading, if (has_dots) quote(...), lapply(stats::setNames(nm = named), as.name))
  frame$.generic <- get(name, asNamespace("Matrix"))
  eval(as.call(c(quote(.generic), arguments)), frame)
}
