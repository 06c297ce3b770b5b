#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <concepts>
#include <vector>

#include "../core/input.hpp"
#include "../core/job.hpp"
#include "../core/rows.hpp"
#include "../core/small.hpp"

namespace sdkde::detail {

/// A smooth vector field at very many points in D = 1 or 2 dimensions. It is evaluated at the
/// occupied nodes of a table, and interpolated linearly. Points off the table are evaluated as is.
template <int D>
class Tabulation {
 public:
  using Field = FunctionRef<MatrixXd(Points)>;

  /// For fewer, a table saves nothing.
  static constexpr Index least_points = D == 1 ? 4000 : 40000;

  /// Nodes are `spacing` apart. The table has at most a quarter as many as there are points, about
  /// `centre`.
  Tabulation(Points points, Values centre, Values spacing) : points_(points), spacing_(spacing) {
    const double reach = std::pow(real(points.rows()) / 4, 1.0 / D) / 2;
    for (Index j = 0; j < D; ++j) {
      const Range range = range_of(points.col(j));
      if (!range.is_finite) require_queries(points, D);
      const double before =
          std::clamp(std::ceil((centre[j] - range.lower) / spacing[j] + 0.5), 1.0, reach);
      const double after =
          std::clamp(std::ceil((range.upper - centre[j]) / spacing[j] + 0.5), 1.0, reach);
      first_[j] = centre[j] - before * spacing[j];
      cells_[j] = std::floor(before + after);
      covers_all_ = covers_all_ && before < reach && after < reach;
    }
    stride_ = static_cast<Index>(cells_[0]) + 1;
  }

  MatrixXd evaluate(Field field, const Job& job) const {
    std::vector<std::atomic<bool>> occupied(to_size(stride_ * (static_cast<Index>(cells_[1]) + 1)));
    // A small table is sooner evaluated whole than searched for its empty cells.
    const bool is_whole = covers_all_ && 256 * std::ssize(occupied) < points_.rows();
    const VectorXi strays = is_whole ? VectorXi() : mark(occupied.data(), job);
    std::vector<int> nodes;
    const auto marked = [&](Index node) {
      return is_whole || (node >= 0 && occupied[to_size(node)]);
    };
    for (int node = 0; node < std::ssize(occupied); ++node) {
      if (marked(node) || marked(node - 1) || marked(node - stride_) || marked(node - stride_ - 1))
        nodes.push_back(node);
    }

    const Index count = std::ssize(nodes);
    MatrixXd wanted(count + strays.size(), D);
    for (Index k = 0; k < count; ++k) {
      const std::array<Index, 2> place{nodes[to_size(k)] % stride_, nodes[to_size(k)] / stride_};
      for (Index j = 0; j < D; ++j)
        wanted(k, j) = first_[j] + spacing_[j] * real(place[to_size(j)]);
    }
    copy(take_rows(points_, strays), Rows(wanted).middle_rows(count, strays.size()));
    // Far clusters each get a table, for as long as tables take in a fair share of what is left.
    const bool has_more = strays.size() > least_points && 10 * wanted.rows() < 9 * points_.rows();
    const MatrixXd values =
        has_more ? Tabulation(wanted, row_of(points_, strays[strays.size() / 2]), spacing_)
                       .evaluate(field, job)
                 : field(wanted);

    MatrixXd table(D, std::ssize(occupied));
    for (Index k = 0; k < count; ++k) {
      for (Index j = 0; j < D; ++j) table(j, nodes[to_size(k)]) = values(k, j);
    }
    MatrixXd result = interpolate(table.data(), job);
    put_rows(Points(values).middle_rows(count, strays.size()), strays, result);
    return result;
  }

 private:
  static constexpr Index run = 1 << 15;

  /// Calls visit(row, node, u, v) on a run of rows, with the fractions of the way through the cell.
  /// The node is −1 off the table.
  template <std::invocable<Index, Index, double, double> Visit>
  void locate(Index first, Index count, Visit visit) const {
    const Tabulation own = *this;  // a copy, which stores cannot alias
    const Vector2 density{1 / spacing_[0], 1 / spacing_[D - 1]};
    for (Index i = first; i < first + count; ++i) {
      const double u = (own.points_(i, 0) - own.first_[0]) * density[0];
      const double v = D == 1 ? 0 : (own.points_(i, D - 1) - own.first_[1]) * density[1];
      if (u >= 0 && u < own.cells_[0] && (D == 1 || (v >= 0 && v < own.cells_[1]))) {
        const auto column = static_cast<Index>(u);
        const auto row = static_cast<Index>(v);
        visit(i, row * own.stride_ + column, u - real(column), v - real(row));
      } else {
        visit(i, -1, 0, 0);
      }
    }
  }

  /// Marks the cells that hold points, and returns the rows that are off the table.
  VectorXi mark(std::atomic<bool>* occupied, const Job& job) const {
    std::vector<std::vector<int>> found(to_size(divide_up(points_.rows(), run)));
    job.for_each_run(points_.rows(), run, [&](Index first, Index count) {
      locate(first, count, [&, occupied](Index row, Index node, double, double) {
        if (node < 0) {
          found[to_size(first / run)].push_back(static_cast<int>(row));
        } else if (!occupied[node].load(std::memory_order_relaxed)) {
          occupied[node] = true;
        }
      });
    });
    return joined(found);
  }

  MatrixXd interpolate(const double* table, const Job& job) const {
    MatrixXd result = new_matrix(points_.rows(), D);
    job.for_each_run(points_.rows(), run, [&](Index first, Index count) {
      locate(
          first, count,
          [table, out = Rows(result), stride = stride_](Index row, Index node, double u, double v) {
            for (Index j = 0; j < D && node >= 0; ++j) {
              const auto along = [&](Index at) {
                return table[D * at + j] + u * (table[D * (at + 1) + j] - table[D * at + j]);
              };
              out(row, j) =
                  D == 1 ? along(node) : along(node) + v * (along(node + stride) - along(node));
            }
          });
    });
    return result;
  }

  Points points_;
  Values spacing_;
  Vector2 first_;
  Vector2 cells_;
  Index stride_;
  bool covers_all_ = true;
};

}  // namespace sdkde::detail
