// The interface of the one operation behind all heavy work, the kernel sum
//
//     S(x) = Σ wᵢ k(|L⁻¹ (x − xᵢ)|),    where Σ wᵢ = 1 and k(0) = 1.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bandwidth.hpp"
#include "detail/core/job.hpp"
#include "grid.hpp"
#include "kernel/radial.hpp"
#include "sample.hpp"

namespace sdkde {

/// The terms of a kernel sum.
struct Sources {
  /// The xᵢ and wᵢ. On each axis of its support, a source also counts at all its mirror images or
  /// periodic copies. Only a Gaussian sum has a support, on axes where H has no correlation.
  Sample sample;
  /// H = L Lᵀ.
  Bandwidth bandwidth;
  /// The shape k.
  RadialKernel kernel;
  /// The ε of each `Goal`. 0 asks for the full sum.
  double tolerance;
  /// The logarithm of the mass that S stands for, where it is one of several sums.
  double log_mass;
  /// A point amid the sources. It is a median, so that outliers do not cost the bulk its digits.
  Eigen::VectorXd origin;
  /// The rounding error of a whitened coordinate, relative to its size.
  double rounding;
  /// The vector instructions that inner loops may use.
  InstructionSet isa = detail::best_isa();

  /// Finds the origin and the rounding error. The tolerance is held to 0.01 at most.
  Sources(Sample points, Bandwidth h, const RadialKernel& k, double epsilon, double log_total = 0)
      : sample(std::move(points)),
        bandwidth(std::move(h)),
        kernel(k),
        tolerance(std::min(epsilon, 1e-2)),
        log_mass(log_total),
        origin(dimension()) {
    using namespace detail;
    const bool is_dominated = sample.weighted() && sample.effective_size() < 2;
    MatrixXd few =
        take_rows(sample.points(), is_dominated ? all_rows(1, arg_max(sample.unequal_weights()))
                                                : some_rows(size(), 31));
    // Whitening cancels as many digits as the kernel is thinner than its shadow on the axes.
    const VectorXd widths = bandwidth.widths();
    double thinness = 1;
    for (Index j = 0; j < dimension(); ++j) {
      origin[j] = order_statistic(column(few, j), few.rows() / 2);
      thinness = std::max(thinness, widths[j] / bandwidth.pivots()[j]);
    }
    rounding = std::numeric_limits<double>::epsilon() * thinness;
    for (Index j = 0; j < dimension(); ++j) {
      if ((sample.upper()[j] - sample.lower()[j]) / widths[j] * thinness < 1e140) continue;
      refuse({"column ", j,
              " of `sample` spans more than 1e140 bandwidths; drop its extreme values "
              "or widen the bandwidth"},
             {.column = j});
    }
  }

  /// The number of sources.
  Index size() const { return sample.size(); }
  /// The number of axes.
  Index dimension() const { return sample.dimension(); }
  /// Whether each source also counts at its mirror images or periodic copies.
  bool has_images() const { return !sample.support().empty(); }

  /// From the data's units to bandwidths about the origin, in place.
  void whiten(Rows rows) const {
    detail::translate(rows, origin, -1);
    bandwidth.whiten(rows);
  }

