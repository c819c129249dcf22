# Simulates data.csv, and writes what R makes of formulas.txt and expressions.txt.
# Usage, in this folder: Rscript make.R
library(splines)
invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
set.seed(1)
n <- 24
d <- data.frame(
  y = round(rexp(n) + 1, 2), x = round(runif(n, 1, 20), 1), z = round(rnorm(n), 2), gaps = replace(sample(n), c(3, 7), NA),
  a = sample(rep(c("p", "q", "r"), 8)), b = sample(rep(c("no", "yes"), 12)), h = replace(sample(rep(c("u", "v"), 12)), 5, NA),
  o = sample(rep(1:6, 4)), flag = runif(n) > 0.5, dose = sample(rep(c(0.5, 1, 10), 8)), ties = pmax(sample(n) - 12, 0),
  day = as.Date("2020-01-01") + sample(90, n), Solar.R = sample(300, n), T = sample(n)
)
d[["body mass (kg)"]] <- sample(50:99, n)
d[["größe"]] <- sample(150:199, n)
write.csv(d, "data.csv", row.names = FALSE)
d[c("a", "b", "h")] <- lapply(d[c("a", "b", "h")], factor)
d$o <- ordered(d$o)

# A column stands as one sum, with a different weight on each row.
sums <- function(m) sprintf("%.13g", colSums(m * sin(seq_len(nrow(m)))))
line <- function(...) paste(c(...), collapse = "\t")
writeLines(vapply(readLines("formulas.txt", encoding = "UTF-8"), function(text) {
  frame <- model.frame(as.formula(text), d, drop.unused.levels = TRUE)
  m <- model.matrix(terms(frame), frame)
  line(text, nrow(m), rbind(colnames(m), attr(m, "assign"), sums(m)))
}, ""), "formulas.tsv")
writeLines(vapply(readLines("expressions.txt"), function(text) {
  value <- eval(str2lang(text), d[1:8, ])
  line(text, rep_len(if (is.numeric(value)) sprintf("%.13g", value) else as.character(value), 8))
}, ""), "expressions.tsv")
