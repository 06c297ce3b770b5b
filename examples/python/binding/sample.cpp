#include <utility>

#include "arrays.hpp"
#include "gil.hpp"

namespace binding {
namespace {

using sdkde::Sample;

Sample sample_of(const Array& points) {
  return with_points(points, []<class X>(X&& x) { return Sample(std::forward<X>(x)); });
}

Sample from_weights(const Array& points, const VectorView& weights) {
  return with_points(
      points, [&]<class X>(X&& x) { return Sample(std::forward<X>(x), Eigen::VectorXd(weights)); });
}

Sample from_log_weights(const Array& points, const VectorView& logs) {
  return with_points(points, [&](const auto& x) { return Sample::from_log_weights(x, logs); });
}

}  // namespace

void bind_sample(nb::module_& module) {
  nb::class_<Sample>(module, "Sample")
      .def_static("of", sample_of, releases_gil)
      .def_static("from_weights", from_weights, releases_gil)
      .def_static("from_log_weights", from_log_weights, releases_gil)
      .def("with_support", &Sample::with_support, releases_gil)
      .def("with_effective_size", &Sample::with_effective_size)
      .def("effective_size", &Sample::effective_size)
      .def("weights", &Sample::weights);
}

}  // namespace binding
