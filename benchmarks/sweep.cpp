// Every kernel, selector, score and query against n, on kind and unkind data. It shows cliffs.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <regex>
#include <sdkde/sdkde.hpp>
#include <sstream>

#include "stopwatch.hpp"
#include "support/awkward.hpp"
#include "support/clusters.hpp"

namespace {

using namespace sdkde;
using Eigen::MatrixXd;

using Timed = std::function<void()>;
/// Does what is not timed, and returns the rest.
using Job = std::function<Timed(const MatrixXd&)>;

const std::vector<Index> all_dimensions{1, 2, 3, 5, 10, 50, 500};

class Sweep {
 public:
  Sweep(const std::string& filter, double patience) : filter_(filter), patience_(patience) {}

  /// A row for each dimension, which ends where the next size would outlast the patience.
  void run(const std::string& name, const Job& job, const std::string& data = "smooth",
           const std::vector<Index>& dimensions = all_dimensions) const {
    for (const Index d : dimensions) {
      const std::string label = fmt::format("{}, {}, d={}", name, data, d);
      if (!std::regex_search(label, filter_)) continue;
      fmt::print("| {} |", label);
      double earlier = 0;
      for (Index n = 10; n <= 10'000'000 && n * d <= 50'000'000; n *= 10) {
        support::Random random(1);
        const MatrixXd x = data == "smooth" ? support::overlapping_clusters(n, d)
                                            : support::awkward(data, n, d, random);
        try {
          const double seconds = best_seconds(job(x), 0.02, 1);
          fmt::print(" {:.3g} |", 1e3 * seconds);
          const double growth = n > 1000 && d > 3 ? std::clamp(seconds / earlier, 10.0, 100.0) : 10;
          if (seconds * growth > patience_) break;
          earlier = seconds;
        } catch (const InvalidInput&) {
          fmt::print(" refused |");
        }
      }
      fmt::print("\n");
      std::fflush(stdout);
    }
  }

