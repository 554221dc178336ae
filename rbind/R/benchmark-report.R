#' @rdname gpu_benchmark
#' @export
summary.gpu_benchmark <- function(object, ...) {
  keys <- c("device", "work", "dtype", "transfers")
  timings <- object[order(object$size), ]
  of_series <- function(rows) {
    last <- nrow(rows)
    pays_from <- rows$size[max(0L, which(rows$speed_up <= 1)) + 1L][last > 0L]
    data.frame(rows[last, keys], pays_from, largest = rows$size[last], rows[last, ]["speed_up"])
  }
  in_order <- lapply(timings[rev(keys)], function(key) factor(key, unique(key)))
  # The empty one gives the result its columns when nothing was timed.
  series <- c(list(timings[0L, ]), split(timings, in_order, drop = TRUE))
  `row.names<-`(do.call(rbind, lapply(series, of_series)), NULL)
}

# A part of the table is no longer a report.
#' @export
`[.gpu_benchmark` <- function(x, ...) structure(x, devices = NULL, class = "data.frame")[...]

#' @rdname gpu_benchmark
#' @export
print.gpu_benchmark <- function(x, ...) {
  if (nrow(x) == 0L) {
    writeLines("Nothing was timed; allow more `seconds`.")
    return(invisible(x))
  }
  found <- summary(x)
  writeLines(c(
    "The number of elements from which a device beats base R,",
    sprintf("and in brackets its speed-up at %s.", with_commas(max(x$size))),
    if (any(found$largest < max(x$size))) "A * marks one at a smaller size; see summary()."
  ))
  for (name in unique(found$device)) {
    own <- found[found$device == name, ]
    writeLines(c("", sprintf("%s (%s)", name, attr(x, "devices")[[name]])))
    print(break_even_table(own, max(x$size)), quote = FALSE, right = TRUE)
    writeLines(strwrap(vapply(unique(own$dtype), verdict, "", own), exdent = 2L))
  }
  invisible(x)
}

break_even_table <- function(found, largest) {
  from <- ifelse(is.na(found$pays_from), "no", with_commas(found$pays_from))
  speed_ups <- vapply(signif(found$speed_up, 2L), format, "")
  cells <- sprintf("%s (%sx%s)", from, speed_ups, ifelse(found$largest < largest, "*", ""))
  columns <- paste0(found$dtype, ifelse(found$transfers, " + transfers", ""))
  labels <- list(unique(found$work), unique(columns))
  shown <- matrix("", length(labels[[1L]]), length(labels[[2L]]), dimnames = labels)
  replace(shown, cbind(found$work, columns), cells)
}

verdict <- function(dtype, found) {
  found <- found[found$dtype == dtype & !found$transfers, ]
  pays <- !is.na(found$pays_from)
  if (!any(pays)) {
    return(sprintf("In %s it does not pay at these sizes.", dtype))
  }
  sprintf(
    "In %s it pays from %s elements that stay on it%s.", dtype,
    with_commas(max(found$pays_from[pays])),
    if (all(pays)) "" else paste0(", but not for ", toString(found$work[!pays]))
  )
}

#' @rdname gpu_benchmark
#' @export
plot.gpu_benchmark <- function(x, ...) {
  if (nrow(x) == 0L) abort("nothing was timed; allow more `seconds`")
  devices <- unique(x$device)
  colours <- grDevices::palette.colors(NULL, "Okabe-Ito")[c(6L, 7L, 4L, 8L, 2L, 3L)]
  colours <- stats::setNames(rep_len(colours, length(devices)), devices)
  symbols <- c(f64 = 16L, f32 = 2L)
  kinds <- unique(x$work)
  earlier <- graphics::par(
    mfrow = grDevices::n2mfrow(length(kinds)), mar = c(3.2, 4.2, 2, 1), mgp = c(2, 0.6, 0),
    oma = c(max(length(devices), 2) + 1, 0, 0, 0), las = 1, bty = "l", tcl = -0.3
  )
  on.exit(graphics::par(earlier))
  for (kind in kinds) {
    speed_up_panel(kind, range(x$size), range(x$speed_up, 1))
    own <- x[x$work == kind, ]
    for (rows in split(own, own[c("device", "dtype", "transfers")], drop = TRUE)) {
      graphics::lines(rows$size, rows$speed_up,
        type = "o", col = colours[[rows$device[1L]]], pch = symbols[[rows$dtype[1L]]],
        lty = if (rows$transfers[1L]) 3L else 1L, lwd = 1.5
      )
    }
  }
  graphics::par(fig = c(0, 1, 0, 1), oma = rep(0, 4L), mar = c(0.3, 1, 0, 1), new = TRUE)
  graphics::plot.new()
  described <- strtrim(paste0(devices, ": ", attr(x, "devices")[devices]), 45L)
  graphics::legend("bottomleft", described, fill = colours, border = NA, bty = "n")
  graphics::legend("bottomright", c(names(symbols), "on the device", "with transfers"),
    pch = c(symbols, NA, NA), lty = c(NA, NA, 1L, 3L), lwd = 1.5, ncol = 2L, bty = "n"
  )
  invisible(x)
}

speed_up_panel <- function(title, sizes, speed_ups) {
  graphics::plot.new()
  graphics::plot.window(sizes, speed_ups, log = "xy")
  graphics::rect(1e-3, 1e-12, 1e12, 1, col = "grey94", border = NA)
  graphics::abline(h = 1, col = "grey50")
  powers <- 0:10
  graphics::axis(1L, 10^powers, as.expression(lapply(powers, function(k) bquote(10^.(k + 0)))))
  ticks <- graphics::axTicks(2L)
  graphics::axis(2L, ticks, vapply(ticks, with_commas, ""))
  graphics::box()
  graphics::title(title, xlab = "Elements")
  graphics::title(ylab = "Speed-up over base R", line = 3)
}

with_commas <- function(x) format(x, big.mark = ",", scientific = FALSE, trim = TRUE)
