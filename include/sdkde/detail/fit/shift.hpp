// The last stage of a fit: from a selector's choice to the parts of a model.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../../bandwidth/concept.hpp"
#include "../statistics/subsample.hpp"

namespace sdkde::detail {

/// The rows that get kernels. They are the ones that the choice was made on, unless that was a
/// pilot sample and these are one process' share of the whole.
struct Placement {
  Sample rows;      ///< in the context's coordinates
  Options options;  ///< of the model, and of scores that are kernel sums
  bool is_share = false;
  double narrowing = 1;  ///< the factor that carries a bandwidth from the pilot to the whole
};

/// These rows shifted by the context's score, as one part.
SDKDE_ON_DEMAND SDKDE_SETUP Part shifted_part(const SelectionContext& context, const Sample& rows,
                                              const Bandwidth& wanted, const Options& options) {
  const Bandwidth bandwidth = usable(wanted, context.sample(), context);
  const ScoreTraits& traits = context.score_traits();
  const Job job = options.job("shift");
  Sample centres = rows;
  if (traits.is_kernel_sum) {
    const FittedScore score =
        Access::state(context).fit_score(rows, {context.kernel(), options, nullptr});
    centres = displaced(rows, score.displacement(nullptr, bandwidth, job), job);
  } else if (traits.moves) {
    centres = displaced(rows, context.score().displacement(&rows.points(), bandwidth, job), job);
  }
  return {on_support(centres, rows.support(), bandwidth, context.kernel(), options), bandwidth};
}

SDKDE_ON_DEMAND Model model_of(const SelectionContext& context, const Placement& placement,
                               std::vector<Part> parts) {
  const Setting& setting = Access::state(context);
  return {setting.transforms, placement.rows, std::move(parts), setting.kernel, placement.options};
}

/// The paper's estimator, with one H.
SDKDE_ON_DEMAND Model build(const Bandwidth& bandwidth, const SelectionContext& context,
                            const Placement& placement) {
  return model_of(
      context, placement,
      {placement.is_share ? shifted_part(context, placement.rows,
                                         bandwidth.scaled(placement.narrowing), placement.options)
                          : context.part(bandwidth)});
}

/// A column for each part, and rows that sum to 1.
SDKDE_ON_DEMAND MatrixXd memberships(const std::vector<LocalBandwidth>& locals,
                                     const Sample& rows) {
  if (locals.empty()) refuse({"the selector asked for no parts; it must ask for at least one"});
  MatrixXd shares(rows.size(), std::ssize(locals));
  VectorXd totals = filled(rows.size(), 0);
  for (Index k = 0; const LocalBandwidth& local : locals) {
    const VectorXd values = local.membership ? local.membership(rows.points()) : VectorXd();
    if (values.size() != rows.size())
      refuse({"part ", k, "'s `membership` gave ", values.size(), " values for ", rows.size(),
              " points; it must give one for each"});
    std::copy_n(values.data(), values.size(), &shares(0, k++));
    add(totals, values);
  }
  for (Index k = 0; k < shares.cols(); ++k) {
    for (Index i = 0; i < shares.rows(); ++i) {
      if (!(shares(i, k) >= 0 && totals[i] > 0 && totals[i] < infinity))
        refuse({"the memberships of row ", i,
                " must be finite and not negative, and one must be positive"},
               {.row = i});
      shares(i, k) /= totals[i];
    }
  }
  return shares;
}

/// The rows that belong to one part, with the weights that they have in it. A part without any
/// keeps one row, and has no share.
SDKDE_ON_DEMAND Part members_of(const Sample& rows, Values memberships,
                                const Bandwidth& bandwidth) {
  std::vector<int> members;
  std::vector<double> weights;
  for (int i = 0; i < rows.size(); ++i) {
    if (const double weight = memberships[i] * rows.weight(i); weight > 1e-300) {
      members.push_back(i);
      weights.push_back(weight);
    }
  }
  if (members.empty()) return {subsample(rows, all_rows(1)), bandwidth, 0, all_rows(1)};
  return {
      Sample(take_rows(rows.points(), members), to_vector(weights)).with_support(rows.support()),
      bandwidth, sum(weights), to_rows(members)};
}

/// Each part is an SD-KDE of its own: a learned score is fitted again to its weighted rows.
SDKDE_ON_DEMAND Model build(const std::vector<LocalBandwidth>& locals,
                            const SelectionContext& context, const Placement& placement) {
  const Setting& setting = Access::state(context);
  const MatrixXd chosen_on = memberships(locals, context.sample());
  const MatrixXd placed = placement.is_share ? memberships(locals, placement.rows) : MatrixXd();
  std::vector<Part> parts;
  for (Index k = 0; k < chosen_on.cols(); ++k) {
    const Bandwidth bandwidth = locals[to_size(k)].bandwidth.scaled(placement.narrowing);
    Part part = members_of(context.sample(), column(chosen_on, k), bandwidth);
    if (part.share == 0) continue;
    const auto own = Access::make<SelectionContext>(
        context, Setting{part.centres, setting.transforms, setting.kernel, setting.fitter});
    if (placement.is_share) part = members_of(placement.rows, column(placed, k), bandwidth);
    Options options = placement.options;
    if (placement
            .is_share) {  // its engine sums over all the processes, each by its share of this part
      options.engine = [engine = options.engine,
                        log_share = std::log(part.share)](const Sources& sources) {
        Sources weighted = sources;
        weighted.log_mass += log_share;
        return engine(weighted);
      };
    }
    Part moved = placement.is_share ? shifted_part(own, part.centres, bandwidth, options)
                                    : own.part(bandwidth);
    parts.push_back(
        {std::move(moved.centres), std::move(moved.bandwidth), part.share, std::move(part.rows)});
  }
  return model_of(context, placement, std::move(parts));
}

}  // namespace sdkde::detail
