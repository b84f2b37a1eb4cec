#pragma once

#include <cctz/time_zone.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lang/variables.h"

namespace weir::graph {

enum class PeriodLength { kHour, kDay, kWeek, kMonth };

constexpr std::array<std::string_view, 4> kPeriodLengths = {"hour", "day", "week", "month"};

// A stretch of time, in seconds since 1970. Its end is the next one's start.
struct Period {
  int64_t start = 0;
  int64_t end = 0;

  auto operator<=>(const Period&) const = default;
  bool Overlaps(const Period& other) const { return start < other.end && other.start < end; }
};

// The whole day of `2024-01-31`, or the second of `2024-01-31 09:00`; nothing for any other text.
std::optional<Period> ReadTime(std::string_view text, const cctz::time_zone& zone);

// The zone of this name, or with an empty name the machine's.
std::optional<cctz::time_zone> FindZone(const std::string& name);

// The periods of one node. They follow the clock of its zone, so a day may have 23 or 25 hours. A
// week starts on Monday.
class Calendar {
 public:
  static constexpr size_t kMostPeriods = 200'000;

  // From the period that holds the start of `span` to the one that holds its last second.
  Calendar(PeriodLength length, const cctz::time_zone& zone, Period span);

  PeriodLength length() const { return length_; }
  Period first() const { return {start_, EndOf(start_)}; }
  // Those that have ended, oldest first. Throws when there are more than kMostPeriods.
  std::vector<Period> FinishedBy(int64_t now) const;
  // Whether time alone will bring no more of them.
  bool IsOverBy(int64_t now) const { return end_ <= now && StartOf(now) >= end_; }

  // As in 2024-01-31, or for an hour 2024-01-31 09:00:00.
  std::string Label(int64_t start) const;
  // What `{{ period.start }}` and its like stand for.
  lang::Variables ValuesOf(const Period& period) const;
  const cctz::time_zone& zone() const { return zone_; }

 private:
  // Of the period that holds this second.
  int64_t StartOf(int64_t time) const;
  int64_t EndOf(int64_t start) const;

  PeriodLength length_;
  cctz::time_zone zone_;
  int64_t start_;
  int64_t end_;
};

}  // namespace weir::graph
