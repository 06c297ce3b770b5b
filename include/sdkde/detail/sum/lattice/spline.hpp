// Spreading to, and gathering from, the P^D nodes around each point.
#pragma once

#include <algorithm>
#include <array>

#include "located.hpp"

namespace sdkde::detail {

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector attribute

/// A point a fraction f into its cell gives node k the weight B(f + P − 1 − k), where
/// B(x) = Σⱼ (−1)ʲ C(P, j) (x − j)₊ᴾ⁻¹ / (P − 1)!. Row i holds the coefficients of fⁱ.
template <int P>
requires(P % 4 == 0 && P <= 12) struct SplineTable {
  double value[P][P] = {};
  double slope[P][P] = {};

  constexpr SplineTable() {
    double factorial = 1;
    for (int i = 2; i < P; ++i) factorial *= i;
    for (int i = 0; i < P; ++i) {
      for (int k = 0; k < P; ++k) {
        double sum = 0;  // of whole numbers below 2⁵³, so exact
        for (int j = 0; j < P - k; ++j) {
          sum += power(-1, j) * choose(P, j) * power(P - 1 - k - j, P - 1 - i);
        }
        value[i][k] = sum * choose(P - 1, i) / factorial;
        if (i > 0) slope[i - 1][k] = i * value[i][k];
      }
    }
  }

  static constexpr double choose(int n, int k) { return k == 0 ? 1 : choose(n - 1, k - 1) * n / k; }
};

/// The P weights along one axis, as vectors.
template <int P, int Bytes>
requires(Bytes <= 32) struct Window {
  using S = Simd<double, Bytes>;
  static constexpr Index vectors = P / S::lanes;
  static constexpr SplineTable<P> table{};

  typename S::Vector parts[vectors];

  SDKDE_INLINE void evaluate(const double (&coefficients)[P][P], double f) {
    SDKDE_UNROLL
    for (Index v = 0; v < vectors; ++v) {
      S::load(parts[v], &coefficients[P - 1][v * S::lanes]);
      SDKDE_UNROLL
      for (int i = P - 2; i >= 0; --i) {
        typename S::Vector coefficient;
        S::load(coefficient, &coefficients[i][v * S::lanes]);
        parts[v] = parts[v] * f + coefficient;
      }
    }
  }

  SDKDE_INLINE void load(const double* from) {
    SDKDE_UNROLL
    for (Index v = 0; v < vectors; ++v) S::load(parts[v], from + v * S::lanes);
  }
  SDKDE_INLINE void store(double* to) const {
    SDKDE_UNROLL
    for (Index v = 0; v < vectors; ++v) S::store(parts[v], to + v * S::lanes);
  }
  SDKDE_INLINE void add(double factor, const Window& other) {
    SDKDE_UNROLL
    for (Index v = 0; v < vectors; ++v) parts[v] += factor * other.parts[v];
  }
  SDKDE_INLINE double dot(const Window& other) const {
    typename S::Vector sum = parts[0] * other.parts[0];
    SDKDE_UNROLL
    for (Index v = 1; v < vectors; ++v) sum += parts[v] * other.parts[v];
    return S::fold(sum);
  }
};

struct Stencil {
  const Located& points;
  Index row_stride;
  Index plane_stride;
};

/// One point's weights along every axis, and their slopes. An axis that the data lack has a single
/// weight of 1.
template <int D, int P, int Bytes, bool WithSlopes>
requires(Bytes <= 32) struct TensorWindow {
  using Line = Window<P, Bytes>;
  static constexpr Index rows = D > 1 ? P : 1;
  static constexpr Index planes = D > 2 ? P : 1;
  /// Unrolling more rows than this gains no speed, and takes long to compile.
  static constexpr Index unrolled_rows = D > 1 ? 4 : 1;

  Stencil at;
  Index corner = 0;  ///< its first node
  Line along[WithSlopes ? 2 : 1][D] = {};

  SDKDE_INLINE void move_to(Index i, const double* nodes) {
    corner = 0;
    for (Index axis = 0; axis < D; ++axis) {
      const Located::Place place = at.points.place(i, axis);
      corner += place.cell * (axis == 0 ? 1 : axis == 1 ? at.row_stride : at.plane_stride);
      along[0][axis].evaluate(Line::table.value, place.fraction);
      if constexpr (WithSlopes) along[1][axis].evaluate(Line::table.slope, place.fraction);
    }
    if constexpr (D == 2) prefetch(std::min(i + 4, at.points.count() - 1), nodes);
  }

  SDKDE_INLINE double weight(Index axis, Index k) const { return entry(0, axis, k); }
  SDKDE_INLINE double slope(Index axis, Index k) const { return entry(1, axis, k); }

 private:
  SDKDE_INLINE double entry(Index derivative, Index axis, Index k) const {
    if (axis >= D) return derivative == 0 ? 1 : 0;
    return reinterpret_cast<const double*>(along[derivative][axis].parts)[k];
  }

  /// A plane of unsorted points outgrows the nearer caches, so its nodes are asked for early.
  SDKDE_INLINE void prefetch([[maybe_unused]] Index i, [[maybe_unused]] const double* nodes) const {
#ifdef SDKDE_GNU_EXTENSIONS
    const double* row =
        nodes + at.points.place(i, 0).cell + at.points.place(i, 1).cell * at.row_stride;
    SDKDE_UNROLL
    for (Index j = 0; j < P; ++j, row += at.row_stride) {
      __builtin_prefetch(row);
      __builtin_prefetch(row + P - 1);
    }
#endif
  }
};

template <int D, int P>
requires(D <= 3) struct Spreading {
  Stencil stencil;
  const double* masses;  // one for each located point
  double* nodes;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    const auto [at, mass, field] = *this;  // copies, which stores cannot alias
    TensorWindow<D, P, Bytes, false> window{at};
    for (Index i = 0, count = at.points.count(); i < count; ++i) {
      window.move_to(i, field);
      for (Index k = 0; k < window.planes; ++k) {
        Window<P, Bytes> scaled{};
        scaled.add(mass[i] * window.weight(2, k), window.along[0][0]);
        double* to = field + window.corner + k * at.plane_stride;
        for (Index first = 0; first < window.rows; first += window.unrolled_rows) {
          SDKDE_UNROLL
          for (Index j = 0; j < window.unrolled_rows; ++j, to += at.row_stride) {
            Window<P, Bytes> row;
            row.load(to);
            row.add(window.weight(1, first + j), scaled);
            row.store(to);
          }
        }
      }
    }
  }
};

