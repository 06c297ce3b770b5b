// A sample's spread and shape, and the check that it has a density at all.
#pragma once

#include <optional>

#include "../../context.hpp"
#include "../linear/dense.hpp"
#include "../linear/triangular.hpp"
#include "quantile.hpp"
#include "subsample.hpp"

namespace sdkde::detail {

/// Weighted means, deviations and correlations. Variances are unbiased, by Kish's n.
class Moments {
 public:
  /// Throws if a column is constant, or a combination of the others.
  Moments(const Sample& sample, const FitContext& context)
      : sample_(sample),
        context_(context),
        mean_(sample.dimension()),
        deviation_(sample.dimension()) {
    for (Index j = 0; j < sample.dimension(); ++j) measure(j);
    if (sample.dimension() > 1) correlate();
  }

  const VectorXd& mean() const { return mean_; }
  const VectorXd& deviation() const { return deviation_; }

  /// min(sd, IQR / 1.34) for each column, as in R's bw.nrd0.
  VectorXd robust_deviation() const {
    VectorXd spread = deviation_;
    for (Index j = 0; j < spread.size(); ++j) {
      if (const double range = interquartile_range(j); range > 0) {
        spread[j] = std::min(spread[j], range / 1.34);
      } else {
        context_.note(Diagnostic::Kind::zero_iqr,
                      text("the middle half of column ", j,
                           " is one value, so its scale is the standard deviation"));
      }
    }
    return spread;
  }

  /// The covariance, or its diagonal where the sample cannot support more.
  Bandwidth covariance() const {
    if (correlation_factor_.size() == 0) return Bandwidth::diagonal(deviation_);
    MatrixXd factor = correlation_factor_;
    for (Index j = 0; j < factor.rows(); ++j) factor.row(j) *= deviation_[j];
    return Bandwidth::from_factor(std::move(factor));
  }

 private:
  /// A column is dependent if the others explain all but this share of its variance. That is above
  /// the rounding of data that were held in float.
  static constexpr double least_unexplained = 1e-13;

  double interquartile_range(Index j) const { return Quantiles(sample_, j).interquartile_range(); }

  void measure(Index j) {
    const auto column = sample_.points().col(j).array();
    double lower = sample_.lower()[j];
    double upper = sample_.upper()[j];
    if (sample_.weighted()) {
      std::swap(lower, upper);
      for (Index i = 0; i < column.size(); ++i) {
        if (sample_.weight(i) == 0) continue;
        lower = std::min(lower, column[i]);
        upper = std::max(upper, column[i]);
      }
    }
    if (lower == upper) {
      throw InvalidInput(text("column ", j, " of `sample` has the one value ", lower,
                              ", so it has no density; drop the column or pass a FixedBandwidth"),
                         {.column = j});
    }
    // On the unit interval, so that squares neither overflow nor vanish.
    const double range = upper - lower;
    const auto unit = ((column - lower) * (1 / range)).min(1.0).max(0.0);
    const VectorXd weights = sample_.weighted() ? sample_.weights() : VectorXd();
    const double mean = sample_.weighted() ? (unit * weights.array()).sum() : unit.mean();
    const auto squares = (unit - mean).square();
    const double variance = sample_.weighted() ? (squares * weights.array()).sum() : squares.mean();
    mean_[j] = lower + range * mean;
    deviation_[j] = range * std::sqrt(variance / std::max(1 - 1 / sample_.effective_size(), 1e-15));
    if (!std::isnormal(deviation_[j])) {
      throw InvalidInput(text("column ", j, " of `sample` runs from ", lower, " to ", upper,
                              ", which is beyond double precision; rescale it"),
                         {.column = j});
    }
  }

  void correlate() {
    const Index d = sample_.dimension();
    if (sample_.effective_size() <= static_cast<double>(d) + 1e-9) {
      return keep_diagonal(
          text(sample_.effective_size(), " rows cannot fix a covariance of ", d, " columns",
               sample_.size() < d ? " (if each column is a point, transpose them)" : ""));
    }
    const double correction = 1 / (1 - 1 / sample_.effective_size());
    MatrixXd correlation = gram_matrix(
        sample_.size(), d,
        [&](Index first, Rows rows) {
          ArrayXd roots(rows.rows());
          for (Index i = 0; i < roots.size(); ++i)
            roots[i] = correction * sample_.weight(first + i);
          roots = roots.sqrt();
          for (Index j = 0; j < d; ++j)
            rows.col(j) =
                (sample_.points().col(j).segment(first, roots.size()).array() - mean_[j]) *
                (1 / deviation_[j]) * roots;
        },
        {context_.options(), "covariance"});
    if (!factorise(correlation, least_unexplained)) {
      correlation_factor_ = std::move(correlation);
    } else if (const auto column = dependent_column()) {
      throw InvalidInput(text("column ", *column,
                              " of `sample` is a linear combination of earlier columns, so the "
                              "data have no density; drop the column or pass a FixedBandwidth"),
                         {.column = column});
    } else {
      keep_diagonal("extreme rows or far clusters make the covariance singular");
    }
  }

  /// The same test without the leverage of far rows, far clusters or heavy weights. Differences
  /// between rows have the sample's rank, and keep it when all but the shortest are scaled to 1.
  std::optional<Index> dependent_column() const {
    const Sample rows = thin(sample_, sample_.size());
    const Index n = rows.size();
    VectorXd scale(rows.dimension());
    for (Index j = 0; j < scale.size(); ++j) {
      const double range = interquartile_range(j);
      scale[j] = 1 / (range > 0 ? range : deviation_[j]);
    }
    // Each row with the next, and then with any. A cluster of few rows needs many pairs of its own.
    const Index pairs = std::max(2 * n, 64 * scale.size());
    const auto difference = [&](Index pair) -> Eigen::RowVectorXd {
      const Index other = pair < n
                              ? (pair + 1) % n
                              : static_cast<Index>(hashed_uniform(pair) * static_cast<double>(n));
      return (rows.points().row(pair % n) - rows.points().row(other))
          .cwiseProduct(scale.transpose());
    };
    std::vector<double> sizes;
    for (const int pair : some_rows(pairs, 4096)) {
      if (const double size = difference(pair).cwiseAbs().maxCoeff(); size > 0)
        sizes.push_back(size);
    }
    const double shortest = sizes.empty()
                                ? 1
                                : SortedValues(VectorXd::Map(sizes.data(), std::ssize(sizes)))
                                      .values[std::ssize(sizes) / 100];
    MatrixXd products = gram_matrix(pairs, scale.size(),
                                    [&](Index first, Rows out) {
                                      for (Index i = 0; i < out.rows(); ++i) {
                                        out.row(i) = difference(first + i);
                                        out.row(i) /=
                                            std::max(shortest, out.row(i).cwiseAbs().maxCoeff());
                                      }
                                    },
                                    {context_.options(), "covariance"});
    return factorise(products, 1e3 * least_unexplained);
  }

  void keep_diagonal(const std::string& reason) const {
    context_.note(Diagnostic::Kind::diagonal_bandwidth, reason + ", so the bandwidth is diagonal");
  }

  const Sample& sample_;
  const FitContext& context_;
  VectorXd mean_;
  VectorXd deviation_;
  MatrixXd correlation_factor_;  // empty where only the diagonal is known
};

}  // namespace sdkde::detail
