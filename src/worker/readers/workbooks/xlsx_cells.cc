#include "worker/readers/workbooks/xlsx_cells.h"

#include <fmt/compile.h>
#include <utf8cpp/utf8.h>

#include <charconv>
#include <chrono>
#include <cmath>

#include "base/text.h"
#include "worker/readers/values/dates.h"
#include "worker/readers/values/numbers.h"
#include "worker/readers/values/plain_values.h"

namespace weir::worker {
namespace {

using FormatKind = NumberFormat::Kind;

constexpr int64_t kMillisecondsPerDay = 86'400'000;

std::string ShowTime(int64_t milliseconds) {
  const int64_t seconds = milliseconds / 1000;
  return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60) +
         (milliseconds % 1000 == 0 ? "" : fmt::format(".{:03}", milliseconds % 1000));
}

std::string ShowDay(std::chrono::year_month_day date) {
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}"), static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string ShowDate(int64_t milliseconds, bool since_1904) {
  using std::chrono::sys_days, std::chrono::year;
  constexpr int64_t kLeapDayThatWasNot = 60;  // The 1900 system counts 29 February 1900.
  const int64_t serial = milliseconds / kMillisecondsPerDay;
  const sys_days start =
      since_1904 ? year(1904) / 1 / 1 : year(1899) / 12 / (serial < kLeapDayThatWasNot ? 31 : 30);
  const std::chrono::year_month_day date = start + std::chrono::days(serial);
  const std::string day =
      !since_1904 && serial == kLeapDayThatWasNot ? "1900-02-29" : ShowDay(date);
  const int64_t time = milliseconds % kMillisecondsPerDay;
  return time == 0 ? day : day + " " + ShowTime(time);
}

constexpr char kZeroPlace = '\1';
constexpr char kDigitPlace = '\2';

bool IsPlace(char c) {
  return c == kZeroPlace || c == kDigitPlace;
}

// The last section of a format that lays digits out as a code; empty for any other format.
std::string CodeMask(std::string_view code) {
  std::string mask;
  for (size_t i = 0; i < code.size(); ++i) {
    const char c = code[i];
    if (c == ';' && !code.starts_with("[<")) break;
    if (c == ';') {
      mask.clear();  // A telephone number has a shorter form first.
    } else if (c == '"' || c == '[') {
      const size_t end = std::min(code.find(c == '"' ? '"' : ']', i + 1), code.size());
      if (c == '"') mask += code.substr(i + 1, end - i - 1);
      i = end;
    } else if (c == '\\' || c == '_' || c == '*') {
      if (++i < code.size() && c == '\\') mask += code[i];
    } else if (std::isalpha(static_cast<unsigned char>(c)) != 0 ||
               std::string_view(".,%?@").find(c) != std::string_view::npos) {
      return {};
    } else {
      mask += c == '0' ? kZeroPlace : c == '#' ? kDigitPlace : c;
    }
  }
  const size_t first = mask.find_first_of("\1\2");
  if (first == std::string::npos) return {};
  const std::string_view places =
      std::string_view(mask).substr(first, mask.find_last_of("\1\2") + 1 - first);
  const bool is_padded = places.size() > 1 && places[0] == kZeroPlace;
  return is_padded || places.find('-') != std::string_view::npos ? mask : "";
}

// Digits fill the places from the right, and the first place takes all that are left.
std::string ShowCode(std::string_view digits, const std::string& mask) {
  std::string shown;
  const size_t first = mask.find_first_of("\1\2");
  for (size_t i = mask.size(); i-- > 0;) {
    const size_t taken = !IsPlace(mask[i]) ? 0
                         : i == first      ? digits.size()
                                           : std::min<size_t>(digits.size(), 1);
    shown.insert(0, digits.substr(digits.size() - taken));
    digits.remove_suffix(taken);
    if (taken == 0 && mask[i] != kDigitPlace) shown.insert(0, 1, IsPlace(mask[i]) ? '0' : mask[i]);
  }
  // A short telephone number leaves the brackets of its area empty.
  return std::string(Trim(shown.starts_with("()") ? shown.substr(2) : shown));
}

