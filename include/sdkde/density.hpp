#pragma once

#include <concepts>
#include <memory>
#include <random>

#include "detail/distribution/kernel_mixture.hpp"
#include "detail/simd/memory.hpp"

namespace sdkde {

/// A `Kernel`, or `RadialKernel` where the kernel's type has been erased.
template <class K>
concept KernelTag = Kernel<K> || std::same_as<K, RadialKernel>;

/// A weighted mixture of kernels that share one bandwidth, on a support: what a fit gives. It never
/// changes, is cheap to copy, and is safe to query from many threads. T is the type of its results.
template <KernelTag K = Gaussian, std::floating_point T = double>
class Density {
 public:
  using Vector = Eigen::VectorX<T>;
  using Matrix = Eigen::MatrixX<T>;
  using Numbers = std::initializer_list<double>;

  explicit Density(detail::MixtureParts parts)
      : mixture_(std::make_shared<detail::KernelMixture>(std::move(parts))) {
    if constexpr (Kernel<K>) mixture_->prepare_if_small();
  }

  // Declared so that a move copies, and leaves the source valid.
  Density(const Density&) = default;
  Density& operator=(const Density&) = default;
  ~Density() = default;

  Index size() const { return parts().centres.size(); }
  Index dimension() const { return mixture_->dimension(); }
  const Bandwidth& bandwidth() const { return parts().bandwidth; }
  Axis support(Index axis) const { return parts().domain.map(axis).axis; }

  /// Each fallback that the fit took, and each choice that it made.
  const Diagnostics& diagnostics() const { return parts().diagnostics; }

  /// The kernels' centres, in the order and units of the sample.
  Matrix shifted_samples() const {
    Eigen::MatrixXd centres = parts().centres.points();
    parts().domain.to_user(centres);
    return result(std::move(centres));
  }

  /// Kish's, 1 / Σ w².
  double effective_size() const { return parts().centres.effective_size(); }
  /// They sum to 1.
  Vector weights() const { return result(parts().centres.weights()); }

  /// The density at each row of `points`.
  template <PointSet X>
  Vector pdf(const X& points) const {
    return result(detail::exponentials(mixture_->log_pdf(detail::as_points(points))));
  }

  template <PointSet X>
  Vector log_pdf(const X& points) const {
    return result(mixture_->log_pdf(detail::as_points(points)));
  }

  /// The density at the grid's points, to within the tolerance times the peak.
  Vector pdf(const Grid& grid) const { return result(mixture_->pdf(grid)); }
  Vector log_pdf(const Grid& grid) const { return log_pdf(grid.points()); }

  /// A grid over the mass. It leaves out far outliers, up to 0.2% of the weight.
  Grid grid(Index points_per_axis) const { return mixture_->grid(points_per_axis); }

  /// At one point: a row or a column, or a number in 1-D.
  template <Point X>
  T pdf_at(const X& point) const {
    return static_cast<T>(std::exp(precise_log_pdf_at(point)));
  }

  template <Point X>
  T log_pdf_at(const X& point) const {
    return static_cast<T>(precise_log_pdf_at(point));
  }
  T pdf_at(Numbers point) const { return pdf_at<Numbers>(point); }
  T log_pdf_at(Numbers point) const { return log_pdf_at<Numbers>(point); }

  /// The gradient of `log_pdf`, a row for each point. It is 0 where the density is.
  template <PointSet X>
  Matrix score(const X& points) const {
    return result(mixture_->score(detail::as_points(points)));
  }

  template <Point X>
  Vector score_at(const X& point) const {
    Eigen::VectorXd storage(dimension());
    return score(detail::as_row(point, dimension(), storage.data())).transpose();
  }
  Vector score_at(Numbers point) const { return score_at<Numbers>(point); }

  /// Of the estimate. They are exact without a support, and right to about 10⁻³ deviations with
  /// one.
  Vector mean() const { return result(mixture_->mean()); }
  Matrix covariance() const { return result(mixture_->covariance()); }

  /// The local maxima that are reached by climbing from up to 1,024 of the centres, highest first.
  Matrix modes() const { return result(detail::modes(*mixture_)); }

