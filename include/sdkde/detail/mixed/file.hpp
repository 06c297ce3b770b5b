// The saved form of strata, which follows that of their model; docs/file-format.md describes it.
#pragma once

#include <memory>
#include <utility>

#include "../model/file.hpp"
#include "strata.hpp"

namespace sdkde::detail {

/// Each margin and stratum has a checksum of its own, and then any density as a whole saved model.
SDKDE_ON_DEMAND void write_strata(const Strata& strata, std::ostream& stream) {
  WordWriter out(stream);
  const auto list = [&](const VectorXd& values) {
    out.count(values.size());
    out.numbers(values);
  };
  const auto finish = [&](const std::shared_ptr<const Estimate>& density) {
    out.seal();
    if (density) ModelWriter<>(stream).write(density->model);
  };
  for (const auto& margin : strata.margins) {
    if (!margin) continue;
    for (const VectorXd* values : {&margin->values, &margin->masses, &margin->cuts}) list(*values);
    finish(margin->smooth);
  }
  out.flag(strata.is_as_fitted);
  out.count(std::ssize(strata.strata));
  for (const Stratum& stratum : strata.strata) {
    out.number(stratum.share);
    out.count(stratum.rows.size());
    for (const int row : RowList(stratum.rows)) out.count(row);
    list(stratum.table.weights);
    out.count(std::ssize(stratum.table.columns));
    for (const auto& coded : stratum.table.columns) {
      out.count(coded.axis);
      out.number(coded.smoothing);
      out.numbers(coded.frequencies);
      for (const double code : Values(coded.cells)) out.count(static_cast<Index>(code));
    }
    finish(stratum.density);
  }
}

SDKDE_ON_DEMAND class StrataReader {
 public:
  StrataReader(std::istream& stream, const Model& model)
      : stream_(stream), in_(stream), model_(model) {}

  Strata read() && {
    for (const Transform& transform : model_.transforms)
      strata_.margins.push_back(transform.domain().is_discrete() ? margin(transform.domain())
                                                                 : nullptr);
    strata_.is_as_fitted = in_.flag();
    for (Index count = in_.count(max_rows); count > 0; --count) strata_.strata.push_back(stratum());
    WordReader::require(!strata_.strata.empty(), "it has no strata");
    return std::move(strata_);
  }

 private:
  VectorXd list() { return to_vector(in_.numbers(in_.count(max_rows), 1)); }

  std::shared_ptr<const Estimate> density(Index dimension) {
    in_.check_seal();
    if (dimension == 0) return nullptr;
    Model model = ModelReader<>(stream_).model(model_.kernel.in_dimension, model_.options);
    WordReader::require(model.dimension() == dimension && !model.parts.empty(),
                        "a density has the wrong axes");
    return std::make_shared<const Estimate>(std::move(model));
  }

  std::shared_ptr<const Margin<>> margin(const Axis& axis) {
    VectorXd values = list();
    VectorXd masses = list();
    VectorXd cuts = list();
    const bool fits_axis = axis.point_mass()
                               ? cuts.size() == 0
                               : axis.is_integer() || values.size() == cuts.size() + 1;
    WordReader::require(values.size() == masses.size() && fits_axis,
                        "a margin's lists differ in length");
    return std::make_shared<Margin<>>(axis, std::move(values), std::move(masses), std::move(cuts),
                                      density(axis.is_categorical() ? 0 : 1));
  }

  Stratum stratum() {
    const Index d = model_.dimension();
    Stratum result{in_.number(), {}, nullptr, {}, VectorXi(in_.count(model_.origins.size()))};
    for (int& row : Span<int>(result.rows))
      row = static_cast<int>(in_.count(model_.origins.size() - 1));
    result.table.weights = list();
    for (Index j = 0; j < d; ++j) result.continuous.push_back(j);
    for (Index count = in_.count(d); count > 0; --count) {
      const Index axis = in_.count(d - 1);
      const auto& margin = strata_.margins[to_size(axis)];
      WordReader::require(
          margin && result.table.weights.size() > 0 && std::erase(result.continuous, axis) == 1,
          "a table has the wrong axes");
      CellTable<>::Column coded{axis, in_.number(), to_vector(in_.numbers(margin->codes(), 1)),
                                result.table.weights};
      for (double& code : Span<double>(coded.cells)) code = real(in_.count(margin->codes() - 1));
      result.table.columns.push_back(std::move(coded));
    }
    result.density = density(std::ssize(result.continuous));
    WordReader::require(
        !result.density || result.density->model.origins.size() >= result.rows.size(),
        "a density lacks rows");
    return result;
  }

  std::istream& stream_;
  WordReader in_;
  const Model& model_;
  Strata strata_;
};

}  // namespace sdkde::detail
