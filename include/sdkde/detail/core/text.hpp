// Messages, from words and numbers.
#pragma once

#include <algorithm>
#include <concepts>
#include <initializer_list>
#include <ostream>
#include <sstream>
#include <string>
#include <string_view>

#include "../../errors.hpp"

namespace sdkde::detail {

/// A piece of a message. A list of these costs far less code at each call than a stream would.
class Word {
 public:
  Word(const char* letters) : letters_(letters) {}
  Word(std::string_view letters) : letters_(letters) {}
  Word(const std::string& letters) : letters_(letters) {}
  Word(double number) : number_(number), kind_(Kind::real) {}
  template <std::integral I>
  Word(I number) : number_(static_cast<double>(number)), kind_(Kind::whole) {}

  void write(std::ostream& stream) const {
    if (kind_ == Kind::letters) stream << letters_;
    if (kind_ == Kind::real) stream << number_;
    if (kind_ == Kind::whole) stream << static_cast<long long>(std::min(number_, 9e18));
  }

 private:
  enum class Kind { letters, real, whole };
  std::string_view letters_;
  double number_ = 0;
  Kind kind_ = Kind::letters;
};

inline std::string text(std::initializer_list<Word> words) {
  std::ostringstream stream;
  for (const Word& word : words) word.write(stream);
  return stream.str();
}

[[noreturn]] inline void refuse(std::initializer_list<Word> words, InvalidInput::Place place = {}) {
  throw InvalidInput(text(words), place);
}

}  // namespace sdkde::detail
