// The values that describe a fit: its bandwidths, transforms, parts and diagnostics.
#include "binding.hpp"

namespace binding {
namespace {

void bind_bandwidth(nb::module_& module) {
  using sdkde::Bandwidth;
  nb::class_<Bandwidth>(module, "Bandwidth", "A kernel's covariance H.")
      .def("dimension", &Bandwidth::dimension, "The number of axes.")
      .def("matrix", &Bandwidth::matrix, "H.")
      .def("factor", &Bandwidth::factor, "H's lower Cholesky factor.")
      .def("widths", &Bandwidth::widths, "The kernel's standard deviation along each axis.")
      .def("conditional_widths", &Bandwidth::conditional_widths,
           "The standard deviation along each axis when the others are held fixed.")
      .def("scaled", &Bandwidth::scaled, "factor"_a, "The kernel widened by a factor.")
      .def(
          "__repr__",
          [](const Bandwidth& h) { return nb::str("<Bandwidth of widths {}>").format(h.widths()); })
      .def("__getstate__", &Bandwidth::factor)
      .def("__setstate__", [](Bandwidth& h, const Eigen::MatrixXd& factor) {
        new (&h) Bandwidth(Bandwidth::from_factor(factor));
      });
}

void bind_transform(nb::module_& module) {
  using sdkde::Transform;
  nb::class_<Transform>(module, "Transform",
                        "The map from one axis x of the data to the coordinate y of the parts.")
      .def("__call__", &Transform::operator(), "x"_a, "y, for an x that the domain contains.")
      .def("inverse", &Transform::inverse, "y"_a, "The x of any y.")
      .def(
          "slope", [](const Transform& transform, double x) { return transform.at(x).slope; },
          "x"_a, "dy/dx.")
      .def("domain", &Transform::domain, "The axis of x.")
      .def("range", &Transform::range, "The axis of y.")
      .def("__repr__", [](const Transform& transform) {
        return nb::str("<Transform from {} to {}>").format(transform.domain(), transform.range());
      });
}

void bind_part(nb::module_& module) {
  using sdkde::Part;
  const auto rows = [](const Part& part) {
    Eigen::VectorX<Index> origins(part.centres.size());
    for (Index i = 0; i < origins.size(); ++i) origins[i] = part.row_of(i);
    return origins;
  };
  nb::class_<Part>(module, "Part",
                   "One of the kernel sums that make up an estimate, in transformed coordinates.")
      .def_prop_ro(
          "centres", [](const Part& part) { return part.centres.points(); }, nb::rv_policy::move,
          "The kernels' centres, a row each.")
      .def_ro("bandwidth", &Part::bandwidth, "The kernels' covariance.")
      .def_ro("share", &Part::share, "Its share of the estimate's mass.")
      .def("weights", &Part::weights, "The kernels' weights, which sum to `share`.")
      .def("rows", rows, "The row of the sample that each centre comes from, or -1.")
      .def("__repr__", [](const Part& part) {
        return nb::str("<Part of {} kernels and share {:.3g}>")
            .format(part.centres.size(), part.share);
      });
}

const char* name_of(sdkde::Diagnostic::Kind kind) {
  using Kind = sdkde::Diagnostic::Kind;
  // clang-format off
  switch (kind) {
    case Kind::diagonal_bandwidth: return "diagonal_bandwidth";
    case Kind::zero_iqr:           return "zero_iqr";
    case Kind::rounded_values:     return "rounded_values";
    case Kind::repeated_rows:      return "repeated_rows";
    case Kind::rule_of_thumb:      return "rule_of_thumb";
    case Kind::chosen_score:       return "chosen_score";
    case Kind::bent_axis:          return "bent_axis";
    case Kind::chosen_parts:       return "chosen_parts";
    case Kind::point_mass:         return "point_mass";
    case Kind::autocorrelated:     return "autocorrelated";
    case Kind::doubtful:           return "doubtful";
    case Kind::other:              break;
  }
  // clang-format on
  return "other";
}

void bind_diagnostic(nb::module_& module) {
  using sdkde::Diagnostic;
  nb::class_<Diagnostic>(module, "Diagnostic", "Something that a fit decided on its own.")
      .def_prop_ro(
          "kind", [](const Diagnostic& note) { return name_of(note.kind); },
          "The name of its kind, such as 'rounded_values' or 'doubtful'.")
      .def_ro("message", &Diagnostic::message, "What was decided, in words.")
      .def_ro("column", &Diagnostic::column, "The column that it is about, from 0, or None.")
      .def("__repr__", [](const Diagnostic& note) {
        return nb::str("<Diagnostic {}: {}>").format(name_of(note.kind), note.message);
      });
}

}  // namespace

void bind_description(nb::module_& module) {
  bind_bandwidth(module);
  bind_transform(module);
  bind_part(module);
  bind_diagnostic(module);
}

}  // namespace binding
