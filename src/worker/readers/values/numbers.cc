#include "worker/readers/values/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "base/text.h"

namespace weir::worker {
namespace {

constexpr int kDigitsOfAnyDouble = 15;

std::string_view TakeDigits(std::string_view& text) {
  const auto count = static_cast<size_t>(std::ranges::find_if_not(text, IsDigit) - text.begin());
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

size_t GroupSeparatorLength(std::string_view text, char mark) {
  if (text.empty() || text[0] == mark) return 0;
  if (text[0] == '.' || text[0] == ',' || text[0] == ' ' || text[0] == '\'') return 1;
  return text.starts_with("\u00A0")                            ? 2
         : text.starts_with("\u202F") || text.starts_with("’") ? 3
                                                               : 0;
}

// The groups of digits that follow the `first`. False when they are not thousands.
bool TakeGroups(std::string_view& text, std::string_view first, char mark, NumberShape& shape) {
  size_t last = 3;
  while (const size_t separator = GroupSeparatorLength(text, mark)) {
    const bool may_be_lakhs = text[0] == ',' && first.size() <= 2 && (!shape.grouped || last == 2);
    shape.grouped = true;
    shape.grouped_by_space |= text[0] == ' ';
    text.remove_prefix(separator);
    last = TakeDigits(text).size();
    if (first.empty() || first.size() > 3 || first[0] == '0') return false;
    if (last != 3 && !(last == 2 && may_be_lakhs)) return false;
    shape.whole_digits += static_cast<int>(last);
  }
  return last == 3;
}

template <class Floating>
bool Survives(std::string_view number) {
  const size_t exponent = std::min(number.find_first_of("eE"), number.size());
  std::string digits;
  std::ranges::copy_if(number.substr(0, exponent), std::back_inserter(digits), IsDigit);
  digits.erase(0, digits.find_first_not_of('0'));
  digits.erase(digits.find_last_not_of('0') + 1);
  Floating value = 0;
  if (std::from_chars(number.begin(), number.end(), value).ec != std::errc()) return false;
  if (digits.empty()) return true;
  std::array<char, 64> printed{};
  const auto [end, error] =
      std::to_chars(printed.begin(), printed.end(), value, std::chars_format::scientific,
                    static_cast<int>(digits.size()) - 1);
  if (error != std::errc()) return false;
  std::string again;
  std::copy_if(printed.begin(), std::find(printed.begin(), end, 'e'), std::back_inserter(again),
               IsDigit);
  return again == digits;
}

// Settles the two limits, which only long numbers can pass.
void CheckLimits(std::string_view text, char mark, NumberShape& shape) {
  std::string plain;
  for (const char c : text) {
    if (c == mark) plain += '.';
    if (IsDigit(c) || c == 'e' || c == 'E' || (c == '-' && !plain.empty())) plain += c;
  }
  int64_t whole = 0;
  shape.beyond_bigint =
      std::from_chars(plain.data(), plain.data() + plain.size(), whole).ec != std::errc();
  shape.beyond_double = !Survives<double>(plain);
}

std::optional<int> TakeExponent(std::string_view& text) {
  text.remove_prefix(1);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view digits = TakeDigits(text);
  if (digits.empty() || digits.size() > 3) return std::nullopt;
  return (negative ? -1 : 1) * std::stoi(std::string(digits));
}

}  // namespace

void NumberShape::Add(const NumberShape& other) {
  whole_digits = std::max(whole_digits, other.whole_digits);
  scale = std::max(scale, other.scale);
  needed_scale = std::max(needed_scale, other.needed_scale);
  has_mark |= other.has_mark;
  grouped |= other.grouped;
  grouped_by_space |= other.grouped_by_space;
  has_exponent |= other.has_exponent;
  is_code |= other.is_code;
  beyond_bigint |= other.beyond_bigint;
  beyond_double |= other.beyond_double;
}

std::optional<NumberShape> ReadNumber(std::string_view text, char mark) {
  constexpr int kShortestPhoneNumber = 7;
  NumberShape shape;
  std::string_view rest = text;
  if (rest.starts_with('-') || rest.starts_with('+')) rest.remove_prefix(1);
  const std::string_view first = TakeDigits(rest);
  shape.whole_digits = static_cast<int>(first.size());
  if (!TakeGroups(rest, first, mark, shape)) return std::nullopt;
  if (rest.starts_with(mark)) {
    rest.remove_prefix(1);
    const std::string_view fraction = TakeDigits(rest);
    if (fraction.empty()) return std::nullopt;
    shape.has_mark = true;
    shape.scale = static_cast<int>(fraction.size());
    shape.needed_scale = static_cast<int>(fraction.find_last_not_of('0') + 1);
  } else if (first.empty()) {
    return std::nullopt;
  }
  const bool is_long = shape.whole_digits + shape.scale > kDigitsOfAnyDouble;
  if (rest.starts_with('e') || rest.starts_with('E')) {
    const std::optional<int> exponent = TakeExponent(rest);
    if (!exponent) return std::nullopt;
    shape.has_exponent = true;
    shape.whole_digits = std::max(0, shape.whole_digits + *exponent);
    shape.scale = std::max(0, shape.scale - *exponent);
    shape.needed_scale = std::max(0, shape.needed_scale - *exponent);
  }
  if (!rest.empty()) return std::nullopt;
  shape.is_code = (first.size() > 1 && first[0] == '0') ||
                  (text[0] == '+' && !shape.has_mark && shape.whole_digits >= kShortestPhoneNumber);
  if (is_long || shape.has_exponent) CheckLimits(text, mark, shape);
  return shape;
}

bool SurvivesFloat(std::string_view number) {
  return Survives<float>(number);
}

}  // namespace weir::worker
