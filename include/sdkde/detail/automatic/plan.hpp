// What the automatic method chooses, and how that becomes a model on any rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "local_parts.hpp"

namespace sdkde::detail {

/// One mixture at one smoothing, with its weight in the stack.
struct LocalEstimate {
  std::shared_ptr<const LocalModel> model;
  Smoothing smoothing;
  double weight;
  double validated_rows;  ///< how many the smoothing was tried on
  Index most_rows = max_rows;
};

/// A stratum keeps the whole sample's transforms. It has next to no tails of its own, because the
/// other strata stand behind it, and many small ones would inflate the moments.
enum class Scope { whole, stratum };

struct Plan {
  Sample input;              ///< that the choices were made for
  Transforms transforms;     ///< from the input's coordinates to y
  SelectionContext context;  ///< in y, on independent rows
  Sample rows;               ///< all of the input's, without ties and in y
  std::vector<Part> tail{};
  std::vector<LocalEstimate> locals{};
  std::vector<Part> global{};  ///< one part on `rows`, or none
  VectorXd held_out{};         ///< see `Model`
  bool is_plain =
      false;  ///< the score follows a mixture, of enough rows with no chain or point mass

  /// Scales the estimates' weights, which sum to 1, to what the tail leaves.
  void make_room_for_tail() {
    double rest = 1;
    for (const Part& part : tail) rest -= part.share;
    for (LocalEstimate& local : locals) local.weight *= rest;
    for (Part& part : global) part.share *= rest;
  }
};

/// What a refit starts from, besides the model's transforms.
struct Choices {
  std::vector<LocalEstimate> locals;
  double size;  ///< the effective one, that they were made for
};

/// An estimate of weight w adds w² / m to the variance if it has m rows, so a light one needs few.
/// Its smoothing is carried to that number at the estimator's rate.
SDKDE_ON_DEMAND void add_local_parts(const LocalEstimate& local, const Sample& rows,
                                     Index input_rows, const FitContext& context,
                                     std::vector<Part>& parts) {
  Smoothing smoothing = local.smoothing;
  std::vector<Part> members;
  VectorXi origins;
  if (smoothing.needs_rows()) {
    const Index d = rows.dimension();
    const auto enough_of = [&](Index count) {
      const auto wanted = static_cast<Index>(real(count) * std::min(1.0, 4 * square(local.weight)));
      return std::min(
          {count, local.most_rows, std::max(mixture_rows(d) / (d <= 2 ? 4 : 1), wanted)});
    };
    Thinned few = thinned(rows, enough_of(rows.size()));
    members = local.model->members(few.sample, context.options().job("shift"));
    origins = std::move(few.rows);
    const double growth = std::max(real(enough_of(input_rows)) / local.validated_rows, 1.0);
    smoothing.alpha *= std::pow(growth, -2 / real(d + (smoothing.is_shifted ? 8 : 4)));
  }
  for (Index k = 0; k < local.model->size(); ++k) {
    Part part = local.model->part(k, smoothing, members, context);
    part.share *= local.weight;
    for (int& row : Span<int>(part.rows)) row = row < 0 ? row : origins[row];
    // Processes that share a sample must all have the same parts.
    if (part.share > 0 || context.options().engine) parts.push_back(std::move(part));
  }
}

/// The tail comes first, and then the other parts without rows. They are cheap to evaluate, and let
/// the rest skip what is far below them.
SDKDE_ON_DEMAND SDKDE_SETUP Model build(const Plan& plan, const Placement& placement) {
  const Options& options = placement.options;
  const bool is_input = !placement.is_share && placement.rows == plan.input;
  const Sample rows =
      is_input
          ? plan.rows
          : transformed(plan.transforms, jittered(placement.rows, tuning::point_mass_width).sample,
                        options.job("support"));
  std::vector<Part> parts = plan.tail;
  const FitContext context(plan.context.kernel(), options, nullptr);
  for (const bool needs_rows : {false, true}) {
    for (const LocalEstimate& local : plan.locals) {
      if (local.smoothing.needs_rows() == needs_rows)
        add_local_parts(local, rows, plan.rows.size(), context, parts);
    }
  }
  for (const Part& global : plan.global) {
    parts.push_back(is_input ? global
                             : shifted_part(plan.context, rows,
                                            global.bandwidth.scaled(placement.narrowing), options));
    parts.back().share = global.share;
  }
  Model model = model_of(plan.context, {rows, options}, std::move(parts));
  if (is_input) model.held_out = plan.held_out;
  if (plan.is_plain)
    model.choices = std::make_shared<Choices>(Choices{plan.locals, plan.rows.effective_size()});
  return model;
}

}  // namespace sdkde::detail
