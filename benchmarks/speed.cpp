// The speed jobs. Each is timed as JOB/sdkde, and as JOB/eigen for the baseline.
// With --save FOLDER, each job's data and results are left there for compare/speed.py.
#include <benchmark/benchmark.h>

#include <CLI/CLI.hpp>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <filesystem>
#include <optional>
#include <sdkde/sdkde.hpp>
#include <string>
#include <type_traits>

#include "arrays.hpp"
#include "eigen_kde.hpp"
#include "lattices.hpp"
#include "support/clusters.hpp"

namespace {

using Eigen::Index;

template <sdkde::ScoreEstimator S, std::floating_point T = double>
using Gaussian = sdkde::SDKDE<sdkde::Gaussian, S, T>;

enum class Query { None, Pdf, LogPdf, AtRows, LeaveOneOut, Grid, OnePoint };

struct Job {
  std::string name;
  Index dimension;
  Index samples;
  Query query;
  Index points = 0;  ///< Scattered ones. A grid's size follows from the dimension.
  std::string kernel = "gaussian";
};

template <std::floating_point T>
struct Data {
  Eigen::MatrixX<T> samples;
  Eigen::MatrixX<T> points;
  support::Lattice lattice{};

  explicit Data(const Job& job) {
    const Eigen::MatrixXd x = job.query == Query::LeaveOneOut
                                  ? support::clusters_near_subspace(job.samples, job.dimension)
                                  : support::overlapping_clusters(job.samples, job.dimension);
    samples = x.cast<T>();
    if (job.query == Query::Grid) {
      lattice = covering_lattice(x);
      points = lattice.points().cast<T>();
    } else if (job.query == Query::AtRows || job.query == Query::LeaveOneOut) {
      points = samples;
    } else {
      points = support::overlapping_clusters(job.points, job.dimension, 1).cast<T>();
    }
  }
};

/// Fits an estimator to a sample.
template <class F, class T>
concept Fit = requires(F fit, Eigen::MatrixX<T> x) {
  { fit(x).pdf(x) } -> std::same_as<Eigen::VectorX<T>>;
};

template <std::floating_point T, Fit<T> F>
void time_sdkde(benchmark::State& state, const Job& job, const F& fit,
                const std::filesystem::path& save) {
  using Estimator = std::invoke_result_t<F, Eigen::MatrixX<T>>;
  const Data<T> data(job);
  std::optional<Estimator> kde;
  Eigen::VectorX<T> values(job.points);
  if (job.query == Query::OnePoint) {
    kde.emplace(fit(data.samples));
    while (state.KeepRunningBatch(job.points)) {
      for (Index i = 0; i < job.points; ++i)
        values[i] = kde->pdf_at(data.points.row(i).transpose());
    }
  } else {
    while (state.KeepRunning()) {
      kde.reset();
      kde.emplace(fit(data.samples));
      if (job.query == Query::Pdf) values = kde->pdf(data.points);
      if (job.query == Query::LogPdf || job.query == Query::AtRows)
        values = kde->log_pdf(data.points);
      if (job.query == Query::LeaveOneOut) values = kde->leave_one_out_log_pdf();
      if (job.query == Query::Grid) values = kde->pdf(to_grid(data.lattice));
    }
  }
  benchmark::DoNotOptimize(values);
  if (save.empty() || job.query == Query::None) return;

  state.counters = {{"d", static_cast<double>(job.dimension)},
                    {"h", std::sqrt(kde->bandwidth().matrix()(0, 0))},
                    {"grid", job.query == Query::Grid},
                    {"left_out", job.query == Query::LeaveOneOut},
                    {"empirical", std::same_as<Estimator, Gaussian<sdkde::EmpiricalScore, T>>}};
  state.SetLabel(job.kernel);
  Eigen::VectorXd logs = values.template cast<double>();
  if (job.query == Query::Pdf || job.query == Query::Grid || job.query == Query::OnePoint)
    logs = logs.array().log();
  if (job.query == Query::AtRows)
    save_array(save / job.name, "truth", support::cluster_centres(job.dimension));
  save_array(save / job.name, "samples", data.samples.template cast<double>());
  save_array(save / job.name, "points", data.points.template cast<double>());
  save_array(save / job.name, "centres", kde->shifted_samples().template cast<double>());
  save_array(save / job.name, "log_densities", logs);
}

/// The whole job could take an hour. Its cost is linear in the points, so an even spread of them is
/// timed, and `scale` is the job's size over that part's. The fit is negligible and left out.
template <std::floating_point T>
void time_eigen(benchmark::State& state, const Job& job) {
  const Data<T> data(job);
  const EigenKDE<T> kde(data.samples);
  const Index all = data.points.rows();
  const Index count = std::min<Index>(all, 32);
  const Eigen::MatrixX<T> part =
      data.points(Eigen::seqN(0, count, all / count), Eigen::indexing::all);
  while (state.KeepRunning()) benchmark::DoNotOptimize(kde.pdf(part));
  state.counters["scale"] =
      static_cast<double>(job.query == Query::OnePoint ? 1 : all) / static_cast<double>(count);
}

struct Suite {
  std::filesystem::path save;

