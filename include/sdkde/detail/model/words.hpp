// Streams of little-endian 64-bit words, with a running checksum.
#pragma once

#include <bit>
#include <cstdint>
#include <istream>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "../core/input.hpp"

namespace sdkde::detail {

/// FNV-1a on whole words, with a rotation that carries high bits down. Each step is one-to-one, so
/// no change to a single word goes unseen.
class Checksum {
 public:
  void add(std::uint64_t word) { value_ = std::rotl((value_ ^ word) * 0x100000001b3, 29); }
  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0xcbf29ce484222325;
};

class WordWriter {
 public:
  explicit WordWriter(std::ostream& stream) : stream_(stream) {}

  void word(std::uint64_t value) {
    checksum_.add(value);
    std::array<char, 8> bytes;
    for (std::size_t i = 0; i < 8; ++i) bytes[i] = static_cast<char>(value >> (8 * i));
    pending_.append(bytes.data(), 8);
    if (pending_.size() >= 1 << 16) flush();
  }

  void count(Index value) { word(static_cast<std::uint64_t>(value)); }
  void number(double value) { word(std::bit_cast<std::uint64_t>(value)); }

  void flag(bool value) { word(value ? 1 : 0); }
  void numbers(Points values) {
    for (Index j = 0; j < values.cols(); ++j) {
      for (const double value : values.col(j)) number(value);
    }
  }

  /// The checksum of everything before it.
  void seal() {
    word(checksum_.value());
    flush();
    if (!stream_.flush()) throw std::ios_base::failure("sdkde: `stream` could not be written to");
  }

 private:
  void flush() {
    stream_.write(pending_.data(), std::ssize(pending_));
    pending_.clear();
  }

  std::ostream& stream_;
  Checksum checksum_;
  std::string pending_;
};

/// Reads no byte beyond those asked for, and allocates only for what has really arrived.
class WordReader {
 public:
  explicit WordReader(std::istream& stream) : stream_(stream) {}

  [[noreturn]] static void refuse(std::string_view fault) { detail::refuse({"`stream` ", fault}); }

  static void require(bool holds, std::string_view fault) {
    if (!holds) refuse(text({"is damaged: ", fault, "; save it again"}));
  }

  std::uint64_t word() {
    std::uint64_t value = 0;
    read({&value, 1});
    return value;
  }

  Index count(Index most) {
    const std::uint64_t value = word();
    if (value > static_cast<std::uint64_t>(most))
      refuse(text(
          {"is damaged: it has ", value, " where at most ", most, " can stand; save it again"}));
    return static_cast<Index>(value);
  }

  bool flag() { return count(1) == 1; }
  double number() { return std::bit_cast<double>(word()); }

  MatrixXd numbers(Index rows, Index columns) {
    std::vector<std::uint64_t> words;
    while (std::ssize(words) < rows * columns) {
      const auto more = to_size(std::min<Index>(rows * columns - std::ssize(words), 8192));
      words.resize(words.size() + more);
      read({&words[words.size() - more], static_cast<Index>(more)});
    }
    MatrixXd values(rows, columns);
    std::transform(words.begin(), words.end(), values.data(),
                   [](std::uint64_t word) { return std::bit_cast<double>(word); });
    return values;
  }

  void check_seal() {
    const std::uint64_t expected = checksum_.value();
    if (word() != expected)
      refuse("is damaged: its checksum is wrong; save it again, and open files as binary");
  }

 private:
  void read(Span<std::uint64_t> words) {
    try {
      stream_.read(reinterpret_cast<char*>(words.data()), 8 * words.size());
    } catch (...) {  // a stream may be set to throw on failure, which is refused below as any other
      if (stream_) throw;
    }
    if (!stream_) {
      refuse("ends too soon or cannot be read; pass a whole saved estimate, opened as binary");
    }
    for (std::uint64_t& word : words) {
      const auto bytes = std::bit_cast<std::array<unsigned char, 8>>(word);
      word = 0;
      for (std::size_t i = 0; i < 8; ++i) word |= std::uint64_t{bytes[i]} << (8 * i);
      checksum_.add(word);
    }
  }

  std::istream& stream_;
  Checksum checksum_;
};

}  // namespace sdkde::detail
