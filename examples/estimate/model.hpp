// The library's estimators behind one interface, so that only model.cpp has to compile them.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "flags.hpp"
#include "progress.hpp"
#include "table.hpp"

namespace estimate {

/// A grid with `count` points on each axis, ends included.
struct Box {
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
  Eigen::Index count;
};

/// A row for each point of the grid. The first axis runs fastest.
Eigen::MatrixXd points_of(const Box& box);

/// A value of a periodic column, wrapped into the period; or any other as it is.
double wrap(double value, const Extent& extent);

/// The modes that matter, from the one with most mass down.
struct Clusters {
  Eigen::MatrixXd modes;
  Eigen::VectorXd masses;
  Eigen::VectorXd numbers;  ///< each point's cluster from 1, or 0 outside the bounds
};

constexpr double band_confidence = 0.95;

/// With a discrete column it has no grid, bandwidth, intervals, contours or clusters.
class Model {
 public:
  virtual ~Model() = default;
  virtual Eigen::VectorXd log_pdf(const Eigen::MatrixXd& points) const = 0;
  virtual Eigen::VectorXd pdf(const Box& box) const = 0;
  /// At each row of the sample, without that row's own kernel.
  virtual Eigen::VectorXd leave_one_out_log_pdf() const = 0;
  /// The density that bounds the smallest region of this mass.
  virtual double level(double mass) const = 0;
  /// That region in 1-D: a (from, to) in each row.
  virtual Eigen::MatrixXd intervals(double mass) const = 0;
  /// Its closed outlines in 2-D.
  virtual std::vector<Eigen::MatrixXd> contours(double mass) const = 0;
  virtual Clusters clusters(const Eigen::MatrixXd& points) const = 0;
  /// A (lower, upper) at each point. Each call costs 24 fits.
  virtual Eigen::MatrixXd band(const Eigen::MatrixXd& points) const = 0;
  virtual Eigen::MatrixXd draw(Eigen::Index count, std::uint32_t seed) const = 0;
  /// What the library saves, then the labels of the categories.
  virtual void save(std::ostream& out) const = 0;
  virtual Eigen::Index dimension() const = 0;
  virtual const std::vector<Extent>& extents() const = 0;
  /// A grid that covers the mass.
  virtual Box box(Eigen::Index count) const = 0;
  /// The kernel's covariance H.
  virtual Eigen::MatrixXd bandwidth() const = 0;
  virtual std::vector<std::string> diagnostics() const = 0;

  /// The kernel's standard deviation on each axis.
  Eigen::VectorXd widths() const { return bandwidth().diagonal().cwiseSqrt(); }
};

/// Fits models, which report to the meter and must not outlive it. Bad data throws `Error`.
struct Fitter {
  FitFlags flags;
  ProgressMeter& meter;

  std::unique_ptr<Model> debiased(const Table& sample) const;
  /// The plain KDE with Silverman's rule.
  std::unique_ptr<Model> baseline(const Table& sample) const;
  /// What `Model::save` wrote.
  std::unique_ptr<Model> load(const std::filesystem::path& path) const;
};

}  // namespace estimate