  template <std::floating_point T = double, Fit<T> F>
  void add(const Job& job, const F& fit) const {
    using benchmark::RegisterBenchmark;
    RegisterBenchmark((job.name + "/sdkde").c_str(), time_sdkde<T, F>, job, fit, save)
        ->UseRealTime();
    if (job.query == Query::None || job.query == Query::LeaveOneOut || job.kernel != "gaussian")
      return;
    RegisterBenchmark((job.name + "/eigen").c_str(), time_eigen<T>, job)->UseRealTime();
  }
};

template <sdkde::ScoreEstimator S, std::floating_point T = double>
auto fixed(double h) {
  return [h](const Eigen::MatrixX<T>& x) { return Gaussian<S, T>(x, sdkde::FixedBandwidth{h}); };
}

template <sdkde::Kernel K>
auto loose(double h) {
  return [h](const Eigen::MatrixXd& x) {
    return sdkde::KDE<K>(x, sdkde::FixedBandwidth{h}, sdkde::Options{.tolerance = 1e-2});
  };
}

void add_jobs(const Suite& suite) {
  using enum Query;
  using sdkde::EmpiricalScore, sdkde::NoScore;
  constexpr Index million = 1'000'000;

  // In high d, h is wide enough that a sample's neighbours weigh about as much as it does.
  suite.add<float>({"sdkde_d16_float", 16, 32'768, LogPdf, 4'096}, fixed<EmpiricalScore, float>(1));
  suite.add({"sdkde_d16_double", 16, 32'768, LogPdf, 4'096}, fixed<EmpiricalScore>(1));
  suite.add<float>({"sdkde_d64_float", 64, 16'384, LogPdf, 2'048},
                   fixed<EmpiricalScore, float>(2.5));
  suite.add<float>({"leave_one_out_d384_wide", 384, 20'000, LeaveOneOut}, fixed<NoScore, float>(1));
  suite.add<float>({"leave_one_out_d384_narrow", 384, 20'000, LeaveOneOut},
                   fixed<NoScore, float>(0.4));
  suite.add({"kde_d6", 6, 100'000, Pdf, 10'000}, fixed<NoScore>(0.4));
  suite.add({"kde_d2_one_point", 2, 1'000, OnePoint, 256}, fixed<NoScore>(0.5));

  suite.add({"kde_d1_grid", 1, million, Grid}, fixed<NoScore>(0.1));
  suite.add({"sdkde_d2_grid", 2, million, Grid}, fixed<EmpiricalScore>(0.12));
  suite.add({"sdkde_d3_grid", 3, million, Grid}, fixed<EmpiricalScore>(0.2));
  suite.add({"sdkde_d2_scattered", 2, 100'000, LogPdf, 100'000}, fixed<EmpiricalScore>(0.15));

  suite.add({"epanechnikov_d2_grid", 2, million, Grid, 0, "epanechnikov"},
            loose<sdkde::Epanechnikov>(0.15));
  suite.add({"exponential_d2_grid", 2, 10'000, Grid, 0, "exponential"},
            loose<sdkde::Exponential>(0.32));

  const auto selected = [](const Eigen::MatrixXd& x) { return Gaussian<EmpiricalScore>(x); };
  const auto defaults = [](const Eigen::MatrixXd& x) { return sdkde::SDKDE<>(x); };
  suite.add({"selected_d1_grid", 1, million, Grid}, selected);
  suite.add({"default_d1_grid", 1, million, Grid}, defaults);
  suite.add({"default_d3_rows", 3, 500, AtRows}, defaults);
  suite.add({"default_d10_rows", 10, 30'000, AtRows}, defaults);
  suite.add({"fit_d1_small", 1, 1'000, None}, defaults);

  // What the defaults' choices add to a fit.
  struct Size {
    Index dimension;
    Index samples;
    double h;
  };
  for (const Size size :
       {Size{1, million, 0.1}, {2, million, 0.12}, {3, million, 0.2}, {16, 32'768, 1}}) {
    const std::string name = "fit_d" + std::to_string(size.dimension);
    suite.add({name + "_fixed", size.dimension, size.samples, None}, fixed<EmpiricalScore>(size.h));
    suite.add({name + "_default", size.dimension, size.samples, None}, defaults);
  }
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  Suite suite;
  CLI::App app("Times sdkde. Google Benchmark's options apply too.");
  app.add_option("--save", suite.save, "Folder for each job's data and results");
  CLI11_PARSE(app, argc, argv);

  add_jobs(suite);
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
