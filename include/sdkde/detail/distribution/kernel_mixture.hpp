#pragma once

#include <iosfwd>
#include <memory>
#include <vector>

#include "../../diagnostics.hpp"
#include "../../grid.hpp"
#include "../support/domain.hpp"

namespace sdkde::detail {

/// By std::exp, because Eigen 3.4's vector exp never returns 0.
inline VectorXd exponentials(VectorXd values) {
  for (double& value : values) value = std::exp(value);
  return values;
}

/// All that a fit leaves. Points and the bandwidth are in the domain's working coordinates.
struct MixtureParts {
  Sample centres;
  Sample origins;  ///< where the centres were before their shift
  Bandwidth bandwidth;
  RadialKernel kernel;
  Domain domain;
  Options options;
  Diagnostics diagnostics{};
};

/// What stands behind `Density`, in double and for any kernel. With y the working coordinates of x
/// and S the kernel sum over the centres and their images, p(x) = K_H(0) S(y) dy/dx.
class KernelMixture {
 public:
  SDKDE_COMPILED explicit KernelMixture(MixtureParts parts);
  SDKDE_COMPILED ~KernelMixture();

  const MixtureParts& parts() const { return parts_; }
  Index dimension() const { return parts_.centres.dimension(); }

  /// Where it costs little, builds now what the first one-point query would.
  SDKDE_COMPILED void prepare_if_small() const;

  SDKDE_COMPILED VectorXd log_pdf(const Points& points) const;
  /// Overwrites the point.
  SDKDE_COMPILED double log_pdf_at(Rows point) const;
  SDKDE_COMPILED VectorXd pdf(const Grid& grid) const;
  SDKDE_COMPILED Grid grid(Index points_per_axis) const;
  SDKDE_COMPILED MatrixXd score(const Points& points) const;
  SDKDE_COMPILED VectorXd leave_one_out_log_pdf() const;

  SDKDE_COMPILED VectorXd cdf(const Points& points) const;
  SDKDE_COMPILED VectorXd quantile(const VectorXd& probabilities) const;
  SDKDE_COMPILED MatrixXd draw(Index count, std::uint64_t seed) const;
  SDKDE_COMPILED double log_level(double mass) const;
  SDKDE_COMPILED VectorXd mean() const;
  SDKDE_COMPILED MatrixXd covariance() const;

 private:
  struct Workings;

  MixtureParts parts_;
  std::unique_ptr<const Workings> workings_;
};

SDKDE_COMPILED MatrixXd modes(const KernelMixture& mixture);

SDKDE_COMPILED MixtureParts marginal(const MixtureParts& joint, const std::vector<Index>& axes);
SDKDE_COMPILED MixtureParts conditional(const MixtureParts& joint, const std::vector<Index>& axes,
                                        const VectorXd& values);

SDKDE_COMPILED void save(const MixtureParts& parts, std::ostream& stream);
/// The options' tolerance, if unset, is the file's.
SDKDE_COMPILED MixtureParts load(std::istream& stream, RadialKernel (*kernel_in)(Index),
                                 Options options);

}  // namespace sdkde::detail

#ifndef SDKDE_SEPARATE_COMPILATION
#include "file.impl.hpp"
#include "kernel_mixture.impl.hpp"
#include "modes.impl.hpp"
#include "slices.impl.hpp"
#endif
