#' @include mask.R
NULL

# The mask of a d, p or q function. Its parameters are those of the original, but for `ncp`.
distribution <- function(name) {
  arguments <- formals(getExportedValue("stats", name))
  arguments <- arguments[names(arguments) != "ncp"]
  numbers <- setdiff(names(arguments), c("log", "lower.tail", "log.p"))
  # The gamma's rate is only a default for its scale. Given both, base R complains.
  has_both <- all(c("rate", "scale") %in% numbers)
  evaluation <- function(op, operands) {
    bquote(splice = TRUE, evaluate_distribution(
      .(op), list(..(lapply(operands, as.name))),
      ..(if (startsWith(name, "d")) expression(TRUE, log) else expression(lower.tail, log.p))
    ))
  }
  code <- if (has_both) {
    bquote(if (missing(scale) && is_half(rate)) {
      .(evaluation(paste0(name, "_by_rate"), setdiff(numbers, "scale")))
    } else if (missing(rate) || missing(scale)) {
      .(evaluation(name, setdiff(numbers, "rate")))
    })
  } else {
    evaluation(name, numbers)
  }
  mask(name, as.function(c(arguments, code)), "stats")
}

evaluate_distribution <- function(name, operands, lower, log) {
  if (is_flag(lower) && is_flag(log)) {
    recycling("distribution", name, operands, lower = lower, log = log)
  }
}

#' @rdname masks
#' @usage NULL
#' @export
dnorm <- distribution("dnorm")

#' @rdname masks
#' @usage NULL
#' @export
pnorm <- distribution("pnorm")

#' @rdname masks
#' @usage NULL
#' @export
qnorm <- distribution("qnorm")

#' @rdname masks
#' @usage NULL
#' @export
dlogis <- distribution("dlogis")

#' @rdname masks
#' @usage NULL
#' @export
plogis <- distribution("plogis")

#' @rdname masks
#' @usage NULL
#' @export
qlogis <- distribution("qlogis")

#' @rdname masks
#' @usage NULL
#' @export
dunif <- distribution("dunif")

#' @rdname masks
#' @usage NULL
#' @export
punif <- distribution("punif")

#' @rdname masks
#' @usage NULL
#' @export
qunif <- distribution("qunif")

#' @rdname masks
#' @usage NULL
#' @export
dexp <- distribution("dexp")

#' @rdname masks
#' @usage NULL
#' @export
pexp <- distribution("pexp")

#' @rdname masks
#' @usage NULL
#' @export
qexp <- distribution("qexp")

#' @rdname masks
#' @usage NULL
#' @export
dlnorm <- distribution("dlnorm")

#' @rdname masks
#' @usage NULL
#' @export
plnorm <- distribution("plnorm")

#' @rdname masks
#' @usage NULL
#' @export
qlnorm <- distribution("qlnorm")

#' @rdname masks
#' @usage NULL
#' @export
dgamma <- distribution("dgamma")

#' @rdname masks
#' @usage NULL
#' @export
pgamma <- distribution("pgamma")

#' @rdname masks
#' @usage NULL
#' @export
dchisq <- distribution("dchisq")

#' @rdname masks
#' @usage NULL
#' @export
pchisq <- distribution("pchisq")

#' @rdname masks
#' @usage NULL
#' @export
dbeta <- distribution("dbeta")

#' @rdname masks
#' @usage NULL
#' @export
pbeta <- distribution("pbeta")

#' @rdname masks
#' @usage NULL
#' @export
dt <- distribution("dt")

#' @rdname masks
#' @usage NULL
#' @export
pt <- distribution("pt")

#' @rdname masks
#' @usage NULL
#' @export
dbinom <- distribution("dbinom")

#' @rdname masks
#' @usage NULL
#' @export
pbinom <- distribution("pbinom")

#' @rdname masks
#' @usage NULL
#' @export
dpois <- distribution("dpois")

#' @rdname masks
#' @usage NULL
#' @export
ppois <- distribution("ppois")
