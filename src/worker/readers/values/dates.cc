#include "worker/readers/values/dates.h"

#include <fmt/core.h>

#include <array>
#include <chrono>

#include "base/text.h"
#include "worker/readers/values/numbers.h"

namespace weir::worker {
namespace {

constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr int kSecondsPerDay = 86'400;

bool IsRealDate(int year, int month, int day) {
  return year >= 1 && month >= 1 && day >= 1 && (std::chrono::year(year) / month / day).ok();
}

// Consumes a date piece by piece.
class DateScanner {
 public:
  DateScanner(std::string_view text, size_t year_digits) : rest_(text), year_digits_(year_digits) {}

  std::optional<DateShape> Scan() {
    const size_t colon = rest_.substr(0, 3).find(':');
    const bool time_only = colon != std::string_view::npos && rest_.substr(colon).find(':', 1) == 3;
    shape_.has_date = !time_only;
    if (time_only ? !ScanTime() : !ScanDate()) return std::nullopt;
    if (!time_only && !rest_.empty() && !(Take(shape_.is_iso ? " T" : " ") != 0 && ScanTime())) {
      return std::nullopt;
    }
    if (!rest_.empty() || (time_only && !shape_.zone.empty())) return std::nullopt;
    return shape_;
  }

  // For strptime, where a date does not start with its year.
  const std::string& format() const { return format_; }

 private:
  // -1 when there are too few digits.
  int Number(size_t fewest, size_t most) {
    int value = 0;
    size_t count = 0;
    for (; count < most && count < rest_.size() && IsDigit(rest_[count]); ++count)
      value = value * 10 + (rest_[count] - '0');
    if (count < fewest) return -1;
    rest_.remove_prefix(count);
    return value;
  }

  int Year() {
    const int year = Number(year_digits_, year_digits_);
    return year >= 0 && year_digits_ == 2 ? 2000 + year : year;
  }

  char Take(std::string_view characters) {
    if (rest_.empty() || characters.find(rest_[0]) == std::string_view::npos) return 0;
    const char taken = rest_[0];
    rest_.remove_prefix(1);
    return taken;
  }

  int MonthName() {
    if (rest_.empty() || IsDigit(rest_[0])) return -1;
    for (size_t month = 0; month < kMonths.size(); ++month) {
      if (kMonths.at(month)[0] != (rest_[0] | 0x20)) continue;
      for (const std::string_view name : {kMonths.at(month), kMonths.at(month).substr(0, 3)}) {
        if (!SameWord(rest_.substr(0, name.size()), name)) continue;
        rest_.remove_prefix(name.size());
        month_piece_ = name.size() == 3 ? "%b" : "%B";
        return static_cast<int>(month) + 1;
      }
    }
    return -1;
  }

  bool IsReal() const { return IsRealDate(shape_.year, shape_.month, shape_.day); }

  bool ScanDate() {
    shape_.is_iso = rest_.size() >= 10 && rest_[4] == '-' && rest_[7] == '-' && IsDigit(rest_[9]);
    if (shape_.year = Number(4, 4); shape_.year >= 0) {
      const char separator = Take("-/.");
      shape_.month = Number(1, 2);
      shape_.day = separator != 0 && Take({&separator, 1}) != 0 ? Number(1, 2) : -1;
      return IsReal();
    }
    shape_.is_iso = false;
    shape_.day = Number(1, 2);
    if (shape_.day < 0) {  // Jan 31, 2024
      shape_.month = MonthName();
      shape_.day = Take(" ") != 0 ? Number(1, 2) : -1;
      Take(",");
      shape_.year = Take(" ") != 0 ? Number(4, 4) : -1;
      return IsReal();
    }
    const char separator = Take("-/. ");
    if (separator == 0) return false;
    shape_.month = MonthName();
    const bool is_named = shape_.month > 0;
    if (!is_named) shape_.month = separator == ' ' ? -1 : Number(1, 2);
    shape_.year = Take({&separator, 1}) != 0 ? Year() : -1;
    if (!is_named) {
      shape_.allows_day_first = IsReal();
      // No custom puts the month first between dots.
      shape_.allows_month_first =
          separator != '.' && IsRealDate(shape_.year, shape_.day, shape_.month);
      shape_.order_matters = shape_.day != shape_.month;
    }
    if (year_digits_ == 2) {
      format_ = shape_.allows_day_first ? fmt::format("%d{0}{1}{0}%y", separator, month_piece_)
                                        : fmt::format("%m{0}%d{0}%y", separator);
    }
    return is_named ? IsReal() : shape_.allows_day_first || shape_.allows_month_first;
  }