  /// `log_pdf` at each row of the sample without that row's own kernel. The bandwidth and the other
  /// rows' shifts stay as they were fitted, with the row in.
  Vector leave_one_out_log_pdf() const { return result(mixture_->leave_one_out_log_pdf()); }

  /// Independent draws, a row each. They follow from 64 bits taken from `engine`.
  template <std::uniform_random_bit_generator Engine>
  Matrix draw(Index count, Engine& engine) const {
    return result(mixture_->draw(count, std::uniform_int_distribution<std::uint64_t>()(engine)));
  }

  Matrix draw(Index count, std::uint64_t seed) const {
    std::mt19937_64 engine(seed);
    return draw(count, engine);
  }

  /// In 1-D, the mass up to each point.
  template <PointSet X>
  Vector cdf(const X& points) const {
    return result(mixture_->cdf(detail::as_points(points)));
  }

  template <detail::Number X>
  T cdf(X point) const {
    return cdf(std::array{point})[0];
  }
  Vector cdf(Numbers points) const { return cdf<Numbers>(points); }

  /// The inverse of `cdf`.
  template <PointSet X>
  Vector quantile(const X& probabilities) const {
    return result(mixture_->quantile(detail::as_vector(probabilities, "`probabilities`")));
  }

  template <detail::Number X>
  T quantile(X probability) const {
    return quantile(std::array{probability})[0];
  }
  Vector quantile(Numbers probabilities) const { return quantile<Numbers>(probabilities); }

  /// The density that bounds the smallest region of this mass.
  T level(double mass) const { return static_cast<T>(std::exp(mixture_->log_level(mass))); }
  /// In many dimensions only the logarithm is in range.
  T log_level(double mass) const { return static_cast<T>(mixture_->log_level(mass)); }

  /// The distribution of some of the axes, in the order given.
  Density marginal(const std::vector<Index>& axes) const {
    static_assert(
        std::same_as<K, Gaussian>,
        "only the Gaussian kernel's marginal is that kernel again: fit the columns themselves");
    return Density(detail::marginal(parts(), axes));
  }

  template <std::integral I>
  Density marginal(I axis) const {
    return marginal(std::vector{static_cast<Index>(axis)});
  }

  /// The distribution of the other axes, where these have the given values.
  template <PointSet X>
  Density conditional(const std::vector<Index>& axes, const X& values) const {
    static_assert(std::same_as<K, Gaussian>,
                  "only the Gaussian kernel's slices are that kernel again: use Gaussian");
    return Density(detail::conditional(parts(), axes, detail::as_vector(values, "`values`")));
  }

  Density conditional(const std::vector<Index>& axes, Numbers values) const {
    return conditional<Numbers>(axes, values);
  }
  template <detail::Number X>
  Density conditional(Index axis, X value) const {
    return conditional(std::vector{axis}, std::array{value});
  }

  /// Writes all that `load` needs. Open a file as binary.
  void save(std::ostream& stream) const { detail::save(parts(), stream); }

 private:
  const detail::MixtureParts& parts() const { return mixture_->parts(); }

  template <int Columns>
  requires(Columns == 1 || Columns == Eigen::Dynamic) static Eigen::Matrix<
      T, Eigen::Dynamic, Columns> result(Eigen::Matrix<double, Eigen::Dynamic, Columns> values) {
    if constexpr (std::same_as<T, double>) {
      return values;
    } else {
      return values.template cast<T>();
    }
  }

  template <Point X>
  double precise_log_pdf_at(const X& point) const {
    detail::Arena arena;
    return mixture_->log_pdf_at(
        detail::as_row(point, dimension(), arena.take<double>(dimension()).data()));
  }

  std::shared_ptr<const detail::KernelMixture> mixture_;
};

/// Reads what `save` wrote with the same kernel. The tolerance is the saved one unless it is set.
template <Kernel K = Gaussian, std::floating_point T = double>
Density<K, T> load(std::istream& stream, const Options& options = {}) {
  return Density<K, T>(detail::load(stream, &RadialKernel::of<K>, options));
}

}  // namespace sdkde
