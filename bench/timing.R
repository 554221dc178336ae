seconds_taken <- function(call) {
  start <- unclass(Sys.time())
  call()
  unclass(Sys.time()) - start
}

# As in peers.py: a first call, a quarter second of warming up, then half a second of timing.
median_milliseconds <- function(call) {
  times <- function(seconds) {
    found <- numeric()
    while (sum(found) < seconds || length(found) < 5L) {
      found[length(found) + 1L] <- seconds_taken(call)
    }
    found
  }
  call()
  times(0.25)
  1000 * median(times(0.5))
}
