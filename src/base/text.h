#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

// Case folding is ASCII only, as it is for DuckDB's identifiers.
std::string Lower(std::string_view text);
std::string Upper(std::string_view text);
bool SameWord(std::string_view a, std::string_view b);

std::string_view Trim(std::string_view text);
std::vector<std::string> Split(std::string_view text, char separator);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);
std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to);

// Whether `word` is among the space-separated `words`.
bool IsOneOf(std::string_view word, std::string_view words);

template <class Range, class Item>
bool Contains(const Range& range, const Item& item) {
  return std::find(range.begin(), range.end(), item) != range.end();
}

constexpr bool IsDigit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool IsAscii(char c) {
  return static_cast<unsigned char>(c) < 0x80;
}
bool IsAscii(std::string_view text);

// Letters, digits and underscores, not starting with a digit.
bool IsIdentifier(std::string_view text);

size_t CountCharacters(std::string_view utf8);
// The first `count` characters.
std::string_view Head(std::string_view utf8, size_t count);

// "12,000".
std::string WithSeparators(uint64_t count);
// "1 row", "12,000 rows".
std::string Counted(uint64_t count, std::string_view noun);

// A hint that names the candidate nearest to a misspelt `name`, or lists them when none is near.
std::string Suggest(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace weir
