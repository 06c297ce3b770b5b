// A sample's spread and shape, and the check that it has a density at all.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "../../context.hpp"
#include "quantile.hpp"
#include "subsample.hpp"

namespace sdkde::detail {

/// Weighted means, deviations and correlations. Variances are divided by 1 − Σ w², which makes them
/// unbiased.
class Moments {
 public:
  /// Throws if a column is constant, or a combination of the others.
  Moments(const Sample& sample, const FitContext& context)
      : sample_(sample),
        context_(context),
        mean_(sample.dimension()),
        deviation_(sample.dimension()),
        heaviest_(sample.weighted() ? arg_max(sample.unequal_weights()) : 0),
        divisor_(divisor()) {
    for (Index j = 0; j < sample.dimension(); ++j) measure(j);
    if (sample.dimension() > 1) correlate();
  }

  const VectorXd& mean() const { return mean_; }
  const VectorXd& deviation() const { return deviation_; }

  /// min(sd, IQR / 1.34) for each column, as in R's bw.nrd0. Where a few rows hold the weight, the
  /// quartiles can both lie on one of them, and are not used.
  VectorXd robust_deviation() const {
    VectorXd spread = deviation_;
    for (Index j = 0; j < spread.size() && !(sample_.weighted() && sample_.weight(heaviest_) > 0.5);
         ++j) {
      if (const double range = Quantiles(sample_, j).interquartile_range(); range > 0) {
        spread[j] = std::min(spread[j], range / 1.34);
      } else {
        context_.note(Diagnostic::Kind::zero_iqr,
                      text({"the middle half of column ", j,
                            " is one value, so its scale is the standard deviation"}),
                      j);
      }
    }
    return spread;
  }

  /// The covariance, or its diagonal where the sample cannot support more.
  Bandwidth covariance() const {
    if (correlation_factor_.size() == 0) return Bandwidth::diagonal(deviation_);
    return Bandwidth::from_factor(correlation_factor_).stretched(deviation_);
  }

 private:
  /// 1 − Σ w² = Σ w (1 − w), where the heaviest row's 1 − w is summed so that it cannot cancel.
  double divisor() const {
    if (!sample_.weighted()) return 1 - sample_.weight(0);
    const double top = sample_.weight(heaviest_);
    const double sum = sum_over(sample_.size(), [&](Index i) {
      return i == heaviest_ ? 0 : sample_.weight(i) * (1 - sample_.weight(i) + top);
    });
    if (sum < 1e-280) {
      refuse({"row ", heaviest_,
              " holds all the weight, so the sample has no spread; even out the weights or pass a "
              "FixedBandwidth"},
             {.row = heaviest_});
    }
    return sum;
  }

  void measure(Index j) {
    const Values x = sample_.column(j);
    double lower = sample_.lower()[j];
    double upper = sample_.upper()[j];
    if (sample_.weighted()) std::swap(lower, upper);
    for (Index i = 0; sample_.weighted() && i < x.size(); ++i) {
      if (sample_.weight(i) == 0) continue;
      lower = std::min(lower, x[i]);
      upper = std::max(upper, x[i]);
    }
    if (lower == upper) {
      refuse({"column ", j, " of `sample` has the one value ", lower,
              ", so it has no density; drop the column or pass a FixedBandwidth"},
             {.column = j});
    }
    // In units of the range, so that squares neither overflow nor vanish, and from the heaviest
    // row.
    const double range = upper - lower;
    const auto average = [&, origin = x[heaviest_], unit = 1 / range](double centre, int exponent) {
      const auto term = [&](Index i) { return (x[i] - origin) * unit - centre; };
      if (sample_.weighted())
        return sum_over(x.size(), [&](Index i) {
          return sample_.weight(i) > 0 ? sample_.weight(i) * power(term(i), exponent) : 0;
        });
      return sample_.weight(0) *
             sum_over(x.size(), [&](Index i) { return exponent == 1 ? term(i) : square(term(i)); });
    };
    const double mean = average(0, 1);
    mean_[j] = x[heaviest_] + range * mean;
    deviation_[j] = range * std::sqrt(average(mean, 2) / divisor_);
    if (sample_.weighted() &&
        deviation_[j] < 4 * std::numeric_limits<double>::epsilon() * std::abs(mean_[j])) {
      refuse({"the weights leave column ", j, " of `sample` no spread about ", mean_[j],
              "; even out the weights or pass a FixedBandwidth"},
             {.column = j});
    }
    if (!std::isnormal(deviation_[j])) {
      refuse({"column ", j, " of `sample` runs from ", lower, " to ", upper,
              ", which is beyond double precision; rescale it"},
             {.column = j});
    }
  }

