#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <istream>
#include <limits>
#include <memory>
#include <ostream>
#include <random>
#include <utility>
#include <vector>

#include "clusters.hpp"
#include "detail/query/band.hpp"
#include "detail/query/regions.hpp"
#include "detail/sum/engines.hpp"

namespace sdkde {

/// A `Kernel`, or `RadialKernel` where the kernel's type has been erased.
template <class K>
concept KernelTag = Kernel<K> || std::same_as<K, RadialKernel>;

namespace detail {

/// Lets the library call the constructors that take its internal types.
struct Access {
  template <class Public, class... Arguments>
  static Public make(Arguments&&... arguments) {
    return Public(std::forward<Arguments>(arguments)...);
  }

  template <class Public>
  static const auto& state(const Public& object) {
    return object.state_;
  }
};

}  // namespace detail

/// What a fit gives: a sum of `parts()`, each a weighted mixture of kernels with one bandwidth,
/// behind a `transform()` of each axis. It never changes, is cheap to copy, and is safe to query
/// from many threads. T is the type of its results.
template <KernelTag K = Gaussian, std::floating_point T = double>
class Density {
 public:
  using Vector = Eigen::VectorX<T>;               ///< a value for each point
  using Matrix = Eigen::MatrixX<T>;               ///< a row for each point
  using Numbers = std::initializer_list<double>;  ///< numbers in braces, such as `{1, 2}`

  /// A copy shares the fit. There is no move constructor, so a move leaves the source valid.
  Density(const Density&) = default;
  /// Shares the other's fit.
  Density& operator=(const Density&) = default;
  ~Density() = default;

  /// The number of rows in the sample.
  Index size() const { return model().origins.size(); }
  /// The number of columns in the sample.
  Index dimension() const { return model().dimension(); }
  /// How many rows of equal weight the sample is worth: Kish's 1 / Σ w², or the size that was
  /// stated by `Sample::with_effective_size`.
  double effective_size() const { return model().origins.effective_size(); }
  /// The rows' weights, which sum to 1.
  Vector weights() const { return result(model().origins.weights()); }
  /// Where the values of one column can lie.
  Axis support(Index axis) const { return transform(axis).domain(); }
  /// Each fallback that the fit took, and each choice that it made.
  const Diagnostics& diagnostics() const { return model().diagnostics; }

  /// The kernel sums that add up to the estimate, in the transformed coordinates. There are none if
  /// an axis is discrete.
  const std::vector<Part>& parts() const { return model().parts; }

  /// The map from one axis of the data to the coordinate that the parts are in.
  const Transform& transform(Index axis) const {
    if (axis < 0 || axis >= dimension())
      detail::refuse({"`axis` is ", axis, "; it must lie from 0 to ", dimension() - 1});
    return model().transforms[detail::to_size(axis)];
  }

  /// H in the data's units. With several parts or a transform, it is a typical one.
  const Bandwidth& bandwidth() const { return detail::bandwidth_of(*estimate_); }

  /// Where each row's kernel is centred, in the data's units. A row with kernels in several parts
  /// has their weighted mean, and a row with none stays where it is.
  Matrix shifted_samples() const {
    Eigen::MatrixXd centres = detail::mean_centres(model());
    if (!model().strata) detail::leave(model().transforms, centres);
    return located(std::move(centres));
  }

  /// The density at each row of `points`.
  template <PointSet X>
  Vector pdf(const X& points) const {
    return result(detail::exponentials(detail::log_pdf_of(*estimate_, detail::as_points(points))));
  }

  /// The logarithm of `pdf`, which is right at any distance from the data.
  template <PointSet X>
  Vector log_pdf(const X& points) const {
    return result(detail::log_pdf_of(*estimate_, detail::as_points(points)));
  }

  /// The density at the grid's points, to within the tolerance times the peak.
  Vector pdf(const Grid& grid) const {
    return model().strata ? pdf(grid.points()) : result(evaluator().pdf(grid));
  }
  /// `log_pdf` at the grid's points.
  Vector log_pdf(const Grid& grid) const { return log_pdf(grid.points()); }

  /// A grid that covers the estimate's mass. It leaves out far outliers, up to 0.2% of the weight.
  Grid grid(Index points_per_axis) const { return detail::grid_over(model(), points_per_axis); }

  /// The density at one point, which is a row or a column, or a number in 1-D.
  template <Point X>
  T pdf_at(const X& point) const {
    return static_cast<T>(std::exp(precise_log_pdf_at(point)));
  }
  /// The log-density at one point.
  template <Point X>
  T log_pdf_at(const X& point) const {
    return static_cast<T>(precise_log_pdf_at(point));
  }
  /// The density at a point in braces.
  T pdf_at(Numbers point) const { return pdf_at<Numbers>(point); }
  /// The log-density at a point in braces.
  T log_pdf_at(Numbers point) const { return log_pdf_at<Numbers>(point); }

