#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weir::worker {

// One date, timestamp or time of day, and how it is written.
struct DateShape {
  bool has_date = true;
  bool has_time = false;
  bool is_iso = true;  // A cast reads it as it is.
  // In 01/02/2024 either number may be the day. A date that leaves no doubt allows both.
  bool allows_day_first = true;
  bool allows_month_first = true;
  bool order_matters = false;
  int year = 0;
  int month = 0;  // With the day first, where the order is open.
  int day = 0;
  int seconds = 0;            // Since midnight.
  std::string_view fraction;  // Of a second, without zeros at its end.
  std::string_view zone;

  bool IsPastMidnight() const { return seconds > 0 || !fraction.empty(); }
  // In ISO 8601.
  std::string Iso(bool day_first) const;
};

// Nothing unless `text` is a real date with a four-digit year, or a time with seconds.
std::optional<DateShape> ReadDate(std::string_view text);

// For a date with a year of two digits, such as 31/01/24, a format for strptime that would read it.
// Empty for any other text.
std::string ShortYearFormat(std::string_view text);

}  // namespace weir::worker
