// How the programs and the scripts hand data to one another.
#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <fstream>
#include <string>

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Writes `folder/name.f64`: raw doubles, row after row.
inline void save_array(const std::filesystem::path& folder, const std::string& name,
                       const RowMajorMatrix& rows) {
  std::filesystem::create_directories(folder);
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(folder / (name + ".f64"), std::ios::binary);
  file.write(reinterpret_cast<const char*>(rows.data()),
             rows.size() * Eigen::Index{sizeof(double)});
  file.close();
}

/// Reads n rows of d from such a file.
inline Eigen::MatrixXd load_array(const std::filesystem::path& folder, const std::string& name,
                                  Eigen::Index n, Eigen::Index d) {
  RowMajorMatrix rows(n, d);
  std::ifstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(folder / (name + ".f64"), std::ios::binary);
  file.read(reinterpret_cast<char*>(rows.data()), rows.size() * Eigen::Index{sizeof(double)});
  return rows;
}
