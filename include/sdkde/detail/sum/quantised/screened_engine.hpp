#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "screen.hpp"

namespace sdkde::detail {

#ifdef SDKDE_AVX2

/// Gaussian sums in many dimensions, where few terms matter but no tree can find them. Every term
/// is bounded by a `Screen`, and only those whose bound reaches the query's cutoff are formed.
SDKDE_ON_DEMAND class ScreenedEngine final : public Engine {
 public:
  explicit ScreenedEngine(const Sources& sources) : sources_(sources) {}

  /// Smaller requests would not repay the trial and the copy of the sources.
  bool applies(const Request& request) const override {
    const double m = real(request.points.rows());
    return sources_.isa >= Isa::avx2 && sources_.dimension() >= 16 && sources_.tolerance > 0 &&
           m >= 512 && m * real(sources_.size()) >= 2e6;
  }

  bool leaves_out_self_terms() const override { return true; }

  double cost(const Request& request) const override {
    return ScreenTrial(sources_, request).best().cost;
  }

  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    const Screen screen = ScreenTrial(sources_, request).best();
    std::vector<std::unique_ptr<const Block>> blocks(to_size(divide_up(sources_.size(), run)));
    job.part(0, 0.1).for_each_run(sources_.size(), run, [&](Index first, Index count) {
      blocks[to_size(first / run)] =
          std::make_unique<Block>(sources_, screen, all_rows(count, first));
    });
    const Block scouts(sources_, screen, some_rows(sources_.size(), run));
    job.part(0.1, 1).for_each_run(request.points.rows(), run, [&](Index first, Index count) {
      Batch batch(sources_, request, screen, first, count);
      batch.find_cutoffs(scouts);
      for (const auto& block : blocks) batch.add(*block);
      batch.write(sums);
    });
  }

 private:
  static constexpr Index run = QuantisedBlock::capacity;

  /// Some of the sources.
  struct Block {
    VectorXi rows;
    QuantisedBlock points;
    std::array<double, run> log_weights{};
    std::array<float, run> biases;  // log w − (1 − η) |s̃|² / 2

    Block(const Sources& sources, const Screen& screen, VectorXi members)
        : rows(std::move(members)),
          points(screen.block_of(sources.whitened(sources.sample.points(), rows))) {
      for (std::size_t i = 0; i < run; ++i) {
        const auto slot = static_cast<Index>(i);
        log_weights[i] = slot < rows.size()
                             ? std::log(Tile::relative_weight(sources.sample, rows[slot]))
                             : -infinity;
        biases[i] =
            static_cast<float>(log_weights[i] - (1 - Screen::eta) * points.half_squares()[i]);
      }
    }
  };

  /// A run of queries, and their sums so far.
  class Batch {
   public:
    Batch(const Sources& sources, const Request& request, const Screen& screen, Index first,
          Index count)
        : sources_(sources),
          request_(request),
          budget_(sources, request),
          points_(screen.block_of(sources.whitened(request.points, all_rows(count, first)))),
          gradients_(zeros(wants_gradient(request.goal) ? points_.exact(0).size() : 0, count)),
          unit_(static_cast<float>((1 - Screen::eta) *
                                   square(QuantisedBlock::step_for(screen.radius)))),
          slack_(screen.slack(screen.axes.size() > 0 ? screen.axes.cols() : sources.dimension())) {
      for (Index i = 0; i < count; ++i) {
        Query& query = queries_[to_size(i)];
        query.row = first + i;
        query.gradient = column(gradients_, i);
        const Index own = request.own_source(query.row);
        query.own_weight = own < 0 ? 0 : Tile::relative_weight(sources.sample, own);
        budget_.restart(query, request);
      }
    }

    /// Takes each query's first cutoff from sources that are spread over the sample. Otherwise, in
    /// a series whose rows draw nearer one after another, every row would pass.
    void find_cutoffs(const Block& scouts) {
      add(scouts);
      for (Query& query : Span<Query>(queries_.data(), points_.size())) {
        const double cutoff = query.cutoff;
        budget_.restart(query, request_);
        query.cutoff = cutoff;
      }
    }

    void add(const Block& block) {
      for (Index first = 0; first < points_.size(); first += QuantisedBlock::strip) {
        points_.multiply(first, block.points, products_);
        for (Index i = first; i < std::min(first + QuantisedBlock::strip, points_.size()); ++i)
          sift(i, block, &products_[to_size((i - first) * QuantisedBlock::stride)]);
      }
    }

    void write(Sums& sums) const {
      for (Index i = 0; i < points_.size(); ++i) {
        if (keeps_digits(sources_, points_.exact(i))) budget_.write(queries_[to_size(i)], sums);
      }
    }

   private:
    /// Adds each term of the block whose bound passes query i's cutoff, which rises on the way.
    SDKDE_AVX2 void sift(Index i, const Block& block, const std::int32_t* products) {
      Query& query = queries_[to_size(i)];
      const double offset = (1 - Screen::eta) * points_.half_squares()[i] - slack_;
      const auto least = [&] {
        return static_cast<float>(std::clamp(query.cutoff + offset, -1e38, 1e38));
      };
      float limit = least();
      for (Index first = 0; first < run; first += 32) {
        unsigned passed = 0;
        SDKDE_UNROLL
        for (Index k = 0; k < 32; k += 8) {
          Floats::Vector bounds;
          Floats::load(bounds, &block.biases[to_size(first + k)]);
          bounds +=
              unit_ * __builtin_convertvector(
                          *reinterpret_cast<const Integers*>(products + first + k), Floats::Vector);
          passed |= lanes_of(bounds > limit) << k;
        }
        for (; passed != 0; passed &= passed - 1) {
          const Index slot = first + std::countr_zero(passed);
          const Values source = block.points.exact(slot);
          const double log_term =
              block.log_weights[to_size(slot)] - exact_distance2(points_.exact(i), source) / 2;
          if (!(log_term > query.cutoff) || block.rows[slot] == request_.own_source(query.row))
            continue;
          const double term = query.admit(log_term);
          query.sum += term;
          if (!query.gradient.empty())
            add_offset(query.gradient.data(), term, points_.exact(i), source);
          budget_.raise_cutoff(query);
          limit = least();
        }
      }
    }

    const Sources& sources_;
    const Request& request_;
    ErrorBudget budget_;
    QuantisedBlock points_;
    MatrixXd gradients_;
    float unit_;  // of a product, in the bound
    double slack_;
    std::array<Query, run> queries_;
    alignas(cache_line) QuantisedBlock::Products products_;
  };

  const Sources& sources_;
};

#endif

}  // namespace sdkde::detail
