// native_benchmark JOB FILE DIMENSION: one of compare.py's large jobs, in C++ alone. FILE holds the
// sample as doubles, column by column. For each line of input it does the job once, and prints the
// seconds that it took and the sum of its result.
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <sdkde/sdkde.hpp>
#include <string>

namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

VectorXd on_grid(const MatrixXd& x) {
  const sdkde::SDKDE<> kde(x);
  return kde.pdf(kde.grid(512));
}

VectorXd at_sample(const MatrixXd& x) { return sdkde::SDKDE<>(x).log_pdf(x); }

VectorXd plain(const MatrixXd& x) { return sdkde::KDE<>(x, sdkde::Scott{}).pdf(x.topRows(10'000)); }

VectorXd empirical(const MatrixXd& x) {
  return sdkde::SDKDE(x, sdkde::Scott{}, sdkde::EmpiricalScore{}).log_pdf(x);
}

MatrixXd read_sample(const char* path, Eigen::Index dimension) {
  const auto bytes = static_cast<std::streamsize>(std::filesystem::file_size(path));
  MatrixXd x(bytes / std::streamsize{sizeof(double)} / dimension, dimension);
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(x.data()), bytes);
  return x;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, VectorXd (*)(const MatrixXd&)> jobs{
      {"on_grid", on_grid}, {"at_sample", at_sample}, {"plain", plain}, {"empirical", empirical}};
  if (argc != 4 || !jobs.contains(argv[1])) {
    std::cerr << "usage: native_benchmark on_grid|at_sample|plain|empirical FILE DIMENSION\n";
    return 2;
  }
  const MatrixXd x = read_sample(argv[2], std::stol(argv[3]));
  for (std::string line; std::getline(std::cin, line);) {
    const auto start = std::chrono::steady_clock::now();
    const VectorXd result = jobs.at(argv[1])(x);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    std::cout << std::setprecision(17) << spent.count() << ' ' << result.sum() << std::endl;
  }
}