  /// A copy of some rows of the points, after `whiten`.
  Eigen::MatrixXd whitened(Points points, Span<const int> rows) const {
    Eigen::MatrixXd z = detail::take_rows(points, rows);
    whiten(z);
    return z;
  }
};

/// What is wanted of S, and how accurately. ε is the tolerance, and depth = −log S.
enum class Goal {
  log_sum,     ///< log S within ε (1 + depth)
  sum,         ///< log S, with S itself within ε max S
  gradient,    ///< log S as for `log_sum`, and ∇ log S within 10 ε (1 + depth)
  mean_shift,  ///< only ∇ log S, within 20 ε
};

/// Whether the goal asks for ∇ log S.
constexpr bool wants_gradient(Goal goal) { return goal >= Goal::gradient; }

/// What a query does with the term of its own source.
enum class SelfTerm {
  none,      ///< it has no source of its own
  included,  ///< query i is source i, which an engine may use to save work
  left_out,  ///< its sum omits that source, wherever the query lies
};

/// Where a kernel sum is wanted.
struct Request {
  /// The queries, in the units of the sources.
  Points points;
  /// What is wanted at each point.
  Goal goal = Goal::log_sum;
  /// What each point does with its own source's term.
  SelfTerm self = SelfTerm::none;
  /// Each point's own source, or −1 if it has none. If this is empty, point i has source i.
  Span<const int> own_sources{};
  /// For each point, the logarithm of an absolute error that does not matter. It may be empty.
  Span<const double> log_floors{};
  /// How many sums like this one will be added together, and so share the tolerance.
  int shares = 1;
  /// If not null, the points are whole layers of this grid, from its point `grid_offset` on.
  const Grid* grid = nullptr;
  /// The place in `grid` of the first point.
  Index grid_offset = 0;

  /// One point's own source, or −1 if it has none.
  Index own_source(Index row) const {
    return self == SelfTerm::none ? -1 : own_sources.empty() ? row : own_sources[row];
  }
  /// One point's entry of `log_floors`, or −∞ if that is empty.
  double log_floor(Index row) const {
    return log_floors.empty() ? -detail::infinity : log_floors[row];
  }
};

/// The answer to a request, with a row for each of its points.
struct Sums {
  Eigen::VectorXd log_sum;   ///< empty for a mean shift that is not shared
  Eigen::MatrixXd gradient;  ///< of log S, in bandwidths; empty unless wanted; 0 where S is 0
  /// An engine sets a row to 1 when it has filled that row.
  std::vector<unsigned char> answered;
  /// The sums' unit. It starts as `Sources::log_mass`.
  double log_mass;

  /// Room for the answer to a request, with no row answered.
  Sums(const Request& request, double log_unit)
      : log_sum(detail::new_vector(
            request.goal == Goal::mean_shift && request.shares == 1 ? 0 : request.points.rows())),
        gradient(detail::new_matrix(wants_gradient(request.goal) ? request.points.rows() : 0,
                                    request.points.cols())),
        answered(detail::to_size(request.points.rows())),
        log_mass(log_unit) {}

  /// Adds another sum to one row, given its logarithm and slope(j), the gradient of that.
  template <std::invocable<Index> Slope>
  void add(Index row, double log_term, const Slope& slope) {
    if (!(log_term > -detail::infinity)) return;
    log_sum[row] = detail::log_add(log_sum[row], log_term);
    if (gradient.size() == 0) return;
    const double share = std::exp(log_term - log_sum[row]);
    for (Index j = 0; j < gradient.cols(); ++j)
      gradient(row, j) += share * (slope(j) - gradient(row, j));
  }
};

/// An algorithm for the kernel sums over one set of sources, which outlive it. Each request goes to
/// the engine that costs least, and whatever that leaves unanswered goes to an exact one. All
/// members must be safe to call from many threads, and must not depend on earlier requests.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Whether it can serve the request within the tolerance.
  virtual bool applies(const Request& request) const = 0;

  /// Roughly the nanoseconds that one core would take, setting up included.
  virtual double cost(const Request& request) const = 0;

  /// Fills the rows of `sums` that it can vouch for, and marks them as answered.
  virtual void evaluate(const Request& request, const Job& job, Sums& sums) const = 0;

  /// Whether `evaluate` heeds `SelfTerm::left_out`. If not, the library subtracts the term.
  virtual bool leaves_out_self_terms() const { return false; }

  /// Builds what `log_sum_at` needs. False if the engine is of no use to one-point queries.
  virtual bool prepare_for_points(const Job& /*job*/) const { return false; }

  /// log S at one point, without allocating, if it can vouch for that.
  virtual std::optional<double> log_sum_at(Points /*point*/, double /*log_floor*/) const {
    return std::nullopt;
  }
};

/// Makes an engine for each kernel sum of a fit or an estimate. It may return null.
using EngineFactory = std::function<std::unique_ptr<Engine>(const Sources&)>;

}  // namespace sdkde
