#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "../sum/kernel_sum.hpp"
#include "crossing.hpp"

namespace sdkde::detail {

/// The kernel sum on a support. Mass that crosses a bound is folded back, and mass that crosses a
/// seam comes in at the other end, so the sum at y is Σ S(y′) over y and all its images y′. That
/// holds for any H. Queries lie within the support, which is that of the centres.
class ImagedSum {
 public:
  ImagedSum(const Sample& centres, const Bandwidth& bandwidth, const SummedKernel& kernel,
            const Options& options, double log_mass = 0)
      : axes_(engine_folds(centres, bandwidth, kernel) ? std::vector<Axis>() : centres.support()),
        sum_({axes_.empty() ? centres : centres.with_support({}), bandwidth, kernel,
              *options.tolerance, log_mass},
             kernel.engines, options.engine),
        widths_(bandwidth.widths()),
        reach_(axes_.empty() ? 0 : kernel.reach_among(centres.size(), *options.tolerance)),
        log_allowance_(std::log(std::max(sum_.sources().tolerance, 1e-16) / 32)),
        is_one_batch_(options.engine != nullptr) {
    for (Index j = 0; !axes_.empty() && j < centres.dimension(); ++j) {
      if (!axes_[to_size(j)].is_real()) closed_.push_back(static_cast<int>(j));
    }
    if (!axes_.empty() && mean_image_count(centres, bandwidth, reach_) > most_images)
      refuse_images();
  }

  const Sources& sources() const { return sum_.sources(); }

  Sums operator()(Request request, const Job& job) const {
    if (closed_.empty()) return sum_(request, job);
    // With floors on both, the points and their images can share one lattice.
    const Index m = request.points.rows();
    const VectorXd floors = filled(request.log_floors.empty() ? m : 0, -infinity);
    if (request.log_floors.empty()) request.log_floors = floors;
    request.shares *= 2;
    Sums sums = sum_(request, job.part(0, 0.6));
    add_images(request, job.part(0.6, 1), sums);
    return sums;
  }

  void prepare_for_points(const Job& job) const { sum_.prepare_for_points(job); }

  /// It uses the point as scratch space, and restores it.
  double log_sum_at(Rows point, double log_floor, const Job& job) const {
    double total = sum_.log_sum_at(point, log_floor, job);
    if (closed_.empty()) return total;
    log_floor = std::max(log_floor, total + log_allowance_);
    const PointBuffer directions(point.cols());
    Walk{*this,
         {point.data(), point.cols()},
         directions.values(),
         log_floor,
         [&] { total = log_add(total, sum_.log_sum_at(point, log_floor, job)); }}
        .from(0, 0, 0, false);
    return total;
  }

 private:
  /// A query that has this many images takes a few milliseconds.
  static constexpr double most_images = 1e5;

  [[noreturn]] static void refuse_images() {
    refuse({"the kernels cross the support's ends over ", most_images,
            " times each; narrow the bandwidth, or bound fewer columns"});
  }

  /// A Gaussian's images are a product over the axes, which the folded engine uses where they are
  /// many. The choice does not look at the centres, so all the ranks of a cluster make the same.
  static bool engine_folds(const Sample& centres, const Bandwidth& bandwidth,
                           const RadialKernel& kernel) {
    if (!kernel.is_gaussian() || centres.support().empty()) return false;
    const VectorXd widths = bandwidth.widths();
    double images = 1;
    for (Index j = 0; j < centres.dimension(); ++j) {
      if (centres.axis(j).is_real()) continue;
      const double turns = 12 * widths[j] / centres.axis(j).length();
      if (!bandwidth.is_uncorrelated(j) || turns > 1e4) return false;
      images *= 2 + turns;
    }
    return images >= (centres.dimension() <= 3 ? 400 : 16);
  }

  /// Visits each image of a point at which the sum could reach the floor.
  struct Walk {
    const ImagedSum& owner;
    Span<double> point;
    Span<double> directions;  // −1 on the axes where the image is a mirrored one
    double log_floor;
    FunctionRef<void()> visit;
    double count = 0;

