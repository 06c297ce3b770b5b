// estimate: the density of columns of a CSV file. The manual is docs/estimate.md.
#include <cerrno>
#include <cmath>
#include <concepts>
#include <cstring>
#include <fstream>
#include <iostream>
#include <new>
#include <optional>
#include <utility>

#include "checks.hpp"
#include "csv_writer.hpp"
#include "error.hpp"
#include "figure.hpp"
#include "flags.hpp"
#include "held_out.hpp"
#include "model.hpp"
#include "output_file.hpp"
#include "report.hpp"
#include "table.hpp"

namespace estimate {
namespace {

/// The grid or the draws that the flags ask for.
Table generate_points(const Flags& flags, const Model& model, std::vector<std::string> names) {
  Table points;
  points.names = std::move(names);
  points.extents = model.extents();
  points.values =
      flags.grid ? points_of(model.box(*flags.grid)) : model.draw(*flags.draws, flags.seed);
  points.complete.assign(static_cast<std::size_t>(points.values.rows()), true);
  return points;
}

Densities evaluate(const Flags& flags, const Model& model, const Table& points, Report& report) {
  Densities densities;
  if (flags.grid) {
    densities.pdf = model.pdf(model.box(*flags.grid));
  } else {
    densities.log_pdf = model.log_pdf(points.values);
    // Eigen's own exp does not underflow to 0.
    densities.pdf = densities.log_pdf.unaryExpr([](double x) { return std::exp(x); });
  }
  if (flags.outliers) densities.outlier_score = -model.leave_one_out_log_pdf();
  if (flags.clusters) {
    Clusters clusters = model.clusters(points.values);
    report.clusters(clusters);
    densities.cluster = std::move(clusters.numbers);
  }
  return densities;
}

/// Adds the band at the points, and returns it along the plot's curve, so that both share its fits.
Eigen::MatrixXd add_band(Densities& densities, const Model& model, const Eigen::MatrixXd& points,
                         const Eigen::MatrixXd& curve) {
  Eigen::MatrixXd both(points.rows() + curve.rows(), points.cols());
  both.topRows(points.rows()) = points;
  both.bottomRows(curve.rows()) = curve;
  const Eigen::MatrixXd band = model.band(both);
  densities.lower = band.col(0).head(points.rows());
  densities.upper = band.col(1).head(points.rows());
  return band.bottomRows(curve.rows());
}

std::optional<OutputFile> output_at(const std::filesystem::path& path) {
  if (path.empty()) return std::nullopt;
  return std::optional<OutputFile>(std::in_place, path);
}

/// Without a file, to standard output.
void write_result(const std::optional<OutputFile>& csv, const Table& points,
                  const Densities& densities, const Flags& flags) {
  std::ofstream file;
  if (csv) file.open(csv->draft(), std::ios::binary);
  std::ostream& out = csv ? file : std::cout;
  write_csv(out, points, densities, flags.fit.threads);
  if (!out) throw Error(fmt::format("cannot write the densities: {}", std::strerror(errno)));
}

void write_estimate(const OutputFile& saved, const Model& model) {
  std::ofstream file(saved.draft(), std::ios::binary);
  try {
    model.save(file);
  } catch (const std::ios_base::failure&) {
    throw Error(fmt::format("cannot write the estimate (--save): {}", std::strerror(errno)));
  }
}

void commit(const OutputFile& file, Report& report, std::string_view label,
            const std::filesystem::path& path) {
  file.commit();
  report.line(label, path.string());
}

/// Runs a step that the densities do not depend on, and reports it if it fails.
bool attempt(Report& report, std::string_view label, std::invocable auto step) {
  try {
    step();
    return true;
  } catch (const std::runtime_error& error) {
    report.line(label, fmt::format("not available: {}", error.what()));
    return false;
  }
}

void fit_and_evaluate(const Flags& flags, Report& report, ProgressMeter& meter) {
  const Table sample =
      read_sample(flags.input, flags.dialect, flags.columns, flags.weights, flags.extents);
  report.table("Sample", sample);
  check_dimension(flags, sample.values.cols());
  check_continuity(flags, sample);
  const bool is_discrete = any_discrete(sample.extents);
  std::optional<Table> others;  // the points, unless they are the sample's
  if (!flags.at.empty()) {
    others = read_points(flags.at, flags.at_dialect, sample);
    report.table("Points", *others);
  }
  const auto csv = output_at(flags.output);
  const auto png = output_at(sample.values.cols() <= 2 ? flags.plot : "");
  const auto saved = output_at(flags.save);

  const Fitter fit{flags.fit, meter};
  meter.start("fit");
  const std::unique_ptr<Model> model = fit.debiased(sample);
  report.model("SD-KDE", *model);

  std::unique_ptr<Model> baseline;
  attempt(report, "Silverman's KDE", [&] {
    baseline = fit.baseline(sample);
    report.model("Silverman's KDE", *baseline);
  });
  if ((baseline || is_discrete) && flags.held_out) {
    attempt(report, "Held out", [&] { report.held_out(held_out_log_likelihood(sample, fit)); });
  }

  meter.start("density");
  report.contours(*model, flags.contours);
  if (flags.grid || flags.draws) others = generate_points(flags, *model, sample.names);
  const Table& points = others ? *others : sample;
  Densities densities = evaluate(flags, *model, points, report);
  if (flags.outliers) report.outliers(sample, densities.outlier_score);

  Eigen::MatrixXd band;
  if (flags.band) {
    meter.start("band");
    const bool has_curve = png && baseline && model->dimension() == 1;
    band = add_band(densities, *model, points.values,
                    has_curve ? curve_points(sample, *model, *baseline)
                              : Eigen::MatrixXd(0, model->dimension()));
  }

  meter.start("plot");
  const bool drawn =
      png && attempt(report, "Plot", [&] {
        if (is_discrete) throw Error("it needs continuous columns");
        if (!baseline) throw Error("it needs Silverman's KDE");
        const auto& labels = flags.labels.empty() ? sample.names : flags.labels;
        if (!draw_figure(png->draft(), {sample, labels, flags.contours, *model, *baseline, band})) {
          throw Error("gnuplot is not installed");
        }
      });

  meter.clear();
  if (saved) write_estimate(*saved, *model);
  write_result(csv, points, densities, flags);
  if (csv) commit(*csv, report, "Density", flags.output);
  if (saved) commit(*saved, report, "Estimate", flags.save);
  if (drawn) commit(*png, report, "Plot", flags.plot);
}

/// A saved estimate has no names, so the file's columns are taken in order.
Table points_for_saved(const Flags& flags, const Model& model, Report& report) {
  const Eigen::Index columns = model.dimension();
  Table points;
  if (flags.input.empty()) {
    for (Eigen::Index j = 1; j <= columns; ++j) points.names.push_back(fmt::format("column_{}", j));
    return points;
  }
  points = read_points(flags.input, flags.dialect, flags.columns, model.extents());
  report.table("Points", points);
  if (points.values.cols() != columns) {
    throw Error(
        fmt::format("{} was fitted to {} column(s), but {} gives {}. Choose them with --columns, "
                    "in the order of the fit.",
                    flags.load.string(), columns, flags.input.string(), points.values.cols()));
  }
  return points;
}

void load_and_evaluate(const Flags& flags, Report& report, ProgressMeter& meter) {
  meter.start("density");
  const std::unique_ptr<Model> model = Fitter{flags.fit, meter}.load(flags.load);
  report.model("Loaded", *model);
  check_dimension(flags, model->dimension());
  Table points = points_for_saved(flags, *model, report);
  points.extents = model->extents();
  check_continuity(flags, points);
  const auto csv = output_at(flags.output);

  report.contours(*model, flags.contours);
  if (flags.grid || flags.draws) points = generate_points(flags, *model, points.names);
  const Densities densities = evaluate(flags, *model, points, report);
  meter.clear();
  write_result(csv, points, densities, flags);
  if (csv) commit(*csv, report, "Density", flags.output);
}

void run(const Flags& flags, ProgressMeter& meter) {
  check_paths(flags);
  Report report(flags.output.empty() ? std::cerr : std::cout, meter);
  (flags.load.empty() ? fit_and_evaluate : load_and_evaluate)(flags, report, meter);
}

}  // namespace
}  // namespace estimate

int main(int argc, char** argv) {
  const auto flags = estimate::parse_flags(argc, argv);
  if (const int* status = std::get_if<int>(&flags)) return *status;

  estimate::ProgressMeter meter;
  const auto fail = [&meter](std::string_view message) {
    meter.clear();
    std::cerr << "estimate: " << message << '\n';
    return 1;
  };
  try {
    estimate::run(std::get<estimate::Flags>(flags), meter);
    return 0;
  } catch (const std::bad_alloc&) {
    return fail("out of memory. Use fewer rows, columns or grid points.");
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}
