#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "../model/estimate.hpp"

namespace sdkde::detail {

/// One discrete column by itself: a probability for each value that it has, and a smooth density
/// for the rest. Its values fall into a few codes, through which it depends on other columns. A
/// code is a category, a run of whole numbers, or a point mass (0) or any other value (1).
SDKDE_ON_DEMAND class Margin {
 public:
  Axis axis;
  VectorXd values;  ///< rising
  VectorXd masses;  ///< the smooth density has the rest
  VectorXd cuts;    ///< between the codes of whole numbers
  /// Null for categories. On an integer axis its draws are rounded.
  std::shared_ptr<const Estimate> smooth;

  Margin(const Axis& kind, VectorXd atoms, VectorXd probabilities, VectorXd between,
         std::shared_ptr<const Estimate> density)
      : axis(kind),
        values(std::move(atoms)),
        masses(std::move(probabilities)),
        cuts(std::move(between)),
        smooth(std::move(density)),
        smooth_share_(smooth ? std::max(0.0, 1 - sum(masses)) : 0),
        running_(filled(values.size() + 1, 0)),
        edges_(filled(codes() + 1, 0)),
        first_(codes() + 1) {
    for (Index i = 0; i < values.size(); ++i) running_[i + 1] = running_[i] + masses[i];
    if (axis.is_integer()) copy(smooth_cdf(cuts), Rows(edges_).middle_rows(1, cuts.size()));
    edges_[codes()] = 1;
    for (Index k = 0; k <= codes(); ++k)
      first_[k] = static_cast<int>(k == 0            ? 0
                                   : k > cuts.size() ? values.size()
                                                     : count_up_to(values, cuts[k - 1]));
  }

  Index codes() const { return axis.point_mass() ? 2 : cuts.size() + 1; }

  /// −1 for a value that the axis does not allow.
  Index code_of(double x) const {
    if (!axis.contains(x)) return -1;
    return axis.point_mass() ? (axis.is_point_mass(x) ? 0 : 1) : count_up_to(cuts, x);
  }

  double mass_of(Index code) const {
    return running_[first_[code + 1]] - running_[first_[code]] +
           smooth_share_ * (edges_[code + 1] - edges_[code]);
  }

  /// The logarithm of each value's probability, or density, given its code.
  VectorXd log_within_code(Values x) const {
    VectorXd logs = !smooth             ? filled(x.size(), -infinity)
                    : axis.is_integer() ? log_rounded(x)
                                        : smooth->evaluator.log_pdf(as_column(x));
    for (Index i = 0; i < x.size(); ++i) {
      const Index code = code_of(x[i]);
      const Index atom = count_up_to(values, x[i]) - 1;
      logs[i] += std::log(smooth_share_);
      if (atom >= 0 && values[atom] == x[i]) logs[i] = log_add(logs[i], std::log(masses[atom]));
      if (axis.is_point_mass(x[i])) logs[i] = std::log(masses[0]);
      logs[i] = code < 0 ? -infinity : logs[i] - std::log(mass_of(code));
    }
    return logs;
  }

  /// The mass up to each value, when the codes have these probabilities.
  VectorXd cdf(Values x, Values probabilities) const {
    VectorXd ends = to_vector(x);
    for (double& end : Span<double>(ends)) end = axis.is_integer() ? std::floor(end) + 0.5 : end;
    VectorXd result = smooth_cdf(ends);
    for (Index i = 0; i < x.size(); ++i) {
      const Index atoms = axis.is_point_mass(x[i]) ? 1 : count_up_to(values, x[i]);
      result[i] = sum_over(codes(), [&, smooth_below = result[i]](Index k) {
        const double below =
            running_[std::clamp<Index>(atoms, first_[k], first_[k + 1])] - running_[first_[k]] +
            smooth_share_ * (std::clamp(smooth_below, edges_[k], edges_[k + 1]) - edges_[k]);
        return probabilities[k] * below / mass_of(k);
      });
    }
    return result;
  }

  /// A value of each code, from uniform numbers.
  VectorXd draw(RowList drawn_codes, Values uniforms) const {
    VectorXd result(uniforms.size());
    std::vector<int> smooth_rows;
    for (int i = 0; i < result.size(); ++i) {
      const Index k = drawn_codes[i];
      const double place = running_[first_[k]] + uniforms[i] * mass_of(k);
      if (const double excess = place - running_[first_[k + 1]]; smooth && excess >= 0) {
        result[i] = std::clamp(edges_[k] + excess / smooth_share_, 1e-15, 1 - 1e-15);
        smooth_rows.push_back(i);
      } else {
        result[i] = values[std::min<Index>(count_up_to(running_, place), first_[k + 1]) - 1];
      }
    }
    if (smooth_rows.empty()) return result;
    const VectorXd places = take(result, smooth_rows);
    put_rows(axis.is_integer() ? whole_quantiles(places)
                               : to_vector(sampler_of(*smooth).random(
                                     places.size(),
                                     std::bit_cast<std::uint64_t>(places[0]) * 0x9e3779b97f4a7c15)),
             smooth_rows, result);
    return result;
  }

 private:
  static Index count_up_to(Values sorted, double x) {
    return std::upper_bound(sorted.begin(), sorted.end(), x) - sorted.begin();
  }

  VectorXd smooth_cdf(Values x) const {
    return smooth && !x.empty() ? cumulative_of(*smooth).cdf(as_column(x)) : filled(x.size(), 0);
  }

  /// The smooth density's quantiles, rounded. In rising order, each whole number is sought once.
  VectorXd whole_quantiles(const VectorXd& probabilities) const {
    const VectorXi order = rising_order(probabilities);
    VectorXd result(probabilities.size());
    double value = 0;
    double covered = -1;
    for (const int i : RowList(order)) {
      if (probabilities[i] > covered) {
        value =
            std::clamp(std::round(cumulative_of(*smooth).quantile(filled(1, probabilities[i]))[0]),
                       axis.lower(), axis.upper());
        covered = smooth_cdf(filled(1, value + 0.5))[0];
      }
      result[i] = value + 0.0;  // which turns −0 into 0
    }
    return result;
  }

  /// The smooth mass within ½ of each value. Where that would cancel, it is the density there.
  VectorXd log_rounded(Values x) const {
    VectorXd ends = to_vector(x);
    scale(ends, 1, 0.5);
    VectorXd mass = smooth_cdf(ends);
    scale(ends, 1, -1);
    add(mass, smooth_cdf(ends), -1);
    VectorXd logs = smooth->evaluator.log_pdf(as_column(x));
    for (Index i = 0; i < logs.size(); ++i) logs[i] = mass[i] > 1e-5 ? std::log(mass[i]) : logs[i];
    return logs;
  }

  double smooth_share_;
  VectorXd running_;  // the masses of the values before each
  VectorXd edges_;    // the smooth density's cdf where each code starts
  VectorXi first_;    // each code's first value
};

}  // namespace sdkde::detail
