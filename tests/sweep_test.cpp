// Seeded fits over shapes, magnitudes, weights and supports. Each keeps all six promises, or throws
// InvalidInput. SDKDE_SWEEP_TRIALS sets how many there are, and SDKDE_SWEEP_FIRST the first seed.
#include <cstdlib>
#include <optional>
#include <sstream>
#include <thread>

#include "allocation_counter.hpp"
#include "from_parts.hpp"

namespace sweep_test {

using namespace truth;
using namespace sdkde;

template <class T>
T one_of(std::initializer_list<T> choices, Random& random) {
  const double size = static_cast<double>(choices.size());
  return choices.begin()[static_cast<Index>(random.uniform() * size)];
}

MatrixXd shaped(const std::string& shape, Index n, Index d, Random& random) {
  MatrixXd x = awkward(shape, n, d, random);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < d; ++j) {
      double& v = x(i, j);
      if (shape == "skewed") v = std::exp(2 * v);
      if (shape == "counts") v = std::floor(std::exp(v));
      if (shape == "heaps") v = i % 3 == 0 ? std::round(v) : std::round(10 * v) / 10;
      if (shape == "censored") v = std::max(v, 0.0);
      if (shape == "binary") v = v > 0.5 ? 1 : 0;
      if (shape == "curved" && j > 0) v = x(i, j - 1) * x(i, j - 1) / 2 + v / 10;
      if (shape == "thin" && j > 0) v = x(i, 0) + 1e-6 * v;
      if (shape == "chain" && i > 0) v = i % 3 == 0 ? 0.95 * x(i - 1, j) + 0.3 * v : x(i - 1, j);
      if (shape == "near copies" && i % 4 != 0) v = x(i - 1, j) + 1e-9 * v;
      if (shape == "rising" && j == 0) v = static_cast<double>(i);
      if (shape == "dependent" && j == d - 1) v = j == 0 ? 1 : 2 * x(i, 0);
    }
  }
  if (shape == "one huge") x(n / 2, 0) = one_of({1e20, -1e100, 1e155, 1e300}, random);
  return x;
}

VectorXd log_weights(const std::string& kind, Index n, Random& random) {
  VectorXd logs = random.normals(n, 1);
  const double rest = one_of({-8.0, -30.0, -200.0, -1000.0}, random);
  for (Index i = 0; i < n; ++i) {
    if (kind == "equal") logs[i] = 0;
    if (kind == "uneven") logs[i] *= 4;
    if (kind == "wild") logs[i] *= 100;
    if (kind == "mostly 0" && i % 5 != 0) logs[i] = -HUGE_VAL;
    if (kind == "one heavy" && i != n / 3) logs[i] = rest;
  }
  return logs;
}

Axis axis_for(const std::string& kind, double least, double most, double margin) {
  if (kind == "on the least") return Axis::at_least(least);
  if (kind == "at most") return Axis::at_most(most + margin);
  if (kind == "on both ends") return Axis::bounded(least, most);
  if (kind == "bounded") return Axis::bounded(least - margin, most + margin);
  if (kind == "periodic") return Axis::periodic(least, most + margin);
  if (kind == "log") return Axis::log(least - margin);
  if (kind == "logit") return Axis::logit(least - margin, most + margin);
  return Axis::real();
}

struct Trial {
  std::string method;
  MatrixXd x;
  VectorXd logs;
  std::vector<std::string> axes;
  double margin;
  bool is_mild;  ///< nothing in it is a reason to refuse
  std::string description;

