#include <variant>
#include <vector>

#include "binding.hpp"

namespace binding {
namespace {

using sdkde::Grid;

/// A number for each axis, or one for them all.
using PerAxis = std::variant<std::vector<double>, double>;

std::vector<double> listed(const PerAxis& values, std::size_t axes = 1) {
  const double* number = std::get_if<double>(&values);
  return number ? std::vector<double>(axes, *number) : std::get<std::vector<double>>(values);
}

void construct_grid(Grid* grid, const PerAxis& lower, const PerAxis& upper, const PerAxis& counts) {
  const std::vector<double> corner = listed(lower);
  new (grid) Grid(corner, listed(upper), listed(counts, corner.size()));
}

nb::tuple grid_arguments(const Grid& grid) {
  const auto as_list = [](const auto& values) {
    return std::vector(values.data(), values.data() + values.size());
  };
  return nb::make_tuple(as_list(grid.lower()), as_list(grid.upper()), as_list(grid.counts()));
}

}  // namespace

void bind_grid(nb::module_& module) {
  nb::class_<Grid>(module, "Grid",
                   "Evenly spaced points in a box, ends included. The first axis runs fastest.")
      .def("__init__", construct_grid, "lower"_a, "upper"_a, "counts"_a,
           nb::sig("def __init__(self, lower: numpy.typing.ArrayLike, "
                   "upper: numpy.typing.ArrayLike, counts: numpy.typing.ArrayLike) -> None"),
           "The corners are numbers in 1-D. `counts` is one number, or one for each axis.")
      .def("lower", &Grid::lower, "The lower corner.")
      .def("upper", &Grid::upper, "The upper corner.")
      .def("counts", &Grid::counts, "The number of points along each axis.")
      .def("spacing", &Grid::spacing, "The distance between neighbours along each axis.")
      .def("dimension", &Grid::dimension, "The number of axes.")
      .def("size", &Grid::size, "The number of points.")
      .def("axis", &Grid::axis, "axis"_a, "The coordinates along one axis.")
      .def("points", nb::overload_cast<>(&Grid::points, nb::const_), "All the points, a row each.")
      .def("__repr__",
           [](const Grid& grid) { return nb::str("Grid{}").format(grid_arguments(grid)); })
      .def(
          "__reduce__",
          [](const Grid& grid) { return nb::make_tuple(nb::type<Grid>(), grid_arguments(grid)); },
          nb::sig("def __reduce__(self) -> tuple[object, ...]"));
}

}  // namespace binding
