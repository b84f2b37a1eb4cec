#pragma once

#include <cctz/time_zone.h>

#include <bitset>
#include <string>

namespace weir::team {

// Five fields of cron, read in a time zone.
//
// When clocks change, a time that does not exist fires as the gap ends, and one that comes twice
// fires the first time. A schedule for every hour of the day simply follows the clock.
class Cron {
 public:
  using Values = std::bitset<60>;

  // Refuses what it cannot read, an unknown zone, and a date that never comes.
  Cron(const std::string& text, const std::string& zone);

  // The first firing after that time. Both are milliseconds since 1970.
  int64_t Next(int64_t after) const;
  // As in "At 06:00, on Monday to Friday".
  std::string Description() const;

 private:
  bool IsDay(const cctz::civil_day& day) const;
  int64_t NextOfAnyHour(int64_t after_seconds) const;
  int64_t NextOfSomeHours(int64_t after_seconds) const;

  Values minutes_;
  Values hours_;
  Values days_;
  Values months_;
  Values weekdays_;  // From 1 for Monday.
  bool is_either_day_ = false;
  cctz::time_zone zone_;
};

}  // namespace weir::team
