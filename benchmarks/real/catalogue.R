# The real tables: where each comes from, and which of its columns are used.

entry <- function(package, data_set, columns = TRUE) {
  list(package = package, data_set = data_set, columns = columns)
}

catalogue <- list(
  # One column.
  galaxies = entry("MASS", "galaxies"),
  air_temperature = entry("datasets", "nottem"),
  sunspots = entry("datasets", "sunspot.year"),
  sp500 = entry("MASS", "SP500"),
  cpu_speed = entry("MASS", "cpus", "perf"),
  nerve_currents = entry("boot", "paulsen"),
  river_height = entry("boot", "manaus"),
  body_mass = entry("survival", "nafld1", "bmi"),
  jobless_weeks = entry("ggplot2", "economics", "uempmed"),
  arsenic = entry("carData", "Wells", "arsenic"),
  family_income = entry("carData", "Mroz", "inc"),

  # Two.
  faithful = entry("datasets", "faithful"),
  ground_motion = entry("datasets", "attenu", c("dist", "accel")),
  motorcycle = entry("MASS", "mcycle"),
  urine = entry("MASS", "GAGurine"),
  boston_map = entry("mlbench", "BostonHousing2", c("lon", "lat")),
  brambles = entry("boot", "brambles", c("x", "y")),
  retirement = entry("boot", "channing", c("entry", "exit")),
  light_chains = entry("survival", "flchain", c("kappa", "lambda")),
  carat_price = entry("ggplot2", "diamonds", c("carat", "price")),
  wage_age = entry("carData", "SLID", c("wages", "age")),
  salaries = entry("carData", "Salaries", c("yrs.since.phd", "salary")),

  # More.
  schools = entry("MASS", "nlschools", c("lang", "IQ", "SES")),
  road_deaths = entry("datasets", "Seatbelts", c("front", "rear", "kms", "PetrolPrice")),
  quakes = entry("datasets", "quakes"),
  crabs = entry("MASS", "crabs", c("FL", "RW", "CL", "CW", "BD")),
  glass = entry("mlbench", "Glass", c("RI", "Na", "Al", "Si", "Ca")),
  liver = entry("survival", "pbcseq", c(
    "bili", "albumin", "alk.phos", "ast", "platelet", "protime"
  )),
  weather = entry("mlbench", "Ozone", c("V4", "V5", "V7", "V8", "V11", "V12")),
  counties = entry("ggplot2", "midwest", c(
    "popdensity", "percblack", "percasian", "perchsd", "percollege", "percprof",
    "percbelowpoverty", "percelderlypoverty"
  )),
  soils = entry("MASS", "gilgais", c("pH00", "pH30", "pH80", "e00", "e30", "e80", "c30", "c80")),
  vehicles = entry("mlbench", "Vehicle", 1:18),
  sonar = entry("mlbench", "Sonar", 1:30)
)
