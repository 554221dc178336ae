# Non-negative factorisation of counts with gaps, by multiplicative updates of the KL divergence.
list(
  inputs = function() {
    set.seed(1)
    v <- matrix(rpois(300 * 40, matrix(rexp(900), 300) %*% matrix(rexp(120), 3)), 300)
    v[sample(length(v), 500)] <- NA
    list(v = `colnames<-`(v, paste0("term", 1:40)), k = 3L)
  },
  run = function(v, k) {
    set.seed(2)
    seen <- !is.na(v)
    v[!seen] <- 0
    w <- matrix(runif(nrow(v) * k), ncol = k)
    h <- matrix(runif(k * ncol(v)), nrow = k)
    loss <- numeric(15)
    for (i in seq_along(loss)) {
      h <- h * crossprod(w, v / (w %*% h)) / crossprod(w, seen)
      w <- w * tcrossprod(v / (w %*% h), h) / tcrossprod(seen, h)
      fit <- w %*% h
      loss[i] <- sum((ifelse(v > 0, v * log(v / fit), 0) - v + fit)[seen])
    }
    h <- diag(colSums(w)) %*% h
    w <- prop.table(w, 2)
    list(
      w = w, h = round(h, 6), loss = loss, share = w / rowSums(w),
      top = apply(h, 1, function(r) order(r, decreasing = TRUE)[1:5]),
      sparsity = apply(w, 2, function(u) (sqrt(length(u)) - sum(u) / sqrt(sum(u^2))) / sqrt(299))
    )
  }
)
