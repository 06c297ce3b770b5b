#pragma once

#include <vector>

#include "../../bandwidth/bandwidth.hpp"
#include "../statistics/subsample.hpp"
#include "../support/domain.hpp"

namespace sdkde::detail {

/// Coordinates in which the sample's bulk has a spread near 1. They come from the differences
/// between close pairs of rows, so outliers and the gaps between clusters do not count. For normal
/// data the shape is the covariance; above two dimensions it is only its diagonal.
struct Frame {
  VectorXd centre;
  Bandwidth shape;

  /// Every column must take two values or more.
  static Frame of(const Sample& sample) {
    const Sample few = thin(sample, 1024);
    const Index d = few.dimension();
    const Pairs pairs(few);
    VectorXd centre(d);
    VectorXd scale(d);
    for (Index j = 0; j < d; ++j) {
      centre[j] = middle(few.points().col(j));
      const double close = pairs.close_size(pairs.differences.col(j).cwiseAbs());
      scale[j] = close > 0 ? close / 0.1777 : sample.upper()[j] - sample.lower()[j];
    }
    Frame frame{std::move(centre), Bandwidth::diagonal(std::move(scale))};
    for (int pass = 0; d == 2 && pairs.weights.size() > 100 && pass < 2; ++pass)
      frame.reshape(pairs);
    return frame;
  }

  /// The spectrum's first period, in local spreads.
  static double period(Index dimension) { return dimension == 1 ? 24 : 12; }

  /// Makes the support's symmetries the spectrum's: a hard end becomes the centre, and the period
  /// divides the axis' own.
  void align_with(const Domain& hard) {
    VectorXd scale = shape.widths();
    for (Index j = 0; j < scale.size(); ++j) {
      const Axis axis = hard.map(j).axis;
      if (!axis.is_real()) centre[j] = std::isinf(axis.lower()) ? axis.upper() : axis.lower();
      const double fitting = axis.repeat() / period(scale.size());
      if (fitting < infinity) scale[j] = fitting / std::max(1.0, std::round(fitting / scale[j]));
    }
    shape = Bandwidth::diagonal(std::move(scale));
  }

  MatrixXd to_local(MatrixXd points) const {
    for (Index j = 0; j < points.cols(); ++j) points.col(j).array() -= centre[j];
    shape.whiten(points);
    return points;
  }

  /// A bandwidth given in this frame, in the user's units.
  Bandwidth to_user(const Bandwidth& local) const {
    MatrixXd columns = local.factor().transpose();
    shape.colour(columns);
    return Bandwidth::from_factor(columns.transpose());
  }

  /// The factor of a user's bandwidth in this frame.
  MatrixXd to_local(const Bandwidth& bandwidth) const {
    MatrixXd columns = bandwidth.factor().transpose();
    shape.whiten(columns);
    return columns.transpose();
  }

 private:
  struct Pairs {
    MatrixXd differences;
    VectorXd weights;

    /// Each row with a few others, at evenly spread lags.
    explicit Pairs(const Sample& sample) {
      const Index n = sample.size();
      const Index lags = std::clamp<Index>((sample.dimension() == 2 ? 8192 : 2048) / n, 1,
                                           std::max<Index>(n / 2, 1));
      differences.resize(n * lags, sample.dimension());
      weights.resize(n * lags);
      for (Index pair = 0; pair < n * lags; ++pair) {
        const Index i = pair / lags;
        const Index other = (i + 1 + stratified(pair, n * lags, n * lags * (n - 1)) % (n - 1)) % n;
        differences.row(pair) = sample.points().row(i) - sample.points().row(other);
        weights[pair] = sample.weight(i) * sample.weight(other);
      }
    }

    /// The size below which a tenth of the pairs lie, among those that differ; 0 if none do.
    double close_size(const VectorXd& sizes) const {
      std::vector<std::pair<double, double>> open;
      double wanted = 0;
      for (Index i = 0; i < sizes.size(); ++i) {
        if (sizes[i] == 0) continue;
        open.emplace_back(sizes[i], weights[i]);
        wanted += weights[i] * 0.1003;  // off a round share, where rounding would pick the pair
      }
      auto first = open.begin();
      for (auto last = open.end(); last - first > 1;) {  // weighted quickselect
        const auto pivot = first + (last - first) / 2;
        std::nth_element(first, pivot, last);
        double below = 0;
        for (auto at = first; at != pivot; ++at) below += at->second;
        if (below >= wanted) {
          last = pivot;
        } else {
          wanted -= below;
          first = pivot;
        }
      }
      return open.empty() ? 0 : first->first;
    }
  };

  static double middle(VectorXd values) {
    const auto upper = values.begin() + values.size() / 2;
    std::nth_element(values.begin(), upper, values.end());
    const double lower = values.size() % 2 == 1 ? *upper : *std::max_element(values.begin(), upper);
    return lower / 2 + *upper / 2;
  }

  /// Takes the shape of the closer pairs. A tenth of a unit normal's pairs lie within 0.649.
  void reshape(const Pairs& pairs) {
    MatrixXd z = pairs.differences;
    shape.whiten(z);
    const VectorXd sizes = z.rowwise().norm();
    const double window = 2.5 * pairs.close_size(sizes);
    MatrixXd scatter = MatrixXd::Zero(2, 2);
    for (Index i = 0; i < z.rows(); ++i) {
      if (sizes[i] > window) continue;
      const Eigen::Vector2d step = z.row(i) / window;
      scatter += pairs.weights[i] * step.lazyProduct(step.transpose());
    }
    if (factorise(scatter, 1e-14)) return;
    const Bandwidth form = Bandwidth::from_factor(std::move(scatter));
    form.whiten(z);
    shape = to_user(form.scaled(pairs.close_size(z.rowwise().norm()) / 0.649));
  }
};

}  // namespace sdkde::detail
