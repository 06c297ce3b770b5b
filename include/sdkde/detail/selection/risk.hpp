// The integrated squared error that a bandwidth will give, estimated from the spectrum.
#pragma once

#include <Eigen/LU>
#include <bit>
#include <numeric>

#include "../gmm/flow.hpp"
#include "spectrum.hpp"
#include "survey.hpp"

namespace sdkde::detail {

/// The leading d × d block of a matrix, in a 2 × 2 identity.
inline Eigen::Matrix2d padded(const MatrixXd& matrix) {
  Eigen::Matrix2d result = Eigen::Matrix2d::Identity();
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = 0; i < matrix.rows(); ++i) result(i, j) = matrix(i, j);
  }
  return result;
}

/// To first order every estimate here is  φ̂ = φ_model + k (φ_sample − φ_model),  with
/// k = e⁻ᵘ (1 + gain · u · exp(−pilot² u)) and u = ωᵀHω / 2.
struct Smoother {
  double least_gain = 0;  ///< both are 1 for the empirical score
  double most_gain = 0;
  double pilot = 1;
  GaussianMixture model{};  ///< that a `Flow` follows; none otherwise
  double kurtosis = 0;      ///< the kernel's excess, along an axis
};

class Risk {
 public:
  Risk(const Survey& survey, Smoother smoother, const Job& job)
      : smoother_(std::move(smoother)),
        n_(survey.sample().effective_size()),
        d_(static_cast<double>(survey.sample().dimension())) {
    const Sample& sample = survey.sample();
    // On a closed axis a wider kernel gains little, and each width costs more images.
    const double share = 0.35 * std::min(1.0, std::cbrt(1e4 / n_));
    for (Index j = 0; j < sample.dimension(); ++j) {
      const Axis axis = survey.hard.map(j).axis;
      const double range = sample.upper()[j] - sample.lower()[j];
      widest_[j] = (std::isinf(axis.length()) ? range / 2 : share * axis.repeat()) /
                   survey.frame.shape.widths()[j];
      n_ *= axis.is_bounded() ? 2 : 1;
      is_mirrored_ = is_mirrored_ || axis.is_bounded();
    }
    const double wanted = d_ == 1    ? std::clamp(32 * std::sqrt(n_), 1024.0, 8192.0)
                          : n_ < 2e4 ? 128
                                     : 256;
    auto cells = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(wanted)));
    double period = Frame::period(sample.dimension());
    // Zooms in until the signal ends well inside the spectrum.
    for (int zoom = 0;
         zoom < 12 && !keep_signal(Spectrum(sample, survey.frame, survey.hard, period, cells, job)
                                       .thinned(sample.dimension()));
         ++zoom) {
      if (cells < (d_ == 1 ? 1 << 15 : 512)) {
        cells *= d_ == 1 ? 4 : 2;
      } else {
        period /= 4;
      }
    }
  }

  /// The frequency at which the signal ends.
  double band() const { return band_; }

  /// The largest multiple of L that the closed axes and the sample's range allow.
  double widest_multiple(const Eigen::Matrix2d& factor) const {
    return (widest_ / factor.rowwise().norm().array()).minCoeff();
  }

  struct Estimate {
    double error;  ///< the MISE, less a constant
    double gain;   ///< the best that the smoother allows
  };

  /// For H = L Lᵀ. In 1-D only L's first entry counts.
  Estimate operator()(const Eigen::Matrix2d& factor) const {
    if (widest_multiple(factor) < 1) return {infinity, 0};
    const std::vector<Blurred> blurred = too_narrow(factor);
    Eigen::Array3d error = Eigen::Array3d::Zero();  // a quadratic in the gain
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Term& term = terms_[i];
      const double u = (factor.transpose() * term.frequency).squaredNorm() / 2;
      const double shape = smoother_.kurtosis * u * u / 6;  // how far the kernel is from a Gaussian
      const double gaussian = u > 30 ? 0 : std::exp(-u);
      const double k = gaussian * (1 + shape);
      const double boost =
          k * u * (smoother_.pilot == 1 ? gaussian : std::exp(-square(smoother_.pilot) * u));
      error += term.weight * term.residual_power *
               Eigen::Array3d(square(1 - k), -2 * (1 - k) * boost, square(boost));
      error -=
          term.weight * term.power / n_ * Eigen::Array3d(square(k), 2 * k * boost, square(boost));
      std::complex<double> model_error = shape * term.model;
      for (const Blurred& part : blurred) {
        const std::complex<double> whole = parts_[i * smoother_.model.size() + part.index];
        if (whole != 0.0)
          model_error +=
              whole * (std::exp(-term.frequency.dot(part.excess * term.frequency) / 2) - 1);
      }
      error[0] += term.weight * std::norm(model_error);
    }
    const double volume = std::abs(factor(0, 0) * (d_ == 1 ? 1 : factor(1, 1)));
    error = measure_ * error + roughness() / (n_ * volume);
    const auto at = [&](double gain) {
      return Estimate{error[0] + gain * (error[1] + gain * error[2]), gain};
    };
    if (error[2] > 0)
      return at(std::clamp(-error[1] / (2 * error[2]), smoother_.least_gain, smoother_.most_gain));
    return std::min(at(smoother_.least_gain), at(smoother_.most_gain),
                    [](Estimate a, Estimate b) { return a.error < b.error; });
  }

 private:
  struct Term {
    Eigen::Vector2d frequency;
    double weight;
    double power;               // |φ|²
    double residual_power = 0;  // |φ − φ_model|², without bias, and 0 where it is lost in noise
    std::complex<double> model = 0;
    double model_size = 0;  // bounds |φ_model|, without its zeros
  };

  /// A component that the flow cannot narrow enough, and the covariance that it gains.
  struct Blurred {
    std::size_t index;
    Eigen::Matrix2d excess;
  };

  /// Each component's characteristic function at one frequency.
  void transform_model(const Eigen::Vector2d& w, std::vector<std::complex<double>>& parts) const {
    for (const Component& component : smoother_.model) {
      const MatrixXd& c = component.covariance;
      const double spread =
          c(0) * w[0] * w[0] + (d_ == 1 ? 0 : (2 * c(1) * w[0] + c(3) * w[1]) * w[1]);
      const double phase = w[0] * component.mean[0] + (d_ == 1 ? 0 : w[1] * component.mean[1]);
      parts.push_back(spread > 24 ? 0
                                  : std::polar(component.weight * std::exp(-spread / 2), -phase));
    }
  }

  /// Noise puts 1 / n in each |φ|². The signal is taken to end at the |ω| where the running sum of
  /// n |φ − φ_model|² − threshold peaks (after Chiu, 1991). False if that is near the edge.
  bool keep_signal(const Spectrum& spectrum) {
    const auto ring = [&](const Term& term) {
      return std::lround(term.frequency.norm() / spectrum.step);
    };
    // A mirrored spectrum is real, so its noise has longer tails.
    const double threshold =
        (smoother_.model.empty() ? 3 : 2.5) - (d_ - 1) / 2 + (is_mirrored_ ? 1.5 : 0);
    const std::size_t size = smoother_.model.size();
    VectorXd evidence = VectorXd::Zero(std::lround(spectrum.highest / spectrum.step) + 1);
    std::vector<Term> all;
    std::vector<std::complex<double>> parts;
    for (const auto& [frequency, value, weight] : spectrum.terms) {
      Term& term = all.emplace_back(
          Term{frequency, weight, std::max(0.0, (n_ * std::norm(value) - 1) / (n_ - 1))});
      transform_model(frequency, parts);
      for (const std::complex<double> part : std::span(parts).last(size)) {
        term.model += part;
        term.model_size += std::sqrt(std::norm(part));
      }
      evidence[ring(term)] += weight * (n_ * std::norm(value - term.model) - threshold);
      term.residual_power = std::norm(value - term.model) - (1 - term.power) / n_;
    }
    std::partial_sum(evidence.begin(), evidence.end(), evidence.begin());
    Index end = 0;
    evidence.maxCoeff(&end);

    terms_.clear();
    parts_.clear();
    band_ = spectrum.step;
    for (std::size_t i = 0; i < all.size(); ++i) {
      Term& term = all[i];
      const bool is_signal = ring(term) <= end;
      const double model_power = n_ * square(term.model_size);
      if (!is_signal && model_power < 0.01) continue;
      if (!is_signal) term.residual_power = 0;
      if (is_signal || model_power > 1) band_ = std::max(band_, term.frequency.norm());
      terms_.push_back(term);
      for (std::size_t k = 0; k < size; ++k) parts_.push_back(parts[i * size + k]);
    }
    measure_ = spectrum.measure;
    return band_ < 0.8 * spectrum.highest;
  }

  std::vector<Blurred> too_narrow(Eigen::Matrix2d factor) const {
    if (d_ == 1) factor.row(1).setZero();
    std::vector<Blurred> blurred;
    for (std::size_t k = 0; k < smoother_.model.size(); ++k) {
      // Along each axis on which Σ and H are both diagonal, the excess is (H − most_removed Σ)₊.
      const Eigen::Matrix2d sigma = padded(smoother_.model[k].covariance);
      const Eigen::Matrix2d gap = factor * factor.transpose() - Flow::most_removed(2) * sigma;
      const Eigen::Matrix2d relative = gap * sigma.inverse();
      const double middle = relative.trace() / 2;
      const double radius = std::sqrt(std::max(0.0, middle * middle - relative.determinant()));
      if (middle + radius <= 0) continue;
      const double least = std::min(0.0, middle - radius);
      blurred.push_back({k, (gap - least * sigma) * (middle + radius) / (middle + radius - least)});
    }
    return blurred;
  }

  /// ∫ k² dω / (2π)ᵈ at H = I.
  Eigen::Array3d roughness() const {
    const double a = d_ / 2;
    const double p = square(smoother_.pilot);
    return Eigen::Array3d(std::pow(2, -a), 2 * a * std::pow(2 + p, -a - 1),
                          a * (a + 1) * std::pow(2 + 2 * p, -a - 2)) /
           std::pow(2 * pi, a);
  }

  Smoother smoother_;
  double n_;
  double d_;
  Eigen::Array2d widest_{infinity, infinity};
  bool is_mirrored_ = false;
  double measure_ = 0;
  double band_ = 0;
  std::vector<Term> terms_;
  std::vector<std::complex<double>> parts_;  // each component's transform at each term
};

}  // namespace sdkde::detail