  explicit Trial(std::uint64_t seed) {
    Random random(seed);
    const std::string shape =
        one_of({"smooth", "outliers", "heavy tails", "far clusters", "ties", "spike", "box",
                "skewed", "counts", "heaps", "censored", "binary", "curved", "thin", "chain",
                "near copies", "rising", "dependent", "one huge"},
               random);
    const Index n = one_of<Index>({2, 3, 7, 12, 30, 60, 100, 100, 200, 400, 1000, 5000}, random);
    const Index d = one_of<Index>({1, 1, 1, 2, 2, 3, 4, n > 400 ? 1 : 7}, random);
    const std::string weights = one_of({"equal", "equal", "equal", "equal", "mild", "mild",
                                        "uneven", "wild", "mostly 0", "one heavy"},
                                       random);
    const double unit = one_of({1.0, 1.0, 1.0, 1e-9, 1e12, 1e-100, 1e100, 1e-290, 1e290}, random);
    const double offset = one_of({0.0, 0.0, 0.0, 100.0, -1e9}, random);
    method = one_of({"defaults", "defaults", "defaults", "defaults", "defaults", "compact", "plain",
                     "empirical", "mixture", "Silverman", "Sheather-Jones", "cross-validation"},
                    random);
    x = shaped(shape, n, d, random);
    for (Index j = 0; j < d; ++j) x.col(j) = (x.col(j).array() + offset) * (j == 1 ? 1 : unit);
    logs = log_weights(weights, n, random);
    margin = one_of({1e-6, 0.01, 1.0}, random);

    std::ostringstream words;
    words << "seed " << seed << ": " << method << " on " << n << " x " << d << " " << shape << ", "
          << weights << " weights, unit " << unit << ", offset " << offset << ", margin " << margin;
    const bool has_support = random.uniform() < 0.55;
    for (Index j = 0; j < d; ++j) {
      axes.emplace_back(has_support && j < 3
                            ? one_of({"real", "on the least", "on the least", "at most",
                                      "on both ends", "bounded", "periodic", "log", "logit"},
                                     random)
                            : "real");
      words << "; " << axes.back();
    }
    description = words.str();
    is_mild = n >= 60 && (weights == "equal" || weights == "mild") && offset >= 0 &&
              std::abs(std::log10(unit)) < 101 && shape != "dependent" && shape != "one huge" &&
              shape != "thin" && shape != "spike" && shape != "outliers" && shape != "far clusters";
  }

  /// With every value multiplied by `scale`.
  Sample sample(double scale = 1) const {
    const Sample rows = Sample::from_log_weights(scale * x, logs);
    std::vector<Axis> support;
    for (Index j = 0; const std::string& kind : axes) {
      const double least = rows.lower()[j];
      const double most = rows.upper()[j++];
      support.push_back(axis_for(kind, least, most, margin * (most - least)));
    }
    return rows.with_support(support);
  }
};

Density<> gaussian_fit(const std::string& method, const Sample& sample) {
  if (method == "plain") return KDE<>(sample);
  if (method == "empirical") return Empirical(sample);
  if (method == "mixture") return SDKDE<Gaussian, MixtureScore>(sample);
  if (method == "Silverman") return Empirical(sample, Silverman{});
  if (method == "Sheather-Jones") return KDE<>(sample, SheatherJones{});
  if (method == "cross-validation") return KDE<>(sample, CrossValidation{});
  return SDKDE<>(sample);
}

template <Kernel K>
void check_queries(const Density<K>& kde, const MatrixXd& draws) {
  for (Index j = 0; j < kde.dimension(); ++j) {
    const Axis axis = kde.support(j);
    const auto values = draws.col(j);
    CHECK(std::all_of(values.begin(), values.end(), [&](double v) { return axis.contains(v); }));
  }
  const auto is_wide = [](const Part& part) { return part.bandwidth.widths().minCoeff() > 1e-140; };
  const bool score_is_in_range = std::all_of(kde.parts().begin(), kde.parts().end(), is_wide) &&
                                 kde.bandwidth().widths().minCoeff() > 1e-140;
  if (score_is_in_range) {
    CHECK(!kde.score(draws).hasNaN());
    if (kde.size() <= 100) CHECK(kde.modes().allFinite());
  }
  CHECK(kde.shifted_samples().allFinite());
  CHECK(kde.bandwidth().widths().allFinite());
  const MatrixXd far = draws.cwiseMin(1e290).cwiseMax(-1e290) * -1e15;
  CHECK(!kde.log_pdf(far).hasNaN());
  if (kde.effective_size() > 1.001) CHECK(!kde.leave_one_out_log_pdf().hasNaN());
  if (kde.dimension() <= 2) CHECK((kde.pdf(kde.grid(9)).array() >= 0).all());
  if (kde.dimension() > 1) return;
  const VectorXd quantiles = kde.quantile({0.01, 0.3, 0.7, 0.99});
  CHECK(std::is_sorted(quantiles.begin(), quantiles.end()));
  const VectorXd masses = kde.cdf(draws);
  CHECK((masses.array() >= 0 && masses.array() <= 1).all());
}

