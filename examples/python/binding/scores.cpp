#include "scores.hpp"

#include <memory>
#include <utility>

#include "arrays.hpp"
#include "gil.hpp"

namespace binding {
namespace {

using PointFunction = nb::typed<nb::callable, Array(Eigen::MatrixXd)>;

template <sdkde::GivesScore S>
Score known(const S& model) {
  return {KnownScore{sdkde::traits_of(model), [model](const auto& points, const auto& h) {
                       return model.score(points, h);
                     }}};
}

template <sdkde::LearnedScore S>
Score trained(const S& estimator) {
  const auto fit = [held = std::make_shared<const S>(estimator)](const auto& sample,
                                                                 const auto& context) {
    return TrainedScore::Model{sdkde::FittedScore::of(held, sample, context)};
  };
  return {TrainedScore{sdkde::traits_of(estimator), fit}};
}

/// A Python function of points. It gets a copy of them, which it may keep or overwrite.
auto point_function(PointFunction function) {
  return [held = shared(std::move(function))](const Eigen::MatrixXd& points) {
    const WithGil gil;
    return column_major_copy(nb::cast<Array>((*held)(Eigen::MatrixXd(points))));
  };
}

Score denoiser(PointFunction function, const Spread& spread, bool predicts_noise) {
  const auto network = point_function(std::move(function));
  const auto noise = std::visit([](const auto& level) { return sdkde::Noise(level); }, spread);
  return known(predicts_noise ? sdkde::DenoiserScore::from_noise_predictor(network, noise)
                              : sdkde::DenoiserScore(network, noise));
}

}  // namespace

void bind_scores(nb::module_& module) {
  nb::class_<Score>(module, "Score")
      .def_static("automatic", [] { return Score{sdkde::AutoScore{}}; })
      .def_static("none", [] { return known(sdkde::NoScore{}); })
      .def_static("empirical", [](double pilot) { return trained(sdkde::EmpiricalScore{pilot}); })
      .def_static("iterated", [](int count) { return trained(sdkde::IteratedScore{count}); })
      .def_static("mixture", [] { return trained(sdkde::MixtureScore{}); })
      .def_static("matching", [](int centres) { return trained(sdkde::ScoreMatching{centres}); })
      .def_static("function",
                  [](PointFunction function) {
                    return known(sdkde::FunctionScore(point_function(std::move(function))));
                  })
      .def_static("denoiser", denoiser);
}

}  // namespace binding
