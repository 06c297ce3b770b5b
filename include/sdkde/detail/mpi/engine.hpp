#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../sum/kernel_sum.hpp"
#include "ring.hpp"
#include "shared_lattice.hpp"

namespace sdkde::detail {

/// The kernel sum over every rank's sources. It takes every request, because the other ranks are
/// waiting for it, and all ranks must make theirs in the same order.
class ClusterEngine final : public Engine {
 public:
  /// This rank holds a share exp(log_share) of the sample's weight.
  ClusterEngine(const Communicator& world, const Sources& sources, double log_share,
                EngineMaker engines)
      : world_(world), local_(sources, engines), log_mass_(log_share + sources.log_mass) {}

  bool applies(const Request& /*request*/) const override { return true; }
  double cost(const Request& /*request*/) const override { return 0; }

  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    const Sources shared = as_on_first_rank();
    // The ranks' sums are added, so each has a share of the tolerance.
    const Request own{
        .points = request.points, .goal = request.goal, .shares = request.shares * world_.size()};
    sums.log_mass = 0;
    if (LatticeEngine<>::serves(shared)) {
      if (const auto patch = shared_lattice(world_, shared, log_mass_, own, job.silent()))
        patch->answer(own, job.silent(), sums);
    }
    std::vector<int> open;
    for (int i = 0; i < request.points.rows(); ++i) {
      if (std::exchange(sums.answered[to_size(i)], 1) == 0) open.push_back(i);
    }
    const bool is_whole = std::ssize(open) == request.points.rows();
    const MatrixXd rest = take_rows(request.points, is_whole ? RowList() : open);
    const MatrixXd total = over_ranks(is_whole ? request.points : rest, own,
                                      is_whole ? request.self : SelfTerm::none, job);
    if (sums.log_sum.size() > 0) put_rows(Points(total).middle_cols(0, 1), open, sums.log_sum);
    put_rows(Points(total).middle_cols(1, total.cols() - 1), open, sums.gradient);
  }

 private:
  /// This rank's sources, with the first rank's origin and bandwidth. The ranks chose those from
  /// the same rows, so they differ by rounding at most.
  Sources as_on_first_rank() const {
    Sources shared = local_.sources();
    MatrixXd factor = shared.bandwidth.factor();
    world_.together([] {});  // a rank that has failed since the last meeting says so here
    world_.broadcast(factor, 0);
    world_.broadcast(shared.origin, 0);
    const Bandwidth first = Bandwidth::from_factor(std::move(factor));
    world_.together([&] {
      if (std::abs(first.log_volume() - shared.bandwidth.log_volume()) > 1e-6)
        refuse(
            {"the bandwidth differs from rank 0's; give all ranks the same arguments and the same "
             "kind of processor"});
    });
    shared.bandwidth = first;
    return shared;
  }

  /// The partial sums at these points, from this rank's sources and then round the ring.
  MatrixXd over_ranks(Points points, Request request, SelfTerm self, const Job& job) const {
    const Index columns = wants_gradient(request.goal) ? points.cols() + 1 : 1;
    request.shares = std::max(request.shares, 2);  // so that a mean shift comes with its sum
    const auto host = [&](Points visitors, const Job& part) {
      MatrixXd partial = no_partial(visitors.rows(), columns);
      if (log_mass_ == -infinity || visitors.rows() == 0) return partial;
      request.points = visitors;
      request.self = std::exchange(self, SelfTerm::none);
      const Sums sums = local_(request, part);
      copy(sums.log_sum, partial);
      scale(column(partial, 0), 1, log_mass_);
      if (columns > 1) copy(sums.gradient, Rows(partial).middle_cols(1, columns - 1));
      return partial;
    };
    const double own_share = 1.0 / world_.size();
    MatrixXd total;
    world_.together([&] { total = host(points, job.part(0, own_share)); });
    self = SelfTerm::none;
    if (sum(world_.gather(real(points.rows()))) > 0)
      go_round(world_, points, job.part(own_share, 1), host, total);
    return total;
  }

  const Communicator& world_;
  KernelSum local_;
  double log_mass_;
};

}  // namespace sdkde::detail
