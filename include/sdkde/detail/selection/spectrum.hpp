#pragma once

#include <complex>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "../base/job.hpp"
#include "frame.hpp"

namespace sdkde::detail {

/// The sample's characteristic function φ(ω) = Σ w e^(−iω·z), in a frame of one or two dimensions.
/// Points are binned modulo a period, so outliers and far clusters cost no resolution.
struct Spectrum {
  struct Term {
    Eigen::Vector2d frequency;
    std::complex<double> value;
    double weight = 1;  ///< how many terms it stands for
  };

  /// One of each pair ±ω, up to half the Nyquist frequency and without 0.
  std::vector<Term> terms;
  double step;     ///< between frequencies
  double highest;  ///< |ω|
  double measure;  ///< ∫ f dω / (2π)ᵈ ≈ measure · Σ f over the terms

  /// `cells`, on each axis, is a power of 2. The sample is averaged with its mirror image on the
  /// bounded axes of `hard`, with which the frame is aligned.
  Spectrum(const Sample& sample, const Frame& frame, const Domain& hard, double period, Index cells,
           const Job& job)
      : step(2 * pi / period),
        highest(step * static_cast<double>(cells) / 4),
        measure(2 / std::pow(period, sample.dimension())) {
    MatrixXd masses = bin(sample, frame, static_cast<double>(cells) / period, cells, job);
    for (Index k = 1; k < cells / 2; ++k) {
      if (hard.map(0).axis.is_bounded())
        masses.row(cells - k) = masses.row(k) = (masses.row(k) + masses.row(cells - k)) / 2;
    }
    for (Index k = 1; k < masses.cols() / 2; ++k) {
      if (hard.map(1).axis.is_bounded())
        masses.col(cells - k) = masses.col(k) = (masses.col(k) + masses.col(cells - k)) / 2;
    }
    const Index kept = cells / 4;
    Eigen::FFT<double> fft;
    fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
    std::vector<std::complex<double>> line(to_size(cells));
    Eigen::MatrixXcd half(masses.cols(), kept + 1);
    for (Index y = 0; y < masses.cols(); ++y) {
      fft.fwd(line.data(), masses.col(y).data(), cells);
      for (Index x = 0; x <= kept; ++x) half(y, x) = line[to_size(x)];
    }
    // Linear binning multiplies φ by sinc².
    ArrayXd gain = ArrayXd::Ones(kept + 1);
    for (Index k = 1; k <= kept; ++k) {
      const double angle = pi * static_cast<double>(k) / static_cast<double>(cells);
      gain[k] = square(angle / std::sin(angle));
    }
    const Index reach = masses.cols() == 1 ? 0 : kept;
    for (Index x = 0; x <= kept; ++x) {
      line[0] = half(0, x);
      if (reach > 0) fft.fwd(line.data(), half.col(x).data(), cells);
      for (Index y = x == 0 ? 1 : -reach; y <= reach; ++y) {
        if (x * x + y * y > kept * kept) continue;
        terms.push_back({step * Eigen::Vector2d(x, y),
                         gain[x] * gain[std::abs(y)] * line[to_size((y + cells) % cells)]});
      }
    }
  }

  /// Keeps a share of the high frequencies that falls as |ω|⁻ᵈ, so that their number grows only as
  /// a logarithm. Sums over them stay unbiased.
  Spectrum thinned(Index dimension) && {
    const double whole = step * (dimension == 1 ? 512 : 32);
    std::vector<Term> kept;
    for (Index i = 0; Term term : terms) {
      term.weight =
          std::max(1.0, power(term.frequency.norm() / whole, static_cast<int>(dimension)));
      if (hashed_uniform(i++) * term.weight < 1) kept.push_back(term);
    }
    terms = std::move(kept);
    return std::move(*this);
  }

 private:
  static MatrixXd bin(const Sample& sample, const Frame& frame, double resolution, Index cells,
                      const Job& job) {
    const Index d = sample.dimension();
    MatrixXd map = resolution * MatrixXd::Identity(d, d);
    frame.shape.whiten(map);
    const Index shares =
        std::clamp<Index>(sample.size() / (d == 1 ? 50000 : cells * cells), 1, job.threads());
    const Index step = divide_up(sample.size(), shares);
    std::vector<MatrixXd> parts(to_size(shares), MatrixXd::Zero(cells, d == 1 ? 1 : cells));
    job.for_each_run(sample.size(), step, [&](Index first, Index count) {
      double* masses = parts[to_size(first / step)].data();
      if (d == 1) add<1>(sample, frame.centre, map, first, count, cells, masses);
      if (d == 2) add<2>(sample, frame.centre, map, first, count, cells, masses);
    });
    for (std::size_t i = 1; i < parts.size(); ++i) parts[0] += parts[i];
    return std::move(parts[0]);
  }

  template <int D>
  requires(D <=
           2) static void add(const Sample& sample, const Eigen::Vector<double, D> centre,
                              const Eigen::Matrix<double, D, D> map,  // NOLINT: copies cannot alias
                              Index first, Index count, Index cells, double* masses) {
    // Positions are fixed-point numbers, so that a shift gives the cell and a mask wraps it.
    constexpr int fraction_bits = 12;
    constexpr double one = 1 << fraction_bits;
    const auto locate = [](double u) {
      return static_cast<std::int64_t>(std::clamp(u * one, -9e18, 9e18));
    };
    const auto deposit = [&](double* line, std::int64_t at, double mass) {
      const double upper = mass * static_cast<double>(at & ((1 << fraction_bits) - 1)) * (1 / one);
      line[(at >> fraction_bits) & (cells - 1)] += mass - upper;
      line[((at >> fraction_bits) + 1) & (cells - 1)] += upper;
    };
    const double* const x = sample.points().data();
    const bool weighted = sample.weighted();
    const double equal = sample.weight(0);
    for (Index i = first; i < first + count; ++i) {
      const double mass = weighted ? sample.weight(i) : equal;
      const std::int64_t along = locate((x[i] - centre[0]) * map(0, 0));
      if constexpr (D == 1) {
        deposit(masses, along, mass);
      } else {
        const std::int64_t across =
            locate((x[i] - centre[0]) * map(0, 1) + (x[i + sample.size()] - centre[1]) * map(1, 1));
        const double upper =
            mass * static_cast<double>(across & ((1 << fraction_bits) - 1)) * (1 / one);
        deposit(masses + ((across >> fraction_bits) & (cells - 1)) * cells, along, mass - upper);
        deposit(masses + (((across >> fraction_bits) + 1) & (cells - 1)) * cells, along, upper);
      }
    }
  }
};

}  // namespace sdkde::detail
