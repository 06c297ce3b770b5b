// The automatic method on a sample with discrete axes.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "../fit/setting.hpp"
#include "discrete_columns.hpp"
#include "method.hpp"
#include "stratification.hpp"

namespace sdkde::detail {

/// Ties and transforms are dealt with on all the rows together. The rows are then stratified, and
/// each stratum gets the rest of the automatic method and a table of its cells.
SDKDE_ON_DEMAND class MixedFit {
 public:
  MixedFit(const Sample& sample, const SummedKernel& kernel,
           std::shared_ptr<const ScoreFitter> fitter, const FitContext& context)
      : sample_(sample),
        kernel_(kernel),
        fitter_(std::move(fitter)),
        context_(context),
        counts_(sample.weights()),
        columns_(to_size(sample.dimension())),
        transforms_(columns_.size()) {
    if (!fitter_->traits.is_equivariant)
      refuse(
          {"a score of one's own needs continuous axes; leave it out, or make the axes "
           "continuous"});
    scale(counts_, sample.effective_size());
    strata_.margins.resize(columns_.size());
    strata_.is_as_fitted = true;
    Axes continuous;
    for (Index j = 0; j < sample.dimension(); ++j)
      sample.axis(j).is_discrete() ? prepare_discrete(j) : continuous.push_back(j);
    if (!continuous.empty()) prepare_continuous(continuous);
  }

  Model model() && {
    std::vector<Leaf> leaves =
        Stratification<>(columns_, counts_).leaves(thinned(sample_, sample_.size()).rows);
    const Index count = std::ssize(leaves);
    context_.note(Diagnostic::Kind::chosen_parts,
                  count == 1
                      ? "no discrete column divides the rows, so one estimate serves them all"
                      : text({"the discrete columns divide the rows into ", count,
                              " groups, each with an estimate of its own"}));
    // A stratum without rows gives every combination of values some probability.
    leaves.push_back({{}, {}});
    for (const Column& column : columns_)
      leaves.back().is_continuous.push_back(column.codes.size() == 0);

    const Job job = context_.options().job("strata");
    for (const Leaf& leaf : leaves) {
      job.report(done_ = real(std::ssize(strata_.strata)) / real(count + 1));
      strata_.strata.push_back(stratum_of(leaf));
    }
    Transforms identities;
    for (const Axis& axis : sample_.support()) identities.emplace_back(axis);
    return {.transforms = std::move(identities),
            .origins = sample_,
            .parts = {},
            .kernel = kernel_,
            .options = context_.options(),
            .strata = shared_strata(std::move(strata_))};
  }

 private:
  using Column = Stratification<>::Column;
  using Leaf = Stratification<>::Leaf;

  /// The fits of single columns and strata leave no notes.
  FitContext quiet(const SummedKernel& kernel) const {
    return {kernel, within(context_.options(), "strata", done_), nullptr};
  }

  SelectionContext context_for(const Sample& rows) const {
    const SummedKernel kernel = kernel_.in_dimension(rows.dimension());
    return selection_context(rows, kernel, fitter_, quiet(kernel), true);
  }

  std::shared_ptr<const Estimate> estimate(const SelectionContext& context,
                                           Scope scope = Scope::whole) const {
    Model model =
        build(choose_plan(context.sample(), context, scope), {context.sample(), context.options()});
    model.choices = nullptr;
    model.options.progress = nullptr;
    return std::make_shared<const Estimate>(std::move(model));
  }

  void prepare_continuous(const Axes& axes) {
    std::vector<Axis> support;
    for (const Index j : axes) support.push_back(sample_.axis(j));
    const SelectionContext context =
        context_for(sample_.moved_to(take_columns(sample_.points(), axes)).with_support(support));
    try {
      const Plan plan = transformed_plan(
          context.sample(), cleaned(context.sample(), tuning::point_mass_width, context), context);
      for (Index k = 0; const Index j : axes) {
        transforms_[to_size(j)] = Access::state(plan.context).transforms[to_size(k)];
        columns_[to_size(j)].numbers = to_vector(plan.rows.column(k++));
      }
    } catch (const InvalidInput& error) {
      if (!error.column()) throw;
      const Index j = axes[to_size(*error.column())];
      refuse({"column ", j,
              " of `sample` is constant, or a combination of earlier continuous columns, or beyond "
              "double precision, so it has no density; drop the column"},
             {.column = j});
    }
  }

  void prepare_discrete(Index j) {
    const Sample column = column_of(sample_, j);
    const Axis axis = column.axis(0);
    const auto margin = std::make_shared<const Margin<>>(
        axis.is_categorical() ? category_margin(column)
        : axis.is_integer()   ? integer_margin(column, smoothed(column, j))
                              : point_mass_margin(column, j));
    Column& coded = columns_[to_size(j)];
    coded.codes.resize(column.size());
    for (Index i = 0; i < column.size(); ++i)
      coded.codes[i] = static_cast<int>(margin->code_of(column.column(0)[i]));
    coded.code_count = margin->codes();
    coded.is_ordered = !axis.is_categorical();
    coded.has_point_mass = axis.point_mass().has_value();
    if (axis.is_integer()) coded.numbers = to_vector(column.column(0));
    strata_.margins[to_size(j)] = margin;
  }

  /// The density of whole numbers that are spread over their unit cells.
  std::shared_ptr<const Estimate> smoothed(const Sample& column, Index j) const {
    if (std::max(-column.lower()[0], column.upper()[0]) > 0x1p50)
      refuse({"column ", j,
              " of `sample` has whole numbers beyond 10^15, which doubles cannot tell apart; make "
              "its axis continuous"},
             {.column = j});
    const Sample few = thin(column, 16384);
    MatrixXd points(few.size() + 2, 1);
    VectorXd weights =
        filled(points.rows(), tuning::borrowed_rows /
                                  few.effective_size());  // two more rows, in case it has only one
    for (Index i = 0; i < points.rows(); ++i)
      points(i, 0) = few.column(0)[i % few.size()] + hashed_uniform(i) - 0.5;
    copy(few.weights(), weights);
    const Axis axis = Axis::bounded(column.axis(0).lower() - 0.5, column.axis(0).upper() + 0.5);
    return estimate(
        context_for(Sample(std::move(points), std::move(weights)).with_support({axis})));
  }

  /// It also sets the column's transform and numbers.
  Margin<> point_mass_margin(const Sample& column, Index j) {
    const double value = *column.axis(0).point_mass();
    std::vector<int> others;
    for (int i = 0; i < column.size(); ++i) {
      if (!column.axis(0).is_point_mass(column.column(0)[i]) && column.weight(i) > 0)
        others.push_back(i);
    }
    const VectorXd rest = take(column.column(0), others);
    if (others.empty() || smallest(rest) == largest(rest))
      refuse({"column ", j,
              " of `sample` has under two values besides its point mass, so they have no density; "
              "make it categorical"},
             {.column = j});
    const auto smooth =
        estimate(context_for(subsample(column.with_support({}), others)
                                 .with_support({column.axis(0).without_point_mass()})));
    transforms_[to_size(j)] = smooth->model.transforms[0];
    VectorXd& numbers = columns_[to_size(j)].numbers =
        filled(column.size(), std::numeric_limits<double>::quiet_NaN());
    put_rows(smooth->model.origins.points(), others, numbers);
    const double n = column.effective_size();
    return {column.axis(0),
            filled(1, value),
            filled(1, (n - sum(take(counts_, others)) + 0.5) / (n + 1)),
            {},
            smooth};
  }

  Stratum stratum_of(const Leaf& leaf) const {
    const VectorXd counts = take(counts_, leaf.rows);
    const double size = sum(counts);
    Stratum stratum{(counts.size() > 0 ? size : tuning::borrowed_rows) /
                        (sample_.effective_size() + tuning::borrowed_rows),
                    {},
                    nullptr,
                    {},
                    leaf.rows};
    stratum.table.weights = counts.size() > 0 ? counts : filled(1, 1);
    scale(stratum.table.weights, 1 / sum(stratum.table.weights));
    for (Index j = 0; j < sample_.dimension(); ++j) {
      if (leaf.is_continuous[to_size(j)]) {
        stratum.continuous.push_back(j);
        continue;
      }
      const Margin<>& margin = *strata_.margins[to_size(j)];
      CellTable<>::Column coded{j, 1, VectorXd(margin.codes()),
                                filled(stratum.table.weights.size(), 0)};
      for (Index code = 0; code < margin.codes(); ++code)
        coded.frequencies[code] = tuning::borrowed_rows * margin.mass_of(code);
      for (Index i = 0; i < counts.size(); ++i) {
        const int code = columns_[to_size(j)].codes[leaf.rows[i]];
        coded.cells[i] = code;
        coded.frequencies[code] += counts[i];
      }
      scale(coded.frequencies, 1 / sum(coded.frequencies));
      stratum.table.columns.push_back(std::move(coded));
    }
    stratum.table =
        fitted(std::move(stratum.table), size,
               std::max<Index>(256, static_cast<Index>(stratum.share * tuning::most_cells)));
    if (stratum.continuous.empty()) return stratum;
    try {
      if (size >= 8 + 2 * real(std::ssize(stratum.continuous)))
        stratum.density = density_of(stratum, 0);
    } catch (const InvalidInput&) {  // its rows alone have no density
    }
    if (!stratum.density)
      stratum.density = density_of(stratum, 16 + 4 * std::ssize(stratum.continuous));
    return stratum;
  }

  /// A small stratum borrows some light rows, whose values come from anywhere in each column.
  std::shared_ptr<const Estimate> density_of(const Stratum& stratum, Index borrowed) const {
    const Index own = stratum.rows.size();
    MatrixXd points(own + borrowed, std::ssize(stratum.continuous));
    VectorXd weights = filled(points.rows(), tuning::borrowed_rows / real(borrowed));
    copy(take(counts_, stratum.rows), weights);
    Transforms transforms;
    for (Index k = 0; const Index j : stratum.continuous) {
      const VectorXd& numbers = columns_[to_size(j)].numbers;
      copy(take(numbers, stratum.rows), Rows(points).middle_cols(k, 1));
      const Values pool = strata_.margins[to_size(j)]
                              ? strata_.margins[to_size(j)]->smooth->model.origins.column(0)
                              : Values(numbers);
      for (Index i = 0; i < borrowed; ++i)
        points(own + i, k) = pool[static_cast<Index>(hashed_uniform(i * sample_.dimension() + j) *
                                                     real(pool.size()))];
      transforms.push_back(transforms_[to_size(j)]);
      ++k;
    }
    const SummedKernel kernel = kernel_.in_dimension(points.cols());
    Sample rows = Sample(std::move(points), std::move(weights)).with_support(ranges_of(transforms));
    return estimate(
        Access::make<SelectionContext>(
            quiet(kernel), Setting{std::move(rows), std::move(transforms), kernel, fitter_}),
        Scope::stratum);
  }

  const Sample& sample_;
  SummedKernel kernel_;
  std::shared_ptr<const ScoreFitter> fitter_;
  const FitContext& context_;
  VectorXd counts_;  // the rows' weights, which total the effective size
  std::vector<Column> columns_;
  Transforms transforms_;  // of the columns that have a density
  Strata strata_;
  double done_ = 0;  // the share of the strata that are fitted
};

struct MixedMethod {
  Model (*fit)(const Sample&, const SummedKernel&, std::shared_ptr<const ScoreFitter>,
               const FitContext&);

  /// Null if all the axes are continuous.
  static const MixedMethod* of(const Sample& sample) {
    for (const Axis& axis : sample.support()) {
      if (axis.method_) return axis.method_;
    }
    return nullptr;
  }
};

template <class>
const MixedMethod* mixed_method() {
  static constexpr MixedMethod method{[](const Sample& sample, const SummedKernel& kernel,
                                         std::shared_ptr<const ScoreFitter> fitter,
                                         const FitContext& context) {
    return MixedFit<>(sample, kernel, std::move(fitter), context).model();
  }};
  return &method;
}

}  // namespace sdkde::detail