    /// The sources lie within the support, so an image is at least its depth from them on each
    /// axis. The squared depths of uncorrelated axes add up, and of the others the largest counts.
    void from(std::size_t level, double added, double correlated, bool has_moved) {
      if (level == owner.closed_.size()) {
        if (++count > 100 * most_images) refuse_images();
        if (has_moved) visit();
        return;
      }
      const Index j = owner.closed_[level];
      const Axis& axis = owner.axes_[to_size(j)];
      const bool adds = owner.sources().bandwidth.is_uncorrelated(j);
      const double x = point[j];
      directions[j] = 1;
      from(level + 1, added, correlated, has_moved);
      for (const bool above : {false, true}) {
        Images images(axis, x, above);
        // On an uncorrelated axis a later image is no nearer to any source than the first, so the
        // kernel's reach ends them. On a correlated one it can be, so the floor must end them.
        const double last = images.depth() + owner.reach_ * owner.widths_[j];
        double spare = adds ? 0 : std::pow(256, 1 / real(std::ssize(owner.closed_))) / 2;
        for (; (--spare >= 0 || images.depth() <= last) && last < infinity; images.advance()) {
          const double r2 = square(images.depth() / owner.widths_[j]);
          const double next_added = adds ? added + r2 : added;
          const double next_correlated = adds ? correlated : std::max(correlated, r2);
          if (!(owner.sources().kernel.log_bound(next_added + next_correlated) > log_floor)) break;
          point[j] = images.place();
          directions[j] = images.direction();
          from(level + 1, next_added, next_correlated, true);
        }
      }
      point[j] = x;
    }
  };

  /// Images wait in batches of bounded size. An outside engine gets exactly one, even if it is
  /// empty, because it may be waiting for other processes.
  SDKDE_ON_DEMAND void add_images(const Request& request, const Job& job, Sums& sums) const {
    const Index m = request.points.rows();
    const Index d = request.points.cols();
    const double least =
        request.goal == Goal::sum ? log_allowance_ - std::log(real(sources().size())) : -infinity;
    VectorXd point(d);
    VectorXd directions = filled(d, 1);
    for (Index row = 0; row < m || (row == 0 && is_one_batch_); row = std::max<Index>(row, 1)) {
      const Index first = row;
      std::vector<int> rows;
      std::vector<double> records;  // each image's floor and place, then its directions
      for (; row < m && (is_one_batch_ || records.size() < 1 << 22); ++row) {
        for (Index j = 0; j < d; ++j) point[j] = request.points(row, j);
        const double floor =
            std::max({least, request.log_floor(row), sums.log_sum[row] + log_allowance_});
        Walk{*this, point, directions, floor,
             [&] {
               rows.push_back(static_cast<int>(row));
               records.push_back(floor);
               for (Index j = 0; j < 2 * d; ++j)
                 records.push_back(j < d ? point[j] : directions[j - d]);
             }}
            .from(0, 0, 0, false);
      }
      const MatrixXd images = transposed({records.data(), 2 * d + 1, std::ssize(rows), 2 * d + 1});
      add_batch(request, rows, images,
                job.part(real(first) / real(m + 1), real(row + 1) / real(m + 1)).silent(), sums);
      job.report(real(row + 1) / real(m + 1));
    }
  }

  void add_batch(const Request& request, RowList rows, Points images, const Job& job,
                 Sums& sums) const {
    const Index d = request.points.cols();
    const bool leaves_out = request.self == SelfTerm::left_out;
    VectorXi own(leaves_out ? rows.size() : 0);
    for (Index i = 0; i < own.size(); ++i) own[i] = static_cast<int>(request.own_source(rows[i]));
    Sums more =
        sum_({images.middle_cols(1, d), request.goal,
              leaves_out ? SelfTerm::left_out : SelfTerm::none, own, images.col(0), request.shares},
             job);
    if (more.gradient.size() > 0) {
      sources().bandwidth.colour_gradient(more.gradient);
      for (Index j = 0; j < d; ++j) multiply(column(more.gradient, j), images.col(1 + d + j));
      sources().bandwidth.whiten_gradient(more.gradient);
    }
    for (Index i = 0; i < rows.size(); ++i)
      sums.add(rows[i], more.log_sum[i], [&](Index j) { return more.gradient(i, j); });
  }

  std::vector<Axis> axes_;   // empty where the engine takes care of the images
  std::vector<int> closed_;  // the axes that have images
  KernelSum sum_;
  VectorXd widths_;
  double reach_;
  double log_allowance_;  // an image's absolute error, as a share of the point's own sum
  bool is_one_batch_;
};

}  // namespace sdkde::detail