 private:
  std::regex filter_;
  double patience_;
};

/// 1,024 points, 256² or 64³, and above three dimensions up to 1,000 rows of the sample.
template <Kernel K, std::floating_point T>
void evaluate(const Density<K, T>& density, const MatrixXd& x) {
  if (x.cols() > 3) {
    density.log_pdf(x.topRows(std::min<Index>(x.rows(), 1000)));
  } else {
    const Eigen::VectorXd end = Eigen::VectorXd::Constant(x.cols(), 6);
    density.pdf(Grid(-end, end, 4096 >> (2 * x.cols())));
  }
}

template <std::invocable<const MatrixXd&> Fit>
Job fitted_and_evaluated(Fit fit) {
  return [=](const MatrixXd& x) -> Timed { return [&x, fit] { evaluate(fit(x), x); }; };
}

void sweep_defaults(const Sweep& sweep) {
  for (const std::string& data : support::data_kinds) {
    sweep.run("defaults", fitted_and_evaluated([](const MatrixXd& x) { return SDKDE<>(x); }), data);
  }
  sweep.run("float", fitted_and_evaluated(
                         [](const MatrixXd& x) { return SDKDE<Gaussian, AutoScore, float>(x); }));
  sweep.run("weighted", fitted_and_evaluated([](const MatrixXd& x) {
              return SDKDE<>(Sample(x, x.col(0).array().sin().exp()));
            }));
  for (const Axis axis : {Axis::bounded(0, 2), Axis::periodic(0, 2)}) {
    sweep.run(axis.is_periodic() ? "periodic" : "bounded",
              fitted_and_evaluated([axis](const MatrixXd& x) {
                return SDKDE<>(Sample(x).with_support({static_cast<std::size_t>(x.cols()), axis}));
              }),
              "box");
  }
}

template <Kernel K>
void sweep_kernel(const Sweep& sweep, const std::string& name) {
  const std::vector<Index> dimensions{1, 2, 3, 10, 50};
  sweep.run("kernel " + name,
            fitted_and_evaluated([](const MatrixXd& x) { return KDE<K>(x, Scott{}); }), "smooth",
            dimensions);
  sweep.run(
      "kernel " + name + " at the sample",
      [](const MatrixXd& x) -> Timed { return [&x] { KDE<K>(x, Scott{}).log_pdf(x); }; }, "smooth",
      dimensions);
}

template <BandwidthSelector B, ScoreEstimator S>
void sweep_fit(const Sweep& sweep, const std::string& name, B selector, S score) {
  sweep.run(name, [=](const MatrixXd& x) -> Timed {
    return [&x, selector, score] { const SDKDE kde(x, selector, score); };
  });
}

void sweep_fits(const Sweep& sweep) {
  sweep_fit(sweep, "selector Silverman", Silverman{}, NoScore{});
  sweep_fit(sweep, "selector RateOptimal", RateOptimal{}, NoScore{});
  sweep_fit(sweep, "selector SheatherJones", SheatherJones{}, NoScore{});
  sweep_fit(sweep, "selector CrossValidation", CrossValidation{}, NoScore{});
  sweep_fit(sweep, "selector AutoBandwidth", AutoBandwidth{}, NoScore{});
  sweep_fit(sweep, "score Empirical", Scott{}, EmpiricalScore{});
  sweep_fit(sweep, "score Iterated", Scott{}, IteratedScore{});
  sweep_fit(sweep, "score Matching", Scott{}, ScoreMatching{});
  sweep_fit(sweep, "score Mixture", Scott{}, MixtureScore{});
}

/// Each on a fresh estimate, so that it pays for what it builds.
void sweep_queries(const Sweep& sweep) {
  const auto run = [&](const std::string& name, const std::vector<Index>& dimensions,
                       const std::function<void(const KDE<>&, const MatrixXd&)>& query) {
    sweep.run(
        "query " + name,
        [&](const MatrixXd& x) -> Timed {
          const FixedBandwidth bandwidth(KDE<>(x, Scott{}).bandwidth());
          return [&, bandwidth] { query(KDE<>(x, bandwidth), x); };
        },
        "smooth", dimensions);
  };
  run("log_pdf at the sample", all_dimensions, [](auto& kde, auto& x) { kde.log_pdf(x); });
  run("score at the sample", all_dimensions, [](auto& kde, auto& x) { kde.score(x); });
  run("leave one out", all_dimensions, [](auto& kde, auto&) { kde.leave_one_out_log_pdf(); });
  run("10,000 log_pdf_at", all_dimensions, [](auto& kde, auto& x) {
    for (Index i = 0; i < 10'000; ++i) kde.log_pdf_at(x.row(i % x.rows()));
  });
  run("modes", all_dimensions, [](auto& kde, auto&) { kde.modes(); });
  run("level", all_dimensions, [](auto& kde, auto&) { kde.level(0.9); });
  run("n draws", {1, 3, 50}, [](auto& kde, auto& x) {
    std::mt19937_64 engine(1);
    kde.draw(x.rows(), engine);
  });
  run("cdf at the sample", {1}, [](auto& kde, auto& x) { kde.cdf(x); });
  run("quantile", {1}, [](auto& kde, auto&) { kde.quantile(std::array{0.05, 0.5, 0.95}); });
  run("marginal", {3, 50}, [](auto& kde, auto&) { kde.marginal({0, 1}); });
  run("conditional", {3, 50}, [](auto& kde, auto&) { kde.conditional({0}, {0.5}); });
  run("save and load", {1, 50}, [](auto& kde, auto&) {
    std::stringstream file;
    kde.save(file);
    load(file);
  });
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Times the library's calls against the sample's size.");
  std::string filter;
  double patience = 5;
  app.add_option("filter", filter, "A regular expression for the rows to run");
  app.add_option("--patience", patience, "The most seconds that one entry should take");
  CLI11_PARSE(app, argc, argv);

  fmt::print("| Milliseconds | n = 10 | 10² | 10³ | 10⁴ | 10⁵ | 10⁶ | 10⁷ |\n");
  fmt::print("|---|---|---|---|---|---|---|---|\n");
  const Sweep sweep(filter, patience);
  sweep_defaults(sweep);
  sweep_kernel<Gaussian>(sweep, "Gaussian");
  sweep_kernel<Exponential>(sweep, "Exponential");
  sweep_kernel<Uniform>(sweep, "Uniform");
  sweep_kernel<Triangular>(sweep, "Triangular");
  sweep_kernel<Epanechnikov>(sweep, "Epanechnikov");
  sweep_kernel<Biweight>(sweep, "Biweight");
  sweep_kernel<Triweight>(sweep, "Triweight");
  sweep_kernel<Tricube>(sweep, "Tricube");
  sweep_kernel<Cosine>(sweep, "Cosine");
  sweep_fits(sweep);
  sweep_queries(sweep);
}
