#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "../../grid.hpp"
#include "../support/imaged_sum.hpp"
#include "model.hpp"

namespace sdkde::detail {

/// A model's density and its gradient, from one kernel sum for each part.
class Evaluator {
 public:
  /// `kernel` is the model's, perhaps with more engines.
  Evaluator(const Model& model, const SummedKernel& kernel)
      : model_(model),
        is_trivial_(is_trivial(model.transforms)),
        log_allowance_(std::log(std::min(*model.options.tolerance, 1e-2) /
                                (16 * real(std::ssize(model.parts))))) {
    for (const Part& part : model.parts) {
      terms_.push_back({std::make_shared<ImagedSum>(part.centres, part.bandwidth, kernel,
                                                    model.options, std::log(part.share)),
                        model.kernel.log_peak() - part.bandwidth.log_volume()});
    }
  }

  /// Builds now what the first one-point query would.
  void prepare_for_points() const {
    model_.options.job("density").silent().for_each(
        std::ssize(terms_), [&](Index k) { terms_[to_size(k)].sum->prepare_for_points(Job()); });
  }

  SDKDE_ON_DEMAND VectorXd log_pdf(Points points) const {
    require_queries(points, model_.dimension(), true);
    return in_x({points}, model_.options.job("density")).log_sum;
  }

  /// Overwrites the point.
  SDKDE_ON_DEMAND double log_pdf_at(Rows point) const {
    require_finite(point, "`point`", "pass numbers", true);
    const double log_slope = enter(model_.transforms, point, 0);
    if (log_slope == -infinity) return log_slope;
    const Job job = model_.options.job("density").silent();
    double total = -infinity;
    for (const Term& term : terms_) {
      const double unit = term.log_peak + term.sum->sources().log_mass;
      total = log_add(total, unit + term.sum->log_sum_at(point, floor_for(total, unit), job));
    }
    return total + log_slope;
  }

  SDKDE_ON_DEMAND VectorXd pdf(const Grid& grid) const {
    if (grid.dimension() != model_.dimension())
      refuse({"`grid` has ", grid.dimension(), " axes but the dimension is ", model_.dimension(),
              "; give it one for each column"});
    // Runs bound the workspace. Where they can, they hold whole layers of the grid.
    constexpr Index most = 1 << 21;
    const Index layer = grid.size() / grid.counts()[grid.dimension() - 1];
    const Index runs = divide_up(grid.size(), most);
    const Index step = round_up(divide_up(grid.size(), runs), layer <= most ? layer : 1);
    const Job job = model_.options.job("density");
    VectorXd values = new_vector(grid.size());
    for (Index first = 0; first < grid.size(); first += step) {
      const MatrixXd points = grid.points(first, std::min(step, grid.size() - first));
      // A transform would magnify an absolute error.
      const Request request{.points = points,
                            .goal = has_steps(model_.transforms) ? Goal::log_sum : Goal::sum,
                            .grid = is_trivial_ && layer <= most ? &grid : nullptr,
                            .grid_offset = first};
      const VectorXd logs =
          in_x(request, job.step(first / step, divide_up(grid.size(), step))).log_sum;
      job.silent().for_each_run(logs.size(), 1 << 14, [&](Index begin, Index size) {
        for (Index i = begin; i < begin + size; ++i) values[first + i] = std::exp(logs[i]);
      });
    }
    return values;
  }

  SDKDE_ON_DEMAND MatrixXd score(Points points) const {
    require_queries(points, model_.dimension());
    if (points.rows() == 0) return zeros(0, model_.dimension());
    Sums sums = in_x({points, Goal::gradient}, model_.options.job("gradient"));
    for (Index j = 0; j < points.cols() && !is_trivial_; ++j) {
      for (Index i = 0; i < points.rows(); ++i) {
        const auto y = sums.log_sum[i] > -infinity ? model_.transforms[to_size(j)].at(points(i, j))
                                                   : Transform::Value{0, 0, 0};
        sums.gradient(i, j) = sums.gradient(i, j) * y.slope + y.curvature;
      }
    }
    return std::move(sums.gradient);
  }

