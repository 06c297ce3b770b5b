#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "model.hpp"
#include "panel_integral.hpp"

namespace sdkde::detail {

/// A 1-D model's distribution function and its inverse. A periodic axis counts from its lower end,
/// and is not wrapped.
SDKDE_ON_DEMAND class Cumulative {
 public:
  explicit Cumulative(const Model& model)
      : model_(model),
        transform_(model.transforms[0]),
        axis_(transform_.domain().is_periodic() ? transform_.domain() : transform_.range()),
        kernel_(model.kernel) {
    const Job job = model.options.job("distribution");
    for (const Part& part : model.parts) {
      const Sources sources(part.centres.with_support({}), part.bandwidth, model.kernel,
                            *model.options.tolerance);
      PanelIntegral<> panels(sources, model.kernel,
                             job.step(std::ssize(terms_), std::ssize(model.parts)));
      WindowedIntegral window = panels.empty() ? WindowedIntegral(sources) : WindowedIntegral();
      const double width = part.bandwidth.pivots()[0];
      const bool is_sorted = panels.empty();
      const double least =
          is_sorted ? sources.origin[0] + width * window.places()[0] : part.centres.lower()[0];
      const double most = is_sorted ? sources.origin[0] + width * window.places().end()[-1]
                                    : part.centres.upper()[0];
      terms_.push_back({&part, sources.origin[0], width, least - width * kernel_.reach(),
                        most + width * kernel_.reach(), std::move(panels), std::move(window)});
      lower_ = std::min(lower_, terms_.back().lower);
      upper_ = std::max(upper_, terms_.back().upper);
    }
    const bool wraps = axis_.is_periodic() && (lower_ < axis_.lower() || upper_ > axis_.upper());
    lower_ = wraps ? axis_.lower() : std::max(lower_, axis_.lower());
    upper_ = wraps ? axis_.upper() : std::min(upper_, axis_.upper());
    start_ = at(lower_).below;
    total_ = at(upper_).below - start_;
    for (Index i = 0; i <= steps; ++i) table_.push_back(at(node(i)).below);
  }

  VectorXd cdf(Points points) const {
    require_queries(points, 1, true);
    return map_each(to_vector(points.col(0)), "cdf", [&](double x) {
      const Axis& domain = transform_.domain();
      if (x <= domain.lower() || x >= domain.upper()) return x <= domain.lower() ? 0.0 : 1.0;
      const double y = std::clamp(domain.is_periodic() ? x : transform_(x), lower_, upper_);
      return std::clamp((at(y).below - start_) / total_, 0.0, 1.0);
    });
  }

  VectorXd quantile(VectorXd probabilities) const {
    return map_each(std::move(probabilities), "quantile", [&](double p) {
      if (p > 0 && p < 1) return transform_.inverse(solve(start_ + p * total_));
      if (model_.kernel.is_compact()) return transform_.inverse(p == 0 ? lower_ : upper_);
      return p == 0 ? transform_.domain().lower() : transform_.domain().upper();
    });
  }

 private:
  static constexpr Index steps = 256;  // of the table that starts the search for a quantile

  struct Term {
    const Part* part;
    double origin;
    double width;
    double lower;  // the ends of its mass, before any folding
    double upper;
    PanelIntegral<> panels;
    WindowedIntegral window;
  };

  VectorXd map_each(VectorXd values, std::string_view stage, FunctionRef<double(double)> f) const {
    model_.options.job(stage).for_each_run(values.size(), 512, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) values[i] = f(values[i]);
    });
    return values;
  }

  /// An antiderivative of the density in y. An image that moves against y counts negatively.
  Mass at(double y) const {
    Mass total{0, 0};
    for (const Term& term : terms_) {
      const auto add = [&](double place, double sign) {
        const double z = (place - term.origin) / term.width;
        const Mass mass = term.panels.empty() ? term.window.at(z, kernel_) : term.panels.at(z);
        total.below += term.part->share * sign * mass.below;
        total.density += term.part->share * mass.density / term.width;
      };
      // The same images are used for every y, so that the constants of integration cancel.
      const auto add_repeats = [&](double place, double sign, double from, double to,
                                   double period) {
        if (std::isinf(period)) return add(place, sign);
        const auto first = static_cast<Index>(std::ceil((term.lower - to) / period));
        for (Index turn = first; from + real(turn) * period < term.upper; ++turn)
          add(place + real(turn) * period, sign);
      };
      const Axis axis = axis_.is_periodic() ? axis_ : term.part->centres.axis(0);
      add_repeats(y, 1, axis.lower(), axis.upper(), axis.repeat());
      if (!axis.is_bounded()) continue;
      const double mirror = std::isinf(axis.lower()) ? axis.upper() : axis.lower();
      add_repeats(mirror - (y - mirror), -1, mirror - (axis.upper() - mirror),
                  mirror - (axis.lower() - mirror), axis.repeat());
    }
    return total;
  }

  /// The table's nodes span the heaviest part, and its first and last are the ends of the mass.
  double node(Index i) const {
    const Term& term = terms_[to_size(&model_.heaviest() - model_.parts.data())];
    const double y = std::clamp(std::lerp(term.lower, term.upper, real(i) / steps), lower_, upper_);
    return i == 0 ? lower_ : i == steps ? upper_ : y;
  }

  /// Newton's method, with bisection wherever it would leave the bracket.
  double solve(double wanted) const {
    const Index next =
        std::lower_bound(table_.begin() + 1, table_.end() - 1, wanted) - table_.begin();
    double low = node(next - 1);
    double high = node(next);
    double y = low / 2 + high / 2;
    for (int step = 0; step < 2200 && y > low && y < high; ++step) {
      const Mass mass = at(y);
      (mass.below < wanted ? low : high) = y;
      const double newton = y + (wanted - mass.below) / mass.density;
      const bool is_inside = newton >= low && newton <= high;
      if (is_inside && std::abs(wanted - mass.below) <
                           1e-9 * std::min(wanted - start_, start_ + total_ - wanted) + 4e-16)
        return newton;
      y = newton > low && newton < high && step % 8 < 7 ? newton : low / 2 + high / 2;
    }
    return y;
  }

  const Model& model_;
  const Transform& transform_;
  Axis axis_;  // of y
  KernelIntegral kernel_;
  std::vector<Term> terms_;
  double lower_ = infinity;  // the ends of the mass
  double upper_ = -infinity;
  double start_ = 0;
  double total_ = 0;
  std::vector<double> table_;
};

}  // namespace sdkde::detail
