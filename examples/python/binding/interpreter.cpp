// How the library lives in the interpreter: Ctrl-C, progress, exceptions and forks.
#include <chrono>
#include <exception>
#include <optional>
#include <string_view>
#include <utility>

#include "gil.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace binding {
namespace {

using ProgressFunction = nb::typed<nb::callable, bool(std::string_view, double)>;

/// Throws what a signal's handler raises. Only the main thread runs handlers. It looks seldom,
/// because taking the GIL from a busy thread costs 5 ms.
void check_signals(unsigned long main_thread) {
  using Clock = std::chrono::steady_clock;
  static Clock::time_point next_check;
  if (PyThread_get_thread_ident() != main_thread || Clock::now() < next_check) return;
  const WithGil gil;
  next_check = Clock::now() + std::chrono::milliseconds(100);
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

sdkde::Options make_options(std::optional<double> tolerance, int threads,
                            std::optional<ProgressFunction> progress) {
  const auto main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  const auto callback = progress ? shared(std::move(*progress)) : nullptr;
  const auto report = [main_thread, callback](const sdkde::Progress& now) {
    check_signals(main_thread);
    if (!callback) return true;
    const WithGil gil;
    return nb::cast<bool>((*callback)(now.stage, now.fraction));
  };
  return {.tolerance = tolerance, .threads = threads, .progress = report};
}

template <class... Arguments>
void set_error(const char* type_name, const Arguments&... arguments) {
  const nb::object type = nb::module_::import_("sdkde._errors").attr(type_name);
  PyErr_SetObject(type.ptr(), type(arguments...).ptr());
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const sdkde::InvalidInput& error) {
    set_error("InvalidInput", error.what(), error.row(), error.column());
  } catch (const sdkde::Cancelled& error) {
    set_error("Cancelled", error.what());
  }
}

/// With gcc's OpenMP, a forked child would wait for ever for its parent's idle workers.
void end_idle_workers() {
#if defined(_OPENMP) && defined(__GNUC__) && !defined(__clang__)
  omp_pause_resource_all(omp_pause_soft);
#endif
}

}  // namespace

void bind_interpreter(nb::module_& module) {
  nb::register_exception_translator(translate_error);
  const nb::object at_fork =
      nb::getattr(nb::module_::import_("os"), "register_at_fork", nb::none());
  if (!at_fork.is_none()) at_fork("before"_a = nb::cpp_function(end_idle_workers));

  nb::class_<sdkde::Options>(module, "Options");
  module.def("options", make_options, "tolerance"_a.none(), "threads"_a, "progress"_a.none());
}

}  // namespace binding