  /// A column is dependent if the others explain all but this share of its variance. That is above
  /// the rounding of doubles, and above that of any columns whose values were held in float.
  double least_unexplained() const {
    const VectorXi rows = some_rows(sample_.size(), 16);
    double noise = 0;
    for (Index j = 0; j < sample_.dimension(); ++j) {
      const VectorXd few = take(sample_.column(j), rows);
      const auto all = [&](const auto& holds) {
        return std::all_of(few.data(), few.data() + few.size(), holds);
      };
      if (all([](double x) { return std::abs(x) < 1e38 && x == static_cast<float>(x); }) &&
          !all([](double x) { return x == std::floor(x); }))
        noise +=
            square(std::numeric_limits<float>::epsilon()) * (1 + square(mean_[j] / deviation_[j]));
    }
    return std::clamp(4 * noise, 1e-13, 1e-7);
  }

  void correlate() {
    const Index d = sample_.dimension();
    if (const double n = 1 / (1 - divisor_); n <= real(d) + 1e-6) {
      return keep_diagonal(text(
          {n, sample_.weighted() ? " effective" : "", " rows cannot fix a covariance of ", d,
           " columns", sample_.size() < d ? " (if each column is a point, transpose them)" : ""}));
    }
    const auto write = [&](Index first, Rows rows) {
      VectorXd roots = filled(rows.rows(), std::sqrt(sample_.weight(0) / divisor_));
      for (Index i = 0; sample_.weighted() && i < roots.size(); ++i)
        roots[i] = std::sqrt(sample_.weight(first + i) / divisor_);
      copy(Points(sample_.points()).middle_rows(first, rows.rows()), rows);
      translate(rows, mean_, -1);
      for (Index j = 0; j < d; ++j) {
        multiply(rows.col(j), roots);
        scale(rows.col(j), 1 / deviation_[j]);
      }
    };
    MatrixXd correlation =
        gram_matrix(sample_.size(), d, write, context_.options().job("covariance"));
    const double least = least_unexplained();
    if (factorise(correlation, least) == d) {
      correlation_factor_ = std::move(correlation);
    } else if (const Index j = first_dependent_column(std::max(1e-10, 10 * least)); j < d) {
      refuse({"column ", j,
              " of `sample` is a linear combination of earlier columns, so the data have no "
              "density; drop the column or pass a FixedBandwidth"},
             {.column = j});
    } else {
      keep_diagonal("extreme rows or far clusters make the covariance singular");
    }
  }

  /// The same test without the leverage of far rows, far clusters or heavy weights. Differences
  /// between rows have the sample's rank, and keep it when all but the shortest are scaled to 1.
  Index first_dependent_column(double least) const {
    const Index d = sample_.dimension();
    const Sample rows = thin(sample_, std::max<Index>(8192, 8 * d));
    const Index n = rows.size();
    // Each row with the next, and then with any. A cluster of few rows needs many pairs of its own.
    MatrixXd differences(std::max(2 * n, 64 * d), d);
    VectorXd sizes = filled(differences.rows(), 0);
    for (Index j = 0; j < d; ++j) {
      const double range = Quantiles(rows, j).interquartile_range();
      for (Index pair = 0; pair < sizes.size(); ++pair) {
        const Index other =
            pair < n ? (pair + 1) % n : static_cast<Index>(hashed_uniform(pair) * real(n));
        differences(pair, j) = (rows.column(j)[pair % n] - rows.column(j)[other]) /
                               (range > 0 ? range : deviation_[j]);
        sizes[pair] = std::max(sizes[pair], std::abs(differences(pair, j)));
      }
    }
    VectorXd positive = sizes;
    for (double& size : Span<double>(positive)) size = size > 0 ? size : 1e300;
    const double shortest = order_statistic(positive, positive.size() / 100);
    for (double& size : Span<double>(sizes)) size = 1 / std::max(shortest, size);
    for (Index j = 0; j < d; ++j) multiply(column(differences, j), sizes);
    MatrixXd products = gram_matrix(
        sizes.size(), d,
        [&](Index first, Rows out) {
          copy(Points(differences).middle_rows(first, out.rows()), out);
        },
        context_.options().job("covariance"));
    return factorise(products, least);
  }

  void keep_diagonal(const std::string& reason) const {
    context_.note(Diagnostic::Kind::diagonal_bandwidth, reason + ", so the bandwidth is diagonal");
  }

  const Sample& sample_;
  const FitContext& context_;
  VectorXd mean_;
  VectorXd deviation_;
  Index heaviest_;
  double divisor_;
  MatrixXd correlation_factor_;  // empty where only the diagonal is known
};

}  // namespace sdkde::detail
