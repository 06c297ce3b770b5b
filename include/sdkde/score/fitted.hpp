#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "../detail/model/model.hpp"
#include "concept.hpp"
#include "shift.hpp"

namespace sdkde {

/// Any `ScoreModel`, with its type erased and its answers checked. It is cheap to copy.
class FittedScore {
 public:
  /// Fits the estimator to a sample, unless it is its own model.
  template <ScoreEstimator S>
  static FittedScore of(const std::shared_ptr<const S>& estimator, const Sample& sample,
                        const FitContext& context) {
    if constexpr (LearnedScore<S>) {
      using Model = decltype(estimator->fit(sample, context));
      return FittedScore(new Erased<Model>(
          std::make_shared<const Model>(estimator->fit(sample, context)), sample));
    } else {
      return FittedScore(new Erased<S>(estimator, sample));
    }
  }

  /// Converts a score that was fitted in x to the transformed coordinate y, by the chain rule.
  /// `sample` is in y.
  FittedScore behind(std::vector<Transform> transforms, const Sample& sample) const {
    return FittedScore(new Converted<>(model_, std::move(transforms), sample));
  }

  /// ŝ at each point, a row each, for an estimate of this bandwidth.
  Eigen::MatrixXd score(const Eigen::MatrixXd& points, const Bandwidth& bandwidth) const {
    return answer(&points, bandwidth, false, Job());
  }
  /// ŝ at the sample that it was fitted to.
  Eigen::MatrixXd at_sample(const Bandwidth& bandwidth) const {
    return answer(nullptr, bandwidth, false, Job());
  }

  /// H ŝ / 2, or the model's own move. Null points stand for the sample that it was fitted to.
  Eigen::MatrixXd displacement(const Eigen::MatrixXd* points, const Bandwidth& bandwidth,
                               const Job& job = {}) const {
    return answer(points, bandwidth, true, job);
  }

  /// ∇·ŝ at each point, if the model offers it.
  std::optional<Eigen::VectorXd> divergence(const Eigen::MatrixXd& points,
                                            const Bandwidth& bandwidth) const {
    return model_->divergence(points, bandwidth);
  }

  /// The bandwidth that the model expects to do best with, if it offers one.
  std::optional<Bandwidth> best_bandwidth() const { return model_->best_bandwidth(); }

 private:
  struct Interface {
    virtual ~Interface() = default;
    virtual bool gives_displacement() const { return false; }
    virtual Eigen::MatrixXd values(const Eigen::MatrixXd* points, const Bandwidth&) const = 0;
    virtual std::optional<Eigen::VectorXd> divergence(const Eigen::MatrixXd&,
                                                      const Bandwidth&) const {
      return std::nullopt;
    }
    virtual std::optional<Bandwidth> best_bandwidth() const { return std::nullopt; }
  };

  template <ScoreModel M>
  struct Erased final : Interface {
    std::shared_ptr<const M> model;
    Sample sample;

    Erased(std::shared_ptr<const M> fitted, Sample rows)
        : model(std::move(fitted)), sample(std::move(rows)) {}

    bool gives_displacement() const override { return GivesDisplacement<M>; }

    Eigen::MatrixXd values(const Eigen::MatrixXd* points,
                           const Bandwidth& bandwidth) const override {
      const Eigen::MatrixXd& at = points ? *points : sample.points();
      Eigen::MatrixXd result = [&] {
        if constexpr (GivesDisplacement<M>) {
          return detail::to_matrix(model->displacement(at, bandwidth));
        } else {
          if constexpr (requires { model->at_sample(bandwidth); }) {
            if (!points) return detail::to_matrix(model->at_sample(bandwidth));
          }
          return detail::to_matrix(model->score(at, bandwidth));
        }
      }();
      detail::require_answer(result, at, "the score");
      return result;
    }

    std::optional<Eigen::VectorXd> divergence(const Eigen::MatrixXd& points,
                                              const Bandwidth& bandwidth) const override {
      if constexpr (requires { model->divergence(points, bandwidth); })
        return detail::as_vector(model->divergence(points, bandwidth), "the divergence");
      return std::nullopt;
    }

    std::optional<Bandwidth> best_bandwidth() const override {
      if constexpr (requires { model->best_bandwidth(); }) return model->best_bandwidth();
      return std::nullopt;
    }
  };

  /// ŝ_y = (ŝ_x − d log y′ / dx) / y′.
  SDKDE_ON_DEMAND struct Converted final : Interface {
    std::shared_ptr<const Interface> model;
    detail::Transforms transforms;
    Sample sample;

    Converted(std::shared_ptr<const Interface> in_x, detail::Transforms maps, Sample rows)
        : model(std::move(in_x)), transforms(std::move(maps)), sample(std::move(rows)) {}

    Eigen::MatrixXd values(const Eigen::MatrixXd* points,
                           const Bandwidth& bandwidth) const override {
      Eigen::MatrixXd x = points ? *points : sample.points();
      detail::leave(transforms, x);
      const Bandwidth typical = detail::in_data_units(bandwidth, transforms, sample);
      Eigen::MatrixXd scores = model->values(points ? &x : nullptr, typical);
      if (model->gives_displacement()) scores = detail::implied_score(std::move(scores), typical);
      for (Index j = 0; j < x.cols(); ++j) {
        for (Index i = 0; i < x.rows(); ++i) {
          const Transform::Value y = transforms[detail::to_size(j)].at(x(i, j));
          scores(i, j) = (scores(i, j) - y.curvature) / y.slope;
        }
      }
      return scores;
    }
  };

  explicit FittedScore(const Interface* model) : model_(model) {}

  Eigen::MatrixXd answer(const Eigen::MatrixXd* points, const Bandwidth& bandwidth, bool as_move,
                         const Job& job) const {
    Eigen::MatrixXd values = model_->values(points, bandwidth);
    if (as_move == model_->gives_displacement()) return values;
    return as_move ? detail::half_step(std::move(values), bandwidth, job)
                   : detail::implied_score(std::move(values), bandwidth);
  }

  std::shared_ptr<const Interface> model_;
};

}  // namespace sdkde
