// The parts of the module `sdkde._core`. They are added in this order, so that each signature names
// types that Python already knows.
#pragma once

#include <nanobind/eigen/dense.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <sdkde/sdkde.hpp>

namespace binding {

namespace nb = nanobind;
using namespace nb::literals;
using sdkde::Index;

void bind_interpreter(nb::module_& module);
void bind_axis(nb::module_& module);
void bind_grid(nb::module_& module);
void bind_description(nb::module_& module);
void bind_sample(nb::module_& module);
void bind_selectors(nb::module_& module);
void bind_scores(nb::module_& module);
void bind_queries(nb::module_& module);
void bind_fit(nb::module_& module);

}  // namespace binding
