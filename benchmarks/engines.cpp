// How far the cost model's choice is from the faster engine, over a sweep of requests.
#include <fmt/core.h>

#include <sdkde/sdkde.hpp>
#include <vector>

#include "stopwatch.hpp"
#include "support/clusters.hpp"

namespace {

using namespace sdkde;
using namespace sdkde::detail;

Engines direct_only(const Sources& sources) { return {gaussian_engines(sources).exact}; }

/// The lattice engine, which claims to cost nothing so that it is always chosen.
class FreeLattice final : public Engine {
 public:
  explicit FreeLattice(const Sources& sources)
      : lattice_(std::make_unique<LatticeEngine<>>(sources)) {}

  bool applies(const Request& /*request*/) const override { return true; }
  double cost(const Request& /*request*/) const override { return 0; }
  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    lattice_->evaluate(request, job, sums);
  }

 private:
  Engines::Pointer lattice_;
};

struct Case {
  Index d;
  Index n;
  Index m;  ///< 0 for the sample's own shifts
  double h;
  double tolerance;
};

/// The time with the choice left open, over the better of the two forced choices.
double regret(const Case& job) {
  const sdkde::Sample sample = support::overlapping_clusters(job.n, job.d);
  const MatrixXd queries =
      job.m == 0 ? sample.points() : support::overlapping_clusters(job.m, job.d, 1);
  const sdkde::Options options;
  const auto time = [&](EngineMaker engines, bool forces_lattice) {
    const sdkde::EngineFactory forced = [](const Sources& sources) {
      return std::make_unique<FreeLattice>(sources);
    };
    return best_seconds(
        [&] {
          const KernelSum sum({sample, sdkde::Bandwidth::isotropic(job.h, job.d),
                               sdkde::RadialKernel::of<sdkde::Gaussian>(job.d), job.tolerance},
                              engines, forces_lattice ? forced : nullptr);
          sum({queries, job.m == 0 ? Goal::mean_shift : Goal::log_sum,
               job.m == 0 ? SelfTerm::included : SelfTerm::none},
              options.job("sweep"));
        },
        0.02);
  };
  const double chosen = time(gaussian_engines<>, false);
  const double direct = time(direct_only, false);
  const double lattice = time(direct_only, true);
  const double ratio = chosen / std::min(direct, lattice);
  if (ratio > 1.25) {
    fmt::print("| {} | {} | {} | {} | {} | {:.3g} | {:.3g} | {:.3g} | {:.2f} |\n", job.d, job.n,
               job.m, job.h, job.tolerance, 1e3 * chosen, 1e3 * direct, 1e3 * lattice, ratio);
  }
  return ratio;
}

}  // namespace

int main() {
  fmt::print(
      "Requests on which the choice costs over 1.25 times the best (m = 0: shifts).\n\n"
      "| d | n | m | h | tolerance | chosen, ms | direct | lattice | ratio "
      "|\n|---|---|---|---|---|---|---|---|---|\n");
  std::vector<double> ratios;
  for (const Index d : {1, 2, 3}) {
    for (const Index n : {300, 2'000, 10'000, 40'000}) {
      for (const Index m : {0, 100, 5'000}) {
        for (const double h : {0.03, 0.15, 0.6}) {
          for (const double tolerance : {1e-3, 1e-6})
            ratios.push_back(regret({d, n, m, h, tolerance}));
        }
      }
    }
  }
  std::sort(ratios.begin(), ratios.end());
  fmt::print("\n{} requests: median {:.2f}, worst {:.2f}\n", ratios.size(),
             ratios[ratios.size() / 2], ratios.back());
}