  /// The gradient of `log_pdf`, a row for each point. It is 0 where the density is.
  template <PointSet X>
  Matrix score(const X& points) const {
    detail::require_continuous(model(), "score");
    return result(evaluator().score(detail::as_points(points)));
  }
  /// The gradient of `log_pdf` at one point.
  template <Point X>
  Vector score_at(const X& point) const {
    const detail::PointBuffer buffer(dimension());
    detail::write_point(point, buffer.values());
    detail::require_continuous(model(), "score_at");
    return result(detail::row_of(evaluator().score(buffer.row()), 0));
  }
  /// The gradient of `log_pdf` at a point in braces.
  Vector score_at(Numbers point) const { return score_at<Numbers>(point); }

  /// The estimate's mean, and its circular mean on a periodic axis. It is exact without a support
  /// or a transform, and otherwise right to about 10⁻³ deviations.
  Vector mean() const { return result(detail::mean_of(model())); }
  /// The estimate's covariance about `mean()`, to the same accuracy.
  Matrix covariance() const { return result(detail::covariance_of(model())); }

  /// The local maxima that are reached by climbing from about 1,024 of the centres, highest first.
  Matrix modes() const { return located(detail::modes_of(*estimate_)); }

  /// `log_pdf` at each row of the sample, as if that row had not been in it. Under `AutoBandwidth`
  /// it comes from cross-validation. Otherwise the row's kernel is dropped, and the bandwidth and
  /// the other rows' shifts stay as they were fitted.
  Vector leave_one_out_log_pdf() const { return result(detail::leave_one_out_of(*estimate_)); }

  /// Independent draws, a row each. They follow from 64 bits taken from `engine`.
  template <std::uniform_random_bit_generator Generator>
  Matrix draw(Index count, Generator& engine) const {
    return located(detail::draws_from(*estimate_, count,
                                      std::uniform_int_distribution<std::uint64_t>()(engine)));
  }
  /// Independent draws, a row each. The same seed gives the same draws.
  Matrix draw(Index count, std::uint64_t seed) const {
    std::mt19937_64 engine(seed);
    return draw(count, engine);
  }

  /// In 1-D, the mass up to each point.
  template <PointSet X>
  Vector cdf(const X& points) const {
    return result(detail::cdf_of(*estimate_, detail::as_points(points)));
  }
  /// In 1-D, the mass up to one point.
  template <detail::Number X>
  T cdf(X point) const {
    return cdf(std::array{point})[0];
  }
  /// In 1-D, the mass up to each point in braces.
  Vector cdf(Numbers points) const { return cdf<Numbers>(points); }

  /// In 1-D, the inverse of `cdf` at each probability.
  template <PointSet X>
  Vector quantile(const X& probabilities) const {
    return located(
        detail::quantiles_of(*estimate_, detail::as_vector(probabilities, "`probabilities`")));
  }
  /// In 1-D, the inverse of `cdf` at one probability.
  template <detail::Number X>
  T quantile(X probability) const {
    return quantile(std::array{probability})[0];
  }
  /// In 1-D, the inverse of `cdf` at each probability in braces.
  Vector quantile(Numbers probabilities) const { return quantile<Numbers>(probabilities); }

  /// The density at the edge of the smallest region that holds this mass.
  T level(double mass) const {
    return static_cast<T>(std::exp(detail::log_level_of(*estimate_, mass)));
  }
  /// The logarithm of `level`. Use it in many dimensions, where the level itself can overflow.
  T log_level(double mass) const { return static_cast<T>(detail::log_level_of(*estimate_, mass)); }

  /// In 1-D, the smallest region of this mass: a (from, to) in each row, in rising order.
  Matrix intervals(double mass) const { return result(detail::intervals_of(*estimate_, mass)); }

  /// In 2-D, the outlines of the smallest region of this mass. Each has a point in each row, ends
  /// where it starts, and has the region on its left.
  std::vector<Matrix> contours(double mass) const {
    std::vector<Matrix> lines;
    for (Eigen::MatrixXd& line : detail::contours_of(*estimate_, mass))
      lines.push_back(located(std::move(line)));
    return lines;
  }

  /// The mass in a box, ends included. They may be infinite. It is right to the tolerance if only
  /// one axis has finite ends, and otherwise to 0.002 or better.
  template <Point Lower, Point Upper>
  T probability(const Lower& lower, const Upper& upper) const {
    return static_cast<T>(detail::probability_of(*estimate_, detail::as_vector(lower, "`lower`"),
                                                 detail::as_vector(upper, "`upper`")));
  }
  /// The mass in a box whose corners are given in braces.
  T probability(Numbers lower, Numbers upper) const {
    return probability<Numbers, Numbers>(lower, upper);
  }

  /// The entropy −E log p, in nats.
  T entropy() const { return static_cast<T>(detail::entropy_of(*estimate_)); }

  /// The modes that stand clearly above their surroundings, their masses, and a label for any
  /// point.
  Clusters<T> clusters() const {
    return detail::Access::make<Clusters<T>>(detail::basins_of(*estimate_), model().options);
  }

