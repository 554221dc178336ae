max_source_bytes <- 2^20

# A kernel's source, from its text or its path: list(text, name, extension). The text is UTF-8, with
# no byte-order mark and with lines that end in "\n".
read_source <- function(src) {
  if (!is.character(src) || length(src) == 0L || anyNA(src)) {
    abort("`src` must be a kernel's text or the path of its file, not ", describe(src))
  }
  check_source_size(sum(nchar(src, "bytes")) + length(src) - 1, "`src`")
  # Every kernel has a body in braces.
  is_path <- length(src) == 1L && !grepl("[{\n]", src, useBytes = TRUE)
  if (!is_path) {
    is_marked <- Encoding(src) == "latin1"
    src[is_marked] <- enc2utf8(src[is_marked])
    bytes <- unlist(lapply(src, function(line) c(charToRaw("\n"), charToRaw(line))))[-1L]
    return(list(text = decode_source(bytes, "`src`"), name = "kernel", extension = ""))
  }
  if (file.access(src, 4L) != 0L || dir.exists(src)) {
    abort("`src` is no kernel, and no file that can be read: ", src)
  }
  check_source_size(file.size(src), src)
  text <- decode_source(readBin(src, "raw", file.size(src)), src)
  list(text = text, name = enc2utf8(basename(src)), extension = tolower(tools::file_ext(src)))
}

check_source_size <- function(bytes, what) {
  if (bytes > max_source_bytes) abort(what, " is longer than the limit of 1 MiB")
}

# Windows saves "Unicode" as UTF-16, and older editors save comments in Latin-1.
decode_source <- function(bytes, what) {
  if (paste(bytes[1:2], collapse = "") %in% c("fffe", "feff")) {
    bytes <- iconv(list(bytes), "UTF-16", "UTF-8", sub = "?", toRaw = TRUE)[[1L]]
  }
  if (any(bytes == 0L)) abort(what, " is not text: it has zero bytes in it; save it as UTF-8")
  text <- rawToChar(bytes)
  Encoding(text) <- if (validUTF8(text)) "UTF-8" else "latin1"
  gsub("\r\n?", "\n", sub("^\ufeff", "", enc2utf8(text)))
}
