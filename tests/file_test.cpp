// Saving and loading, in both formats.
#include <fstream>
#include <sstream>

#include "truth.hpp"
#include "two_parts.hpp"

namespace file_test {

using namespace truth;
using namespace sdkde;

template <Kernel K, std::floating_point T>
std::string saved(const Density<K, T>& density) {
  std::ostringstream stream;
  density.save(stream);
  return stream.str();
}

template <Kernel K = Gaussian, std::floating_point T = double>
Density<K, T> loaded(const std::string& bytes) {
  std::istringstream stream(bytes);
  return load<K, T>(stream);
}

/// Each of these files uses every part of its format.
std::string fixture(int version) {
  const std::string name = "/../../tests/version_" + std::to_string(version) + ".sdkde";
  std::ostringstream bytes;
  bytes << std::ifstream(SDKDE_DATA_DIR + name, std::ios::binary).rdbuf();
  return bytes.str();
}

TEST_CASE("a loaded estimate gives the same bits") {
  Random random(1);
  const Sample sample = Sample(random.normals(3000, 2).cwiseAbs2(), awkward_weights(3000, random))
                            .with_support({Axis::at_least(0), Axis::periodic(0, 3)});
  const MatrixXd points = random.normals(500, 2).cwiseAbs();
  const SDKDE<> kde(sample);
  const Density<> again = loaded(saved(kde));
  CHECK(again.log_pdf(points) == kde.log_pdf(points));
  CHECK(again.leave_one_out_log_pdf() == kde.leave_one_out_log_pdf());
  CHECK(saved(again) == saved(kde));

  const KDE<Cosine, float> rough(points, Scott{});
  CHECK(loaded<Cosine, float>(saved(rough)).pdf(points) == rough.pdf(points));
}

TEST_CASE("parts, transforms and notes survive saving") {
  const MatrixXd x = Random(2).normals(300, 3).array().exp();
  const Sample sample = Sample(x).with_support({Axis::real(), Axis::log(), Axis::logit(0, 99)});
  for (const Density<>& kde :
       std::array<Density<>, 3>{SDKDE<>(x), SDKDE<>(sample), Empirical(sample, TwoParts{})}) {
    const Density<> again = loaded(saved(kde));
    CHECK(saved(kde)[8] == 2);
    CHECK(again.parts().size() == kde.parts().size());
    CHECK(again.support(1).is_logarithmic() == kde.support(1).is_logarithmic());
    CHECK(again.log_pdf(x) == kde.log_pdf(x));
    CHECK(again.draw(20, 1) == kde.draw(20, 1));
    CHECK(again.shifted_samples() == kde.shifted_samples());
    CHECK(again.bandwidth().matrix() == kde.bandwidth().matrix());
    CHECK(again.leave_one_out_log_pdf() == kde.leave_one_out_log_pdf());
    const Diagnostics& notes = kde.diagnostics();
    CHECK(std::equal(notes.begin(), notes.end(), again.diagnostics().begin(),
                     again.diagnostics().end(), [](const auto& a, const auto& b) {
                       return a.kind == b.kind && a.message == b.message && a.column == b.column;
                     }));
  }
}

TEST_CASE("load takes options, and keeps the saved tolerance unless one is given") {
  const MatrixXd x = Random(3).normals(3000, 2);
  const auto fit = [&](double tolerance) {
    return KDE<>(x, Scott{}, Options{.tolerance = tolerance});
  };
  const auto with = [bytes = saved(fit(1e-2))](const Options& options) {
    std::istringstream stream(bytes);
    return load(stream, options);
  };
  CHECK(with({}).log_pdf(x) == fit(1e-2).log_pdf(x));
  CHECK(with({.tolerance = 1e-10}).log_pdf(x) == fit(1e-10).log_pdf(x));
  CHECK(fit(1e-2).log_pdf(x) != fit(1e-10).log_pdf(x));
  CHECK_THROWS_AS(with({.progress = [](const Progress&) { return false; }}).pdf(x), Cancelled);
  CHECK(refuses([&] { with({.threads = -1}); }, "`threads`"));
}

TEST_CASE("a stream that throws on failure still gives InvalidInput") {
  std::istringstream stream(fixture(1).substr(0, 500));
  stream.exceptions(std::ios::failbit | std::ios::badbit | std::ios::eofbit);
  CHECK(refuses([&] { load(stream); }, "ends too soon"));
}

TEST_CASE("estimates can follow one another in a stream") {
  std::istringstream stream(saved(KDE<>(column({1}), FixedBandwidth{1.0})) +
                            saved(KDE<>(column({2, 3}), FixedBandwidth{1.0})));
  CHECK(load(stream).size() == 1);
  CHECK(load(stream).size() == 2);
}

TEST_CASE("a version 1 file still opens") {
  const Density<> kde = loaded(fixture(1));
  CHECK(kde.size() == 150);
  CHECK(kde.support(1).is_periodic());
  CHECK(noted(kde.diagnostics(), Diagnostic::Kind::bent_axis));
  CHECK_THAT(kde.log_pdf_at(column({0.5, 1, 0})), near(-1.37759670, 1e-5));
}

TEST_CASE("a version 2 file still opens") {
  const Density<> kde = loaded(fixture(2));
  CHECK(kde.size() == 40);
  CHECK(kde.support(1).is_periodic());
  CHECK(kde.support(2).is_logarithmic());
  CHECK(noted(kde.diagnostics(), Diagnostic::Kind::bent_axis, 0));
  CHECK_THAT(kde.log_pdf_at(column({0.5, 1, 2})), near(-2.95957859, 1e-5));
  CHECK_THAT(kde.leave_one_out_log_pdf()[3], near(-0.15134941, 1e-5));
}

TEST_CASE("a cut, damaged or mismatched file is refused") {
  const std::string whole = fixture(GENERATE(1, 2));
  CHECK(refuses([&] { loaded<Triweight>(whole); }, "another kernel"));
  CHECK(refuses([] { loaded("eruptions,waiting\n3.6,79\n"); }, "not a saved estimate"));
  CHECK(refuses([&] { loaded(std::string(whole).replace(8, 1, "\3")); }, "version 3"));
  for (std::size_t at = 0; at < whole.size(); at += at < 400 ? 1 : 37) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 << at % 7));
    CAPTURE(at);
    CHECK_THROWS_AS(loaded(damaged), InvalidInput);
    CHECK_THROWS_AS(loaded(whole.substr(0, at)), InvalidInput);
  }
}

