// A text file as lines.
#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace estimate {

/// Lines end in LF, CRLF or CR, and come with the first character of their end.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path);

  /// Empty at the end of the file. Valid until the next call.
  std::string_view next();

  /// Up to `count` of the lines that `next` will give. A pipe could not be read twice.
  std::vector<std::string> peek(std::size_t count);

  /// The line that `next` gave last, from 1.
  std::size_t number() const { return number_; }

  const std::string& name() const { return name_; }

 private:
  bool read_block();
  std::string_view take_line(std::size_t& position);

  std::string name_;
  std::ifstream file_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t number_ = 0;
};

}  // namespace estimate
