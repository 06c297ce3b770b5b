#include "line_reader.hpp"

#include <cerrno>
#include <cstring>

#include "error.hpp"

namespace estimate {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::size_t block_size = 1 << 16;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

}  // namespace

LineReader::LineReader(const std::filesystem::path& path)
    : name_(path.string()), file_(path, std::ios::binary) {
  if (!file_) throw Error(fmt::format("cannot read {}: {}", name_, std::strerror(errno)));
  if (std::filesystem::is_directory(path)) throw Error(name_ + " is a folder, not a CSV file");
  read_block();
  if (buffer_.starts_with(byte_order_mark)) position_ = byte_order_mark.size();
}

std::string_view LineReader::next() {
  if (position_ >= block_size && 2 * position_ >= buffer_.size()) {
    buffer_.erase(0, position_);
    position_ = 0;
  }
  ++number_;
  return take_line(position_);
}

std::vector<std::string> LineReader::peek(std::size_t count) {
  std::vector<std::string> lines;
  for (std::size_t position = position_; lines.size() < count;) {
    const std::string_view line = take_line(position);
    if (line.empty()) break;
    lines.emplace_back(line);
  }
  return lines;
}

bool LineReader::read_block() {
  const std::size_t start = buffer_.size();
  buffer_.resize(start + block_size);
  file_.read(&buffer_[start], block_size);
  if (file_.bad()) throw Error(fmt::format("cannot read {}: {}", name_, std::strerror(errno)));
  buffer_.resize(start + static_cast<std::size_t>(file_.gcount()));
  if (buffer_.find('\0', start) != std::string::npos) {
    throw Error(name_ + " is not UTF-8 text (UTF-16, a workbook or an archive?). " +
                "Save it as \"CSV UTF-8\".");
  }
  return buffer_.size() > start;
}

std::string_view LineReader::take_line(std::size_t& position) {
  const auto has = [this](std::size_t i) { return i < buffer_.size() || read_block(); };
  const std::size_t start = position;
  if (!has(start)) return {};
  std::size_t end = start;
  while (has(end) && !is_line_end(buffer_[end])) ++end;
  if (end == buffer_.size()) buffer_ += '\n';
  position = end + 1;
  if (buffer_[end] == '\r' && has(position) && buffer_[position] == '\n') ++position;
  return {&buffer_[start], end + 1 - start};
}

}  // namespace estimate
