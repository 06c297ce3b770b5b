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

class Model {
 public:
  virtual ~Model() = default;
  virtual Eigen::VectorXd log_pdf(const Eigen::MatrixXd& points) const = 0;
  virtual Eigen::VectorXd pdf(const Box& box) const = 0;
  /// At each row of the sample, without that row's own kernel.
  virtual Eigen::VectorXd leave_one_out_log_pdf() const = 0;
  /// The density that bounds the smallest region of this mass.
  virtual double level(double mass) const = 0;
  virtual Eigen::MatrixXd draw(Eigen::Index count, std::uint32_t seed) const = 0;
  virtual void save(std::ostream& out) const = 0;
  virtual Eigen::Index dimension() const = 0;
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
