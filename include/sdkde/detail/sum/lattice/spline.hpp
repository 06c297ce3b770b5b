// Spreading to, and gathering from, the P^D nodes around each point.
#pragma once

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

  SDKDE_INLINE void evaluate(const double (&coefficients)[P][P], int degree, double f) {
    SDKDE_UNROLL
    for (Index v = 0; v < vectors; ++v) {
      S::load(parts[v], &coefficients[degree][v * S::lanes]);
      SDKDE_UNROLL
      for (int i = degree - 1; i >= 0; --i) {
        typename S::Vector coefficient;
        S::load(coefficient, &coefficients[i][v * S::lanes]);
        parts[v] = parts[v] * f + coefficient;
      }
    }
  }
  SDKDE_INLINE void weights(double f) { evaluate(table.value, P - 1, f); }
  SDKDE_INLINE void slopes(double f) { evaluate(table.slope, P - 2, f); }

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

/// The weights along a later axis, as numbers; a single 1 if the data lack that axis.
template <int P, int Bytes, bool Present>
requires(Bytes <= 32) struct Factors {
  static constexpr Index count = Present ? P : 1;
  Index cell = 0;
  double weight[count];
  double slope[count];

  SDKDE_INLINE Factors(const Located& points, Index i, Index axis, bool with_slopes) {
    if constexpr (Present) {
      const Located::Place place = points.place(i, axis);
      cell = place.cell;
      Window<P, Bytes> window;
      window.weights(place.fraction);
      window.store(weight);
      if (!with_slopes) return;
      window.slopes(place.fraction);
      window.store(slope);
    } else {
      weight[0] = 1;
      slope[0] = 0;
    }
  }
};

struct Stencil {
  const Located& points;
  Index row_stride;
  Index plane_stride;

  /// A plane of unsorted points outgrows the nearer caches, so its nodes are asked for early.
  template <int P>
  requires(P > 0) SDKDE_INLINE
      void prefetch([[maybe_unused]] const double* nodes, [[maybe_unused]] Index i) const {
#ifdef SDKDE_GNU_EXTENSIONS
    const Index ahead = std::min(i + 4, points.count() - 1);
    const double* row =
        nodes + points.place(ahead, 0).cell + points.place(ahead, 1).cell * row_stride;
    SDKDE_UNROLL
    for (Index j = 0; j < P; ++j, row += row_stride) {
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
    for (Index i = 0, count = at.points.count(); i < count; ++i) {
      const Located::Place along = at.points.place(i, 0);
      if constexpr (D == 2) at.template prefetch<P>(field, i);
      Window<P, Bytes> x;
      x.weights(along.fraction);
      const Factors<P, Bytes, (D > 1)> y(at.points, i, 1, false);
      const Factors<P, Bytes, (D > 2)> z(at.points, i, 2, false);
      double* plane = field + along.cell + y.cell * at.row_stride + z.cell * at.plane_stride;
      for (Index k = 0; k < z.count; ++k, plane += at.plane_stride) {
        Window<P, Bytes> scaled{};
        scaled.add(mass[i] * z.weight[k], x);
        SDKDE_UNROLL
        for (Index j = 0; j < y.count; ++j) {
          Window<P, Bytes> row;
          row.load(plane + j * at.row_stride);
          row.add(y.weight[j], scaled);
          row.store(plane + j * at.row_stride);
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
    for (Index i = 0, count = at.points.count(); i < count; ++i) {
      const Located::Place along = at.points.place(i, 0);
      const Factors<P, Bytes, (D > 1)> y(at.points, i, 1, Gradient);
      const Factors<P, Bytes, (D > 2)> z(at.points, i, 2, Gradient);
      if constexpr (D == 2) at.prefetch<P>(nodes, i);
      Line line{};  // the later axes summed out
      Line along_y{};
      Line along_z{};
      const double* plane = nodes + along.cell + y.cell * at.row_stride + z.cell * at.plane_stride;
      for (Index k = 0; k < z.count; ++k, plane += at.plane_stride) {
        Line sum{};
        Line rise{};
        SDKDE_UNROLL
        for (Index j = 0; j < y.count; ++j) {
          Line row;
          row.load(plane + j * at.row_stride);
          sum.add(y.weight[j], row);
          if constexpr (Gradient && D > 1) rise.add(y.slope[j], row);
        }
        line.add(z.weight[k], sum);
        if constexpr (Gradient && D > 1) along_y.add(z.weight[k], rise);
        if constexpr (Gradient && D > 2) along_z.add(z.slope[k], sum);
      }
      Line x;
      x.weights(along.fraction);
      out(i, 0) = line.dot(x);
      if constexpr (Gradient) {
        if constexpr (D > 1) out(i, 2) = along_y.dot(x);
        if constexpr (D > 2) out(i, 3) = along_z.dot(x);
        x.slopes(along.fraction);
        out(i, 1) = line.dot(x);
      }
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
