#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "../preprocess/whitening.hpp"

namespace sdkde::detail {

/// The sample's characteristic function φ(ω) = Σ w e^(−iω·z), whitened, in one or two dimensions.
/// Points are binned modulo a period, so outliers and far clusters cost no resolution.
SDKDE_ON_DEMAND class Spectrum {
 public:
  struct Term {
    Vector2 frequency;
    std::complex<double> value;
    double weight = 1;  ///< how many terms it stands for
  };

  /// One of each pair ±ω, up to half the Nyquist frequency and without 0.
  std::vector<Term> terms;
  double step;     ///< between frequencies
  double highest;  ///< |ω|
  double measure;  ///< ∫ f dω / (2π)ᵈ ≈ measure · Σ f over the terms

  /// `cells`, on each axis, is a power of 2. On the bounded axes of `ends` the sample is averaged
  /// with its mirror image about the whitening's centre.
  Spectrum(const Sample& sample, const Whitening& whitening, const std::vector<Axis>& ends,
           double period, Index cells, const Job& job)
      : step(2 * pi / period),
        highest(step * real(cells) / 4),
        measure(2 / std::pow(period, sample.dimension())) {
    MatrixXd masses = bin(sample, whitening, real(cells) / period, cells, job);
    for (Index j = 0; j < std::ssize(ends); ++j) {
      for (Index y = 0; y < masses.cols() && ends[to_size(j)].is_bounded(); ++y) {
        for (Index x = 0; x < cells; ++x) {
          double& image = j == 0 ? masses((cells - x) % cells, y) : masses(x, (cells - y) % cells);
          image = masses(x, y) = (image + masses(x, y)) / 2;
        }
      }
    }
    transform(masses);
  }

  /// Keeps a share of the high frequencies that falls as |ω|⁻ᵈ, so that their number grows only as
  /// a logarithm. Sums over them stay unbiased.
  void thin(Index dimension) {
    const double whole = step * (dimension == 1 ? 512 : 32);
    std::size_t kept = 0;
    for (Index i = 0; Term term : terms) {
      term.weight =
          std::max(1.0, power(term.frequency.norm() / whole, static_cast<int>(dimension)));
      if (hashed_uniform(i++) * term.weight < 1) terms[kept++] = term;
    }
    terms.resize(kept);
  }

 private:
  void transform(const MatrixXd& masses) {
    const Index cells = masses.rows();
    const Index kept = cells / 4;
    Eigen::FFT<double> fft;
    fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
    std::vector<std::complex<double>> line(to_size(cells));
    std::vector<std::complex<double>> half(to_size(masses.cols() * (kept + 1)));  // by x, then y
    for (Index y = 0; y < masses.cols(); ++y) {
      fft.fwd(line.data(), column(masses, y).data(), cells);
      for (Index x = 0; x <= kept; ++x) half[to_size(x * masses.cols() + y)] = line[to_size(x)];
    }
    // Linear binning multiplies φ by sinc².
    VectorXd gain = filled(kept + 1, 1);
    for (Index k = 1; k <= kept; ++k)
      gain[k] = square(pi * real(k) / real(cells) / std::sin(pi * real(k) / real(cells)));
    const Index reach = masses.cols() == 1 ? 0 : kept;
    for (Index x = 0; x <= kept; ++x) {
      line[0] = half[to_size(x * masses.cols())];
      if (reach > 0) fft.fwd(line.data(), &half[to_size(x * masses.cols())], cells);
      for (Index y = x == 0 ? 1 : -reach; y <= reach; ++y) {
        if (x * x + y * y <= kept * kept)
          terms.push_back({Vector2{real(x), real(y)} * step,
                           gain[x] * gain[std::abs(y)] * line[to_size((y + cells) % cells)]});
      }
    }
  }

  static MatrixXd bin(const Sample& sample, const Whitening& whitening, double resolution,
                      Index cells, const Job& job) {
    const Index d = sample.dimension();
    MatrixXd map = diagonal_matrix(filled(d, resolution));
    whitening.shape.whiten(map);
    const Index size = d == 1 ? cells : cells * cells;
    const Index shares =
        std::clamp<Index>(sample.size() / std::max<Index>(50000, size), 1, job.threads());
    const Index rows = divide_up(sample.size(), shares);
    const Vector2 centre{whitening.centre[0], whitening.centre[d - 1]};
    MatrixXd parts = zeros(size, shares);
    job.for_each_run(sample.size(), rows, [&](Index first, Index count) {
      (d == 1 ? deposit<1> : deposit<2>)(sample, centre, Matrix2::padded(map), first, count, cells,
                                         &parts(0, first / rows));
    });
    MatrixXd masses = zeros(cells, size / cells);
    for (Index share = 0; share < shares; ++share) add(masses, column(parts, share));
    return masses;
  }

  /// Positions are fixed-point numbers, so that a shift gives the cell and a mask wraps it.
  template <int D>
  static void deposit(const Sample& sample, Vector2 centre, Matrix2 map, Index first, Index count,
                      Index cells, double* masses) {
    constexpr int fraction_bits = 12;
    constexpr double one = 1 << fraction_bits;
    const auto locate = [](double u) {
      return static_cast<std::int64_t>(std::clamp(u * one, -9e18, 9e18));
    };
    const auto fraction = [](std::int64_t at) {
      return static_cast<double>(at & ((1 << fraction_bits) - 1)) * (1 / one);
    };
    const auto cell = [cells](std::int64_t at, Index next) {
      return ((at >> fraction_bits) + next) & (cells - 1);
    };
    const auto add_to = [&](double* line, std::int64_t at, double mass) {
      const double upper = mass * fraction(at);
      line[cell(at, 0)] += mass - upper;
      line[cell(at, 1)] += upper;
    };
    const Points x = sample.points();
    const Values weights = sample.unequal_weights();
    const double equal = sample.weight(0);
    for (Index i = first; i < first + count; ++i) {
      const double mass = weights.empty() ? equal : weights[i];
      const std::int64_t along = locate((x(i, 0) - centre[0]) * map.a);
      if constexpr (D == 1) {
        add_to(masses, along, mass);
      } else {
        const std::int64_t across =
            locate((x(i, 0) - centre[0]) * map.b + (x(i, 1) - centre[1]) * map.d);
        add_to(masses + cell(across, 0) * cells, along, mass - mass * fraction(across));
        add_to(masses + cell(across, 1) * cells, along, mass * fraction(across));
      }
    }
  }
};

}  // namespace sdkde::detail
