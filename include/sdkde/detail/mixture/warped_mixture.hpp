#pragma once

#include "em.hpp"
#include "warp.hpp"

namespace sdkde::detail {

/// A mixture of warped normals. A skewed or curved mode takes many free Gaussians, whose noise
/// adds up, but only a few parameters of a warp. The result is redrawn as a Gaussian mixture.
SDKDE_ON_DEMAND class WarpedMixture {
 public:
  WarpedMixture(const Cells& cells, const GaussianMixture& start, bool swapped, const Job& job)
      : cells_(&cells), job_(job), start_(start), each_(Warp::used(cells.means.cols())) {
    for (const Component& component : start) warps_.emplace_back(component, swapped);
    state_ = evaluate(warps_);
  }

  /// The log-likelihood, less the prior's small penalty.
  double objective() const {
    return state_.objective +
           sum(cells_->counts) * (1 - static_cast<double>(cells_->means.cols()) * log_two_pi / 2);
  }

  double parameter_count() const {
    const Index d = cells_->means.cols();
    Index count = 0;
    for (std::size_t k = 0; k < warps_.size(); ++k)
      count += is_free(k) ? each_ : (d + 1) * (d + 2) / 2;
    return static_cast<double>(count);
  }

  /// Levenberg–Marquardt steps, with the scores' outer product for the curvature. It gives up once
  /// the objective has no prospect of reaching `needed`.
  void improve(int most_steps, double needed) {
    for (int step = 0; step < most_steps && damping_ < 1e3; ++step) {
      MatrixXd curvature = state_.information;
      for (Index j = 0; j < curvature.cols(); ++j) curvature(j, j) *= 1 + damping_;
      Factored system;
      if (!system.set(1, state_.gradient, curvature)) return;
      const VectorXd move = times(system.precision, state_.gradient);
      const double promise = dot(move, state_.gradient);
      if (promise < 0.05 || objective() + 5 * (1 + damping_) * promise < needed) return;
      std::vector<Warp> moved = warps_;
      for (Index i = 0; i < move.size(); ++i)
        moved[to_size(i / each_)].parameters[i % each_] += move[i];
      State next = evaluate(moved);
      const bool better = next.objective > state_.objective;
      damping_ = better ? damping_ / 5 : std::max(8 * damping_, 0.02);
      if (!better) continue;
      warps_ = std::move(moved);
      state_ = std::move(next);
    }
  }

  GaussianMixture as_gaussians() const {
    GaussianMixture all;
    double total = 0;
    for (const Warp& warp : warps_) total += warp.weight();
    for (std::size_t k = 0; k < warps_.size(); ++k) {
      for (Component& part : is_free(k)
                                 ? redraw(warps_[k])
                                 : GaussianMixture{{1, start_[k].mean, start_[k].covariance}}) {
        part.weight *= warps_[k].weight() / total;
        all.push_back(std::move(part));
      }
    }
    return all;
  }

 private:
  struct State {
    double objective = -infinity;
    VectorXd gradient{};
    MatrixXd information{};
  };

  /// A component of a few points keeps its Gaussian shape.
  bool is_free(std::size_t k) const {
    return start_[k].weight * sum(cells_->counts) > 4 * static_cast<double>(each_);
  }

  /// The log-likelihood, with weights that need not sum to 1 paid for as in a Poisson model, and a
  /// normal prior that draws each parameter towards the Gaussian.
  State evaluate(const std::vector<Warp>& warps) const {
    const Index rows = cells_->means.rows();
    const Index size = std::ssize(warps);
    MatrixXd shares(rows, size);
    MatrixXd scores(rows, size * each_);
    job_.for_each_run(rows, 384, [&](Index first, Index count) {
      for (Index k = 0; k < size; ++k)
        warps[to_size(k)].evaluate(
            Points(cells_->means).middle_rows(first, count),
            column(shares, k).segment(first, count),
            Rows(scores).middle_rows(first, count).middle_cols(k * each_, each_));
    });

    State state{0};
    VectorXd root(rows);
    for (Index i = 0; i < rows; ++i) {
      double top = -infinity;
      for (Index k = 0; k < size; ++k) top = std::max(top, shares(i, k));
      if (top == -infinity) return {};
      double total = 0;
      for (Index k = 0; k < size; ++k)
        total += shares(i, k) = shares(i, k) - top > -40 ? std::exp(shares(i, k) - top) : 0;
      root[i] = std::sqrt(cells_->counts[i]);
      for (Index k = 0; k < size; ++k) shares(i, k) *= root[i] / total;
      state.objective += cells_->counts[i] * (top + std::log(total));
    }

    state.gradient.resize(scores.cols());
    for (Index j = 0; j < scores.cols(); ++j) {
      const bool moves = is_free(to_size(j / each_)) || j % each_ == Warp::log_weight;
      moves ? multiply(column(scores, j), column(shares, j / each_)) : fill(column(scores, j), 0);
      state.gradient[j] = dot(column(scores, j), root);
    }
    state.information = gram_matrix(
        rows, scores.cols(),
        [&](Index first, Rows run) { copy(Points(scores).middle_rows(first, run.rows()), run); },
        job_);

    for (Index j = 0; j < scores.cols(); ++j) {
      const Warp& warp = warps[to_size(j / each_)];
      const Index which = j % each_;
      const double value = warp.parameters[which];
      const double stiffness = Warp::is_shape(which) ? tuning::warp_stiffness : 0.5;
      const double expected = which == Warp::log_weight ? sum(cells_->counts) * warp.weight() : 0;
      state.objective -= stiffness * value * value / 2 + expected;
      state.gradient[j] -= stiffness * value + expected;
      state.information(j, j) += stiffness;
    }
    return state;
  }

  /// A standard normal is a few narrower ones on a lattice. Their images start EM, on the image of
  /// a finer lattice.
  GaussianMixture redraw(const Warp& warp) const {
    const Index d = cells_->means.cols();
    const auto lattice = [d](double step, double radius) {
      std::vector<Vector2> nodes;
      const int half = static_cast<int>(radius / step);
      for (int i = -half; i <= half; ++i) {
        for (int j = d == 1 ? 0 : -half; j <= (d == 1 ? 0 : half); ++j) {
          if (std::hypot(i, j) * step <= radius) nodes.push_back({i * step, j * step});
        }
      }
      return nodes;
    };
    const double width = d == 1 ? 0.55 : 0.65;
    const double spacing = d == 1 ? 0.8 : 1.0;
    FittedMixture fit;
    for (const Vector2& y : lattice(spacing, d == 1 ? 2.8 : 2.3)) {
      Component part{std::exp(-y.dot(y) / (2 * (1 - width * width))), warp.point(y), zeros(d, d)};
      for (Index j = 0; j < d; ++j) {
        Vector2 step;
        step[j] = width;
        VectorXd axis = warp.point(y + step);
        add(axis, warp.point(y - step), -1);
        add_outer(part.covariance, axis, 0.25);
      }
      fit.mixture.push_back(std::move(part));
    }
    const std::vector<Vector2> nodes = lattice(
        d == 1 ? 0.125 : 0.42, std::min(4.5, std::sqrt(2 * std::log(sum(cells_->counts))) + 0.3));
    Cells image{MatrixXd(std::ssize(nodes), d), VectorXd(std::ssize(nodes))};
    for (Index i = 0; const Vector2& node : nodes) {
      copy(transposed(warp.point(node)), Rows(image.means).middle_rows(i, 1));
      image.counts[i++] = std::exp(-node.dot(node) / 2);
    }
    scale(image.counts, 20 * sum(cells_->counts) / sum(image.counts));
    normalise(fit.mixture);
    Em<>(image, std::ssize(fit.mixture), Job()).improve(fit, 50, 0.1);
    return fit.mixture;
  }

  const Cells* cells_;
  Job job_;
  GaussianMixture start_;
  Index each_;  // parameters for each component
  std::vector<Warp> warps_;
  State state_;
  double damping_ = 0.02;
};

}  // namespace sdkde::detail
