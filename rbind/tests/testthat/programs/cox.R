# Cox regression by Newton's method, a Kaplan-Meier curve and a concordance index.
list(
  inputs = function() {
    d <- na.omit(survival::lung[c("time", "status", "age", "sex", "ph.ecog", "wt.loss")])
    list(d = d)
  },
  run = function(d) {
    d <- d[order(d$time, decreasing = TRUE), ]
    x <- scale(as.matrix(d[, c("age", "sex", "ph.ecog", "wt.loss")]), scale = FALSE)
    dead <- d$status == 2
    last <- rank(-d$time, ties.method = "max")
    beta <- numeric(ncol(x))
    for (i in 1:5) {
      risk <- as.vector(exp(x %*% beta))
      s0 <- cumsum(risk)[last]
      xbar <- apply(risk * x, 2, cumsum)[last, ] / s0
      hazard <- rev(cumsum(rev(dead / s0)))[rank(-d$time, ties.method = "min")]
      info <- t(x) %*% (x * risk * hazard) - crossprod(xbar[dead, ])
      beta <- beta + solve(info, colSums((x - xbar)[dead, ]))
    }
    times <- sort(unique(d$time[dead]))
    deaths <- tabulate(match(d$time[dead], times))
    at_risk <- colSums(outer(d$time, times, ">="))
    usable <- outer(d$time, d$time, "<") & dead
    list(
      coef = cbind(beta, hr = exp(beta), se = sqrt(diag(solve(info)))),
      wald = pchisq(drop(beta %*% info %*% beta), length(beta), lower.tail = FALSE),
      km = cumprod(1 - deaths / at_risk), concordance = mean(outer(risk, risk, ">")[usable])
    )
  }
)