  /// Rows that were held out of a fit have that fit's value. For the others, their kernels are
  /// dropped and the rest are scaled to sum to 1.
  SDKDE_ON_DEMAND VectorXd leave_one_out_log_pdf() const {
    const Job job = model_.options.job("density");
    VectorXd logs = model_.held_out;
    if (logs.size() == 0 || std::isnan(sum(logs))) {
      const VectorXd rest = remaining_weights();
      logs = in_y({model_.origins.points(), Goal::log_sum, SelfTerm::left_out}, job).log_sum;
      for (Index i = 0; i < logs.size(); ++i) {
        const bool is_held_out = model_.held_out.size() > 0 && !std::isnan(model_.held_out[i]);
        logs[i] = is_held_out ? model_.held_out[i] : logs[i] - std::log(rest[i]);
      }
    }
    if (!has_steps(model_.transforms)) return logs;
    MatrixXd points = model_.origins.points();
    leave(model_.transforms, points);
    add(logs, enter(model_.transforms, points, job));
    return logs;
  }

  /// log p and its gradient, both in y. Each part need only be right beside those before it.
  SDKDE_ON_DEMAND Sums in_y(Request request, const Job& job) const {
    const Index m = request.points.rows();
    const auto evaluate = [&](std::size_t k) {
      const VectorXi own =
          request.self == SelfTerm::left_out ? centres_of_rows(model_.parts[k]) : VectorXi();
      request.own_sources = own;
      Sums sums = (*terms_[k].sum)(request, job.step(static_cast<Index>(k), std::ssize(terms_)));
      scale(sums.log_sum, 1, terms_[k].log_peak + sums.log_mass);
      if (sums.gradient.size() > 0) model_.parts[k].bandwidth.colour_gradient(sums.gradient);
      return sums;
    };
    Sums total = evaluate(0);
    VectorXd floors(terms_.size() > 1 && request.goal != Goal::sum && !model_.options.engine ? m
                                                                                             : 0);
    request.log_floors = floors;
    for (std::size_t k = 1; k < terms_.size(); ++k) {
      const double unit = terms_[k].log_peak + terms_[k].sum->sources().log_mass;
      for (Index i = 0; i < floors.size(); ++i) floors[i] = floor_for(total.log_sum[i], unit);
      const Sums sums = evaluate(k);
      job.silent().for_each_run(m, 1 << 13, [&](Index first, Index count) {
        for (Index i = first; i < first + count; ++i)
          total.add(i, sums.log_sum[i], [&](Index j) { return sums.gradient(i, j); });
      });
    }
    return total;
  }

 private:
  struct Term {
    std::shared_ptr<const ImagedSum> sum;
    double log_peak;  // log K_H(0)
  };

  /// The absolute error that does not matter beside the total so far, in a part's own unit.
  double floor_for(double log_total, double log_unit) const {
    return log_unit > -infinity ? log_total + log_allowance_ - log_unit : 0;
  }

  /// log p in x, with the gradient still in y.
  SDKDE_ON_DEMAND Sums in_x(Request request, const Job& job) const {
    if (request.points.cols() == 0) request.points = {nullptr, 0, model_.dimension(), 0};
    bool is_finite = true;
    for (Index j = 0; j < request.points.cols(); ++j)
      is_finite = is_finite && std::isfinite(sum(request.points.col(j)));
    if (is_trivial_ && is_finite) return in_y(request, job);
    MatrixXd y = copy_of(request.points);
    const VectorXd log_slopes = enter(model_.transforms, y, job);
    request.points = y;
    Sums sums = in_y(request, job);
    add(sums.log_sum, log_slopes);
    return sums;
  }

  /// For each row of the sample, its centre in this part or −1; empty if that is the row's number.
  VectorXi centres_of_rows(const Part& part) const {
    VectorXi centres(part.rows.size() == 0 ? 0 : model_.origins.size());
    std::fill_n(centres.data(), centres.size(), -1);
    for (int i = 0; i < part.rows.size(); ++i) {
      if (part.rows[i] >= 0) centres[part.rows[i]] = i;
    }
    return centres;
  }

  /// For each row, the weight of the other rows' kernels. 1 − w cancels for a row that holds most
  /// of the weight, so that one's is summed.
  VectorXd remaining_weights() const {
    VectorXd rest = filled(model_.origins.size() + 1, 0);  // the last is for centres without a row
    const Index n = model_.origins.size();
    for (const Part& part : model_.parts) {
      for (Index i = 0; i < part.centres.size(); ++i)
        rest[part.row_of(i) < 0 ? n : part.row_of(i)] += part.share * part.centres.weight(i);
    }
    const Index heaviest = arg_max({rest.data(), n});
    rest[heaviest] = 0;
    const double others = sum(rest);
    if (others == 0) refuse({"leaving one out needs two rows of positive weight or more"});
    scale(rest, -1, 1);
    rest[heaviest] = others;
    return rest;
  }

  const Model& model_;
  bool is_trivial_;
  double log_allowance_;
  std::vector<Term> terms_;
};

}  // namespace sdkde::detail
