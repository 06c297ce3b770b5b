#include "model.hpp"

#include <algorithm>
#include <cerrno>
#include <concepts>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <random>
#include <sdkde/sdkde.hpp>

#include "error.hpp"

namespace estimate {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

sdkde::Grid grid_of(const Box& box) { return {box.lower, box.upper, box.count}; }

sdkde::Axis axis_of(const Extent& extent) {
  if (extent.categorical) return sdkde::Axis::categorical(std::ssize(extent.labels));
  if (extent.integer) return sdkde::Axis::integer(extent.lower, extent.upper);
  const sdkde::Axis axis = extent.periodic ? sdkde::Axis::periodic(extent.lower, extent.upper)
                                           : sdkde::Axis::bounded(extent.lower, extent.upper);
  return extent.point_mass ? axis.with_point_mass(*extent.point_mass) : axis;
}

/// The labels follow the estimate in its file. One that the library saved has only their codes.
std::vector<Extent> read_extents(const sdkde::Density<>& kde, std::istream& file) {
  const bool has_labels = file.peek() != std::istream::traits_type::eof();
  std::vector<Extent> extents;
  for (Eigen::Index j = 0; j < kde.dimension(); ++j) {
    const sdkde::Axis axis = kde.support(j);
    Extent extent{axis.lower(),      axis.upper(),          axis.is_periodic(),
                  axis.is_integer(), axis.is_categorical(), axis.point_mass()};
    for (int code = 0; extent.categorical && code <= axis.upper(); ++code) {
      std::string label = std::to_string(code);
      if (has_labels && !(file >> std::quoted(label))) throw Error("its labels end too soon");
      extent.labels.push_back(std::move(label));
    }
    std::vector<std::string> sorted = extent.labels;
    std::ranges::sort(sorted);
    if (std::ranges::adjacent_find(sorted) != sorted.end()) throw Error("it has a label twice");
    extents.push_back(std::move(extent));
  }
  return extents;
}

sdkde::Sample sample_of(const Table& table) {
  const sdkde::Sample sample = table.weights.size() == 0
                                   ? sdkde::Sample(table.values)
                                   : sdkde::Sample(table.values, table.weights);
  std::vector<sdkde::Axis> axes;
  std::ranges::transform(table.extents, std::back_inserter(axes), axis_of);
  return std::ranges::all_of(axes, &sdkde::Axis::is_real) ? sample : sample.with_support(axes);
}

/// Puts the user's terms in place of the library's, and a column's name in place of its number.
std::string reword(std::string message, std::optional<Eigen::Index> column, const Table& table) {
  const auto replace = [&message](std::string_view from, std::string_view to) {
    const std::size_t at = message.find(from);
    if (at != std::string::npos) message.replace(at, from.size(), to);
  };
  replace("sdkde: ", "");
  replace(" of `sample`", "");
  replace("a FixedBandwidth", "--bandwidth");
  replace("confidence_band", "it");
  replace("make it categorical", "make it --categorical");
  replace("`tolerance`", "--tolerance");
  replace("`stream`", "the file");
  replace("what `save` wrote", "what --save wrote");
  replace(", opened as binary", "");
  replace(", and open files as binary", "");

  if (column && *column < std::ssize(table.names)) {
    replace(fmt::format("column {}", *column),
            "column " + quote(table.names[static_cast<std::size_t>(*column)]));
  }
  return message;
}

class Fitted final : public Model {
 public:
  Fitted(const sdkde::Density<>& kde, const Table& sample) : kde_(kde) {
    columns_.names = sample.names;
    columns_.extents = sample.extents;
    for (const auto& note : kde.diagnostics())
      notes_.push_back(reword(note.message, note.column, sample));
  }

