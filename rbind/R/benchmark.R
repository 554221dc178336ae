#' Time your devices against base R
#'
#' Times four kinds of work at growing sizes, in base R and on each device in `"f64"` and `"f32"`,
#' and says from which size each device is the faster.
#'
#' The work is `exp(-a*a/2)*b + sqrt(abs(a*b)) - 1`, `sum((a - b)^2)`, the product of two square
#' matrices, and `sort()`. Each is timed with its inputs and result staying on the device, as in the
#' middle of a program, and with both transfers, as for a lone call. Base R works in doubles. No
#' time includes compiling. Work that does not fit is left out, and so is work that would overrun
#' `seconds`, judging by the size before it.
#'
#' @param devices Names from [gpu_devices()]. By default, the CPU and every hardware GPU.
#' @param sizes The numbers of elements in an input.
#' @param seconds About the most that the whole should take.
#' @param progress Whether to show progress, as messages.
#' @param x,object A result of `gpu_benchmark()`.
#' @param ... Ignored.
#' @return A data frame with a row for each timing: its `work`, `size`, `device`, `dtype`, whether
#'   it includes `transfers`, its `seconds`, and its `speed_up` over base R.
#'
#'   `summary()` has a row for each series of sizes. `pays_from` is the size from which the device
#'   was always the faster, or `NA`, and `speed_up` is that at the `largest` size that was timed.
#' @examples
#' timings <- gpu_benchmark("cpu", sizes = c(1e3, 1e4), seconds = 1)
#' timings
#' summary(timings)
#' plot(timings)
#' @export
gpu_benchmark <- function(devices = NULL, sizes = 10^(3:7), seconds = 45, progress = TRUE) {
  devices <- benchmark_devices(devices)
  if (length(sizes) == 0L || !are_whole(sizes, 1, .Machine$integer.max)) {
    abort("`sizes` must be whole numbers from 1 to ", .Machine$integer.max)
  }
  if (check_number(seconds) <= 0) abort("`seconds` must be more than 0")
  check_flag(progress)
  series <- expand.grid(
    transfers = c(FALSE, TRUE), dtype = c("f64", "f32"), device = names(devices),
    stringsAsFactors = FALSE
  )[3:1]
  sizes <- sort(unique(sizes))
  steps <- expand.grid(work = names(benchmark_work), size = sizes, stringsAsFactors = FALSE)
  clock <- benchmark_clock(seconds, nrow(steps) * (nrow(series) + 1L))
  rows <- lapply(seq_len(nrow(steps)), function(k) {
    if (progress) {
      step <- sprintf("%s of %s", steps$work[k], with_commas(steps$size[k]))
      message(sprintf("\r[%2d/%d] %-40s", k, nrow(steps), step), appendLF = k == nrow(steps))
    }
    time_step(steps$work[k], steps$size[k], series, clock)
  })
  timings <- do.call(rbind, rows)
  timings <- `row.names<-`(timings[!is.na(timings$speed_up), ], NULL)
  structure(timings, devices = devices, class = c("gpu_benchmark", "data.frame"))
}

# The time of each grows as the size does to the power `growth`.
benchmark_work <- list(
  elementwise = list(growth = 1, f = function(a, b) exp(-a * a / 2) * b + sqrt(abs(a * b)) - 1),
  sum = list(growth = 1, f = function(a, b) sum((a - b)^2)),
  product = list(growth = 1.5, f = function(a, b) a %*% b),
  sort = list(growth = 1.1, f = function(a) sort(a))
)

# Their descriptions, by name.
benchmark_devices <- function(devices) {
  listed <- gpu_devices()
  if (is.null(devices)) devices <- listed$device[!listed$software]
  if (!is.character(devices) || length(devices) == 0L || anyNA(devices)) {
    abort("`devices` must be names of devices, not ", describe(devices))
  }
  found <- unique(vapply(devices, function(name) device(gpu(0, "f32", name)), ""))
  stats::setNames(listed$description[match(found, listed$device)], found)
}

time_step <- function(work, size, series, clock) {
  f <- benchmark_work[[work]]$f
  amount <- size^benchmark_work[[work]]$growth
  # Evenly spread and out of order, and R's random numbers are left alone.
  input <- function(step) {
    side <- round(sqrt(size))
    values <- (step * seq_len(if (work == "product") side^2 else size)) %% 1
    if (work == "product") matrix(values, side) else values
  }
  delayedAssign("inputs", lapply(sqrt(2:3)[seq_along(formals(f))], input))
  base <- clock(work, amount, function() function() do.call(f, inputs))
  on_device <- function(device, dtype, transfers) {
    placed <- function() gpu(inputs, dtype, device)
    prepare <- function() {
      arrays <- if (!transfers) gpu_eval(placed())
      function() if (transfers) as_r(do.call(f, placed())) else gpu_eval(do.call(f, arrays))
    }
    if (is.na(base)) NA_real_ else clock(paste(work, device, dtype, transfers), amount, prepare)
  }
  seconds <- unname(mapply(on_device, series$device, series$dtype, series$transfers))
  data.frame(work, size, series, seconds, speed_up = base / seconds)
}

# A function that times the call which `prepare` returns, or gives NA. What the last, smaller call
# of a series took says whether this one fits in the time that is left.
benchmark_clock <- function(seconds, count) {
  end <- seconds_now() + seconds
  patience <- min(0.1, seconds / count / 4)
  rates <- list()
  function(series, amount, prepare) {
    left <- end - seconds_now()
    if (left <= 0 || isTRUE(rates[[series]] * amount > left / 8)) {
      return(NA_real_)
    }
    taken <- tryCatch(
      typical_seconds(prepare(), patience, max(patience, min(0.6, left / 40))),
      anygpu_error = function(error) {
        if (is.null(rates[[series]])) stop(error)
        NA_real_
      }
    )
    rates[[series]] <<- if (is.na(taken)) Inf else taken / amount
    taken
  }
}

seconds_now <- function() unclass(Sys.time())

# After a call that compiles. Calls are timed in rounds, since a clock may tick only milliseconds.
# Until R has collected some results each needs fresh memory, which is slow, and a longer program
# would not. So such rounds do not count, and others are awaited for up to `most` seconds.
typical_seconds <- function(call, patience, most) {
  bytes_held <- function() sum(unlist(gpu_stats()[c("bytes_in_use", "bytes_pooled")]))
  call()
  rounds <- settled <- numeric()
  begun <- seconds_now()
  repeat {
    held <- bytes_held()
    start <- seconds_now()
    calls <- 0
    while (calls == 0 || seconds_now() - start < 0.005) {
      call()
      calls <- calls + 1
    }
    taken <- (seconds_now() - start) / calls
    rounds <- c(rounds, taken)
    if (bytes_held() <= held) settled <- c(settled, taken)
    if (seconds_now() - begun > if (length(settled) < 3L) most else patience) break
  }
  if (length(settled) < 3L) min(rounds) else median(settled)
}
