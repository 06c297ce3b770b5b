// Products of tall matrices on the dispatched loops, which Eigen's own cannot use without -march.
#pragma once

#include <functional>
#include <vector>

#include "../base/job.hpp"
#include "../simd/memory.hpp"
#include "../simd/products.hpp"

namespace sdkde::detail {

/// A run of rows of a tall matrix, in padded columns that start as zeros.
class Panel {
 public:
  static constexpr Index capacity = 256;
  static constexpr Index stride = capacity + 8;
  using View = Eigen::Map<MatrixXd, 0, Eigen::OuterStride<>>;

  explicit Panel(Index columns) : data_(stride * columns), columns_(columns) { clear(); }

  void clear() { std::fill_n(data_.data(), stride * columns_, 0.0); }
  View rows(Index count) const {
    return {data_.data(), count, columns_, Eigen::OuterStride<>(stride)};
  }
  double* column(Index j) const { return data_.data() + j * stride; }

  /// this = from · m, on the first `count` rows.
  void set_product(const Panel& from, const MatrixXd& m, Index count) {
    dispatch(best_isa(), Product<double>{m.data(), m.rows(), 1, from.column(0), column(0), stride,
                                         m.cols(), m.rows(), count});
  }

  /// out = thisᵀ · other, over the first `count` rows. The rest must be 0 in one of them.
  void cross(const Panel& other, Index count, MatrixXd& out) const {
    out.resize(columns_, other.columns_);
    dispatch(best_isa(), DotProducts<double>{other.column(0), column(0), out.data(), stride,
                                             other.columns_, columns_, count});
  }

 private:
  AlignedArray<double> data_;
  Index columns_;
};

/// a · b.
inline MatrixXd product(const MatrixXd& a, const MatrixXd& b) {
  if (a.size() <= 16) return a.lazyProduct(b);
  MatrixXd result(a.rows(), b.cols());
  Panel in(a.cols());
  Panel out(b.cols());
  for (Index first = 0; first < a.rows(); first += Panel::capacity) {
    const Index count = std::min(Panel::capacity, a.rows() - first);
    in.rows(count) = a.middleRows(first, count);
    out.set_product(in, b, count);
    result.middleRows(first, count) = out.rows(count);
  }
  return result;
}

/// AᵀA for a tall A, where fill(first, rows) writes a run of its rows.
inline MatrixXd gram_matrix(Index rows, Index columns, const std::function<void(Index, Rows)>& fill,
                            const Job& job) {
  const Index step =
      std::max<Index>(round_up(divide_up(rows, 2 * Index{job.threads()}), Panel::capacity),
                      columns > 16 ? 512 : 2048);
  std::vector<MatrixXd> sums(to_size(divide_up(rows, step)), MatrixXd::Zero(columns, columns));
  job.for_each_run(rows, step, [&](Index begin, Index size) {
    Panel panel(columns);
    MatrixXd part;
    for (Index first = begin; first < begin + size; first += Panel::capacity) {
      const Index count = std::min(Panel::capacity, begin + size - first);
      if (count < Panel::capacity) panel.clear();
      fill(first, panel.rows(count));
      panel.cross(panel, count, part);
      sums[to_size(begin / step)] += part;
    }
  });
  for (std::size_t i = 1; i < sums.size(); ++i) sums[0] += sums[i];
  return std::move(sums[0]);
}

}  // namespace sdkde::detail
