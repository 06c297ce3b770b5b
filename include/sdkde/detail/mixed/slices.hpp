// Marginals and conditionals of an estimate with discrete axes.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "strata.hpp"

namespace sdkde::detail {

/// Where an axis stands among these, or −1.
inline Index position_of(Index axis, const Axes& axes) {
  const auto found = std::find(axes.begin(), axes.end(), axis);
  return found == axes.end() ? -1 : found - axes.begin();
}

/// Keeps the table's columns that are among these axes, and numbers them as there.
inline void keep_columns(CellTable<>& table, const Axes& axes) {
  for (auto& coded : table.columns) coded.axis = position_of(coded.axis, axes);
  std::erase_if(table.columns, [](const auto& coded) { return coded.axis < 0; });
}

/// A model on some of the joint's axes. Strata share their transforms, so if no discrete axis is
/// left their parts join into a plain model.
SDKDE_ON_DEMAND Model from_strata(const Model& joint, const Axes& axes,
                                  std::vector<Stratum> strata) {
  Model model = without_parts(joint, axes);
  std::vector<std::shared_ptr<const Margin<>>> margins;
  for (const Index j : axes) margins.push_back(joint.strata->margins[to_size(j)]);
  if (std::any_of(margins.begin(), margins.end(),
                  [](const auto& margin) { return margin != nullptr; })) {
    model.strata = shared_strata({std::move(margins), std::move(strata)});
    return model;
  }
  model.transforms = strata[0].density->model.transforms;
  model.origins = transformed(model.transforms, model.origins, Job());
  for (const Stratum& stratum : strata) {
    for (const Part& part : stratum.density->model.parts) {
      VectorXi rows(part.centres.size());
      for (Index i = 0; i < rows.size(); ++i)
        rows[i] = part.row_of(i) >= 0 && part.row_of(i) < stratum.rows.size()
                      ? stratum.rows[part.row_of(i)]
                      : -1;
      model.parts.push_back(
          {part.centres, part.bandwidth, part.share * stratum.share, std::move(rows)});
    }
  }
  return model;
}

SDKDE_ON_DEMAND Model mixed_marginal(const Model& joint, const Axes& axes) {
  require_axes(axes, joint.dimension());
  std::vector<Stratum> strata = joint.strata->strata;
  for (Stratum& stratum : strata) {
    Axes own;  // as the density numbers them
    Axes kept;
    for (Index k = 0; k < std::ssize(axes); ++k) {
      const Index position = position_of(axes[to_size(k)], stratum.continuous);
      if (position < 0) continue;
      own.push_back(position);
      kept.push_back(k);
    }
    stratum.density = own.empty()
                          ? nullptr
                          : std::make_shared<const Estimate>(marginal(stratum.density->model, own));
    stratum.continuous = std::move(kept);
    keep_columns(stratum.table, axes);
  }
  return from_strata(joint, axes, std::move(strata));
}

/// Fixes some axes of a stratum, and returns the logarithm of their density or probability there.
SDKDE_ON_DEMAND double condition(Stratum& stratum, const Strata& joint, const Axes& axes,
                                 const VectorXd& values, const Axes& free) {
  double log_density = 0;
  for (const auto& coded : stratum.table.columns) {
    const Index k = position_of(coded.axis, axes);
    if (k < 0) continue;
    const Margin<>& margin = *joint.margins[to_size(coded.axis)];
    log_density += stratum.table.condition(coded, margin.code_of(values[k])) +
                   margin.log_within_code({&values[k], 1})[0];
  }
  keep_columns(stratum.table, free);

  Axes fixed;  // as the density numbers them
  std::vector<double> at;
  const Axes continuous = std::exchange(stratum.continuous, {});
  for (Index position = 0; const Index j : continuous) {
    if (const Index k = position_of(j, axes); k < 0) {
      stratum.continuous.push_back(position_of(j, free));
    } else if (joint.margins[to_size(j)] && joint.margins[to_size(j)]->code_of(values[k]) == 0) {
      return -infinity;
    } else {
      fixed.push_back(position);
      at.push_back(values[k]);
    }
    ++position;
  }
  if (fixed.empty()) return log_density;
  const Model& model = stratum.density->model;
  log_density +=
      (stratum.continuous.empty() ? stratum.density
                                  : std::make_shared<const Estimate>(marginal(model, fixed)))
          ->evaluator.log_pdf(as_row(at))[0];
  stratum.density =
      stratum.continuous.empty() || log_density == -infinity
          ? nullptr
          : std::make_shared<const Estimate>(conditional(model, fixed, to_vector(at)));
  return log_density;
}

SDKDE_ON_DEMAND Model mixed_conditional(const Model& joint, const Axes& axes,
                                        const VectorXd& values) {
  const Axes free = free_axes(joint, axes, values);
  std::vector<Stratum> strata = joint.strata->strata;
  double log_total = -infinity;
  for (Stratum& stratum : strata) {
    stratum.share = std::log(stratum.share) + condition(stratum, *joint.strata, axes, values, free);
    log_total = log_add(log_total, stratum.share);
  }
  if (!std::isfinite(log_total))
    refuse({"`values` lie too far from the sample for double precision; pass nearer ones"});
  for (Stratum& stratum : strata) stratum.share = std::exp(stratum.share - log_total);
  std::erase_if(strata, [](const Stratum& stratum) { return !(stratum.share > 1e-290); });
  Model model = from_strata(joint, free, std::move(strata));
  if (!model.strata) follow_parts(model);
  return model;
}

}  // namespace sdkde::detail
