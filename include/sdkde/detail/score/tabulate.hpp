#pragma once

#include <atomic>

#include <functional>
#include <vector>

#include "../../sample.hpp"
#include "../base/job.hpp"

namespace sdkde::detail {

/// A smooth vector field at very many points in one or two dimensions. It is evaluated at the
/// occupied nodes of a table, and interpolated linearly; points off the table are evaluated as is.
class Tabulation {
 public:
  using Field = std::function<MatrixXd(const MatrixXd&)>;

  /// For fewer, a table saves nothing.
  static constexpr Index least_points(Index dimension) { return dimension == 1 ? 4000 : 40000; }

  /// Nodes are `spacing` apart. The table has at most a quarter as many as there are points, about
  /// `centre`.
  Tabulation(const Sample& points, const VectorXd& centre, const VectorXd& spacing)
      : points_(points), d_(points.dimension()) {
    const double reach =
        std::pow(static_cast<double>(points.size()) / 4, 1 / static_cast<double>(d_)) / 2;
    for (Index j = 0; j < d_; ++j) {
      const double before =
          std::min(reach, std::ceil((centre[j] - points.lower()[j]) / spacing[j] + 0.5));
      const double after =
          std::min(reach, std::ceil((points.upper()[j] - centre[j]) / spacing[j] + 0.5));
      first_[j] = centre[j] - before * spacing[j];
      spacing_[j] = spacing[j];
      cells_[j] = static_cast<Index>(before + after);
    }
  }

  MatrixXd evaluate(const Field& field, const Job& job) const {
    return d_ == 1 ? evaluate<1>(field, job) : evaluate<2>(field, job);
  }

 private:
  static constexpr Index run = 1 << 15;

  /// Calls visit(row, node, fractions) on a run of rows. The node is −1 off the table.
  template <int D, std::invocable<Index, Index, Eigen::Array2d> Visit>
  void locate(Index first, Index count, Visit visit) const {
    const Eigen::Array2d origin = first_;
    const Eigen::Array2d scale = spacing_.inverse();
    const Eigen::Array2d limit = cells_.cast<double>();
    const double* const x = points_.points().data();
    const double* const y = x + (D - 1) * points_.size();
    for (Index i = first, stride = cells_[0] + 1; i < first + count; ++i) {
      const double u = (x[i] - origin[0]) * scale[0];
      const double v = D == 1 ? 0 : (y[i] - origin[1]) * scale[1];
      if (u >= 0 && u < limit[0] && (D == 1 || (v >= 0 && v < limit[1]))) {
        const auto column = static_cast<Index>(u);
        const auto row = static_cast<Index>(v);
        visit(i, row * stride + column,
              Eigen::Array2d(u - static_cast<double>(column), v - static_cast<double>(row)));
      } else {
        visit(i, -1, Eigen::Array2d::Zero());
      }
    }
  }

  /// Marks the cells that hold points, and returns the rows that are off the table.
  template <int D>
  requires(D <= 2) std::vector<int> mark(std::atomic<bool>* occupied, const Job& job)
  const {
    std::vector<std::vector<int>> found(to_size(divide_up(points_.size(), run)));
    job.for_each_run(points_.size(), run, [&](Index first, Index count) {
      locate<D>(first, count, [&, occupied](Index row, Index node, const Eigen::Array2d& /*f*/) {
        if (node < 0) {
          found[to_size(first / run)].push_back(static_cast<int>(row));
        } else if (!occupied[node].load(std::memory_order_relaxed)) {
          occupied[node] = true;
        }
      });
    });
    std::vector<int> strays;
    for (const std::vector<int>& some : found)
      strays.insert(strays.end(), some.begin(), some.end());
    return strays;
  }

  template <int D>
  requires(D <= 2) MatrixXd evaluate(const Field& field, const Job& job)
  const {
    const Index stride = cells_[0] + 1;
    const Index size = stride * (cells_[1] + 1);
    std::vector<std::atomic<bool>> occupied(to_size(size));
    const std::vector<int> strays = mark<D>(occupied.data(), job);
    std::vector<Index> nodes;
    const auto marked = [&](Index node) { return node >= 0 && occupied[to_size(node)]; };
    for (Index node = 0; node < size; ++node) {
      if (marked(node) || marked(node - 1) || marked(node - stride) || marked(node - stride - 1))
        nodes.push_back(node);
    }

    MatrixXd wanted(std::ssize(nodes) + std::ssize(strays), D);
    for (Index k = 0; const Index node : nodes) {
      const Eigen::Array<Index, 2, 1> place(node % stride, node / stride);
      wanted.row(k++) = (first_ + spacing_ * place.cast<double>()).head<D>().transpose();
    }
    wanted.bottomRows(std::ssize(strays)) = take_rows(points_.points(), as_rows(strays));
    // Far clusters each get a table, for as long as tables take in a fair share of what is left.
    const bool has_more =
        std::ssize(strays) > least_points(D) && 10 * wanted.rows() < 9 * points_.size();
    const MatrixXd values =
        has_more ? Tabulation(Sample(wanted), points_.points().row(strays[strays.size() / 2]),
                              spacing_.head<D>())
                       .evaluate(field, job)
                 : field(wanted);

    MatrixXd result = large_matrix(points_.size(), D);
    Eigen::Array<double, D, Eigen::Dynamic> table(D, size);
    Index k = 0;
    for (const Index node : nodes) table.col(node) = values.row(k++).transpose();
    for (const int row : strays) result.row(row) = values.row(k++);
    job.for_each_run(points_.size(), run, [&](Index first, Index count) {
      using Value = Eigen::Array<double, D, 1>;
      const auto interpolate = [=, entries = table.data(), out = result.data(),
                                rows = result.rows()](Index row, Index node,
                                                      const Eigen::Array2d& f) {
        if (node < 0) return;
        const auto along = [&](Index at) -> Value {
          const Value low = Value::Map(entries + D * at);
          return low + f[0] * (Value::Map(entries + D * (at + 1)) - low);
        };
        Value value = along(node);
        if constexpr (D == 2) value += f[1] * (along(node + stride) - value);
        for (Index j = 0; j < D; ++j) out[j * rows + row] = value[j];
      };
      locate<D>(first, count, interpolate);
    });
    return result;
  }

  const Sample& points_;
  Index d_;
  Eigen::Array2d first_ = Eigen::Array2d::Zero();
  Eigen::Array2d spacing_ = Eigen::Array2d::Ones();
  Eigen::Array<Index, 2, 1> cells_{0, 0};
};

}  // namespace sdkde::detail
