#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include <Eigen/Core>

namespace sdkde {

using Index = Eigen::Index;

/// Bad input. The message names the argument, the place (counted from 0) and the way out.
class InvalidInput : public std::invalid_argument {
 public:
  struct Place {
    std::optional<Index> row{};
    std::optional<Index> column{};
  };

  explicit InvalidInput(const std::string& message) : InvalidInput(message, Place{}) {}
  InvalidInput(const std::string& message, Place place)
      : std::invalid_argument("sdkde: " + message), place_(place) {}

  std::optional<Index> row() const { return place_.row; }
  std::optional<Index> column() const { return place_.column; }

 private:
  Place place_;
};

/// Thrown when the progress callback returns false.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("sdkde: cancelled by the progress callback") {}
};

}  // namespace sdkde
