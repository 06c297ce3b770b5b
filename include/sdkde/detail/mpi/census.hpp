#pragma once

#include "../statistics/subsample.hpp"
#include "communicator.hpp"
#include "shard.hpp"

namespace sdkde::detail {

/// What the ranks hold between them, once they have checked that it fits together.
class Census {
 public:
  Census(const Communicator& world, const mpi::Shard& shard)
      : world_(world), support_(shard.support()) {
    world.together([&] { local_ = shard.sample(); });
    const VectorXd rows = world.gather(local_ ? static_cast<double>(local_->size()) : 0);
    const VectorXd columns = world.gather(local_ ? static_cast<double>(local_->dimension()) : 0);
    const VectorXd means = world.gather(shard.log_mean_weight());
    size_ = static_cast<Index>(rows.sum());
    dimension_ = static_cast<Index>(columns.maxCoeff());
    const double heaviest = means.maxCoeff();
    if (heaviest == -infinity)
      throw InvalidInput("no rank has a row of positive weight; at least one must");
    require_agreement();

    shares_ =
        rows.cwiseProduct(means.unaryExpr([&](double mean) { return std::exp(mean - heaviest); }));
    shares_ /= shares_.sum();
    effective_size_ =
        1 / world.gather(local_ ? square(share()) / local_->effective_size() : 0).sum();
    const bool is_uneven = local_ && (local_->weighted() || shard.log_mean_weight() != heaviest);
    is_weighted_ = world.gather(is_uneven ? 1.0 : 0.0).sum() > 0;
  }

  const std::optional<Sample>& local() const { return local_; }
  Index size() const { return size_; }
  Index dimension() const { return dimension_; }
  double effective_size() const { return effective_size_; }

  /// This rank's, of the weight.
  double share() const { return shares_[world_.rank()]; }

  /// About `most` rows that stand for them all, the same on every rank.
  Sample pilot(Index most) const {
    const auto quota =
        size_ <= most ? size_ : static_cast<Index>(std::ceil(share() * static_cast<double>(most)));
    MatrixXd own(0, dimension_ + 1);
    if (share() > 0) {
      const Sample few = thin(*local_, quota);
      own.resize(few.size(), dimension_ + 1);
      own << few.points(), share() * few.weights();
    }
    const VectorXd counts = world_.gather(static_cast<double>(own.rows()));
    MatrixXd all(static_cast<Index>(counts.sum()), dimension_ + 1);
    Index filled = 0;
    for (int rank = 0; rank < world_.size(); ++rank) {
      MatrixXd part =
          rank == world_.rank() ? own : MatrixXd(static_cast<Index>(counts[rank]), dimension_ + 1);
      world_.broadcast(part.data(), part.size(), rank);
      all.middleRows(std::exchange(filled, filled + part.rows()), part.rows()) = part;
    }
    return (is_weighted_ ? Sample(all.leftCols(dimension_), all.col(dimension_))
                         : Sample(all.leftCols(dimension_)))
        .with_support(support_);
  }

 private:
  void require_agreement() const {
    MatrixXd ends = Eigen::Vector3d(-infinity, infinity, 0).replicate(1, dimension_);
    for (Index j = 0; j < std::min(dimension_, std::ssize(support_)); ++j) {
      const Axis& axis = support_[to_size(j)];
      ends.col(j) << axis.lower(), axis.upper(), axis.is_periodic() ? 1 : 0;
    }
    MatrixXd first = ends;
    world_.broadcast(first.data(), first.size(), 0);
    world_.together([&] {
      if (local_ && local_->dimension() != dimension_) {
        throw InvalidInput(text("`sample` has ", local_->dimension(),
                                " columns and another rank's has ", dimension_,
                                "; give all the same"));
      }
      if (ends != first || (!support_.empty() && std::ssize(support_) != dimension_)) {
        throw InvalidInput(
            "`support` differs from rank 0's, or lacks an axis for each column; give all the same");
      }
    });
  }

  const Communicator& world_;
  std::vector<Axis> support_;
  std::optional<Sample> local_;
  Index size_ = 0;
  Index dimension_ = 0;
  double effective_size_ = 0;
  VectorXd shares_;
  bool is_weighted_ = false;
};

}  // namespace sdkde::detail
