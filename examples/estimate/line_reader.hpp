// A text file, or standard input if its name is "-", as lines.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <deque>
#include <memory>

#include "error.hpp"

namespace estimate {

/// Each line comes with an LF, whether it ended in LF, CRLF, CR or nothing.
class LineReader {
 public:
  explicit LineReader(const std::string& path)
      : name(path == "-" ? "standard input" : path),
        file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb"), std::fclose) {
    if (!file_) fail("cannot read {}: {}", name, std::strerror(errno));
    if (!peek(1).empty() && ahead_[0].starts_with("\uFEFF")) ahead_[0].erase(0, 3);
  }

  bool next(std::string& line) {
    ++number_;
    if (ahead_.empty()) return read(line);
    line = std::move(ahead_.front());
    ahead_.pop_front();
    return true;
  }

  /// The next `count` lines or more, if there are that many. A pipe could not be read twice.
  const std::deque<std::string>& peek(std::size_t count) {
    for (std::string line; ahead_.size() < count && read(line);) ahead_.push_back(line);
    return ahead_;
  }

  /// The line that `next` gave last, from 1.
  std::size_t number() const { return number_; }

  const std::string name;

 private:
  bool read(std::string& line) {
    std::FILE* const file = file_.get();
    line.clear();
    int c = 0;
    while ((c = getc_unlocked(file)) > 0 && c != '\n' && c != '\r') line += static_cast<char>(c);
    if (c == '\r' && (c = getc_unlocked(file)) != '\n') std::ungetc(std::exchange(c, '\r'), file);
    if (c == 0) fail("{} is not UTF-8 text (UTF-16 or a workbook?). Save it as CSV UTF-8.", name);
    if (c == EOF && std::ferror(file)) fail("cannot read {}: {}", name, std::strerror(errno));
    line += '\n';
    return c != EOF || line.size() > 1;
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::deque<std::string> ahead_;
  std::size_t number_ = 0;
};

}  // namespace estimate
