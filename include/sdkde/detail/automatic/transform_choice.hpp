// The stage that chooses a transform for each axis.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "axis_search.hpp"
#include "local_parts.hpp"

namespace sdkde::detail {

/// Each axis starts from the transform that makes it most nearly normal. That suits a skewed column
/// but not a clustered one, so the choice is then judged by the likelihood of a Gaussian mixture in
/// all the columns, and each axis is searched again given that mixture and the other columns.
SDKDE_ON_DEMAND class TransformChoice {
 public:
  /// `sample` has independent rows, and `all` every row that will get a kernel.
  TransformChoice(const Sample& sample, const Sample& all, const Job& job)
      : few_(thin(sample, rows_for(sample))), job_(job.silent()) {
    const Index d = few_.dimension();
    searches_.resize(to_size(d));
    proposals_.resize(to_size(d));
    std::vector<Choice> plain(to_size(d));
    job_.for_each(d, [&](Index j) {
      const auto& search = searches_[to_size(j)] = std::make_shared<AxisSearch<>>(
          column_of(few_, j), Range{all.lower()[j], all.upper()[j], true}, d <= 2);
      proposals_[to_size(j)] = search->by_normality(true);
      plain[to_size(j)] = search->by_normality(false);
    });
    choices_ = proposals_;
    const bool has_asinh =
        std::any_of(choices_.begin(), choices_.end(), [](const Choice& c) { return c.has_asinh; });
    const bool opens = std::any_of(searches_.begin(), searches_.end(),
                                   [](const auto& search) { return search->opens(); });
    job.report(0.3);
    if (!(has_asinh || opens) || !suits_mixture(few_)) return;

    Fit best = fit(choices_);
    if (has_asinh) {
      if (Fit other = fit(plain); other.penalised_log_likelihood >= best.penalised_log_likelihood) {
        best = std::move(other);
        choices_ = plain;
        if (!opens && d <= 2) return;
      }
    }
    search_again(best);
    job.report(1);
  }

  /// From the sample's own coordinates.
  Transforms transforms() const { return transforms_of(choices_); }

 private:
  using Choice = AxisSearch<>::Choice;

  /// The slope at a bound rests on the few rows near it, so it takes more than a transform does.
  static Index rows_for(const Sample& sample) {
    if (sample.dimension() > 2) return std::max<Index>(2048, 8 * sample.dimension());
    return sample.support().empty() ? 4096 : 16384;
  }

  struct Fit {
    Whitening whitening;
    GaussianMixture mixture;
    double penalised_log_likelihood;
  };

  Transforms transforms_of(const std::vector<Choice>& choices) const {
    Transforms result;
    for (std::size_t j = 0; j < choices.size(); ++j)
      result.push_back(searches_[j]->transform(choices[j]));
    return result;
  }

  Fit fit(const std::vector<Choice>& choices) const {
    MatrixXd y = few_.points();
    const VectorXd log_slopes = enter(transforms_of(choices), y, job_);
    const Sample rows = few_.moved_to(std::move(y));
    Whitening whitening = standardisation(rows);
    const MixturePath<> path(cells_of(rows, whitening), mixture_work_limit(rows) / 8, job_);
    double value =
        path.best().penalised_log_likelihood +
        rows.effective_size() * (dot(log_slopes, rows.weights()) - whitening.shape.log_volume());
    for (const Choice& choice : choices) value -= choice.has_asinh ? tuning::transform_price : 0;
    return {std::move(whitening), path.best().mixture, value};
  }

  /// Under component k, column j given the others is normal about its offset z_j less (z Σ⁻¹)_j /
  /// (Σ⁻¹)_jj. A column that changes takes its old place, at the same mean and spread.
  void search_again(const Fit& fit) {
    const Index d = few_.dimension();
    const Sample rows = thin(few_, d <= 2 ? 1024 : 512);
    const FactoredMixture components = factored(fit.mixture);
    MatrixXd z = fit.whitening.to_local(transformed(transforms(), rows, job_).points());
    MatrixXd by_rows = transposed(z);
    const MatrixXd shares = responsibilities(components, z, job_);
    Regression<> regression{{}, {}, shares.cols()};
    for (Index k = 0; k < shares.cols(); ++k) {
      for (Index i = 0; i < z.rows(); ++i) {
        if (shares(i, k) > 0)
          regression.members.push_back(
              {i, k, rows.effective_size() * rows.weight(i) * shares(i, k)});
      }
    }
    const double price =
        tuning::transform_price * std::max(0.5, rows.effective_size() / few_.effective_size());
    for (Index j = 0; j < d; ++j) {
      regression.x = to_vector(rows.column(j));
      for (auto& member : regression.members) {
        const Factored& component = components[to_size(member.group)];
        const auto term = [&](Index l) {
          return l == j ? 0
                        : (by_rows(l, member.row) - component.mean[l]) * component.precision(l, j);
        };
        member.predictor = -sum_over(d, term) / component.precision(j, j);
      }
      Choice& choice = choices_[to_size(j)];
      choice =
          searches_[to_size(j)]->by_regression(choice, proposals_[to_size(j)], regression, price);
      replace(column(z, j), searches_[to_size(j)]->transform(choice), regression.x);
      for (Index i = 0; i < z.rows(); ++i) by_rows(j, i) = z(i, j);
    }
  }

  static void replace(Span<double> old, const Transform& transform, VectorXd x) {
    for (double& value : Span<double>(x)) value = transform(value);
    const double n = real(x.size());
    const double mean = sum(old) / n;
    scale(x, 1, -sum(x) / n);
    scale(old, 1, -mean);
    const double ratio = std::sqrt(dot(old, old) / dot(x, x));
    for (Index i = 0; i < old.size(); ++i)
      old[i] = mean + (std::isfinite(ratio) ? ratio * x[i] : old[i]);
  }

  Sample few_;
  Job job_;
  std::vector<std::shared_ptr<const AxisSearch<>>> searches_;
  std::vector<Choice> proposals_;  // by each column alone
  std::vector<Choice> choices_;
};

}  // namespace sdkde::detail
