# Rscript export.R FOLDER
# Saves each table's rows and axes under FOLDER/NAME, and lists the tables in FOLDER/tables.tsv.

set.seed(1)

# An axis is its kind (0 continuous, 1 integer, 2 categorical), its ends, and any point mass.
category <- function(x) {
  list(values = as.integer(factor(x)) - 1, axis = c(2, 0, nlevels(factor(x)) - 1, NaN))
}
count <- function(x) list(values = x, axis = c(1, 0, Inf, NaN))

# A rounded measurement is jittered over its step, and a missing one goes to the point mass.
measure <- function(x, step, lower = 0, mass = NaN) {
  x <- lower + abs(x + step * runif(length(x), -0.5, 0.5) - lower)
  list(values = replace(x, is.na(x), mass), axis = c(0, lower, Inf, mass))
}

tables <- list(
  TitanicSurvival = with(carData::TitanicSurvival, list(
    survived = category(survived), sex = category(sex), class = category(passengerClass),
    age = measure(age, 1, mass = -1)
  )),
  birthwt = with(MASS::birthwt, list(
    race = category(race), smoke = category(smoke), ui = category(ui), ptl = count(ptl),
    ftv = count(ftv), lwt = measure(lwt, 5), bwt = measure(bwt, 28)
  )),
  # The source imputes a wage for the women who have none. Here theirs is 0.
  Mroz = with(carData::Mroz, list(
    wc = category(wc), k5 = count(k5), k618 = count(k618), age = measure(age, 1),
    inc = measure(inc, 0.1, lower = -1),
    wage = measure(ifelse(lfp == "yes", exp(lwg), NA), 0.01, mass = 0)
  ))
)

export <- function(name, columns, folder) {
  rows <- sapply(columns, `[[`, "values")
  dir.create(file.path(folder, name), recursive = TRUE)
  writeBin(c(t(rows[sample(nrow(rows)), ])), file.path(folder, name, "rows.f64"))
  writeBin(c(sapply(columns, `[[`, "axis")), file.path(folder, name, "axes.f64"))
  data.frame(table = name, d = ncol(rows), n = nrow(rows), names = toString(names(columns)))
}

folder <- commandArgs(trailingOnly = TRUE)[1]
index <- do.call(rbind, Map(export, names(tables), tables, folder))
write.table(index, file.path(folder, "tables.tsv"), quote = FALSE, sep = "\t", row.names = FALSE)