/// For each point: the value, then its derivative along each axis, in lattice units.
struct Gathered {
  double values[4][Located::capacity];
  double& operator()(Index point, Index which) { return values[which][point]; }
};

template <int D, int P, bool Gradient>
requires(D <= 3) struct Gathering {
  Stencil stencil;
  const double* nodes;
  Gathered& out;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using Line = Window<P, Bytes>;
    const Stencil at = stencil;
    TensorWindow<D, P, Bytes, Gradient> window{at};
    for (Index i = 0, count = at.points.count(); i < count; ++i) {
      window.move_to(i, nodes);
      Line line{};  // the later axes summed out
      Line along_y{};
      Line along_z{};
      for (Index k = 0; k < window.planes; ++k) {
        Line sum{};
        Line rise{};
        const double* from = nodes + window.corner + k * at.plane_stride;
        for (Index first = 0; first < window.rows; first += window.unrolled_rows) {
          SDKDE_UNROLL
          for (Index j = 0; j < window.unrolled_rows; ++j, from += at.row_stride) {
            Line row;
            row.load(from);
            sum.add(window.weight(1, first + j), row);
            if constexpr (Gradient && D > 1) rise.add(window.slope(1, first + j), row);
          }
        }
        line.add(window.weight(2, k), sum);
        if constexpr (Gradient && D > 1) along_y.add(window.weight(2, k), rise);
        if constexpr (Gradient && D > 2) along_z.add(window.slope(2, k), sum);
      }
      out(i, 0) = line.dot(window.along[0][0]);
      if constexpr (Gradient) out(i, 1) = line.dot(window.along[1][0]);
      if constexpr (Gradient && D > 1) out(i, 2) = along_y.dot(window.along[0][0]);
      if constexpr (Gradient && D > 2) out(i, 3) = along_z.dot(window.along[0][0]);
    }
  }
};

// NOLINTEND(modernize-avoid-c-arrays)

/// The compiled loops for one dimension and order.
struct SplineLoops {
  int order;
  void (*spread)(Isa, const Stencil&, const double* masses, double* nodes);
  void (*gather)(Isa, const Stencil&, const double* nodes, bool gradient, Gathered&);

  template <int D, int P>
  requires(D <= 3) static constexpr SplineLoops of() {
    return {P,
            [](Isa isa, const Stencil& stencil, const double* masses, double* nodes) {
              dispatch<32>(isa, Spreading<D, P>{stencil, masses, nodes});
            },
            [](Isa isa, const Stencil& stencil, const double* nodes, bool gradient, Gathered& out) {
              if (gradient) return dispatch<32>(isa, Gathering<D, P, true>{stencil, nodes, out});
              dispatch<32>(isa, Gathering<D, P, false>{stencil, nodes, out});
            }};
  }

  /// The low order is cheaper for each point, and the high order needs fewer nodes.
  SDKDE_ON_DEMAND static std::array<SplineLoops, 2> choices(Index dimension) {
    if (dimension == 1) return {of<1, 4>(), of<1, 8>()};
    if (dimension == 2) return {of<2, 8>(), of<2, 12>()};
    return {of<3, 8>(), of<3, 12>()};
  }
};

}  // namespace sdkde::detail