/// False if the sample was refused.
template <Kernel K>
bool check_promises(const Trial& trial, const std::function<Density<K>(const Sample&)>& fit) {
  std::optional<Density<K>> made;
  try {
    made = fit(trial.sample());
  } catch (const InvalidInput& error) {
    CAPTURE(error.what());
    CHECK(!trial.is_mild);
    return false;
  }
  const Density<K> kde = *made;
  made.reset();  // 1: it owns its data
  const MatrixXd draws = kde.draw(200, 1);
  REQUIRE(draws.allFinite());
  const VectorXd logs = kde.log_pdf(draws);
  CHECK(logs.allFinite());
  check_queries(kde, draws);

  // 2: the tolerance, and 4: one-point queries allocate nothing.
  const MatrixXd few = draws.topRows(4);
  VectorXd singly(4);
  kde.log_pdf_at(few.row(0));
  const long before = allocations;
  for (Index i = 0; i < 4; ++i) singly[i] = kde.log_pdf_at(few.row(i));
  const long allocated = allocations - before;
  CHECK(allocated == 0);
  CHECK(error_of(kde, few, logs) <= 1e-6);
  CHECK(error_of(kde, few, singly) <= 1e-6);

  // 6: the same bits after other queries, from another thread, from another fit and from a file.
  VectorXd elsewhere;
  std::thread other([&] { elsewhere = kde.log_pdf(draws); });
  const bool is_same_again = kde.log_pdf(draws) == logs;
  other.join();
  CHECK(is_same_again);
  CHECK(gap(elsewhere, logs) == 0);
  CHECK(gap(fit(trial.sample()).log_pdf(draws), logs) == 0);
  std::stringstream file;
  kde.save(file);
  CHECK(gap(load<K>(file).log_pdf(draws), logs) == 0);

  // 3: units do not matter. The mean of (1 − q / p)₊ over draws from p is the total variation.
  if (trial.is_mild && trial.method == "defaults") {
    const double log_scale = static_cast<double>(kde.dimension()) * std::log(1.8);
    const VectorXd rescaled = fit(trial.sample(1.8)).log_pdf(1.8 * draws).array() + log_scale;
    const double total_variation = (1 - (rescaled - logs).array().exp()).max(0).mean();
    CHECK(total_variation < 0.01);
  }
  return true;
}

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* value = std::getenv(name);
  return value ? std::stoull(value) : otherwise;
}

TEST_CASE("every fit keeps the six promises, or throws InvalidInput") {
  const std::uint64_t first = setting("SDKDE_SWEEP_FIRST", 0);
  const std::uint64_t count = setting("SDKDE_SWEEP_TRIALS", 80);
  std::uint64_t fitted = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const Trial trial(seed);
    INFO(trial.description);
    const auto compact = [](const Sample& sample) { return SDKDE<Epanechnikov>(sample); };
    const auto gaussian = [&](const Sample& sample) { return gaussian_fit(trial.method, sample); };
    CHECK_NOTHROW(fitted += trial.method == "compact" ? check_promises<Epanechnikov>(trial, compact)
                                                      : check_promises<Gaussian>(trial, gaussian));
  }
  if (count >= 50) CHECK(2 * fitted > count);
}

}  // namespace sweep_test
