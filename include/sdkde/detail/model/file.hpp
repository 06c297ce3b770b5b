// The saved form of a model; docs/file-format.md describes it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <istream>
#include <ostream>
#include <string_view>
#include <utility>
#include <vector>

#include "../core/small.hpp"
#include "slices.hpp"
#include "words.hpp"

namespace sdkde::detail {

inline constexpr std::uint64_t file_magic = 0x0a0d65646b647389;  // 0x89, "sdkde", CR, LF
inline constexpr std::uint64_t file_version = 2;
inline constexpr Index point_mass_form = 5;  // added to the number of an axis' form

/// Tells kernels apart by their values, so that a user's own needs no name.
inline Vector3 fingerprint(const RadialKernel& kernel) {
  return {kernel.log_peak(), kernel.log_at(0.5), kernel.log_at(1.5)};
}

SDKDE_ON_DEMAND class ModelWriter {
 public:
  explicit ModelWriter(std::ostream& stream) : out_(stream) {}

  void write(const Model& model) {
    out_.word(file_magic);
    out_.word(file_version);
    for (const Index count :
         {model.origins.size(), model.dimension(), Index{std::ssize(model.parts)}})
      out_.count(count);
    out_.flag(model.origins.weighted());
    out_.flag(model.held_out.size() > 0);
    out_.number(*model.options.tolerance);
    for (const double value : fingerprint(model.kernel).values) out_.number(value);
    out_.seal();

    for (const Transform& transform : model.transforms) write(transform);
    out_.numbers(model.origins.points());
    out_.numbers(as_column(model.origins.unequal_weights()));
    out_.numbers(model.held_out);
    for (const Part& part : model.parts) write(part, model.origins);
    out_.count(std::ssize(model.diagnostics));
    for (const Diagnostic& note : model.diagnostics) write(note);
    out_.seal();
  }

 private:
  void write(const Transform& transform) {
    const Axis& axis = transform.domain();
    const Index form = axis.is_periodic()      ? 1
                       : axis.is_logarithmic() ? 2
                       : axis.is_integer()     ? 3
                       : axis.is_categorical() ? 4
                                               : 0;
    out_.count(form + (axis.point_mass() ? point_mass_form : 0));
    out_.number(axis.lower());
    out_.number(axis.upper());
    if (axis.point_mass()) out_.number(*axis.point_mass());
    if (axis.is_periodic()) out_.number(transform.range().lower());
    const Index implied = std::ssize(Transform(axis).steps());
    out_.count(std::ssize(transform.steps()) - implied);
    for (auto step = transform.steps().begin() + implied; step != transform.steps().end(); ++step) {
      out_.count(static_cast<Index>(step->kind));
      out_.numbers(as_column(step->parameters));
    }
  }

  void write(const Part& part, const Sample& origins) {
    const Values centres = part.centres.points();
    const bool is_shifted = part.rows.size() > 0 ||
                            !std::equal(centres.begin(), centres.end(), origins.points().data());
    out_.count(part.rows.size());
    for (const bool flag : {part.centres.weighted(), is_shifted, !part.bandwidth.is_diagonal()})
      out_.flag(flag);
    out_.number(part.share);
    part.bandwidth.is_diagonal() ? out_.numbers(part.bandwidth.pivots())
                                 : out_.numbers(part.bandwidth.factor());
    if (is_shifted) out_.numbers(part.centres.points());
    out_.numbers(as_column(part.centres.unequal_weights()));
    for (const int row : RowList(part.rows)) out_.count(row + 1);
  }

  void write(const Diagnostic& note) {
    out_.count(static_cast<Index>(note.kind));
    out_.count(note.column.value_or(-1) + 1);
    out_.count(std::ssize(note.message));
    for (const char letter : note.message) out_.word(static_cast<unsigned char>(letter));
  }

  WordWriter out_;
};

/// Reads every version. Nothing is built from the numbers until their checksum has been seen.
SDKDE_ON_DEMAND class ModelReader {
 public:
  explicit ModelReader(std::istream& stream) : in_(stream) {
    if (in_.word() != file_magic)
      WordReader::refuse("is not a saved estimate; pass what `save` wrote, opened as binary");
    version_ = in_.word();
    if (version_ < 1 || version_ > file_version)
      WordReader::refuse(text({"has format version ", version_, " and this sdkde reads up to ",
                               file_version, "; upgrade sdkde"}));
    n_ = in_.count(max_rows);
    d_ = in_.count(Index{1} << 24);
    version_ == 1 ? read_version_1() : read_version_2();
    for (Index count = in_.count(max_rows); count > 0; --count) read_note();
    in_.check_seal();
  }

  /// The options' tolerance, if unset, is the file's.
  Model model(SummedKernel (*kernel_in)(Index), Options options) && {
    const Sample origins = sample_of(std::move(origins_), weights_);
    const SummedKernel kernel = kernel_in(d_);
    if (!((fingerprint(kernel) - kernel_).norm() <= 1e-8 * (1 + std::abs(kernel.log_peak()))))
      WordReader::refuse("was saved with another kernel; name that one in load<Kernel>");
    options.tolerance = options.tolerance.value_or(tolerance_);
    Model model{transforms_,
                parts_.empty() ? origins : folded(origins, ranges_of(transforms_)),
                {},
                kernel,
                resolve(options, false),
                std::move(notes_),
                to_vector(held_out_)};
    double total = 0;
    for (SavedPart& part : parts_) {
      require_finite(part.factor, "the saved bandwidth", "save it again");
      require(part.share >= 0, "a part's share is negative");
      total += part.share;
      add_part(model,
               {sample_of(part.centres.size() > 0 ? std::move(part.centres) : origins.points(),
                          part.weights),
                part.factor.cols() > 1 ? Bandwidth::from_factor(std::move(part.factor))
                                       : Bandwidth::diagonal(to_vector(part.factor)),
                part.share, to_rows(part.rows)});
    }
    const bool is_discrete =
        std::any_of(transforms_.begin(), transforms_.end(),
                    [](const Transform& t) { return t.domain().is_discrete(); });
    require(is_discrete ? parts_.empty() : std::abs(total - 1) < 1e-6,
            "its parts' shares do not sum to 1");
    return model;
  }

 private:
  struct SavedPart {
    double share;
    MatrixXd factor;
    MatrixXd centres;  // empty if they are the origins
    MatrixXd weights{};
    std::vector<int> rows{};
  };

  static void require(bool holds, std::string_view fault) { WordReader::require(holds, fault); }

  static Sample sample_of(MatrixXd points, const MatrixXd& weights) {
    return weights.size() > 0 ? Sample(std::move(points), to_vector(weights))
                              : Sample(std::move(points));
  }

  /// The rest of the header, and then the axes.
  void read_settings() {
    tolerance_ = in_.number();
    for (double& value : kernel_.values) value = in_.number();
    in_.check_seal();
    while (std::ssize(transforms_) < d_) read_transform();
  }

  /// One part, whose centres come before the origins.
  void read_version_1() {
    const bool is_weighted = in_.flag();
    const bool is_shifted = in_.flag();
    const bool is_full = in_.flag();
    read_settings();
    SavedPart part{1, in_.numbers(d_, is_full ? d_ : 1), in_.numbers(is_shifted ? n_ : 0, d_)};
    origins_ = in_.numbers(n_, d_);
    part.weights = weights_ = in_.numbers(is_weighted ? n_ : 0, 1);
    parts_.push_back(std::move(part));
  }

  void read_version_2() {
    const Index parts = in_.count(max_rows);
    const bool is_weighted = in_.flag();
    const bool has_held_out = in_.flag();
    read_settings();
    origins_ = in_.numbers(n_, d_);
    weights_ = in_.numbers(is_weighted ? n_ : 0, 1);
    held_out_ = in_.numbers(has_held_out ? n_ : 0, 1);
    while (std::ssize(parts_) < parts) read_part();
  }

  void read_part() {
    const Index listed = in_.count(max_rows);
    const Index size = listed > 0 ? listed : n_;
    const bool is_weighted = in_.flag();
    const bool is_shifted = in_.flag();
    const bool is_full = in_.flag();
    require(is_shifted || listed == 0, "a part has no centres");
    SavedPart part{in_.number(), in_.numbers(d_, is_full ? d_ : 1),
                   in_.numbers(is_shifted ? size : 0, d_), in_.numbers(is_weighted ? size : 0, 1)};
    while (std::ssize(part.rows) < listed) part.rows.push_back(static_cast<int>(in_.count(n_) - 1));
    parts_.push_back(std::move(part));
  }

  void read_transform() {
    using Kind = Transform::Step::Kind;
    const Index code = in_.count(version_ == 1 ? 1 : point_mass_form + 2);
    const Index form = code % point_mass_form;
    const double lower = in_.number();
    const double upper = in_.number();
    require(form < 3 ? lower < upper : lower <= upper && (form == 3 || std::abs(upper) < 1e9),
            "an axis' ends do not rise");
    const Axis axis = form == 0   ? Axis::bounded(lower, upper)
                      : form == 1 ? Axis::periodic(lower, upper)
                      : form == 2 ? Axis::logit(lower, upper)
                      : form == 3 ? Axis::integer(lower, upper)
                                  : Axis::categorical(static_cast<Index>(upper) + 1);
    Transform transform(code == form ? axis : axis.with_point_mass(in_.number()));
    if (form == 1 && version_ > 1) transform.cut_at(in_.number());
    for (Index steps = in_.count(form == 1 ? 0 : 64); steps > 0; --steps) {
      const auto kind = static_cast<Kind>(
          in_.count(static_cast<Index>(version_ == 1 ? Kind::level_upper : Kind::unbound)));
      std::array<double, 4> p{};
      for (std::size_t k = 0; k < (version_ == 1 ? 1 : p.size()); ++k) p[k] = in_.number();
      const Axis& range = transform.range();
      const bool is_valid =
          kind == Kind::asinh     ? p[1] > 0 && p[2] <= p[3]
          : kind == Kind::unbound ? p[0] > 0 && p[1] > 0
          : kind == Kind::logit
              ? false
              : std::isfinite(kind == Kind::level_upper ? range.upper() : range.lower());
      require(is_valid && std::all_of(p.begin(), p.end(),
                                      [](double value) { return std::isfinite(value); }),
              "a transform is not valid");
      transform.append(kind, p);
    }
    transforms_.push_back(std::move(transform));
  }

  void read_note() {
    Diagnostic note{static_cast<Diagnostic::Kind>(in_.count(255)), ""};
    if (const Index column = version_ == 1 ? 0 : in_.count(max_rows); column > 0)
      note.column = column - 1;
    for (Index size = in_.count(max_rows); size > 0; --size)
      note.message += static_cast<char>(in_.count(255));
    notes_.push_back(std::move(note));
  }

  WordReader in_;
  std::uint64_t version_ = 0;
  Index n_ = 0;
  Index d_ = 0;
  double tolerance_ = 0;
  Vector3 kernel_;
  Transforms transforms_;
  MatrixXd origins_;
  MatrixXd weights_;
  MatrixXd held_out_;
  std::vector<SavedPart> parts_;
  Diagnostics notes_;
};

}  // namespace sdkde::detail
