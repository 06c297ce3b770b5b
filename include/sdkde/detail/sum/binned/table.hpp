#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "../../core/simd/exponential.hpp"
#include "mesh.hpp"

namespace sdkde::detail {

/// An error of at most `absolute` plus `relative` times the value.
struct Allowance {
  double relative;
  double absolute;
};

/// A kernel at the nodes of a window, with a column for each row of nodes, and a bound on the error
/// of interpolating it between them. The error is measured, so nothing is assumed of the kernel's
/// shape. A source at any place errs by at most its nodes' mean of the allowance plus `excess`.
SDKDE_ON_DEMAND class KernelTable {
 public:
  MatrixXd values;
  MatrixXd excess;
  /// Factors of low rank, with `values` = along · acrossᵀ. They are empty if they would save
  /// nothing.
  MatrixXd along;
  MatrixXd across;

  KernelTable(const Sources& sources, const Mesh& mesh, Allowance allowance, Index most_rank)
      : sources_(sources), mesh_(mesh), window_(Mesh::whole(mesh.window())), allowance_(allowance) {
    const MatrixXd at_nodes = sampled(0);
    values = centred(at_nodes);
    factorise(at_nodes, most_rank);

    excess = zeros(values.rows(), values.cols());
    // At a corner between nodes, the error can be twice what it is midway. The exponential kernel's
    // only corner is on a node.
    const double margin = sources.kernel.decay() > 0 ? 1 : 2;
    for (unsigned axes = 0; axes < 1U << mesh.dimension; ++axes) {
      MatrixXd errors = axes == 0 ? at_nodes : sampled(axes);
      measure(axes, errors);
      for (Index i = 0; i < values.size(); ++i) {
        const double allowed = allowance.relative * values.data()[i] + allowance.absolute;
        excess.data()[i] = std::max(excess.data()[i], margin * errors.data()[i] - allowed);
      }
    }
  }

 private:
  /// From one node to the next, in entries.
  Index shift(Index axis) const {
    return (axis > 0 ? window_[0] : 1) * (axis > 1 ? window_[1] : 1);
  }

  /// The kernel half a node further along each axis whose bit is set.
  MatrixXd sampled(unsigned axes) const {
    const Index d = mesh_.dimension;
    MatrixXd steps = diagonal_matrix({mesh_.spacing.values, d});
    sources_.bandwidth.whiten(steps);
    MatrixXd table = new_matrix(window_[0], window_[1] * window_[2]);
    for (Index row = 0; row < table.cols(); ++row) {
      const Vector3 offset =
          Vector3{0, real(row % window_[1]), real(row / window_[1])} - mesh_.reach;
      Vector3 start;
      Vector3 step;
      for (Index k = 0; k < d; ++k) {
        step[k] = steps(0, k);
        for (Index j = 0; j < d; ++j) start[k] += (offset[j] + (axes >> j) % 2 * 0.5) * steps(j, k);
      }
      for (Index i = 0; double& r : column(table, row)) r = (start + step * real(i++)).norm();
    }
    sources_.kernel.evaluate(table);
    if (sources_.kernel.is_compact()) return table;
    MatrixXd padded = zeros(table.size() + padding<double>, 1);
    std::copy_n(table.data(), table.size(), padded.data());
    const double offset = 0;
    double unused = 0;
    exponentiate_rows<double>(sources_.isa, allowance_.relative / 10,
                              {padded.data(), &offset, &unused, 0, 1, table.size()});
    std::copy_n(padded.data(), table.size(), table.data());
    return table;
  }

  /// Interpolation errs by up to Δ²k / 8 along each axis, always one way, so half is taken off.
  MatrixXd centred(const MatrixXd& at_nodes) const {
    const Values k = at_nodes;
    MatrixXd table = zeros(at_nodes.rows(), at_nodes.cols());
    const Span<double> entries = table;
    for (Index j = 0; j < mesh_.dimension; ++j) {
      for (Index s = shift(j), i = s; i + s < k.size(); ++i)
        entries[i] += (2 * k[i] - k[i - s] - k[i + s]) / 16;
    }
    for (Index i = 0; i < k.size(); ++i) {
      const double most = 0.8 * allowance_.relative * k[i];
      entries[i] = k[i] + std::clamp(entries[i], -most, most);
    }
    return table;
  }

  /// Cross approximation: Gaussian elimination on the largest entry, until what is left fits in the
  /// part of the allowance that interpolation leaves.
  void factorise(const MatrixXd& at_nodes, Index most_rank) {
    VectorXd spare = new_vector(values.size());
    for (Index i = 0; i < spare.size(); ++i) {
      const double k = at_nodes.data()[i];
      spare[i] =
          allowance_.absolute + std::max(allowance_.relative * k - std::abs(values.data()[i] - k),
                                         allowance_.relative * k / 4);
    }
    MatrixXd rest = values;
    MatrixXd columns = new_matrix(rest.rows(), most_rank);
    MatrixXd rows = new_matrix(rest.cols(), most_rank);
    for (Index rank = 0; rank < most_rank; ++rank) {
      const Range range = range_of(rest);
      const double pivot = range.upper > -range.lower ? range.upper : range.lower;
      const Index at = std::find(rest.data(), rest.data() + rest.size(), pivot) - rest.data();
      copy(as_column(column(rest, at / rest.rows())), Rows(columns).middle_cols(rank, 1));
      for (Index j = 0; j < rest.cols(); ++j) {
        rows(j, rank) = rest(at % rest.rows(), j) / pivot;
        add(column(rest, j), column(columns, rank), -rows(j, rank));
      }
      const auto is_within = [](double left, double most) { return std::abs(left) <= most; };
      if (!std::equal(rest.data(), rest.data() + rest.size(), spare.data(), is_within)) continue;
      add(values, rest, -1);
      along = copy_of(Points(columns).middle_cols(0, rank + 1));
      across = copy_of(Points(rows).middle_cols(0, rank + 1));
      return;
    }
  }

  /// Turns the kernel's values midway along those axes into the largest error on either side of
  /// each node.
  void measure(unsigned axes, Span<double> errors) const {
    VectorXd storage = to_vector(values);
    const Span<double> means = storage;
    for (Index j = 0; j < mesh_.dimension; ++j) {
      for (Index i = 0, s = shift(j); (axes >> j) % 2 == 1 && i + s < means.size(); ++i)
        means[i] = (means[i] + means[i + s]) / 2;
    }
    for (Index i = 0; i < errors.size(); ++i) errors[i] = std::abs(errors[i] - means[i]);
    for (Index j = 0; j < mesh_.dimension; ++j) {
      for (Index i = errors.size() - 1, s = shift(j); (axes >> j) % 2 == 1 && i >= s; --i)
        errors[i] = std::max(errors[i], errors[i - s]);
    }
  }

  const Sources& sources_;
  Mesh mesh_;
  std::array<Index, 3> window_;
  Allowance allowance_;
};

}  // namespace sdkde::detail
