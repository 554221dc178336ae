# Runs an op of one of the families in src/rust/src/rules, with its options in the dots. The result
# has no attribute of the operands, and is NULL where the answer is left to base R.
operate <- function(.family, .op, .operands, ...) {
  checked(.Call(wrap__operate, .family, .op, .operands, list(...)))
}
