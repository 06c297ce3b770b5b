#pragma once

#include <vector>

#include "../../bandwidth/bandwidth.hpp"
#include "../../kernel/radial.hpp"
#include "../../sample.hpp"
#include "../sum/request.hpp"
#include "bend.hpp"

namespace sdkde::detail {

/// One axis' support, and the map from the user's coordinate to the one that kernels are summed in.
struct AxisMap {
  Axis axis = Axis::real();
  std::vector<Bend> bends{};
  /// Whether the density stays well above 0 at each end. Only a fit needs to know.
  bool hard_lower = false;
  bool hard_upper = false;

  /// For an x that the axis contains.
  Mapped forward(double x) const {
    Mapped y{axis.fold(x)};
    for (const Bend& bend : bends) y = bend.forward(axis, y);
    return y;
  }

  /// For any y, which is folded first.
  double backward(double y) const {
    double x = axis.fold(y);
    std::for_each(bends.rbegin(), bends.rend(),
                  [&](const Bend& bend) { x = bend.backward(axis, x); });
    return x;
  }

  /// The support with only its hard ends.
  Axis hard_part() const {
    if (hard_lower && hard_upper) return axis;
    return Axis::bounded(hard_lower ? axis.lower() : -infinity,
                         hard_upper ? axis.upper() : infinity);
  }
};

/// A sample followed by mirror images, or periodic copies, of some of its rows.
struct Imaged {
  Sample sample;
  std::vector<int> origins{};  ///< of each image
  double mass = 1;             ///< of all the rows, where the originals' is 1
};

/// The axes whose images a kernel sum can take care of itself, and when that is the cheaper way.
struct Folding {
  std::vector<Fold> folds{};
  double most_queries = -1;

  bool pays_for(Index queries) const { return static_cast<double>(queries) <= most_queries; }
};

/// What a fit may do to an axis, given that the user has stated nothing in its units.
struct Freedom {
  bool turn;  ///< move a period's seam to where the sample is thinnest
  bool bend;
};

/// The support of all the axes.
class Domain {
 public:
  /// All of space.
  Domain() = default;

  explicit Domain(std::vector<AxisMap> maps) : maps_(std::move(maps)) {
    if (std::all_of(maps_.begin(), maps_.end(),
                    [](const AxisMap& map) { return map.axis.is_real(); }))
      maps_.clear();
  }

  /// Looks at each end of the sample's support.
  SDKDE_COMPILED static Domain of(const Sample& sample, Freedom freedom);

  bool is_all_space() const { return maps_.empty(); }

  /// One for each axis, or none for all of space.
  const std::vector<AxisMap>& maps() const { return maps_; }

  AxisMap map(Index j) const { return maps_.empty() ? AxisMap{} : maps_[to_size(j)]; }

  bool is_bent() const {
    return std::any_of(maps_.begin(), maps_.end(),
                       [](const AxisMap& map) { return !map.bends.empty(); });
  }

  /// The same, as seen from the working coordinates.
  SDKDE_COMPILED Domain unbent() const;

  /// Only the hard ends, as seen from the working coordinates.
  SDKDE_COMPILED Domain hard_part() const;

  /// With its seams back where the user's axes have them.
  SDKDE_COMPILED Domain with_axes(const std::vector<Axis>& axes) const;

  /// The sample in working coordinates, without its support.
  SDKDE_COMPILED Sample to_working(const Sample& sample, const Job& job) const;

  /// Moves a row into working coordinates, and returns log dy/dx, or −∞ if it is outside the
  /// support.
  double enter(Rows& points, Index row) const {
    double slope = 1;
    for (Index j = 0; const AxisMap& map : maps_) {
      double& x = points(row, j++);
      const Mapped y =
          map.forward(map.axis.contains(x) ? x : std::clamp(x, map.axis.lower(), map.axis.upper()));
      slope *= map.axis.contains(x) ? y.slope : 0;
      x = y.value;
    }
    return slope == 1 ? 0 : std::log(slope);
  }

  /// From working coordinates to the user's, in place.
  SDKDE_COMPILED void to_user(Rows points) const;

  /// The sample with every point folded between the ends.
  SDKDE_COMPILED Sample folded(const Sample& sample) const;

  /// Less the bounds that under a share `tolerance` of the kernels' mass crosses. Those just cut.
  SDKDE_COMPILED Domain crossed_by(const Sample& centres, const Bandwidth& bandwidth,
                                   const RadialKernel& kernel, double tolerance) const;

  /// A kernel's mirror image is the same kernel only if H is uncorrelated on that axis. This gives
  /// such an H that is no wider in any direction; none if the given one will do.
  /// Periodic axes go the same way where their copies would be too many.
  SDKDE_COMPILED std::optional<Bandwidth> decorrelated(const Bandwidth& bandwidth,
                                                       bool periodic_too) const;

  /// About how many rows `with_images` would give for each one.
  SDKDE_COMPILED double growth(const Sample& sample, const VectorXd& reach) const;

  /// Adds the images that come within `reach` of the support on each axis. They are then what
  /// folds the kernels' mass back in.
  SDKDE_COMPILED Imaged with_images(const Sample& sample, const VectorXd& reach) const;

  /// With the images that a kernel sum needs.
  Imaged mirrored(const Sample& centres, const Bandwidth& bandwidth, const RadialKernel& kernel,
                  double tolerance) const {
    if (is_all_space()) return {centres};
    return crossed_by(centres, bandwidth, kernel, tolerance)
        .with_images(centres, bandwidth.widths() * kernel.reach_among(centres.size(), tolerance));
  }

  SDKDE_COMPILED Folding folding(const Sample& centres, const Bandwidth& bandwidth,
                                 const RadialKernel& kernel, double tolerance) const;

  /// The sample continued past its hard ends, so that a model fitted to it meets no cliff there.
  /// Each axis that doubles it, thins it to `most` rows.
  SDKDE_COMPILED Sample unfolded(const Sample& sample, Index most) const;

 private:
  std::vector<AxisMap> maps_;
};

}  // namespace sdkde::detail

#ifndef SDKDE_SEPARATE_COMPILATION
#include "domain.impl.hpp"
#endif
