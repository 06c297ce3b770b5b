// Fits and queries on a thread stack of 128 KiB, which is musl's default.
#if __has_include(<pthread.h>)
#include <pthread.h>
#endif

#include "truth.hpp"

namespace stack_test {

using namespace truth;
using namespace sdkde;

#if __has_include(<pthread.h>)
template <Kernel K>
double every_query(const Density<K>& kde, const MatrixXd& x) {
  const MatrixXd few = x.topRows(400);
  return kde.log_pdf_at(x.row(0)) + kde.log_pdf(few).sum() + kde.score(few).sum() +
         kde.draw(10, 1).sum() + kde.leave_one_out_log_pdf().maxCoeff() +
         (x.cols() <= 3 ? kde.pdf(kde.grid(20)).sum() : 0) +
         (x.cols() == 1 ? kde.quantile(0.3) : 0);
}

double work() {
  const Options options{.threads = 1};
  double sum = 0;
  for (const Index d : {1, 2, 3, 6, 40}) {
    const MatrixXd x = Random(1).normals(d <= 2 ? 5000 : 500, d).cwiseAbs();
    const Sample bounded = Sample(x).with_support({static_cast<std::size_t>(d), Axis::at_least(0)});
    sum += every_query(SDKDE<>(x, options), x) +
           every_query(KDE<Epanechnikov>(x, Scott{}, options), x) +
           every_query(Empirical(bounded, FixedBandwidth{0.3}, options), x);
  }
  return sum;
}

TEST_CASE("a small stack is enough") {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstacksize(&attributes, std::size_t{128} << 10) == 0);
  const auto run = [](void* result) -> void* {
    *static_cast<double*>(result) = work();
    return nullptr;
  };
  double found = NAN;
  pthread_t thread;
  REQUIRE(pthread_create(&thread, &attributes, run, &found) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  CHECK(std::isfinite(found));
}
#endif

}  // namespace stack_test
