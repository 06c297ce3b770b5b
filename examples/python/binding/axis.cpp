#include <nanobind/operators.h>

#include <cmath>
#include <limits>

#include "binding.hpp"

namespace binding {
namespace {

using sdkde::Axis;

/// The static member that makes the axis, leaving aside its point mass.
struct AxisFactory {
  const char* name;
  nb::tuple arguments;
};

AxisFactory factory_of(const Axis& axis) {
  const double lower = axis.lower();
  const double upper = axis.upper();
  const nb::tuple ends = nb::make_tuple(lower, upper);
  if (axis.is_categorical()) return {"categorical", nb::make_tuple(static_cast<Index>(upper) + 1)};
  if (axis.is_integer()) return {"integer", ends};
  if (axis.is_periodic()) return {"periodic", ends};
  if (axis.is_logarithmic() && std::isinf(upper)) return {"log", nb::make_tuple(lower)};
  if (axis.is_logarithmic()) return {"logit", ends};
  if (std::isinf(lower) && std::isinf(upper)) return {"real", nb::make_tuple()};
  if (std::isinf(upper)) return {"at_least", nb::make_tuple(lower)};
  if (std::isinf(lower)) return {"at_most", nb::make_tuple(upper)};
  return {"bounded", ends};
}

nb::str axis_repr(const Axis& axis) {
  const auto [name, arguments] = factory_of(axis);
  const nb::str call = arguments.size() == 1 ? nb::str("Axis.{}({})").format(name, arguments[0])
                                             : nb::str("Axis.{}{}").format(name, arguments);
  return axis.point_mass() ? nb::str("{}.with_point_mass({})").format(call, *axis.point_mass())
                           : call;
}

nb::tuple axis_state(const Axis& axis) {
  const auto [name, arguments] = factory_of(axis);
  return nb::make_tuple(name, arguments, axis.point_mass());
}

void restore_axis(Axis& axis, const nb::tuple& state) {
  const auto plain = nb::cast<Axis>(nb::type<Axis>().attr(state[0])(*state[1]));
  new (&axis) Axis(state[2].is_none() ? plain : plain.with_point_mass(nb::cast<double>(state[2])));
}

}  // namespace

void bind_axis(nb::module_& module) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  nb::class_<Axis>(module, "Axis", "Where one column's values can lie.")
      .def_static("real", &Axis::real, "The whole line.")
      .def_static("at_least", &Axis::at_least, "lower"_a, "From `lower` up, which is included.")
      .def_static("at_most", &Axis::at_most, "upper"_a, "Up to `upper`, which is included.")
      .def_static("bounded", &Axis::bounded, "lower"_a, "upper"_a,
                  "Between two ends, which are included and may be infinite.")
      .def_static("periodic", &Axis::periodic, "lower"_a, "upper"_a,
                  "A circle, on which `lower` and `upper` are the same place.")
      .def_static("log", &Axis::log, "lower"_a = 0.0,
                  "Strictly above `lower`. Kernels are summed in log(x - lower).")
      .def_static("logit", &Axis::logit, "lower"_a = 0.0, "upper"_a = 1.0,
                  "Strictly between the ends. Kernels are summed in the logit of x.")
      .def_static("integer", &Axis::integer<>, "lower"_a = -infinity, "upper"_a = infinity,
                  "The whole numbers from `lower` to `upper`. Along it, `pdf` is a probability.")
      .def_static("categorical", &Axis::categorical<>, "count"_a,
                  "The codes 0 to count - 1, in no order. Along it, `pdf` is a probability.")
      .def("with_point_mass", &Axis::with_point_mass<>, "value"_a,
           "The same continuous axis, and one value that has a probability of its own.")
      .def("lower", &Axis::lower, "The lower end, which may be infinite.")
      .def("upper", &Axis::upper, "The upper end, which may be infinite.")
      .def("point_mass", &Axis::point_mass, "The value that has its own probability, or None.")
      .def("is_real", &Axis::is_real, "Whether it is the whole line.")
      .def("is_bounded", &Axis::is_bounded, "Whether it has a finite end and does not wrap round.")
      .def("is_periodic", &Axis::is_periodic, "Whether it wraps round.")
      .def("is_logarithmic", &Axis::is_logarithmic, "Whether it is a log or logit axis.")
      .def("is_integer", &Axis::is_integer, "Whether `Axis.integer` made it.")
      .def("is_categorical", &Axis::is_categorical, "Whether `Axis.categorical` made it.")
      .def("is_discrete", &Axis::is_discrete, "Whether some of its values have a probability.")
      .def("contains", &Axis::contains, "x"_a, "Whether a sample may have this value.")
      .def(nb::self == nb::self,  // NOLINT(misc-redundant-expression)
           nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](const Axis& axis) { return nb::hash(axis_state(axis)); })
      .def("__repr__", axis_repr)
      .def("__getstate__", axis_state, nb::sig("def __getstate__(self) -> tuple[object, ...]"))
      .def("__setstate__", restore_axis,
           nb::sig("def __setstate__(self, state: tuple[object, ...], /) -> None"));
}

}  // namespace binding
