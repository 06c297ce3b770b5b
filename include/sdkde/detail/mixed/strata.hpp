// An estimate with discrete axes.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "../model/slices.hpp"
#include "cell_table.hpp"
#include "margin.hpp"

namespace sdkde::detail {

/// Some of the rows, among which the discrete columns are taken to be independent of the others.
struct Stratum {
  double share;
  /// The continuous axes, in rising order. An axis with a point mass is one of them if no row of
  /// the stratum has that value.
  Axes continuous;
  std::shared_ptr<const Estimate> density;  ///< on those axes; null if there are none
  CellTable<> table;                        ///< of the other axes' codes
  VectorXi rows;                            ///< of the sample; the density's first origins
};

/// p(x) = Σₛ shareₛ · densityₛ(continuous values) · tableₛ(codes) · Πⱼ marginⱼ(xⱼ | its code).
struct Strata {
  std::vector<std::shared_ptr<const Margin<>>>
      margins;  ///< for each axis; null if it is continuous
  std::vector<Stratum> strata;
  bool is_as_fitted = false;  ///< false for a marginal or a conditional
  /// `mixed_log_pdf`, which is thus compiled only where strata are made.
  VectorXd (*log_pdf)(const Model&, Points) = nullptr;
};

/// Points, with the code of each discrete value and its log-probability given that code.
SDKDE_ON_DEMAND class CodedPoints {
 public:
  CodedPoints(const Strata& strata, Points points)
      : strata_(strata),
        points_(points),
        codes_(zeros(points.cols(), points.rows())),
        within_(zeros(points.rows(), points.cols())) {
    for (Index j = 0; j < points.cols(); ++j) {
      const Margin<>* margin = strata.margins[to_size(j)].get();
      if (!margin) continue;
      for (Index i = 0; i < points.rows(); ++i) codes_(j, i) = real(margin->code_of(points(i, j)));
      copy(margin->log_within_code(points.col(j)), Rows(within_).middle_cols(j, 1));
    }
  }

  /// The logarithm of a stratum's term at one point, but for its density.
  double discrete_term(const Stratum& stratum, Index i, Span<double> scratch,
                       double without = 0) const {
    for (const Index j : stratum.continuous) {
      if (strata_.margins[to_size(j)] && codes_(j, i) != 1) return -infinity;
    }
    double total = std::log(stratum.share) +
                   stratum.table.log_probability(column(codes_, i), scratch, without);
    for (const auto& coded : stratum.table.columns) total += within_(i, coded.axis);
    return total;
  }

  VectorXd term(const Stratum& stratum, const Job& job) const {
    VectorXd logs =
        stratum.density
            ? stratum.density->evaluator.log_pdf(take_columns(points_, stratum.continuous))
            : filled(points_.rows(), 0);
    job.for_each_run(logs.size(), 1024, [&](Index first, Index count) {
      VectorXd scratch(stratum.table.weights.size());
      for (Index i = first; i < first + count; ++i) logs[i] += discrete_term(stratum, i, scratch);
    });
    return logs;
  }

 private:
  const Strata& strata_;
  Points points_;
  MatrixXd codes_;  // a column for each point
  MatrixXd within_;
};

SDKDE_ON_DEMAND VectorXd mixed_log_pdf(const Model& model, Points points) {
  require_queries(points, model.dimension(), true);
  VectorXd total = filled(points.rows(), -infinity);
  if (points.rows() == 0) return total;
  const CodedPoints<> coded(*model.strata, points);
  const Job job = model.options.job("density");
  for (Index s = 0; const Stratum& stratum : model.strata->strata) {
    const VectorXd logs = coded.term(stratum, job.step(s++, std::ssize(model.strata->strata)));
    for (Index i = 0; i < total.size(); ++i) total[i] = log_add(total[i], logs[i]);
  }
  return total;
}

SDKDE_ON_DEMAND std::shared_ptr<const Strata> shared_strata(Strata strata) {
  strata.log_pdf = &mixed_log_pdf<>;
  return std::make_shared<Strata>(std::move(strata));
}

/// A row leaves its own stratum's density and table. The strata and the margins stay as they are.
SDKDE_ON_DEMAND VectorXd mixed_leave_one_out(const Model& model) {
  if (!model.strata->is_as_fitted)
    refuse(
        {"leaving one out of a marginal or a conditional needs continuous axes; fit those columns "
         "themselves"});
  const CodedPoints<> coded(*model.strata, model.origins.points());
  VectorXd total = filled(model.origins.size(), -infinity);
  const Job job = model.options.job("density");
  for (Index s = 0; const Stratum& stratum : model.strata->strata) {
    VectorXd logs = coded.term(stratum, job.step(s++, std::ssize(model.strata->strata)));
    const VectorXd own = stratum.density && stratum.rows.size() > 0
                             ? stratum.density->evaluator.leave_one_out_log_pdf()
                             : filled(stratum.rows.size(), 0);
    VectorXd scratch(stratum.table.weights.size());
    for (Index k = 0; const int row : RowList(stratum.rows))
      logs[row] = own[k++] + coded.discrete_term(stratum, row, scratch,
                                                 model.origins.weight(row) / stratum.share);
    for (Index i = 0; i < total.size(); ++i) total[i] = log_add(total[i], logs[i]);
  }
  return total;
}

/// In one dimension.
SDKDE_ON_DEMAND VectorXd mixed_cdf(const Model& model, Points points) {
  require_queries(points, 1, true);
  if (points.rows() == 0) return {};
  const Margin<>& margin = *model.strata->margins[0];
  VectorXd total = filled(points.rows(), 0);
  VectorXd probabilities = filled(margin.codes(), 0);
  for (const Stratum& stratum : model.strata->strata) {
    if (stratum.density) {
      add(total, cumulative_of(*stratum.density).cdf(points), stratum.share);
    } else {
      add(probabilities, stratum.table.probabilities(stratum.table.columns[0]), stratum.share);
    }
  }
  add(total, margin.cdf(points.col(0), probabilities));
  for (double& mass : Span<double>(total)) mass = std::clamp(mass, 0.0, 1.0);
  return total;
}

/// The least value at which the cdf reaches each probability, by bisection on the order of doubles.
SDKDE_ON_DEMAND VectorXd mixed_quantile(const Model& model, const VectorXd& probabilities) {
  const Axis& axis = model.transforms[0].domain();
  const double least = std::min(axis.lower(), axis.point_mass().value_or(infinity));
  const double most = std::max(axis.upper(), axis.point_mass().value_or(-infinity));
  const auto rank_of = [](double x) {
    return std::bit_cast<std::int64_t>(std::abs(x)) * (x < 0 ? -1 : 1);
  };
  const auto value_of = [](std::int64_t rank) {
    return std::bit_cast<double>(std::abs(rank)) * (rank < 0 ? -1 : 1);
  };
  std::vector<std::int64_t> low(to_size(probabilities.size()), rank_of(least));
  std::vector<std::int64_t> high(low.size(), rank_of(most));
  VectorXd x(probabilities.size());
  for (int step = 0; step <= 64; ++step) {
    const auto middle = [&](std::size_t i) { return std::midpoint(low[i], high[i]); };
    for (std::size_t i = 0; i < low.size(); ++i) x.data()[i] = value_of(middle(i));
    const VectorXd masses = mixed_cdf(model, x);
    for (std::size_t i = 0; i < low.size(); ++i) {
      const double wanted = probabilities.data()[i];
      const bool reaches = wanted < 1 && masses.data()[i] >= wanted;
      reaches ? high[i] = middle(i) : low[i] = std::min(high[i], middle(i) + 1);
    }
  }
  return x;
}

SDKDE_ON_DEMAND MatrixXd mixed_draws(const Model& model, Index count, std::uint64_t seed) {
  const auto uniform = [&seed] { return hashed_uniform(static_cast<Index>(seed++)); };
  const auto picks = [&](VectorXd weights, Index size) {
    std::partial_sum(weights.data(), weights.data() + weights.size(), weights.data());
    const Values sums = weights;
    VectorXi picked(size);
    for (int& pick : Span<int>(picked))
      pick = static_cast<int>(
          std::upper_bound(sums.begin(), sums.end() - 1, uniform() * sums.end()[-1]) -
          sums.begin());
    return picked;
  };
  const std::vector<Stratum>& strata = model.strata->strata;
  VectorXd shares(std::ssize(strata));
  for (Index s = 0; s < shares.size(); ++s) shares[s] = strata[to_size(s)].share;
  const SortedRows members = sort_by_key(picks(shares, count), shares.size());

  MatrixXd points = new_matrix(count, model.dimension());
  for (Index s = 0; const Stratum& stratum : strata) {
    const RowList rows = members.of(s++);
    if (stratum.density) {
      const MatrixXd drawn =
          sampler_of(*stratum.density)
              .random(rows.size(), static_cast<std::uint64_t>(0x1p63 * uniform()));
      for (Index k = 0; const Index j : stratum.continuous)
        put_rows(Points(drawn).middle_cols(k++, 1), rows, Rows(points).middle_cols(j, 1));
    }
    const VectorXi cells = picks(stratum.table.weights, rows.size());
    for (const auto& coded : stratum.table.columns) {
      VectorXi codes = picks(coded.frequencies, rows.size());
      VectorXd uniforms(rows.size());
      for (Index i = 0; i < rows.size(); ++i) {
        if (uniform() >= coded.smoothing) codes[i] = static_cast<int>(coded.cells[cells[i]]);
        uniforms[i] = uniform();
      }
      put_rows(model.strata->margins[to_size(coded.axis)]->draw(codes, uniforms), rows,
               Rows(points).middle_cols(coded.axis, 1));
    }
  }
  return points;
}

}  // namespace sdkde::detail
