#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include <Eigen/Core>

namespace sdkde {

/// The signed type of sizes, rows and columns.
using Index = Eigen::Index;

/// Bad input. The message names the argument, the place (counted from 0) and the remedy.
class InvalidInput : public std::invalid_argument {
 public:
  /// Where in the input the fault is, as far as that is known.
  struct Place {
    std::optional<Index> row{};     ///< counted from 0
    std::optional<Index> column{};  ///< counted from 0
  };

  /// A fault that has no place.
  explicit InvalidInput(const std::string& message) : InvalidInput(message, Place{}) {}
  /// A fault at a row, a column or both.
  InvalidInput(const std::string& message, Place place)
      : std::invalid_argument("sdkde: " + message), place_(place) {}

  /// The row at fault, if there is one.
  std::optional<Index> row() const { return place_.row; }
  /// The column at fault, if there is one.
  std::optional<Index> column() const { return place_.column; }

 private:
  Place place_;
};

/// Thrown when the progress callback returns false.
class Cancelled : public std::runtime_error {
 public:
  /// Its message is always the same.
  Cancelled() : std::runtime_error("sdkde: cancelled by the progress callback") {}
};

}  // namespace sdkde