// PT24H0M0S or P1DT2H, in milliseconds.
std::optional<int64_t> ReadDuration(std::string_view text) {
  if (!text.starts_with('P')) return std::nullopt;
  double seconds = 0;
  bool in_time = false;
  for (text.remove_prefix(1); !text.empty(); text.remove_prefix(1)) {
    if (text[0] == 'T') {
      in_time = true;
      continue;
    }
    double count = 0;
    const char* end =
        std::from_chars(text.begin(), text.end(), count, std::chars_format::fixed).ptr;
    if (end == text.begin() || end == text.end() || !(count >= 0 && count < 1e9))
      return std::nullopt;
    text = {end, text.end()};
    const size_t unit = std::string_view(in_time ? " HMS" : "D").find(text[0]);
    if (unit == std::string_view::npos && count > 0) return std::nullopt;
    seconds += count * (unit == 0 ? 86'400 : unit == 1 ? 3600 : unit == 2 ? 60 : 1);
  }
  return std::llround(seconds * 1000);
}

}  // namespace

std::optional<CellRange> ReadCellRange(std::string_view text) {
  const std::vector<std::string> ends = Split(text, ':');
  const std::optional<CellPosition> first = ReadCellPosition(Trim(ends.front()));
  const std::optional<CellPosition> last = ReadCellPosition(ends.size() == 2 ? Trim(ends[1]) : "");
  if (!first || !last || ends.size() > 2) return std::nullopt;
  CellRange range{{std::max(first->column, 1U), std::max(first->row, 1U)}};
  if (last->column != 0) range.last.column = last->column;
  if (last->row != 0) range.last.row = last->row;
  if (range.first.column > range.last.column || range.first.row > range.last.row)
    return std::nullopt;
  return range;
}

std::optional<CellPosition> ReadCellPosition(std::string_view text) {
  CellPosition position;
  for (const char c : text) {
    const char upper = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    if (upper >= 'A' && upper <= 'Z' && position.row == 0) {
      position.column = position.column * 26 + static_cast<uint32_t>(upper - 'A' + 1);
    } else if (c >= '0' && c <= '9') {
      position.row = position.row * 10 + static_cast<uint32_t>(c - '0');
    } else if (c != '$') {
      return std::nullopt;
    }
    if (position.column > kSheetColumns || position.row > kSheetRows) return std::nullopt;
  }
  return position;
}

NumberFormat BuiltInFormat(int id) {
  const auto within = [&](int first, int last) { return id >= first && id <= last; };
  if (within(18, 21) || within(45, 47) || within(32, 33)) return {FormatKind::kTime};
  // From 27 on they are East Asian dates.
  return {within(14, 22) || within(27, 36) || within(50, 58) ? FormatKind::kDate
                                                             : FormatKind::kNumber};
}

NumberFormat CustomFormat(std::string_view code) {
  if (std::string mask = CodeMask(code); !mask.empty()) return {FormatKind::kCode, std::move(mask)};
  std::string letters;  // Without literal text, colours and locales.
  for (size_t i = 0; i < code.size() && code[i] != ';'; ++i) {
    if (code[i] == '"' || code[i] == '[') {
      const size_t end = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
      if (code[i] == '[' && IsOneOf(code.substr(i + 1, end - i - 1), "h hh m mm s ss"))
        return {FormatKind::kTime};
      i = end;
    } else if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
      ++i;
    } else {
      letters += code[i];
    }
  }
  const auto has = [lower = Lower(letters)](const char* any) {
    return lower.find_first_of(any) != std::string::npos;
  };
  if (has("yd") || (has("m") && !has("hs"))) return {FormatKind::kDate};
  return {has("hs") ? FormatKind::kTime : FormatKind::kNumber};
}

