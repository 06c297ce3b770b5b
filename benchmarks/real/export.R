# Rscript export.R CATALOGUE FOLDER [FILTER]
# Saves each prepared table as FOLDER/NAME/rows.f64, and lists them in FOLDER/tables.tsv.

most_rows <- 2500

# Some packages export their data sets, and others give them only to data().
load_table <- function(entry) {
  found <- tryCatch(
    getExportedValue(entry$package, entry$data_set),
    error = \(...) get(data(list = entry$data_set, package = entry$package, envir = environment()))
  )
  as.matrix(na.omit(as.data.frame(found)[entry$columns]))
}

# A column with ties is rounded, and its step is the commonest gap between its values.
jitter_column <- function(x) {
  if (!anyDuplicated(x)) return(x)
  gaps <- table(signif(diff(sort(unique(x))), 6))
  x + as.numeric(names(which.max(gaps))) * runif(length(x), -0.5, 0.5)
}

prepare <- function(rows) {
  set.seed(1) # the same with any filter
  head(apply(rows, 2, jitter_column)[sample(nrow(rows)), , drop = FALSE], most_rows)
}

export <- function(name, entry, folder, filter) {
  rows <- prepare(load_table(entry))
  group <- c("1-D", "2-D", "more")[min(ncol(rows), 3)]
  if (!grepl(filter, paste0(group, "/", name))) return(NULL)
  dir.create(file.path(folder, name), recursive = TRUE)
  writeBin(c(t(rows)), file.path(folder, name, "rows.f64"))
  credit <- paste0(entry$package, "::", entry$data_set)
  data.frame(table = name, d = ncol(rows), n = nrow(rows), group, source = credit)
}

arguments <- commandArgs(trailingOnly = TRUE)
source(arguments[1])
folder <- arguments[2]
filter <- c(arguments, "")[3]
index <- do.call(rbind, Map(export, names(catalogue), catalogue, folder, filter))
if (is.null(index)) stop("No table matches '", filter, "'.", call. = FALSE)
write.table(index, file.path(folder, "tables.tsv"), quote = FALSE, sep = "\t", row.names = FALSE)
