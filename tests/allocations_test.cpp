// What fits and queries take from the heap. Eigen calls malloc directly, so the linker routes that,
// and operator new, through a counter.
#include "allocation_counter.hpp"

#include <malloc.h>

#include <new>

#include "truth.hpp"

namespace allocations_test {

std::atomic<long> failing = -1;
std::atomic<bool> is_watched = false;
std::atomic<std::size_t> peak = 0;

/// A sanitizer has a heap of its own, which this does not count.
std::size_t bytes_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/// The order is relaxed, so that the counter hides no race from ThreadSanitizer.
bool admit(std::size_t size) {
  constexpr auto relaxed = std::memory_order_relaxed;
  if (size >= 1 << 15 && is_watched.load(relaxed))
    peak = std::max(peak.load(), bytes_in_use() + size);
  return truth::allocations.fetch_add(1, relaxed) != failing.load(relaxed);
}

// NOLINTBEGIN(readability-identifier-naming): the linker's names
extern "C" {
void* __real_malloc(std::size_t);
void* __real__Znwm(std::size_t);
void* __real__ZnwmSt11align_val_t(std::size_t, std::align_val_t);

void* __wrap_malloc(std::size_t size) { return admit(size) ? __real_malloc(size) : nullptr; }
void* __wrap__Znwm(std::size_t size) {
  return admit(size) ? __real__Znwm(size) : throw std::bad_alloc();
}
void* __wrap__ZnwmSt11align_val_t(std::size_t size, std::align_val_t alignment) {
  return admit(size) ? __real__ZnwmSt11align_val_t(size, alignment) : throw std::bad_alloc();
}
}
// NOLINTEND(readability-identifier-naming)

using namespace truth;
using namespace sdkde;

TEST_CASE("one-point queries allocate nothing, and a fit that runs out of memory throws cleanly") {
  for (const Index d : {1, 2, 20}) {
    for (const bool is_automatic : {false, true}) {
      const MatrixXd x = Random(1).normals(is_automatic ? 200 : 1000, d);
      const auto fit = [&] { return is_automatic ? Density<>(SDKDE<>(x)) : Empirical(x, Scott{}); };
      fit();  // builds the tables that all fits share
      allocations = 0;
      const Density<> kde = fit();
      const long in_fit = allocations.exchange(0);
      double sum = 0;
      for (Index i = 0; i < 100; ++i) sum += kde.log_pdf_at(static_cast<double>(i) * x.row(i));
      const long in_queries = allocations;
      CAPTURE(d, is_automatic);
      CHECK(in_fit > 0);
      CHECK(in_queries == 0);
      CHECK(std::isfinite(sum));

      long unnoticed = 0;
      for (long which = 0; which < in_fit; which += 1 + in_fit / 40) {
        allocations = 0;
        failing = which;
        try {
          fit();
          ++unnoticed;
        } catch (const std::bad_alloc&) {
          continue;
        }
      }
      failing = -1;
      CHECK(unnoticed == 0);
    }
  }
}

/// The most bytes that the work holds at once.
double peak_bytes(const std::function<void()>& work) {
  const std::size_t before = peak = bytes_in_use();
  is_watched = true;
  work();
  is_watched = false;
  return static_cast<double>(peak - before);
}

TEST_CASE("each thread adds only a small workspace, whatever the size of the sample") {
  const MatrixXd line = Random(2).normals(1000000, 1);
  if (bytes_in_use() < 8000000) return;  // the heap cannot be seen
  const MatrixXd plane = line.reshaped(500000, 2);
  const MatrixXd wide = line.reshaped(5000, 200);
  const std::vector<std::function<void(const Options&)>> works{
      [&](const Options& on) { KDE<Epanechnikov>(line, Silverman{}, on).pdf(Grid(-4, 4, 2048)); },
      [&](const Options& on) {
        KDE<Epanechnikov>(plane, Scott{}, on).pdf(Grid(column({-4, -4}), column({4, 4}), 128));
      },
      [&](const Options& on) {
        KDE<>(plane, Scott{}, on).pdf(Grid(column({-4, -4}), column({4, 4}), 128));
      },
      [&](const Options& on) { KDE<>(wide, Scott{}, on).covariance(); }};
  for (const auto& work : works) {
    const double on_two = peak_bytes([&] { work({.threads = 2}); });
    const double on_many = peak_bytes([&] { work({.threads = 64}); });
    CAPTURE(&work - works.data(), on_two);
    CHECK(on_many <= 2 * on_two + 64 * 128e3);
  }
}

}  // namespace allocations_test