FileCell ShowNumber(std::string_view written, const NumberFormat& format, bool since_1904) {
  constexpr double kAfterYear9999 = 2'958'466;
  // Most numbers are written in their shortest spelling already.
  if (PlainValues plain; format.kind == FormatKind::kNumber &&
                         plain.Add(PlainValues::Kind::kNumber, written) &&
                         plain.needed_scale == plain.longest_scale) {
    return {std::string(written), FileCell::Mark::kNumber};
  }
  double value = 0;
  if (std::from_chars(written.begin(), written.end(), value).ptr != written.end())
    return {std::string(written)};
  if ((format.kind == FormatKind::kDate || format.kind == FormatKind::kTime) && value >= 0 &&
      value < kAfterYear9999) {
    const int64_t milliseconds = std::llround(value * kMillisecondsPerDay);
    // A time format can hide a date, which is part of the value all the same.
    constexpr double kLongestDuration = 3650;
    const bool is_time =
        format.kind == FormatKind::kTime ? value < kLongestDuration : value < 1 && !since_1904;
    return {is_time ? ShowTime(milliseconds) : ShowDate(milliseconds, since_1904)};
  }
  const bool is_whole = written.find_first_not_of("-0123456789") == std::string_view::npos;
  // Excel writes 1234.56 as 1234.5599999999999; the shortest spelling is the same number.
  std::string text = is_whole ? std::string(written) : fmt::format("{}", value);
  if (format.kind == FormatKind::kCode && std::ranges::all_of(text, IsDigit))
    return {ShowCode(text, format.mask), FileCell::Mark::kText};
  return {std::move(text), FileCell::Mark::kNumber};
}

// Its writer turns a serial number into text, with all of that number's binary noise.
std::string ShowIsoTime(std::string_view written, const NumberFormat& format) {
  using std::chrono::sys_days, std::chrono::year;
  constexpr size_t kLongestTime = 32;
  if (const std::optional<int64_t> duration = ReadDuration(written)) return ShowTime(*duration);
  written = written.substr(0, written.find('Z'));
  const size_t start = written.starts_with('T') ? 1 : 0;
  const std::optional<DateShape> shape = ReadDate(written.substr(start, kLongestTime));
  if (!shape || !shape->zone.empty()) return std::string(written);
  const int64_t time = int64_t{shape->seconds} * 1000 +
                       std::llround(std::stod("0." + std::string(shape->fraction)) * 1000);
  if (!shape->has_date) return ShowTime(time);
  const sys_days day = sys_days(year(shape->year) / shape->month / shape->day);
  const int64_t serial = (day - sys_days(year(1899) / 12 / 30)).count();
  if ((serial == 0 || serial == 1) && format.kind == FormatKind::kTime) return ShowTime(time);
  const std::chrono::year_month_day date = day + std::chrono::days(time / kMillisecondsPerDay);
  return ShowDay(date) +
         (time % kMillisecondsPerDay == 0 ? "" : " " + ShowTime(time % kMillisecondsPerDay));
}

std::string UnescapeCellText(std::string_view text) {
  constexpr size_t kLength = 7;
  std::string plain;
  for (size_t at = text.find("_x"); at != std::string_view::npos; at = text.find("_x")) {
    const std::string_view escape = text.substr(at, kLength);
    uint32_t code = 0;
    const bool valid = escape.size() == kLength && escape.back() == '_' &&
                       std::from_chars(&escape[2], &escape[6], code, 16).ptr == &escape[6] &&
                       (code < 0xD800 || code > 0xDFFF);
    plain += text.substr(0, valid ? at : at + 1);
    if (valid) utf8::append(code, std::back_inserter(plain));
    text.remove_prefix(at + (valid ? kLength : 1));
  }
  return plain.append(text);
}

}  // namespace weir::worker