  VectorXd log_pdf(const MatrixXd& points) const override { return kde_.log_pdf(points); }
  VectorXd pdf(const Box& box) const override { return kde_.pdf(grid_of(box)); }
  VectorXd leave_one_out_log_pdf() const override { return kde_.leave_one_out_log_pdf(); }
  double level(double mass) const override { return kde_.level(mass); }
  MatrixXd intervals(double mass) const override { return kde_.intervals(mass); }
  std::vector<MatrixXd> contours(double mass) const override { return kde_.contours(mass); }
  const std::vector<Extent>& extents() const override { return columns_.extents; }
  Eigen::Index dimension() const override { return kde_.dimension(); }
  std::vector<std::string> diagnostics() const override { return notes_; }
  MatrixXd bandwidth() const override { return kde_.bandwidth().matrix(); }

  Clusters clusters(const MatrixXd& points) const override {
    const sdkde::Clusters<> found = kde_.clusters();
    return {found.modes(), found.masses(), found.label(points).cast<double>().array() + 1};
  }

  MatrixXd band(const MatrixXd& points) const override {
    try {
      return kde_.confidence_band(points, band_confidence);
    } catch (const sdkde::InvalidInput& error) {
      fail("no --band: {}", reword(error.what(), error.column(), columns_));
    }
  }

  void save(std::ostream& out) const override {
    kde_.save(out);
    for (const Extent& extent : extents()) {
      for (const std::string& label : extent.labels) out << std::quoted(label) << '\n';
    }
    if (!out.flush()) throw std::ios_base::failure("cannot write the labels");
  }

  Box box(Eigen::Index count) const override {
    const sdkde::Grid grid = kde_.grid(count);
    return {grid.lower(), grid.upper(), count};
  }

  MatrixXd draw(Eigen::Index count, std::uint32_t seed) const override {
    std::mt19937_64 engine(seed);
    return kde_.draw(count, engine);
  }

 private:
  sdkde::Density<> kde_;
  Table columns_;  ///< with no rows
  std::vector<std::string> notes_;
};

sdkde::Options options_of(const Fitter& fitter) {
  sdkde::Options options;
  options.tolerance = fitter.flags.tolerance;
  options.threads = fitter.flags.threads.value_or(options.threads);
  options.progress = [&meter = fitter.meter](const sdkde::Progress& progress) {
    meter.update(progress.stage, progress.fraction);
    return true;
  };
  return options;
}

std::unique_ptr<Model> fit(const Table& table, std::invocable<sdkde::Sample> auto make) {
  try {
    return std::make_unique<Fitted>(make(sample_of(table)), table);
  } catch (const sdkde::InvalidInput& error) {
    throw Error(reword(error.what(), error.column(), table));
  }
}

}  // namespace

MatrixXd points_of(const Box& box) { return grid_of(box).points(); }

double wrap(double value, const Extent& extent) {
  return extent.periodic ? axis_of(extent).fold(value) : value;
}

std::unique_ptr<Model> Fitter::debiased(const Table& sample) const {
  return fit(sample, [&](const sdkde::Sample& x) {
    if (flags.bandwidth.empty()) return sdkde::SDKDE<>(x, options_of(*this));
    const Eigen::Map<const VectorXd> given(flags.bandwidth.data(), std::ssize(flags.bandwidth));
    const VectorXd widths = given.replicate(sample.values.cols() / given.size(), 1);
    return sdkde::SDKDE<>(x, sdkde::FixedBandwidth{widths}, options_of(*this));
  });
}

std::unique_ptr<Model> Fitter::baseline(const Table& sample) const {
  if (any_discrete(sample.extents)) throw Error("it needs continuous columns");
  return fit(sample, [&](const sdkde::Sample& x) {
    return sdkde::KDE<>(x, sdkde::Silverman{}, options_of(*this));
  });
}

std::unique_ptr<Model> Fitter::load(const std::filesystem::path& path) const {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  try {
    const sdkde::Density<> kde = sdkde::load(file, options_of(*this));
    Table columns;
    columns.extents = read_extents(kde, file);
    return std::make_unique<Fitted>(kde, columns);
  } catch (const Error& error) {
    fail("cannot load {}: {}", path.string(), error.what());
  } catch (const sdkde::InvalidInput& error) {
    throw Error(fmt::format("cannot load {}: {}", path.string(), reword(error.what(), {}, {})));
  }
}

}  // namespace estimate