/// Recomputes both checksums, from the description in docs/file-format.md.
std::string resealed(std::vector<std::uint64_t> words) {
  std::uint64_t sum = 0xcbf29ce484222325;
  std::string bytes;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i == 11 || i + 1 == words.size()) words[i] = sum;
    sum = std::rotl((sum ^ words[i]) * 0x100000001b3, 29);
    for (int k = 0; k < 64; k += 8) bytes += static_cast<char>(words[i] >> k);
  }
  return bytes;
}

TEST_CASE("fuzzed files with good checksums are refused, or load and answer") {
  const std::string whole = fixture(GENERATE(1, 2));
  std::vector<std::uint64_t> words(whole.size() / 8);
  for (std::size_t i = 0; i < whole.size(); ++i)
    words[i / 8] |= std::uint64_t{static_cast<unsigned char>(whole[i])} << (i % 8 * 8);
  REQUIRE(resealed(words) == whole);

  std::vector<std::uint64_t> odd{0, 1, 2, 1 << 24, (1U << 31) - 1, ~std::uint64_t{0}};
  for (const double value : {-1.0, 1e-300, 1e-3, 1e3, 1e300, HUGE_VAL, -HUGE_VAL})
    odd.push_back(std::bit_cast<std::uint64_t>(value));
  int refused = 0;
  for (std::size_t at = 2; at < words.size(); at += at < 44 || whole[8] == 2 ? 1 : 301) {
    for (const std::uint64_t value : odd) {
      std::vector<std::uint64_t> mutant = words;
      mutant[at] = value;
      CAPTURE(at, value);
      try {
        const VectorXd values = loaded(resealed(mutant)).pdf(MatrixXd::Ones(1, 3));
        CHECK(!values.hasNaN());
      } catch (const InvalidInput&) {
        ++refused;
      }
    }
  }
  CHECK(refused > 100);
}

}  // namespace file_test
