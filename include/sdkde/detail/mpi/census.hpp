#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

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
    shares_ = world.gather(local_ ? real(local_->size()) : 0);
    size_ = static_cast<Index>(sum(shares_));
    dimension_ = static_cast<Index>(largest(world.gather(local_ ? real(local_->dimension()) : 0)));
    VectorXd means = world.gather(shard.log_mean_weight());
    const double heaviest = largest(means);
    if (heaviest == -infinity) refuse({"no rank has a row of positive weight; at least one must"});
    require_agreement();

    scale(means, 1, -heaviest);
    multiply(shares_, exponentials(std::move(means)));
    scale(shares_, 1 / sum(shares_));
    effective_size_ =
        1 / sum(world.gather(local_ ? square(share()) / local_->effective_size() : 0));
    const bool is_uneven = local_ && (local_->weighted() || shard.log_mean_weight() != heaviest);
    is_weighted_ = sum(world.gather(is_uneven ? 1 : 0)) > 0;
  }

  const std::optional<Sample>& local() const { return local_; }
  Index size() const { return size_; }
  Index dimension() const { return dimension_; }
  double effective_size() const { return effective_size_; }
  /// This rank's, of the weight.
  double share() const { return shares_[world_.rank()]; }
  int heaviest_rank() const { return static_cast<int>(arg_max(shares_)); }

  /// About `most` rows that stand for them all, the same on every rank.
  Sample pilot(Index most) const {
    const auto quota = size_ <= most ? size_ : static_cast<Index>(std::ceil(share() * real(most)));
    MatrixXd own(0, dimension_ + 1);  // with the weights last
    if (share() > 0) {
      const Sample few = thin(*local_, quota);
      own.resize(few.size(), dimension_ + 1);
      copy(few.points(), own);
      for (Index i = 0; i < few.size(); ++i) own(i, dimension_) = share() * few.weight(i);
    }
    const VectorXd counts = world_.gather(real(own.rows()));
    MatrixXd all(static_cast<Index>(sum(counts)), dimension_ + 1);
    Index done = 0;
    for (int rank = 0; rank < world_.size(); ++rank) {
      MatrixXd part =
          rank == world_.rank() ? own : MatrixXd(static_cast<Index>(counts[rank]), dimension_ + 1);
      world_.broadcast(part, rank);
      copy(part, Rows(all).middle_rows(done, part.rows()));
      done += part.rows();
    }
    MatrixXd points = copy_of(Points(all).middle_cols(0, dimension_));
    return (is_weighted_ ? Sample(std::move(points), to_vector(column(all, dimension_)))
                         : Sample(std::move(points)))
        .with_support(support_);
  }

 private:
  void require_agreement() const {
    std::vector<double> axes;
    for (Index j = 0; j < dimension_; ++j) {
      const Axis axis = j < std::ssize(support_) ? support_[to_size(j)] : Axis::real();
      for (const double value : {axis.lower(), axis.upper(),
                                 axis.is_periodic()      ? 1.0
                                 : axis.is_logarithmic() ? 2.0
                                                         : 0.0})
        axes.push_back(value);
    }
    std::vector<double> first = axes;
    world_.broadcast(first, 0);
    world_.together([&] {
      if (local_ && local_->dimension() != dimension_)
        refuse({"`sample` has ", local_->dimension(), " columns and another rank's has ",
                dimension_, "; give all the same"});
      if (axes != first || (!support_.empty() && std::ssize(support_) != dimension_))
        refuse(
            {"`support` differs from rank 0's, or lacks an axis for each column; give all the "
             "same"});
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
