// What every engine is asked, and what it answers.
#pragma once

#include "../../bandwidth/bandwidth.hpp"
#include "../../kernel/radial.hpp"
#include "../../sample.hpp"
#include "../base/job.hpp"
#include "../simd/dispatch.hpp"

namespace sdkde::detail {

/// What is wanted of S(z) = Σ wᵢ k(|z − zᵢ|), where z is in bandwidths, and how accurately.
/// ε is the tolerance and depth = −log S.
enum class Goal {
  log_sum,     ///< log S within ε (1 + depth)
  sum,         ///< log S, with S itself within ε max S
  gradient,    ///< log S as above, and ∇ log S within 10 ε (1 + depth)
  mean_shift,  ///< only ∇ log S, within 20 ε
};

constexpr bool wants_gradient(Goal goal) { return goal >= Goal::gradient; }

struct Sums {
  VectorXd log_sum;   ///< empty for a whole mean shift
  MatrixXd gradient;  ///< empty unless wanted; 0 where S is 0
};

/// Which rows of a request have their answer.
using Answered = Eigen::Array<std::uint8_t, Eigen::Dynamic, 1>;

/// Whether query i belongs to source i: it is that source and counts its term, or it lies anywhere
/// and leaves that term out.
enum class Own { unrelated, included, left_out };

struct Request {
  const Points& points;
  Goal goal;
  Own own = Own::unrelated;
  /// A sum below exp(log_floor) may be given as 0.
  double log_floor = -infinity;
  /// How many sums like this one will be added together.
  int parts = 1;

  Sums blank_answer() const {
    return {large_vector<double>(goal == Goal::mean_shift && parts == 1 ? 0 : points.rows()),
            large_matrix(wants_gradient(goal) ? points.rows() : 0, points.cols())};
  }
};

/// An axis on which each source also counts at all its mirror images, or periodic copies.
struct Fold {
  Index column;
  Axis axis;
};

/// The terms of the sum, and the frame in which the engines see them.
struct Sources {
  Sample sample;
  Bandwidth bandwidth;
  RadialKernel kernel;
  double tolerance;
  Isa isa;
  /// A median, so that outliers do not cost the bulk its digits.
  VectorXd origin;
  /// The rounding error of a whitened coordinate, relative to its size.
  double blur;
  /// If not 0, the rows before this one and the rest are two sides, and each sums only the other.
  Index divide = 0;
  /// Only for the Gaussian, and on axes where H has no correlation.
  std::vector<Fold> folds;

  Sources(Sample points, Bandwidth h, const RadialKernel& k, double epsilon,
          std::vector<Fold> their_folds = {}, Isa instructions = best_isa())
      : sample(std::move(points)),
        bandwidth(std::move(h)),
        kernel(k),
        tolerance(std::min(epsilon, 1e-2)),
        isa(instructions),
        folds(std::move(their_folds)) {
    MatrixXd few = take_rows(sample.points(), some_rows(size(), 31));
    origin.resize(dimension());
    for (Index j = 0; j < dimension(); ++j) {
      double* column = few.col(j).data();
      std::nth_element(column, column + few.rows() / 2, column + few.rows());
      origin[j] = column[few.rows() / 2];
    }
    // Whitening cancels as many digits as the kernel is thinner than its shadow on the axes.
    const VectorXd widths = bandwidth.widths();
    const double thinness = bandwidth.is_diagonal()
                                ? 1
                                : widths.cwiseQuotient(bandwidth.factor().diagonal()).maxCoeff();
    blur = std::numeric_limits<double>::epsilon() * thinness;
    for (Index j = 0; j < dimension(); ++j) {
      if ((sample.upper()[j] - sample.lower()[j]) / widths[j] * thinness < 1e140) continue;
      throw InvalidInput(text("column ", j, " of `sample` spans more than 1e140 bandwidths; drop ",
                              "its extreme values or widen the bandwidth"),
                         {.column = j});
    }
  }

  Index size() const { return sample.size(); }
  Index dimension() const { return sample.dimension(); }

  /// From the user's units to bandwidths about the origin, in place.
  void whiten(Rows rows) const {
    for (Index j = 0; j < dimension(); ++j) rows.col(j).array() -= origin[j];
    bandwidth.whiten(rows);
  }

  MatrixXd whitened(const Points& points, const Eigen::Ref<const VectorXi>& rows) const {
    MatrixXd z = take_rows(points, rows);
    whiten(z);
    return z;
  }
};

}  // namespace sdkde::detail
