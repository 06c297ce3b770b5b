// Reads the tables that export.R saves.
#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "../arrays.hpp"

struct RealTable {
  std::string name;
  Eigen::MatrixXd rows;
};

inline std::vector<RealTable> load_tables(const std::filesystem::path& folder) {
  std::ifstream index(folder / "tables.tsv");
  std::vector<RealTable> tables;
  std::string skipped;  // the header, or the rest of a line
  std::string name;
  Eigen::Index d = 0;
  Eigen::Index n = 0;
  while (std::getline(index, skipped) && index >> name >> d >> n)
    tables.push_back({name, load_array(folder / name, "rows", n, d)});
  if (tables.empty()) throw std::runtime_error("no tables are listed in " + folder.string());
  return tables;
}
