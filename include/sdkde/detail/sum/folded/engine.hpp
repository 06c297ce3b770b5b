#pragma once

#include "../../support/images.hpp"
#include "../direct/query.hpp"
#include "factor.hpp"

namespace sdkde::detail {

/// Gaussian sums over sources that repeat along several axes. With k such axes a source has 3ᵏ
/// images or more, but their terms are a product of k short sums. Every source meets every query.
class FoldedEngine {
 public:
  explicit FoldedEngine(const Sources& sources)
      : sources_(sources),
        d_(sources.dimension()),
        axes_(to_size(d_), Axis::real()),
        widths_(sources.bandwidth.widths()),
        reach_(sources.kernel.reach_among(d_, sources.tolerance / 8)),
        terms_(MatrixXd::Zero(run * (d_ + 1), divide_up(sources.size(), run))) {
    for (const Fold& fold : sources.folds) {
      axes_[to_size(fold.column)] = fold.axis;
      most_images_ +=
          6 + 2 * static_cast<Index>(reach_ * widths_[fold.column] / fold.axis.length());
    }
    for (Index first = 0; first < sources.size(); first += run) {
      const Index count = std::min(run, sources.size() - first);
      Eigen::Map<MatrixXd> block(terms_.col(first / run).data(), run, d_ + 1);
      block.topLeftCorner(count, d_) = sources.sample.points().middleRows(first, count);
      sources.whiten(block.topLeftCorner(count, d_));
      for (Index i = 0; i < run; ++i)
        block(i, d_) = i < count ? std::log(sources.sample.weight(first + i)) : -infinity;
    }
  }

  void sum(const Request& request, const Job& job, Sums& sums) const {
    job.for_each_run(request.points.rows(), 4, [&](Index first, Index count) {
      for (Index row = first; row < first + count; ++row) {
        Arena arena;
        const Query query = answer(request, row, arena);
        if (sums.log_sum.size() > 0) sums.log_sum[row] = query.log_unit + std::log(query.sum);
        for (Index j = 0; const double component : query.gradient)
          sums.gradient(row, j++) = query.sum > 0 ? component / query.sum : 0;
      }
    });
  }

  double log_sum_at(const Points& point) const {
    Arena arena;
    const Query query = answer({point, Goal::log_sum}, 0, arena);
    return query.log_unit + std::log(query.sum);
  }

 private:
  static constexpr Index run = 128;
  using Run = Eigen::Array<double, run, 1>;
  using Images = std::span<const Image>;

  /// For each axis, the query and then its images. An image of the query is as far from a source
  /// as the matching image of that source is from the query.
  std::span<Images> images_of(const Points& points, Index row, Arena& arena) const {
    Eigen::Map<MatrixXd> z(arena.take<double>(d_).data(), 1, d_);
    for (Index j = 0; j < d_; ++j) z(j) = axes_[to_size(j)].fold(points(row, j));
    sources_.whiten(z);
    const std::span<Images> all = arena.take<Images>(d_);
    Image* next = arena.take<Image>(d_ + most_images_).data();
    for (Index j = 0; j < d_; ++j) {
      const Axis& axis = axes_[to_size(j)];
      const double x = axis.fold(points(row, j));
      const Image* const first = next;
      const double direction = is_folded_over(axis, points(row, j)) ? -1 : 1;
      *next++ = {z(j), direction};
      for_each_image(axis, x, reach_ * widths_[j], [&](double image, bool is_reversed) {
        *next++ = {(image - sources_.origin[j]) / widths_[j], is_reversed ? -direction : direction};
      });
      all[to_size(j)] = {first, to_size(next - first)};
    }
    return all;
  }

  Query answer(const Request& request, Index row, Arena& arena) const {
    const std::span<Images> images = images_of(request.points, row, arena);
    Query query{};
    query.log_unit = -infinity;
    query.gradient = arena.take<double>(wants_gradient(request.goal) ? d_ : 0);
    std::fill(query.gradient.begin(), query.gradient.end(), 0.0);
    double* const pulls = query.gradient.empty() ? nullptr : arena.take<double>(run * d_).data();
    for (Index first = 0; first < sources_.size(); first += run) {
      const double* const block = terms_.col(first / run).data();
      Run terms = Run::Map(block + d_ * run);
      Run products = Run::Ones();
      if (request.own == Own::left_out && row / run == first / run) terms[row - first] = -infinity;
      for (Index j = 0; j < d_; ++j) {
        multiply({images[to_size(j)], block + j * run, terms.data(), products.data(),
                  pulls ? pulls + j * run : nullptr, std::min(run, sources_.size() - first)});
        if (j % 32 == 31)
          terms += std::exchange(products, Run::Ones()).log();  // before it overflows
      }
      const double top = terms.maxCoeff();
      if (top == -infinity) continue;
      double unused = 0;
      exponentiate_rows<double>(sources_.isa, sources_.tolerance,
                                {terms.data(), &top, &unused, run, 1, run});
      terms *= products;
      const double factor = query.admit(top);
      query.sum += factor * terms.sum();
      const Index count = std::min(run, sources_.size() - first);
      for (Index j = 0; double& component : query.gradient)
        component += factor * (terms.head(count) * ArrayXd::Map(pulls + run * j++, count)).sum();
    }
    return query;
  }

  /// The errors of the axes add up. The exponential of degree 7 is right to 10⁻¹⁰.
  void multiply(const AxisFactor<7>& loop) const {
    if (sources_.tolerance >= 4e-10 * static_cast<double>(d_)) return dispatch(sources_.isa, loop);
    const auto [images, sources, exponents, products, pulls, width] = loop;
    dispatch(sources_.isa, AxisFactor<11>{images, sources, exponents, products, pulls, width});
  }

  const Sources& sources_;
  Index d_;
  std::vector<Axis> axes_;
  VectorXd widths_;
  double reach_;
  Index most_images_ = 0;
  MatrixXd terms_;  // a column for each run of sources: their coordinates, then their log weights
};

}  // namespace sdkde::detail