  /// At each point, a (lower, upper) that holds the true density with about this confidence. It
  /// costs 24 fits to half the sample.
  template <PointSet X>
  Matrix confidence_band(const X& points, double confidence = 0.95) const {
    return result(detail::confidence_band_of(*estimate_, detail::as_points(points), confidence));
  }

  /// An estimate from another sample, with the same selector, score and options. A sample without a
  /// support takes this one's. `SDKDE::refit` is faster, because it starts from this fit's choices.
  Density refit(const Sample& sample) const {
    const detail::Recipe& recipe = detail::recipe_of(model(), "refit");
    return Density(recipe.fit(recipe.on_same_axes(sample), model().options));
  }

  /// The distribution of some of the axes, in the order given. It needs the Gaussian kernel.
  Density marginal(const std::vector<Index>& axes) const {
    static_assert(
        std::same_as<K, Gaussian>,
        "only the Gaussian kernel's marginal is that kernel again: fit the columns themselves");
    return Density(detail::marginal_of(model(), axes));
  }
  /// The distribution of one axis.
  template <std::integral I>
  Density marginal(I axis) const {
    return marginal(std::vector{static_cast<Index>(axis)});
  }

  /// The distribution of the other axes, where these have the given values. It needs the Gaussian
  /// kernel.
  template <PointSet X>
  Density conditional(const std::vector<Index>& axes, const X& values) const {
    static_assert(std::same_as<K, Gaussian>,
                  "only the Gaussian kernel's slices are that kernel again: use Gaussian");
    return Density(detail::conditional_of(model(), axes, detail::as_vector(values, "`values`")));
  }
  /// The same, for values in braces.
  Density conditional(const std::vector<Index>& axes, Numbers values) const {
    return conditional<Numbers>(axes, values);
  }
  /// The distribution of the other axes, where this one has the given value.
  template <detail::Number X>
  Density conditional(Index axis, X value) const {
    return conditional(std::vector{axis}, std::array{value});
  }

  /// Writes all that `load` needs. Open a file as binary.
  void save(std::ostream& stream) const { detail::save(model(), stream); }

 protected:
  friend detail::Access;

  explicit Density(detail::Model model)
      : estimate_(detail::make_estimate(std::move(model), !Kernel<K>)) {}

  const detail::Model& model() const { return estimate_->model; }

 private:
  template <KernelTag P, std::floating_point U, KernelTag Q, std::floating_point V>
  friend U kl_divergence(const Density<P, U>& p, const Density<Q, V>& q);

  const detail::Evaluator& evaluator() const { return estimate_->evaluator; }

  template <int Columns>
  static auto result(Eigen::Matrix<double, Eigen::Dynamic, Columns> values) {
    if constexpr (std::same_as<T, double>) {
      return values;
    } else {
      return Eigen::Matrix<T, Eigen::Dynamic, Columns>(values.template cast<T>());
    }
  }

  /// For points, which rounding to T must not carry out of the support.
  template <int Columns>
  auto located(Eigen::Matrix<double, Eigen::Dynamic, Columns> points) const {
    auto rounded = result(std::move(points));
    for (Index j = 0; j < rounded.cols() && !std::same_as<T, double>; ++j) {
      const Axis axis = support(j);
      for (Index i = 0; i < rounded.rows(); ++i) {
        T& x = rounded(i, j);
        const T inwards = std::numeric_limits<T>::infinity() * (x <= axis.lower() ? 1 : -1);
        if (std::isfinite(x) && !axis.is_point_mass(x) && !axis.is_integer() &&
            (!axis.contains(x) || x < axis.lower() || x > axis.upper()))
          x = std::nextafter(x, inwards);
      }
    }
    return rounded;
  }

  template <Point X>
  double precise_log_pdf_at(const X& point) const {
    const detail::PointBuffer buffer(dimension());
    detail::write_point(point, buffer.values());
    return model().strata ? detail::log_pdf_of(*estimate_, buffer.row())[0]
                          : evaluator().log_pdf_at(buffer.row());
  }

  std::shared_ptr<const detail::Estimate> estimate_;
};

/// The Kullback–Leibler divergence E_p[log p − log q], in nats. It is infinite if p has mass where
/// q has none.
template <KernelTag P, std::floating_point U, KernelTag Q, std::floating_point V>
U kl_divergence(const Density<P, U>& p, const Density<Q, V>& q) {
  return static_cast<U>(detail::divergence_of(*p.estimate_, *q.estimate_));
}

/// Reads what `save` wrote with the same kernel. The tolerance is the saved one unless it is set.
template <Kernel K = Gaussian, std::floating_point T = double>
Density<K, T> load(std::istream& stream, const Options& options = {}) {
  return detail::Access::make<Density<K, T>>(
      detail::load(stream, &detail::summed_kernel<K>, options));
}

}  // namespace sdkde
