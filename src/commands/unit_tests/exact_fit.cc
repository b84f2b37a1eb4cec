#include "commands/unit_tests/exact_fit.h"

#include <charconv>
#include <optional>
#include <string>
#include <tuple>

#include "base/text.h"
#include "base/value.h"

namespace weir::commands {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::string_view WithoutTrailingZeros(std::string_view digits) {
  return digits.substr(0, digits.find_last_not_of('0') + 1);
}

std::string_view WithoutLeadingZeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

// Whether it is negative, its significant digits, and the power of ten of the first.
std::optional<std::tuple<bool, std::string, int64_t>> Significance(std::string_view number) {
  if (!IsNumber(number)) return std::nullopt;
  const size_t e = std::min(number.find_first_of("eE"), number.size());
  int exponent = 0;
  if (e < number.size()) {
    const std::string_view power = number.substr(e + (number[e + 1] == '+' ? 2 : 1));
    if (std::from_chars(power.begin(), power.end(), exponent).ec != std::errc())
      return std::nullopt;
  }
  const size_t start = number[0] == '-' || number[0] == '+' ? 1 : 0;
  const std::string_view mantissa = number.substr(start, e - start);
  const std::string digits = ReplaceAll(mantissa, ".", "");
  const std::string_view significant = WithoutLeadingZeros(digits);
  if (significant.empty()) return std::tuple(false, "", 0);
  const auto whole = static_cast<int64_t>(std::min(mantissa.find('.'), mantissa.size()));
  return std::tuple(number[0] == '-', std::string(WithoutTrailingZeros(significant)),
                    exponent + whole - (std::ssize(digits) - std::ssize(significant)));
}

bool IsSameNumber(std::string_view written, std::string_view cast_back) {
  if (IsOneOf(written, "infinity -infinity")) return true;
  const auto wanted = Significance(written);
  return wanted ? wanted == Significance(cast_back) : SameWord(written, cast_back);
}

std::string_view FractionOf(std::string_view time) {
  const std::string_view rest = time.substr(std::min(time.rfind('.'), time.size() - 1) + 1);
  return WithoutTrailingZeros(rest.substr(0, rest.find_first_not_of(kDigits)));
}

// Its numbers and words, without the zeros that say nothing: 2024-01-05T09:00Z is "2024 1 5 9".
std::string PartsOf(std::string_view time) {
  std::vector<std::string> parts;
  for (size_t at = 0; at < time.size();) {
    const size_t end = std::min(time.find_first_not_of(kDigits, at), time.size());
    const std::string_view digits = time.substr(at, end - at);
    if (!digits.empty()) {
      const bool is_fraction = at > 0 && time[at - 1] == '.';
      parts.emplace_back(is_fraction ? WithoutTrailingZeros(digits) : WithoutLeadingZeros(digits));
    } else if (std::string_view("-/:. +TZ").find(time[at]) == std::string_view::npos) {
      parts.push_back(Lower(time.substr(at, 1)));
    }
    at = std::max(end, at + 1);
  }
  return std::string(Trim(Join(parts, " ")));
}

}  // namespace

bool FitsExactly(std::string_view written, std::string_view cast_back, const lang::Type& type) {
  constexpr size_t kMicrosecondDigits = 6;
  if (written == cast_back) return true;
  written = Trim(written);
  const std::string& name = type.name;
  if (name.ends_with("int") || IsOneOf(name, "integer uinteger bignum decimal float double"))
    return IsSameNumber(written, cast_back);
  if (IsOneOf(name, "union variant")) return IsSameNumber(written, cast_back);
  if (name == "interval") return FractionOf(written).size() <= kMicrosecondDigits;
  if (name.ends_with("_with_time_zone") || name == "timestamptz_ns")
    return FractionOf(written) == FractionOf(cast_back);
  if (name == "date" || name.starts_with("time")) return PartsOf(written) == PartsOf(cast_back);
  return true;
}

}  // namespace weir::commands
