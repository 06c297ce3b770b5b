#pragma once

#include "../statistics/quantile.hpp"
#include "../statistics/subsample.hpp"
#include "domain.hpp"
#include "edge.hpp"
#include "images.hpp"

namespace sdkde::detail {

/// Each row's distance from one bound, in the axis' working coordinate.
inline Sample distances_from(const AxisMap& map, bool upper, const Sample& column) {
  const double bound = upper ? map.axis.upper() : map.axis.lower();
  MatrixXd distances = column.points();
  for (double& x : distances.col(0)) x = std::abs(map.forward(x).value - bound);
  return column.moved_to(std::move(distances));
}

/// A density that dies out only at the bound itself has a corner there. A bend that is nearly a
/// logarithm opens that into a tail.
inline void open_soft_end(AxisMap& map, bool upper, const Sample& column) {
  const Sample distances = distances_from(map, upper, column);
  const double quartile = Quantiles(distances, 0)(0.25);
  if (distances.lower()[0] < quartile / 8)
    map.bends.push_back({upper, -std::min(200 / quartile, Edge(distances).steepest())});
}

/// Whether under 1% of the weight lies within a fifth of the interquartile range of the bound.
inline bool is_remote(double bound, const Sample& column) {
  const double near = Quantiles(column, 0).interquartile_range() / 5;
  double share = 0;
  for (Index i = 0; i < column.size(); ++i)
    share += std::abs(column.points()(i) - bound) <= near ? column.weight(i) : 0;
  return share < 0.01;
}

/// Finds the hard ends. Then it bends the soft ones, and the hard ones for as long as a bend at one
/// tilts the other. A bend curves the axis' correlations, which a remote bound is not worth.
inline void fit_bounds(AxisMap& map, const Sample& column, bool may_bend, bool is_alone) {
  const auto edge = [&](bool upper) { return Edge(distances_from(map, upper, column)); };
  const auto matters = [&](double bound) {
    return std::isfinite(bound) && (is_alone || !is_remote(bound, column));
  };
  const bool has_lower = matters(map.axis.lower());
  const bool has_upper = matters(map.axis.upper());
  map.hard_lower = has_lower && edge(false).is_hard();
  map.hard_upper = has_upper && edge(true).is_hard();
  if (!may_bend) return;
  if (has_lower && !map.hard_lower) open_soft_end(map, false, column);
  if (has_upper && !map.hard_upper) open_soft_end(map, true, column);
  for (int pass = 0; pass < (map.hard_lower && map.hard_upper ? 2 : 1); ++pass) {
    for (const bool upper : {false, true}) {
      if (!(upper ? map.hard_upper : map.hard_lower)) continue;
      const Edge end = edge(upper);
      if (const std::optional<double> slope = end.slope())
        map.bends.push_back({upper, std::clamp(*slope, -end.steepest(), end.steepest())});
    }
  }
}

/// Puts the seam in the widest gap. It is hard unless that gap is far wider than even rows leave.
inline void fit_seam(AxisMap& map, const Sample& column, bool may_turn) {
  VectorXd values = thin(column, 4096).points();
  for (double& value : values) value = map.axis.fold(value);
  values = SortedValues(values).values;
  const double period = map.axis.length();
  double gap = values[0] + period - values[values.size() - 1];
  double seam = values[0] - gap / 2;
  for (Index i = 1; may_turn && i < values.size(); ++i) {
    if (values[i] - values[i - 1] <= gap) continue;
    gap = values[i] - values[i - 1];
    seam = values[i] - gap / 2;
  }
  if (may_turn) map.axis = Axis::periodic(seam, seam + period);
  const auto distinct =
      static_cast<double>(std::unique(values.begin(), values.end()) - values.begin());
  const double by_chance = (std::log(distinct) + 3) / distinct;  // in one sample of twenty
  map.hard_lower = map.hard_upper =
      gap / period < std::max(by_chance, std::min(0.3, 60 / distinct));
}

SDKDE_COMPILED Domain Domain::of(const Sample& sample, Freedom freedom) {
  if (sample.support().empty()) return {};
  const Sample few = thin(sample, 16384);
  std::vector<AxisMap> maps;
  for (const Axis& axis : sample.support()) {
    const Sample column = few.moved_to(few.points().col(std::ssize(maps)));
    AxisMap& map = maps.emplace_back(AxisMap{axis});
    axis.is_periodic() ? fit_seam(map, column, freedom.turn)
                       : fit_bounds(map, column, freedom.bend, sample.dimension() == 1);
  }
  return Domain(std::move(maps));
}

SDKDE_COMPILED Domain Domain::unbent() const {
  Domain plain = *this;
  for (AxisMap& map : plain.maps_) map.bends.clear();
  return plain;
}

SDKDE_COMPILED Domain Domain::hard_part() const {
  std::vector<AxisMap> maps;
  for (const AxisMap& map : maps_)
    maps.push_back({map.hard_part(), {}, map.hard_lower, map.hard_upper});
  return Domain(std::move(maps));
}

SDKDE_COMPILED Domain Domain::with_axes(const std::vector<Axis>& axes) const {
  Domain turned = *this;
  for (std::size_t j = 0; j < maps_.size(); ++j) turned.maps_[j].axis = axes[j];
  return turned;
}

SDKDE_COMPILED Sample Domain::to_working(const Sample& sample, const Job& job) const {
  if (!is_bent()) return folded(sample.with_support({}));
  MatrixXd points(sample.size(), sample.dimension());
  job.for_each_run(sample.size(), 1 << 14, [&](Index first, Index count) {
    for (Index j = 0; j < points.cols(); ++j) {
      for (Index i = first; i < first + count; ++i)
        points(i, j) = maps_[to_size(j)].forward(sample.points()(i, j)).value;
    }
  });
  return sample.moved_to(std::move(points));
}

SDKDE_COMPILED void Domain::to_user(Rows points) const {
  for (Index j = 0; j < std::ssize(maps_); ++j) {
    for (double& value : points.col(j)) value = maps_[to_size(j)].backward(value);
  }
}

SDKDE_COMPILED Sample Domain::folded(const Sample& sample) const {
  MatrixXd points;
  for (Index j = 0; j < std::ssize(maps_); ++j) {
    const Axis axis = maps_[to_size(j)].axis;
    if (sample.lower()[j] >= axis.lower() && sample.upper()[j] <= axis.upper()) continue;
    if (points.size() == 0) points = sample.points();
    for (double& value : points.col(j)) value = axis.fold(value);
  }
  return points.size() == 0 ? sample : sample.moved_to(std::move(points));
}

SDKDE_COMPILED Domain Domain::crossed_by(const Sample& centres, const Bandwidth& bandwidth,
                                         const RadialKernel& kernel, double tolerance) const {
  if (is_all_space()) return {};
  const VectorXd widths = bandwidth.widths();
  const double reach = kernel.reach_among(1, tolerance);
  const double share = tolerance / (4 * static_cast<double>(maps_.size()));
  const auto crosses = [&](Index j, double bound, double side) {
    double mass = 0;
    for (Index i = 0; i < centres.size() && std::isfinite(bound) && mass <= share; ++i) {
      const double distance = side * (centres.points()(i, j) - bound) / widths[j];
      if (distance < reach)
        mass += centres.weight(i) *
                (kernel.is_gaussian() ? std::erfc(distance / std::numbers::sqrt2) / 2 : 1);
    }
    return mass > share;
  };
  std::vector<AxisMap> maps;
  for (const AxisMap& map : maps_) {
    const Axis& axis = map.axis;
    const Index j = std::ssize(maps);
    maps.push_back({axis.is_periodic()
                        ? axis
                        : Axis::bounded(crosses(j, axis.lower(), 1) ? axis.lower() : -infinity,
                                        crosses(j, axis.upper(), -1) ? axis.upper() : infinity)});
  }
  return Domain(std::move(maps));
}

SDKDE_COMPILED std::optional<Bandwidth> Domain::decorrelated(const Bandwidth& bandwidth,
                                                             bool periodic_too) const {
  if (is_all_space() || bandwidth.is_diagonal()) return std::nullopt;
  const VectorXd widths = bandwidth.widths();
  const auto invert = [](const Bandwidth& form) {
    MatrixXd inverse = MatrixXd::Identity(form.dimension(), form.dimension());
    form.whiten(inverse);
    form.colour_gradient(inverse);
    return inverse;
  };
  MatrixXd precision =
      invert(Bandwidth::from_factor(widths.cwiseInverse().asDiagonal() * bandwidth.factor()));
  bool changed = false;
  for (Index j = 0; j < precision.rows(); ++j) {
    const Axis& axis = maps_[to_size(j)].axis;
    if (axis.is_periodic() ? !periodic_too : axis.is_real()) continue;
    VectorXd coupling = precision.col(j) / std::sqrt(precision(j, j));
    coupling[j] = 0;
    const double own = precision(j, j);
    precision.row(j).setZero();
    precision.col(j).setZero();
    precision(j, j) = own;
    if (coupling.isZero(0)) continue;
    changed = true;

    // With ρ the axis' multiple correlation, these terms outweigh those that were dropped.
    MatrixXd reduced = coupling.transpose();
    Bandwidth::full(precision).whiten(reduced);
    const double rho = reduced.norm();
    precision(j, j) *= 1 + rho;
    precision += coupling.lazyProduct(coupling.transpose()) / rho;
  }
  if (!changed) return std::nullopt;
  return Bandwidth::from_factor(widths.asDiagonal() *
                                Bandwidth::full(invert(Bandwidth::full(precision))).factor());
}

/// Calls add(row, image) for each image of a column's values within `reach` of the axis.
template <std::invocable<Index, double> Add>
void for_each_row_image(const Axis& axis, const Eigen::Ref<const VectorXd>& values, double reach,
                        const Add& add) {
  for (const bool above : {false, true}) {
    if (std::isinf(above ? axis.upper() : axis.lower())) continue;
    const double limit = image_limit(axis, above, values.minCoeff(), values.maxCoeff(), reach);
    for (Index i = 0; i < values.size(); ++i)
      for_each_image(axis, above, values[i], limit, [&](double image, bool) { add(i, image); });
  }
}

inline Index most_images(const Sample& sample) {
  return std::min(max_rows, std::max<Index>(32 * sample.size(), 50'000'000 / sample.dimension()));
}

SDKDE_COMPILED double Domain::growth(const Sample& sample, const VectorXd& reach) const {
  const VectorXi rows = some_rows(sample.size(), 256);
  double sum = 0;
  for (const int row : rows) {
    double count = 1;
    for (Index j = 0; j < std::ssize(maps_); ++j) {
      const Axis& axis = maps_[to_size(j)].axis;
      count *= appearances(axis, axis.fold(sample.points()(row, j)),
                           std::max(axis.lower(), sample.lower()[j]),
                           std::min(axis.upper(), sample.upper()[j]), reach[j]);
    }
    sum += count;
  }
  return sum / static_cast<double>(rows.size());
}

SDKDE_COMPILED Folding Domain::folding(const Sample& centres, const Bandwidth& bandwidth,
                                       const RadialKernel& kernel, double tolerance) const {
  if (maps_.size() < 2 || !kernel.is_gaussian()) return {};
  const Domain crossed = crossed_by(centres, bandwidth, kernel, tolerance);
  const VectorXd reach = bandwidth.widths() * kernel.reach_among(centres.size(), tolerance);
  std::vector<Fold> folds;
  if (crossed.is_all_space()) return {};
  double terms = 0;  // in a folded sum, for each source
  for (Index j = 0; j < std::ssize(crossed.maps_); ++j) {
    const Axis& axis = crossed.maps_[to_size(j)].axis;
    if (axis.is_real()) continue;
    if (!bandwidth.is_uncorrelated(j)) return {};
    folds.push_back({j, axis});
    const double turns = reach[j] / axis.length();
    terms += turns < 1000 ? 3 + turns : infinity;
  }
  const double rows = crossed.growth(centres, reach);
  if (rows <= std::min(terms, 8.0) || terms == infinity) return {};
  const bool images_fit =
      2 * rows * static_cast<double>(centres.size()) <= static_cast<double>(most_images(centres));
  if (images_fit && rows <= terms) return {};
  // In few dimensions a lattice takes in an image for the price of 300 terms, whatever is asked.
  return {std::move(folds), images_fit && centres.dimension() <= 3 ? 300 * rows / terms : infinity};
}

SDKDE_COMPILED Imaged Domain::with_images(const Sample& sample, const VectorXd& reach) const {
  const Index n = sample.size();
  const Index most = most_images(sample);
  MatrixXd points;
  std::vector<int> origins;
  for (Index j = 0; j < std::ssize(maps_); ++j) {
    const MatrixXd& known = points.size() == 0 ? sample.points() : points;
    std::vector<int> rows;
    std::vector<double> values;
    for_each_row_image(
        maps_[to_size(j)].axis, known.col(j), reach[j], [&](Index row, double image) {
          if (known.rows() + std::ssize(rows) >= most) {
            throw InvalidInput(text("by column ", j, " the kernels cross the support's ends over ",
                                    most, " times; narrow the bandwidth, or bound fewer columns"),
                               {.column = j});
          }
          rows.push_back(static_cast<int>(row));
          values.push_back(image);
        });
    if (rows.empty()) continue;
    MatrixXd grown(known.rows() + std::ssize(rows), known.cols());
    grown.topRows(known.rows()) = known;
    grown.bottomRows(std::ssize(rows)) = take_rows(known, as_rows(rows));
    grown.col(j).tail(std::ssize(rows)) = VectorXd::Map(values.data(), std::ssize(rows));
    for (const int row : rows) origins.push_back(row < n ? row : origins[to_size(row - n)]);
    points = std::move(grown);
  }
  if (origins.empty()) return {sample};
  const double mass = static_cast<double>(points.rows()) / static_cast<double>(n);
  if (!sample.weighted()) return {std::move(points), std::move(origins), mass};
  VectorXd weights(points.rows());
  for (Index i = 0; i < weights.size(); ++i)
    weights[i] = sample.weight(i < n ? i : origins[to_size(i - n)]);
  return {{points, weights}, std::move(origins), weights.sum()};
}

SDKDE_COMPILED Sample Domain::unfolded(const Sample& sample, Index most) const {
  Sample result = sample;
  for (Index j = 0; j < std::ssize(maps_); ++j) {
    std::vector<AxisMap> one(maps_.size());
    const Axis axis = one[to_size(j)].axis = maps_[to_size(j)].hard_part();
    if (axis.is_real()) continue;
    const double reach =
        std::isinf(axis.length()) ? 2 * (sample.upper()[j] - sample.lower()[j]) : axis.length() / 2;
    const Domain line(std::move(one));
    result = line.with_images(line.folded(thin(result, most / 2)),
                              VectorXd::Constant(sample.dimension(), reach))
                 .sample;
  }
  return result;
}

}  // namespace sdkde::detail
