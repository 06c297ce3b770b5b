// The mean integrated squared error that a bandwidth will give, estimated from the spectrum.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <utility>
#include <vector>

#include "../core/search.hpp"
#include "../mixture/flow.hpp"
#include "../preprocess/preprocessed.hpp"
#include "spectrum.hpp"

namespace sdkde::detail {

/// To first order every estimate here has the characteristic function
///
///     φ̂ = φ_model + k (φ_sample − φ_model),    k = e⁻ᵘ (1 + gain · u · exp(−pilot² u)),
///
/// where u = ωᵀHω / 2. A plain KDE has no model and a gain of 0, and the empirical score a gain
/// of 1.
struct Smoother {
  double least_gain = 0;
  double most_gain = 0;
  double pilot = 1;
  GaussianMixture model{};  ///< that a `Flow` follows, whitened
  double kurtosis = 0;      ///< the kernel's excess, along an axis
};

/// By Parseval's theorem, in one or two dimensions and in whitened units,
///
///     MISE = ∫ (1 − k)² |φ − φ_model|² + k² (1 − |φ|²) / n + |model's error|²  dω / (2π)ᵈ.
///
/// The model's error is the blur of components that are narrower than the kernel.
SDKDE_ON_DEMAND class Risk {
 public:
  Risk(const Preprocessed& data, Smoother smoother, const Job& job)
      : smoother_(std::move(smoother)),
        n_(data.sample().effective_size()),
        d_(data.sample().dimension()) {
    const Sample& sample = data.sample();
    // On a closed axis a wider kernel gains little, and each width costs more images.
    const double share = 0.35 * std::min(1.0, std::cbrt(1e4 / n_));
    for (Index j = 0; j < d_; ++j) {
      const Axis axis = data.end(j);
      const double range = sample.upper()[j] - sample.lower()[j];
      widest_[j] = (std::isinf(axis.length()) ? range / 2 : share * axis.repeat()) /
                   data.whitening.shape.widths()[j];
      n_ *= axis.is_bounded() ? 2 : 1;
      is_mirrored_ = is_mirrored_ || axis.is_bounded();
    }

    // Zooms in until the signal ends well inside the spectrum.
    const double wanted = d_ == 1    ? std::clamp(32 * std::sqrt(n_), 1024.0, 8192.0)
                          : n_ < 2e4 ? 128
                                     : 256;
    auto cells = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(wanted)));
    double period = spectral_period(d_);
    for (int zoom = 0; zoom < 12; ++zoom) {
      Spectrum<> spectrum(sample, data.whitening, data.ends, period, cells, job);
      spectrum.thin(d_);
      keep_signal(spectrum);
      if (band_ < 0.8 * spectrum.highest) break;
      if (cells < (d_ == 1 ? 1 << 15 : 512)) {
        cells *= d_ == 1 ? 4 : 2;
      } else {
        period /= 4;
      }
    }
  }

  struct Estimate {
    double error;  ///< the MISE, less a constant
    double gain;   ///< the best that the smoother allows
  };

  /// For H = L Lᵀ. In 1-D only L's first entry counts.
  Estimate operator()(const Matrix2& factor) const {
    if (widest_multiple(factor) < 1) return {infinity, 0};
    const std::vector<Blurred> blurred = too_narrow(factor);
    Vector3 error;  // a quadratic in the gain
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Term& term = terms_[i];
      const Vector2 whitened = factor.transposed() * term.frequency;
      const double u = whitened.dot(whitened) / 2;
      const double shape = smoother_.kurtosis * u * u / 6;  // how far the kernel is from a Gaussian
      const double gaussian = u > 30 ? 0 : std::exp(-u);
      const double k = gaussian * (1 + shape);
      const double boost =
          k * u *
          (smoother_.pilot == 1 || u > 30 ? gaussian : std::exp(-square(smoother_.pilot) * u));
      error += Vector3{square(1 - k), -2 * (1 - k) * boost, square(boost)} *
               (term.weight * term.residual_power);
      error += Vector3{square(k), 2 * k * boost, square(boost)} * (-term.weight * term.power / n_);

      std::complex<double> model_error = shape * term.model;
      for (const Blurred& part : blurred) {
        const std::complex<double> whole = parts_[i * smoother_.model.size() + part.index];
        if (whole != 0.0)
          model_error +=
              whole * (std::exp(-term.frequency.dot(part.excess * term.frequency) / 2) - 1);
      }
      error[0] += term.weight * std::norm(model_error);
    }
    error = error * measure_ + roughness() / (n_ * std::abs(factor.a * (d_ == 1 ? 1 : factor.d)));

    const auto at = [&](double gain) {
      return Estimate{error[0] + gain * (error[1] + gain * error[2]), gain};
    };
    if (error[2] > 0)
      return at(std::clamp(-error[1] / (2 * error[2]), smoother_.least_gain, smoother_.most_gain));
    return at(at(smoother_.least_gain).error <= at(smoother_.most_gain).error
                  ? smoother_.least_gain
                  : smoother_.most_gain);
  }

  /// The factor of least risk: first a multiple of `shape`, and then in 2-D any matrix near that.
  MatrixXd best_factor(const MatrixXd& shape) const {
    const Matrix2 form = Matrix2::padded(shape);
    const Matrix2 start = d_ == 1 ? Matrix2() : form * (1 / std::sqrt(form.determinant()));
    constexpr double step = 0.3;
    double widest = std::log(8 / band_);
    widest -= step * std::max(0.0, std::floor((widest - std::log(widest_multiple(start))) / step));
    const double size = minimise([&](double t) { return (*this)(start * std::exp(t)).error; },
                                 widest - 4.5, widest, step, 0.02);
    const auto factor = [&](const Vector3& p) {
      return start * Matrix2{std::exp(p[0]), 0, 2 * p[2] * std::exp(p[1]), std::exp(p[1])};
    };
    Vector3 best{size, size, 0};
    if (d_ == 2)
      best =
          descend([&](const Vector3& p) { return (*this)(factor(p)).error; }, best, 3, 0.16, 0.04);
    return factor(best).corner(d_);
  }

 private:
  struct Term {
    Vector2 frequency;
    double weight;
    double power;               // |φ|²
    double residual_power = 0;  // |φ − φ_model|², without bias, and 0 where it is lost in noise
    std::complex<double> model = 0;
    double model_size = 0;  // bounds |φ_model|, without its zeros
  };

  /// A component that the flow cannot narrow enough, and the covariance that it gains.
  struct Blurred {
    std::size_t index;
    Matrix2 excess;
  };

  /// The largest multiple of L that the closed axes and the sample's range allow.
  double widest_multiple(const Matrix2& factor) const {
    return std::min(widest_[0] / std::hypot(factor.a, factor.b),
                    widest_[1] / std::hypot(factor.c, factor.d));
  }

  /// A component's characteristic function at one frequency.
  std::complex<double> transform_of(const Component& component, const Vector2& w) const {
    const double spread = w.dot(Matrix2::padded(component.covariance) * w);
    const double phase = w.dot({component.mean[0], component.mean[d_ - 1]});
    return spread > 24 ? 0 : std::polar(component.weight * std::exp(-spread / 2), -phase);
  }

  /// Noise puts 1 / n in each |φ|². The signal is taken to end at the |ω| where the running sum of
  /// n |φ − φ_model|² − threshold peaks (after Chiu, 1991).
  void keep_signal(const Spectrum<>& spectrum) {
    const auto ring = [&](const Term& term) {
      return std::lround(term.frequency.norm() / spectrum.step);
    };
    // A mirrored spectrum is real, so its noise has longer tails.
    const double threshold = tuning::signal_threshold + (smoother_.model.empty() ? 0.5 : 0) -
                             real(d_ - 1) / 2 + (is_mirrored_ ? 1.5 : 0);
    VectorXd evidence = filled(std::lround(spectrum.highest / spectrum.step) + 1, 0);
    terms_.clear();
    parts_.clear();
    for (const auto& [frequency, value, weight] : spectrum.terms) {
      Term& term = terms_.emplace_back(
          Term{frequency, weight, std::max(0.0, (n_ * std::norm(value) - 1) / (n_ - 1))});
      for (const Component& component : smoother_.model) {
        term.model += parts_.emplace_back(transform_of(component, frequency));
        term.model_size += std::sqrt(std::norm(parts_.back()));
      }
      evidence[ring(term)] += weight * (n_ * std::norm(value - term.model) - threshold);
      term.residual_power = std::norm(value - term.model) - (1 - term.power) / n_;
    }
    for (Index k = 1; k < evidence.size(); ++k) evidence[k] += evidence[k - 1];
    const Index end = arg_max(evidence);

    const std::size_t size = smoother_.model.size();
    std::size_t kept = 0;
    band_ = spectrum.step;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      Term term = terms_[i];
      const bool is_signal = ring(term) <= end;
      const double model_power = n_ * square(term.model_size);
      if (!is_signal && model_power < 0.01) continue;
      if (!is_signal) term.residual_power = 0;
      if (is_signal || model_power > 1) band_ = std::max(band_, term.frequency.norm());
      for (std::size_t k = 0; k < size; ++k) parts_[kept * size + k] = parts_[i * size + k];
      terms_[kept++] = term;
    }
    terms_.resize(kept);
    measure_ = spectrum.measure;
  }

  /// Along each axis on which Σ and H are both diagonal, the excess is (H − most_removed Σ)₊.
  std::vector<Blurred> too_narrow(Matrix2 factor) const {
    if (d_ == 1) factor = {factor.a, 0, 0, 0};
    std::vector<Blurred> blurred;
    for (std::size_t k = 0; k < smoother_.model.size(); ++k) {
      const Matrix2 sigma = Matrix2::padded(smoother_.model[k].covariance);
      const Matrix2 gap = factor * factor.transposed() - sigma * most_removed(d_);
      const Matrix2 relative = gap * sigma.inverse();
      const double middle = relative.trace() / 2;
      const double radius = std::sqrt(std::max(0.0, middle * middle - relative.determinant()));
      if (!(middle + radius > 0)) continue;
      const double least = std::min(0.0, middle - radius);
      blurred.push_back(
          {k, (gap - sigma * least) * ((middle + radius) / (middle + radius - least))});
    }
    return blurred;
  }

  /// ∫ k² dω / (2π)ᵈ at H = I, as a quadratic in the gain.
  Vector3 roughness() const {
    const double a = real(d_) / 2;
    const double p = square(smoother_.pilot);
    return Vector3{std::pow(2, -a), 2 * a * std::pow(2 + p, -a - 1),
                   a * (a + 1) * std::pow(2 + 2 * p, -a - 2)} /
           std::pow(2 * pi, a);
  }

  Smoother smoother_;
  double n_;
  Index d_;
  Vector2 widest_{infinity, infinity};
  bool is_mirrored_ = false;
  double measure_ = 0;
  double band_ = 0;  // the frequency at which the signal ends
  std::vector<Term> terms_;
  std::vector<std::complex<double>> parts_;  // each component's transform at each term
};

}  // namespace sdkde::detail
