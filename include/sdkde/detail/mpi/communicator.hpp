#pragma once

#include <mpi.h>
#include <array>

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "../core/function_ref.hpp"
#include "../core/rows.hpp"
#include "../core/text.hpp"

namespace sdkde::detail {

/// MPI counts in int, so arrays travel in pieces of this many doubles. Tests lower it.
inline Index mpi_piece = Index{1} << 26;

/// A private duplicate of a communicator. An MPI error ends the job, as is MPI's default.
class Communicator {
 public:
  explicit Communicator(MPI_Comm parent) {
    MPI_Comm_dup(parent, &comm_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }

  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  ~Communicator() {
    int finalised = 0;
    MPI_Finalized(&finalised);
    if (finalised == 0) MPI_Comm_free(&comm_);
  }

  MPI_Comm get() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// The rank so many places further round the ring.
  int neighbour(int steps) const { return (rank_ + steps + size_) % size_; }

  /// Runs local work on every rank. If it throws on any, all throw the lowest such rank's error.
  /// Calls may nest: a rank that fails outside an inner one meets the others in the outer one.
  void together(FunctionRef<void()> work) const {
    enum Fault { none, invalid, cancelled, other };
    std::exception_ptr own;
    Fault fault = none;
    std::string message = "an exception of unknown type";
    is_error_shared_ = false;
    try {
      work();
    } catch (const Cancelled&) {
      own = std::current_exception();
      fault = cancelled;

    } catch (const std::exception& error) {
      own = std::current_exception();
      fault = dynamic_cast<const std::invalid_argument*>(&error) ? invalid : other;
      message = error.what();
    } catch (...) {
      own = std::current_exception();
      fault = other;
    }
    if (own && is_error_shared_) std::rethrow_exception(own);
    int first = fault == none ? size_ : rank_;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm_);
    if (first == size_) return;

    is_error_shared_ = true;
    std::array<int, 2> head{fault, static_cast<int>(message.size())};
    MPI_Bcast(head.data(), 2, MPI_INT, first, comm_);
    message.resize(to_size(head[1]));
    MPI_Bcast(message.data(), head[1], MPI_CHAR, first, comm_);
    if (head[0] == cancelled) throw Cancelled();
    if (message.starts_with("sdkde: ")) message.erase(0, 7);
    if (head[0] == invalid) refuse({"on rank ", first, ", ", message});
    if (rank_ == first) std::rethrow_exception(own);
    throw std::runtime_error(text({"sdkde: on rank ", first, ", ", message}));
  }

  /// Each rank's value.
  VectorXd gather(double value) const {
    VectorXd all(size_);
    MPI_Allgather(&value, 1, MPI_DOUBLE, all.data(), 1, MPI_DOUBLE, comm_);
    return all;
  }

  void broadcast(Span<double> values, int from) const {
    in_pieces(values.size(), [&](Index first, int size) {
      MPI_Bcast(&values[first], size, MPI_DOUBLE, from, comm_);
    });
  }

  void add_up(Span<double> values) const {
    in_pieces(values.size(), [&](Index first, int size) {
      MPI_Allreduce(MPI_IN_PLACE, &values[first], size, MPI_DOUBLE, MPI_SUM, comm_);
    });
  }

  static void in_pieces(Index count, FunctionRef<void(Index, int)> move) {
    for (Index first = 0; first < count; first += mpi_piece)
      move(first, static_cast<int>(std::min(mpi_piece, count - first)));
  }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  mutable bool is_error_shared_ = false;  // every rank is throwing the same error
};

/// Matrices in flight. They must outlive it, and it waits for them when it ends.
class Transfers {
 public:
  explicit Transfers(const Communicator& world) : world_(world) {}
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers() {
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  }

  void swap(const MatrixXd& out, int to, MatrixXd& in, int from) {
    Communicator::in_pieces(in.size(), [&](Index first, int size) {
      MPI_Irecv(in.data() + first, size, MPI_DOUBLE, from, 0, world_.get(),
                &requests_.emplace_back());
    });
    Communicator::in_pieces(out.size(), [&](Index first, int size) {
      MPI_Isend(out.data() + first, size, MPI_DOUBLE, to, 0, world_.get(),
                &requests_.emplace_back());
    });
  }

  /// Many MPIs move data only during a call, so a long sum calls this now and then.
  void advance() {
    int done = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
  }

 private:
  const Communicator& world_;
  std::vector<MPI_Request> requests_;
};

}  // namespace sdkde::detail
