#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "../direct/query.hpp"
#include "../images.hpp"
#include "factor.hpp"

namespace sdkde::detail {

/// Gaussian sums over sources that repeat along several axes. With k such axes a source has 3ᵏ
/// images or more, but their terms are a product of k short sums. Every source meets every query,
/// which lies within the support. It is exact.
class FoldedEngine final : public Engine {
 public:
  explicit FoldedEngine(const Sources& sources)
      : sources_(sources),
        d_(sources.dimension()),
        widths_(sources.bandwidth.widths()),
        reach_(sources.kernel.reach_among(d_, sources.tolerance / 8)),
        terms_(zeros(run * (d_ + 1), divide_up(sources.size(), run))) {
    for (Index j = 0; j < d_; ++j)
      most_images_ +=
          7 + 2 * static_cast<Index>(reach_ * widths_[j] / sources.sample.axis(j).length());
    for (Index first = 0; first < sources.size(); first += run) {
      const Index count = std::min(run, sources.size() - first);
      const Rows block(&terms_(0, first / run), count, d_, run);
      copy(Points(sources.sample.points()).middle_rows(first, count), block);
      sources.whiten(block);
      for (Index i = 0; i < run; ++i)
        block(i, d_) = i < count ? std::log(sources.sample.weight(first + i)) : -infinity;
    }
  }

  bool applies(const Request& /*request*/) const override { return true; }

  double cost(const Request& request) const override {
    return real(request.points.rows()) * real(sources_.size()) * real(most_images_);
  }

  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    job.for_each_run(request.points.rows(), 4, [&](Index first, Index count) {
      for (Index row = first; row < first + count; ++row) {
        if (std::exchange(sums.answered[to_size(row)], 1) == 1) continue;
        Arena arena;
        const Query query = answer(request, row, arena);
        if (sums.log_sum.size() > 0) sums.log_sum[row] = query.log_unit + std::log(query.sum);
        for (Index j = 0; const double component : query.gradient)
          sums.gradient(row, j++) = query.sum > 0 ? component / query.sum : 0;
      }
    });
  }

  bool prepare_for_points(const Job& /*job*/) const override { return true; }

  std::optional<double> log_sum_at(Points point, double /*log_floor*/) const override {
    Arena arena;
    const Query query = answer({point}, 0, arena);
    return query.log_unit + std::log(query.sum);
  }

 private:
  static constexpr Index run = 128;
  using AxisImages = Span<const Image>;

  /// For each axis, the query and then its images. An image of the query is as far from a source
  /// as the matching image of that source is from the query.
  Span<AxisImages> images_of(Points points, Index row, Arena& arena) const {
    const Span<double> z = arena.take<double>(d_);
    copy(points.middle_rows(row, 1), as_row(z));
    sources_.whiten(as_row(z));
    const Span<AxisImages> all = arena.take<AxisImages>(d_);
    Image* next = arena.take<Image>(most_images_).data();
    for (Index j = 0; j < d_; ++j) {
      const Image* const first = next;
      *next++ = {z[j], 1};
      for_each_image(sources_.sample.axis(j), points(row, j), reach_ * widths_[j],
                     [&](double place, double direction) {
                       *next++ = {(place - sources_.origin[j]) / widths_[j], direction};
                     });
      all[j] = {first, next - first};
    }
    return all;
  }

  SDKDE_ON_DEMAND Query answer(const Request& request, Index row, Arena& arena) const {
    const Span<AxisImages> images = images_of(request.points, row, arena);
    const Index left_out = request.self == SelfTerm::left_out ? request.own_source(row) : -1;
    Query query{};
    query.log_unit = -infinity;
    query.gradient = arena.take<double>(wants_gradient(request.goal) ? d_ : 0);
    fill(query.gradient, 0);
    double* const pulls = query.gradient.empty() ? nullptr : arena.take<double>(run * d_).data();
    const Span<double> terms = arena.take<double>(run);
    const Span<double> products = arena.take<double>(run);

    for (Index first = 0; first < sources_.size(); first += run) {
      const Index count = std::min(run, sources_.size() - first);
      const double* const block = column(terms_, first / run).data();
      std::copy_n(block + d_ * run, run, terms.data());
      fill(products, 1);
      if (left_out >= first && left_out < first + run) terms[left_out - first] = -infinity;
      for (Index j = 0; j < d_; ++j) {
        apply({images[j], block + j * run, terms.data(), products.data(),
               pulls ? pulls + j * run : nullptr, count});
        for (Index i = 0; j % 32 == 31 && i < count; ++i)  // before the products overflow
          terms[i] += std::log(std::exchange(products[i], 1));
      }
      const double top = range_of(terms).upper;
      if (!(top > -infinity)) continue;
      double unused = 0;
      exponentiate_rows<double>(sources_.isa, sources_.tolerance,
                                {terms.data(), &top, &unused, run, 1, run});
      multiply(terms, products);
      const double factor = query.admit(top);
      query.sum += factor * sum(terms.segment(0, count));
      for (Index j = 0; double& component : query.gradient)
        component += factor * dot({pulls + run * j++, count}, terms);
    }
    return query;
  }

  /// The errors of the axes add up. The exponential of degree 7 is right to 10⁻¹⁰.
  SDKDE_ON_DEMAND void apply(const AxisFactor<7>& loop) const {
    if (sources_.tolerance >= 4e-10 * real(d_)) return dispatch(sources_.isa, loop);
    const auto [images, sources, exponents, products, pulls, width] = loop;
    dispatch<16>(Isa::baseline, AxisFactor<11>{images, sources, exponents, products, pulls, width});
  }

  const Sources& sources_;
  Index d_;
  VectorXd widths_;
  double reach_;
  Index most_images_ = 0;
  MatrixXd terms_;  // a column for each run of sources: their coordinates, then their log weights
};

}  // namespace sdkde::detail
