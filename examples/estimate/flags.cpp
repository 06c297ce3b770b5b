#include "flags.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "cell.hpp"
#include "error.hpp"

namespace estimate {
namespace {

constexpr int usage_status = 2;
constexpr std::size_t most_contours = 5;

/// CLI11 would read 010 as octal, so it is handed the number without its zeros.
CLI::Validator whole_number() {
  const auto respell = [](std::string& text) -> std::string {
    const std::optional<double> number = to_number(text, '.');
    if (!number || *number != std::floor(*number)) return quote(text) + " is not a whole number";
    text = fmt::format("{:.0f}", *number);
    return "";
  };
  return {respell, ""};
}

/// COLUMN=LOW:HIGH. The name may hold either mark, and a bound may be left out.
ColumnExtent parse_extent(const std::string& flag, std::string_view text, bool periodic) {
  const auto mistake = [&](std::string_view fault) {
    return CLI::ValidationError(flag, fmt::format("{} {}", quote(text), fault));
  };
  const std::size_t equals = text.rfind('=');
  const std::size_t colon = text.find(':', equals);
  if (equals == 0 || colon == std::string_view::npos) {
    throw mistake("is not COLUMN=LOW:HIGH, such as angle=0:360");
  }
  const auto end = [&](std::string_view number, double open) {
    if (trim(number).empty()) return open;
    if (const auto value = to_number(number, '.')) return *value;
    throw mistake(fmt::format("has {} where a number belongs", quote(number)));
  };
  const Extent extent{end(text.substr(equals + 1, colon - equals - 1), Extent{}.lower),
                      end(text.substr(colon + 1), Extent{}.upper), periodic};
  if (extent.lower >= extent.upper) throw mistake("must have LOW below HIGH");
  if (periodic && std::isinf(extent.upper - extent.lower)) throw mistake("needs two finite ends");
  return {flag, std::string(text.substr(0, equals)), extent};
}

void add_extent_flag(CLI::App& app, Flags& flags, bool periodic, const std::string& help) {
  const std::string flag = periodic ? "--period" : "--bounds";
  const auto add = [&flags, flag, periodic](const std::vector<std::string>& texts) {
    for (const auto& text : texts) flags.extents.push_back(parse_extent(flag, text, periodic));
  };
  app.add_option_function<std::vector<std::string>>(flag, add, help)
      ->allow_extra_args(false)
      ->type_name("A=LOW:HIGH");
}

void add_kind_flag(CLI::App& app, Flags& flags, const std::string& flag, const Extent& kind,
                   const std::string& help) {
  const auto add = [&flags, flag, kind](const std::vector<std::string>& names) {
    for (const auto& name : names) flags.extents.push_back({flag, name, kind});
  };
  app.add_option_function<std::vector<std::string>>(flag, add, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B");
}

/// COLUMN=VALUE.
ColumnExtent parse_point_mass(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  const std::optional<double> value = to_number(text.substr(equals + 1), '.');
  if (equals == 0 || equals == std::string_view::npos || !value || std::isinf(*value)) {
    throw CLI::ValidationError("--point-mass",
                               quote(text) + " is not COLUMN=NUMBER, such as rain=0");
  }
  return {"--point-mass", std::string(text.substr(0, equals)), {.point_mass = value}};
}

std::vector<double> checked_masses(std::vector<double> masses) {
  if (masses.size() > most_contours ||
      !std::ranges::all_of(masses, [](double mass) { return mass > 0 && mass < 1; })) {
    throw CLI::ValidationError(
        "--contours",
        fmt::format("give up to {} masses between 0 and 1, such as 0.68,0.95", most_contours));
  }
  std::ranges::sort(masses);
  return masses;
}

void add_sample_flags(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Sample");
  app.add_option("file", flags.input, "Table with a sample a row, or - for standard input")
      ->type_name("FILE");
  app.add_option("-c,--columns", flags.columns, "Names or numbers (default: all with numbers)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B");
  app.add_option("-w,--weights", flags.weights, "Column of importance weights")->type_name("NAME");
  add_extent_flag(app, flags, false, "A column's bounds; one may be left out, as in mass=0:");
  add_extent_flag(app, flags, true, "The ends of a column that wraps round, as in angle=0:360");
  add_kind_flag(app, flags, "--integer", {.integer = true}, "Columns of whole numbers");
  add_kind_flag(app, flags, "--categorical", {.categorical = true},
                "Columns of labels, which may be text or numbers");
  app.add_option_function<std::vector<std::string>>(
         "--point-mass",
         [&flags](const std::vector<std::string>& texts) {
           for (const auto& text : texts) flags.extents.push_back(parse_point_mass(text));
         },
         "A value that has a probability of its own, as in rain=0")
      ->allow_extra_args(false)
      ->type_name("A=VALUE");
}

void add_dialect_flags(CLI::App& app, Dialect& dialect) {
  app.option_defaults()->group("File format");
  app.add_option_function<std::string>(
         "--separator",
         [&dialect](const std::string& name) {
           if (name != "tab" && name != "space" && name.size() != 1) {
             throw CLI::ValidationError("--separator",
                                        "give one character, or the word tab or space");
           }
           dialect.separator = name == "tab" ? '\t' : name == "space" ? ' ' : name.front();
         },
         "A character, 'tab' or 'space' (default: as in the file)")
      ->type_name("CHAR");
  auto* comma = app.add_flag_callback(
      "--decimal-comma", [&dialect] { dialect.decimal_mark = ','; }, "Numbers are written as 3,14");
  app.add_flag_callback(
         "--decimal-point", [&dialect] { dialect.decimal_mark = '.'; },
         "Numbers are written as 3.14")
      ->excludes(comma);
  auto* header = app.add_flag_callback(
      "--header", [&dialect] { dialect.header = true; }, "The first row names the columns");
  app.add_flag_callback(
         "--no-header", [&dialect] { dialect.header = false; }, "The first row is data")
      ->excludes(header);
  app.add_flag("--row-names", dialect.row_names, "Rows start with a label that the header lacks");
  auto* totals = app.add_flag_callback(
      "--totals", [&dialect] { dialect.totals = true; }, "Leave out a last row that sums the rest");
  app.add_flag_callback(
         "--no-totals", [&dialect] { dialect.totals = false; }, "Every row is data")
      ->excludes(totals);
  app.add_option("--skip", dialect.skip, "Lines above the table")->check(CLI::Range(0, 1'000'000));
}

void add_fit_flags(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Fit");
  app.add_option("-b,--bandwidth", flags.fit.bandwidth,
                 "The kernel's standard deviation, for all columns or for each")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("H,H");
  app.add_option("--tolerance", flags.fit.tolerance,
                 "Accuracy of the sums (default 1e-6; 0: full)");
  app.add_option("--threads", flags.fit.threads, "Threads (default: all)")
      ->check(CLI::Range(1, 1024));
  app.add_flag_callback(
      "--no-held-out", [&flags] { flags.held_out = false; }, "Skip the held-out log-likelihood");
}

void add_result_flags(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Results");
  auto* at = app.add_option("--at", flags.at, "Evaluate at this file's rows, not the sample's")
                 ->type_name("FILE");
  app.add_option("--at-skip", flags.at_dialect.skip, "Lines above the table in that file")
      ->check(CLI::Range(0, 1'000'000))
      ->needs(at);
  auto* grid = app.add_option("-g,--grid", flags.grid,
                              "Evaluate on a grid with this many points on each axis")
                   ->excludes(at);
  auto* draws =
      app.add_option("--draws", flags.draws, "Evaluate at this many random draws from the estimate")
          ->excludes(at, grid);
  app.add_option("--seed", flags.seed, "The seed of the draws (default 0)")->needs(draws);
  app.add_flag("--outliers", flags.outliers, "Score each row by how little the others predict it")
      ->excludes(at, grid, draws);
  app.add_option_function<std::vector<double>>(
         "--contours",
         [&flags](const std::vector<double>& masses) { flags.contours = checked_masses(masses); },
         "Masses of credible regions, such as 0.68,0.95")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("P,P");
  app.add_flag("--clusters", flags.clusters, "Report the modes, and give each row its cluster");
  app.add_flag("--band", flags.band, "Add a 95% confidence band, at the cost of 24 more fits");
  app.add_option("-o,--output", flags.output,
                 "CSV file, or - for standard output (default: output/NAME-density.csv)")
      ->type_name("FILE");
  auto* plot = app.add_option("-p,--plot", flags.plot, "PNG file (default: beside the output)")
                   ->type_name("FILE");
  app.add_option("--labels", flags.labels, "The plot's axis labels (default: the columns' names)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("X,Y");
  app.add_flag("--no-plot")->description("Draw nothing")->excludes(plot);
}

void add_storage_flags(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Saved estimates");
  app.add_option("--save", flags.save, "Keep the estimate in this file")->type_name("FILE");
  app.add_option("--load", flags.load, "Evaluate a saved estimate, with no fit and no plot")
      ->type_name("FILE")
      ->excludes("--weights", "--bounds", "--period", "--integer", "--categorical", "--point-mass",
                 "--bandwidth", "--at", "--outliers", "--plot", "--labels", "--save");
}

void require_input(const Flags& flags) {
  if (flags.input == "-" && flags.at == "-") {
    throw CLI::ValidationError("--at", "standard input already holds the sample");
  }
  if (flags.band && !flags.load.empty()) {
    throw CLI::ValidationError("--band", "it fits halves of the sample, and --load fits nothing");
  }
  if (!flags.input.empty()) return;
  if (flags.load.empty()) throw CLI::RequiredError("A CSV file");
  if (!flags.columns.empty()) throw CLI::RequiresError("--columns", "a CSV file");
  if (!flags.grid && !flags.draws) {
    throw CLI::RequiresError("--load", "a CSV file, --grid or --draws");
  }
}

void fill_in_defaults(const CLI::App& app, Flags& flags) {
  const auto at_skip = flags.at_dialect.skip;
  flags.at_dialect = flags.dialect;
  flags.at_dialect.skip = at_skip;
  flags.at_dialect.skip_flag = "--at-skip";

  if (flags.output.empty()) {
    const std::filesystem::path& source = flags.input.empty() ? flags.load : flags.input;
    flags.output = "output" / (source == "-" ? "stdin" : source.stem());
    flags.output += flags.draws ? "-draws.csv" : "-density.csv";
  }
  if (flags.output == "-") flags.output.clear();

  flags.plot_required = !flags.plot.empty();
  if (flags.plot.empty() && !flags.output.empty() && flags.load.empty() &&
      app.count("--no-plot") == 0) {
    flags.plot = std::filesystem::path(flags.output).replace_extension(".png");
  }
}

}  // namespace

std::variant<Flags, int> parse_flags(int argc, const char* const* argv) {
  CLI::App app("Estimates the density of columns of a CSV file by score-debiased KDE.", "estimate");
  Flags flags;
  add_sample_flags(app, flags);
  add_result_flags(app, flags);
  add_fit_flags(app, flags);
  add_storage_flags(app, flags);
  add_dialect_flags(app, flags.dialect);
  for (const char* flag : {"--grid", "--draws", "--seed", "--threads", "--skip", "--at-skip"}) {
    app.get_option(flag)->transform(whole_number());
  }
  try {
    app.parse(argc, argv);
    require_input(flags);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : usage_status;
  }
  fill_in_defaults(app, flags);
  return flags;
}

}  // namespace estimate
