#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

// CMake gives the full path. Without it, the examples are run from the root of the repository.
#ifndef SDKDE_DATA_DIR
#define SDKDE_DATA_DIR "examples/data"
#endif

namespace support {

/// A CSV file that has one line of names, and then nothing but numbers and commas.
inline Eigen::MatrixXd read_csv(const std::string& path) {
  std::ifstream file(path);
  std::string names;
  std::getline(file, names);
  const Eigen::Index columns = 1 + std::count(names.begin(), names.end(), ',');
  std::vector<double> values;
  for (double value = 0; file >> value; file.ignore()) values.push_back(value);
  if (!file.eof() || values.empty() || std::ssize(values) % columns != 0)
    throw std::runtime_error("cannot read " + path);
  return Eigen::MatrixXd::Map(values.data(), columns, std::ssize(values) / columns).transpose();
}

}  // namespace support
