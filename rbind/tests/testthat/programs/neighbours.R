# Nearest neighbours, softmax regression and silhouettes, with a confusion table and an AUC.
list(
  inputs = function() {
    set.seed(1)
    y <- sample(3L, 900, replace = TRUE)
    list(x = matrix(rnorm(900 * 4), 900) + y, y = y, train = runif(900) < 0.7)
  },
  run = function(x, y, train) {
    x <- apply(x, 2, function(v) (v - min(v)) / diff(range(v)))
    known <- x[train, ]
    label <- y[train]
    votes <- apply(x[!train, ], 1, function(p) {
      nearest <- order(rowSums(sweep(known, 2, p)^2))[1:7]
      tabulate(label[nearest], 3)
    })
    guess <- apply(votes, 2, which.max)
    design <- cbind(1, known)
    target <- diag(3)[label, ]
    w <- matrix(0, ncol(design), 3)
    for (i in 1:20) {
      score <- design %*% w
      prob <- exp(score - apply(score, 1, max))
      prob <- prob / rowSums(prob)
      w <- w - 0.5 * (crossprod(design, prob - target) / nrow(design) + 0.01 * rbind(0, w[-1, ]))
    }
    first <- label == 1
    auc <- (sum(rank(prob[, 1])[first]) - choose(sum(first) + 1, 2)) / sum(first) / sum(!first)
    gaps <- t(rowsum(as.matrix(dist(known)), label) / tabulate(label))
    own <- gaps[cbind(seq_along(label), label)]
    gaps[col(gaps) == label] <- Inf
    other <- apply(gaps, 1, min)
    list(
      confusion = table(truth = y[!train], guess), w = w, auc = auc,
      loss = -mean(log(prob[cbind(seq_along(label), label)])),
      silhouette = tapply((other - own) / pmax(own, other), label, mean)
    )
  }
)
