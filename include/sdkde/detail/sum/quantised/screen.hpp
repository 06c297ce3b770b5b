// Whether screening pays for a request, and along which axes.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "../costs.hpp"
#include "block.hpp"

namespace sdkde::detail {

#ifdef SDKDE_AVX2

/// Orthonormal columns near the leading principal axes of these rows, by subspace iteration. There
/// are fewer than `count` if the rows span less.
inline MatrixXd leading_axes(Points z, Index count) {
  const MatrixXd across = transposed(z);
  MatrixXd axes = transposed(take_rows(z, some_rows(z.rows(), count)));
  // The last pass only mends the rounding of the one before it.
  for (const bool multiplies : {true, true, false}) {
    if (multiplies) axes = product(across, product(z, axes));
    MatrixXd gram = product(transposed(axes), axes);
    const Index rank = factorise(gram, 1e-9);
    const MatrixXd factor = copy_of(Points(gram).middle_rows(0, rank).middle_cols(0, rank));
    axes = copy_of(Points(axes).middle_cols(0, rank));
    TriangularMap{diagonal_of(factor), factor, false, true}.apply(axes);
  }
  return axes;
}

/// An upper bound on each Gaussian term. A distance r is at least that between the points'
/// projections on any orthonormal axes. Rounding those to integers on p axes changes it to some r̃,
/// by at most m = step · √p. For any η > 0 it follows that r² ≥ (1 − η) r̃² − m² / η.
struct Screen {
  static constexpr double eta = 1.0 / 256;

  MatrixXd axes{};  ///< empty for all of the whitened ones
  double radius = 0;
  double cost = infinity;

  /// What a term's logarithm may have above −(1 − η) r̃² / 2. The second part is for float.
  double slack(Index depth) const {
    return square(QuantisedBlock::step_for(radius)) * real(depth) / (2 * eta) +
           1e-6 * square(radius);
  }

  QuantisedBlock block_of(Points z) const {
    return {z, axes.size() > 0 ? Points(product(z, axes)) : z, radius};
  }
};

/// Counts the terms that each screen would let through, for a few queries and some of the sources.
class ScreenTrial {
 public:
  ScreenTrial(const Sources& sources, const Request& request)
      : sources_(sources),
        request_(request),
        pairs_(real(sources.size()) * real(request.points.rows())),
        rows_(some_rows(sources.size(),
                        static_cast<Index>(std::clamp(pairs_ / 8192, 256.0, 4096.0)))),
        picks_(some_rows(request.points.rows(), 8)),
        z_(sources.whitened(sources.sample.points(), rows_)),
        queries_(sources.whitened(request.points, picks_)),
        limits_(new_matrix(rows_.size(), picks_.size())) {
    for (Index i = 0; i < picks_.size(); ++i) find_limits(i);
  }

  Screen best() const {
    Screen best = tried({}, z_, queries_);
    const Index d = z_.cols();
    // Fewer axes let more terms through, so they are tried only if all of them let few through.
    const double dense = Costs(sources_, request_.goal).pruned(real(request_.points.rows()), 1);
    if (pairs_ < 2e7 || d < 32 || best.cost > 1.5 * dense) return best;
    const MatrixXd axes =
        leading_axes(take_rows(z_, some_rows(z_.rows(), 512)), std::min<Index>(d / 2, 96));
    const MatrixXd z = product(z_, axes);
    const MatrixXd queries = product(queries_, axes);
    for (Index p = axes.cols(); p >= 4; p = 2 * p / 3) {
      Screen screen = tried(copy_of(Points(axes).middle_cols(0, p)), Points(z).middle_cols(0, p),
                            Points(queries).middle_cols(0, p));
      if (screen.cost < best.cost) best = std::move(screen);
    }
    return best;
  }

 private:
  /// The squared distance within which each source matters to query i.
  void find_limits(Index i) {
    const Span<double> limits = column(limits_, i);
    const Index own = request_.own_source(picks_[i]);
    squared_distances(z_, queries_, i, limits);
    Query query{};
    query.cutoff = request_.log_floor(picks_[i]);
    query.sum = real(sources_.size()) / real(rows_.size());
    query.log_unit = request_.self == SelfTerm::included ? -std::log(query.sum) : -infinity;
    for (Index k = 0; k < rows_.size(); ++k) {
      const double log_weight = sources_.sample.weighted()
                                    ? std::log(Tile::relative_weight(sources_.sample, rows_[k]))
                                    : 0;
      if (rows_[k] != own) query.log_unit = log_add(query.log_unit, log_weight - limits[k] / 2);
      limits[k] = log_weight;
    }
    ErrorBudget(sources_, request_).raise_cutoff(query);
    scale(limits, 2, -2 * query.cutoff);
  }

  Screen tried(MatrixXd axes, Points z, Points queries) const {
    Screen screen{std::move(axes), 1.5 * QuantisedBlock::radius_for(z)};
    const double slack = 2 * screen.slack(z.cols());
    VectorXd squares = new_vector(z.rows());
    double passed = 0;
    for (Index i = 0; i < queries.rows(); ++i) {
      squared_distances(z, queries, i, squares);
      for (Index k = 0; k < z.rows(); ++k)
        passed += (1 - Screen::eta) * squares[k] - slack > limits_(k, i) ? 0 : 1;
    }
    screen.cost =
        Costs(sources_, request_.goal)
            .screened(real(request_.points.rows()), real(z.cols()), passed / real(limits_.size()));
    return screen;
  }

  const Sources& sources_;
  const Request& request_;
  double pairs_;
  VectorXi rows_;   // of the sources
  VectorXi picks_;  // of the queries
  MatrixXd z_;
  MatrixXd queries_;
  MatrixXd limits_;  // a column for each query
};

#endif

}  // namespace sdkde::detail
