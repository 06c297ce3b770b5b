// The members of `Density`. The Python class of that name documents them.
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include "arrays.hpp"
#include "estimate.hpp"
#include "gil.hpp"

namespace binding {
namespace {

/// Turns ask(density, arguments...) into a method of `Estimate` that takes these arguments.
template <class... Arguments>
auto query(auto ask) {
  return [ask](const Estimate& estimate, Arguments... arguments) {
    return std::visit([&](const auto& density) { return ask(density, arguments...); },
                      estimate.density);
  };
}

/// The same where the first argument is an array of points.
template <class... Arguments>
auto query_at_points(auto ask) {
  return [ask](const Estimate& estimate, const Array& points, Arguments... arguments) {
    return with_points(points, [&](const auto& x) {
      return query<decltype(x), Arguments...>(ask)(estimate, x, arguments...);
    });
  };
}

const sdkde::Density<>& gaussian(const Estimate& estimate, const std::string& name) {
  if (const auto* density = std::get_if<sdkde::Density<>>(&estimate.density)) return *density;
  throw sdkde::InvalidInput(name +
                            " needs the Gaussian kernel, whose slices are that kernel again");
}

Estimate marginal(const Estimate& estimate, const std::vector<Index>& axes) {
  return {gaussian(estimate, "marginal").marginal(axes)};
}

Estimate conditional(const Estimate& estimate, const std::vector<Index>& axes,
                     const VectorView& values) {
  return {gaussian(estimate, "conditional").conditional(axes, values)};
}

Estimate refit(const Estimate& estimate, const sdkde::Sample& sample) {
  if (estimate.warm_refit) return estimate.warm_refit(sample);
  return std::visit([&](const auto& p) { return Estimate{p.refit(sample)}; }, estimate.density);
}

double kl_divergence(const Estimate& first, const Estimate& second) {
  return std::visit([](const auto& p, const auto& q) { return sdkde::kl_divergence(p, q); },
                    first.density, second.density);
}

nb::bytes saved(const Estimate& estimate) {
  std::ostringstream stream;
  {
    const WithoutGil others_run;
    std::visit([&](const auto& p) { p.save(stream); }, estimate.density);
  }
  return nb::bytes(stream.view().data(), stream.view().size());
}

void bind_clusters(nb::module_& module) {
  using Clusters = sdkde::Clusters<>;
  nb::class_<Clusters>(module, "Clusters")
      .def("size", &Clusters::size)
      .def("modes", &Clusters::modes)
      .def("masses", &Clusters::masses)
      .def(
          "label",
          [](const Clusters& clusters, const Array& points) {
            return with_points(points, [&](const auto& x) { return clusters.label(x); });
          },
          releases_gil);
}

}  // namespace

void bind_queries(nb::module_& module) {
  bind_clusters(module);
  nb::class_<Estimate> type(module, "Estimate");
  const auto add = [&](const char* name, auto method) { type.def(name, method, releases_gil); };
  using Vector = const VectorView&;
  using OnGrid = const sdkde::Grid&;

  add("size", query([](auto& p) { return p.size(); }));
  add("dimension", query([](auto& p) { return p.dimension(); }));
  add("effective_size", query([](auto& p) { return p.effective_size(); }));
  add("weights", query([](auto& p) { return p.weights(); }));
  add("support", query<Index>([](auto& p, Index axis) { return p.support(axis); }));
  add("diagnostics", query([](auto& p) { return p.diagnostics(); }));
  add("parts", query([](auto& p) { return p.parts(); }));
  add("transform", query<Index>([](auto& p, Index axis) { return p.transform(axis); }));
  add("bandwidth", query([](auto& p) { return p.bandwidth(); }));
  add("shifted_samples", query([](auto& p) { return p.shifted_samples(); }));

  add("pdf", query_at_points([](auto& p, auto& x) { return p.pdf(x); }));
  add("log_pdf", query_at_points([](auto& p, auto& x) { return p.log_pdf(x); }));
  add("score", query_at_points([](auto& p, auto& x) { return p.score(x); }));
  add("pdf_at", query<Vector>([](auto& p, Vector x) { return p.pdf_at(x); }));
  add("log_pdf_at", query<Vector>([](auto& p, Vector x) { return p.log_pdf_at(x); }));
  add("score_at", query<Vector>([](auto& p, Vector x) { return p.score_at(x); }));
  add("grid", query<Index>([](auto& p, Index count) { return p.grid(count); }));
  add("pdf_on", query<OnGrid>([](auto& p, OnGrid grid) { return p.pdf(grid); }));
  add("log_pdf_on", query<OnGrid>([](auto& p, OnGrid grid) { return p.log_pdf(grid); }));
  add("leave_one_out_log_pdf", query([](auto& p) { return p.leave_one_out_log_pdf(); }));

  add("mean", query([](auto& p) { return p.mean(); }));
  add("covariance", query([](auto& p) { return p.covariance(); }));
  add("modes", query([](auto& p) { return p.modes(); }));
  add("draw", query<Index, std::uint64_t>(
                  [](auto& p, Index count, std::uint64_t seed) { return p.draw(count, seed); }));
  add("cdf", query_at_points([](auto& p, auto& x) { return p.cdf(x); }));
  add("quantile", query<Vector>([](auto& p, Vector masses) { return p.quantile(masses); }));

  add("level", query<double>([](auto& p, double mass) { return p.level(mass); }));
  add("log_level", query<double>([](auto& p, double mass) { return p.log_level(mass); }));
  add("intervals", query<double>([](auto& p, double mass) { return p.intervals(mass); }));
  add("contours", query<double>([](auto& p, double mass) { return p.contours(mass); }));
  add("probability", query<Vector, Vector>([](auto& p, Vector lower, Vector upper) {
        return p.probability(lower, upper);
      }));
  add("entropy", query([](auto& p) { return p.entropy(); }));
  add("kl_divergence", kl_divergence);
  add("clusters", query([](auto& p) { return p.clusters(); }));
  add("confidence_band", query_at_points<double>([](auto& p, auto& x, double confidence) {
        return p.confidence_band(x, confidence);
      }));

  add("marginal", marginal);
  add("conditional", conditional);
  add("refit", refit);
  type.def("saved", saved);
}

}  // namespace binding