  bool ScanTime() {
    shape_.is_iso &= rest_.size() > 2 && rest_[2] == ':';
    int hour = Number(1, 2);
    const int minute = Take(":") != 0 ? Number(2, 2) : -1;
    const bool has_seconds = Take(":") != 0;
    const int second = has_seconds ? Number(2, 2) : 0;
    if (has_seconds && Take(".") != 0 && !ScanFraction()) return false;
    const bool half_day = IsOneOf(Trim(rest_), "am pm");
    if (year_digits_ == 2) {
      format_ += fmt::format(" {}:%M{}{}", half_day ? "%I" : "%H", has_seconds ? ":%S" : "",
                             half_day ? " %p" : "");
    }
    if (half_day) {
      if (hour < 1 || hour > 12) return false;
      hour = hour % 12 + (SameWord(Trim(rest_), "pm") ? 12 : 0);
      rest_ = {};
    }
    if (!ScanZone()) return false;
    shape_.is_iso &= !half_day && (has_seconds || shape_.zone.empty());
    shape_.has_time = true;
    shape_.seconds = (hour * 60 + minute) * 60 + second;
    const bool ends_the_day =
        !shape_.has_date && shape_.seconds == kSecondsPerDay && shape_.fraction.empty();
    return hour >= 0 && (hour <= 23 || ends_the_day) && minute >= 0 && minute <= 59 &&
           second >= 0 && second <= 59;
  }

  bool ScanFraction() {
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    rest_.remove_prefix(digits.size());
    shape_.fraction = digits.substr(0, digits.find_last_not_of('0') + 1);
    return !digits.empty();
  }

  bool ScanZone() {
    shape_.zone = rest_;
    const char sign = Take("Z+-");
    if (sign != '+' && sign != '-') return true;
    const int hours = Number(2, 2);
    const int minutes = Take(":") != 0 || !rest_.empty() ? Number(2, 2) : 0;
    return hours >= 0 && hours <= 15 && minutes >= 0 && minutes <= 59;
  }

  std::string_view rest_;
  size_t year_digits_;
  DateShape shape_;
  std::string format_;
  const char* month_piece_ = "%m";
};

constexpr size_t kLongestDate = 40;

}  // namespace

std::string DateShape::Iso(bool day_first) const {
  const bool swaps = order_matters && !day_first;
  std::string text;
  if (has_date)
    text = fmt::format("{:04}-{:02}-{:02}", year, swaps ? day : month, swaps ? month : day);
  if (!has_time) return text;
  return fmt::format("{}{}{:02}:{:02}:{:02}{}{}{}", text, has_date ? " " : "", seconds / 3600,
                     seconds / 60 % 60, seconds % 60, fraction.empty() ? "" : ".", fraction, zone);
}

std::optional<DateShape> ReadDate(std::string_view text) {
  constexpr size_t kShortest = 7;
  if (text.size() < kShortest || text.size() > kLongestDate) return std::nullopt;
  return DateScanner(text, 4).Scan();
}

std::string ShortYearFormat(std::string_view text) {
  if (text.size() > kLongestDate) return {};
  DateScanner scanner(text, 2);
  return scanner.Scan() && scanner.format().starts_with('%') ? scanner.format() : "";
}

}  // namespace weir::worker
