# Writes workspace.RData and doses.rds, which test_formats.py reads. Usage: Rscript workspace.R
visits <- data.frame(
  weight = c(70.5, NA, 81.25), count = c(1L, 2L, NA), smoker = c(TRUE, NA, FALSE), site = c("Zürich", NA, "aarau"),
  dose = factor(c("low", "high", NA), c("low", "high", "unused")), stage = ordered(c("II", "I", "II"), c("II", "I")),
  day = as.Date(c("1970-01-11", NA, "2024-03-01")), moment = as.POSIXct("1970-01-02 12:00", tz = "UTC"),
  row.names = c("ann", "bo", "cy")
)
visits$sex <- haven::labelled(c(2, 1, 2), c(male = 1, female = 2), label = "Sex at birth")
visits$nested <- list(1, 2:3, "a")
doses <- data.frame(mg = 1:5, response = c(2, 4, 5, 4, 6))
fit <- lm(response ~ mg, doses)
double <- function(x) 2 * x
save(visits, doses, fit, double, file = "workspace.RData")
saveRDS(doses, "doses.rds", compress = "xz", version = 2)
