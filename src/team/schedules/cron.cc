#include "team/schedules/cron.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <map>
#include <sstream>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/text.h"

namespace weir::team {
namespace {

using Instant = cctz::time_point<cctz::seconds>;

struct CronField {
  const char* name;
  int first;
  int last;
  std::string_view words;  // For its values from 1.
};

constexpr CronField kMinute{"minute", 0, 59};
constexpr CronField kHour{"hour", 0, 23};
constexpr CronField kDay{"day of the month", 1, 31};
constexpr CronField kMonth{"month", 1, 12,
                           "January February March April May June July August September October "
                           "November December"};
constexpr CronField kWeekday{"day of the week", 0, 7,
                             "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"};

std::optional<int> ReadNumber(std::string_view text) {
  int number = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
  return problem == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

int ReadValue(const CronField& field, std::string_view text) {
  const std::vector<std::string> words = Split(field.words, ' ');
  for (size_t i = 0; i < words.size() && !text.empty(); ++i) {
    if (SameWord(text, Head(words[i], 3))) return static_cast<int>(i) + 1;
  }
  const std::optional<int> number = ReadNumber(text);
  if (!number || *number < field.first || *number > field.last) {
    throw Error::Refused(fmt::format("the {} is from {} to {}, not '{}'", field.name, field.first,
                                     field.last, text));
  }
  return *number;
}

// One of `*`, `5` and `5-9`, with or without `/2`.
void ReadRange(const CronField& field, std::string_view part, Cron::Values& values) {
  const size_t slash = part.find('/');
  const bool has_step = slash != std::string_view::npos;
  const int step = has_step ? ReadNumber(part.substr(slash + 1)).value_or(0) : 1;
  if (step < 1 || step > field.last) {
    throw Error::Refused(
        fmt::format("in '{}', a step of the {} is from 1 to {}", part, field.name, field.last));
  }
  const std::string_view range = part.substr(0, slash);
  const size_t dash = range.find('-');
  int from = range == "*" ? field.first : ReadValue(field, range.substr(0, dash));
  int to = range == "*" || has_step ? field.last : from;
  if (dash != std::string_view::npos) to = ReadValue(field, range.substr(dash + 1));
  if (&field == &kWeekday && from == 7 && (to < from || has_step)) from = 0;
  if (&field == &kWeekday && to == 0 && to < from) to = 7;
  if (from > to) throw Error::Refused(fmt::format("the range '{}' runs backwards", range));
  for (int value = from; value <= to; value += step) values.set(static_cast<size_t>(value));
}

Cron::Values ReadField(const CronField& field, const std::string& text) {
  if (text.ends_with(',')) throw Error::Refused(fmt::format("'{}' ends in a comma", text));
  Cron::Values values;
  for (const std::string& part : Split(text, ',')) ReadRange(field, part, values);
  return values;
}

std::vector<std::string> FieldsOf(const std::string& text) {
  constexpr size_t kLongest = 500;
  static const std::map<std::string, std::string> short_forms = {{"@hourly", "0 * * * *"},
                                                                 {"@daily", "0 0 * * *"},
                                                                 {"@weekly", "0 0 * * 0"},
                                                                 {"@monthly", "0 0 1 * *"},
                                                                 {"@yearly", "0 0 1 1 *"}};
  if (text.size() > kLongest) throw Error::Refused("a schedule has at most 500 characters");
  const auto known = short_forms.find(Lower(Trim(text)));
  std::istringstream stream(known != short_forms.end() ? known->second : text);
  std::vector<std::string> fields{std::istream_iterator<std::string>(stream), {}};
  if (fields.size() != 5) {
    throw Error::Refused(fmt::format("a schedule has five fields, not {}", fields.size()),
                         "minute, hour, day of the month, month and day of the week: 0 6 * * 1-5");
  }
  return fields;
}

cctz::time_zone ZoneNamed(const std::string& name) {
  // The library would also take a path, or the machine's own zone.
  const bool is_name =
      !name.empty() && std::isupper(static_cast<unsigned char>(name[0])) != 0 &&
      name.size() < 100 && std::ranges::all_of(name, [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '/' || c == '_' || c == '-' || c == '+';
      });
  cctz::time_zone zone;
  if (!is_name || !StatFile("/usr/share/zoneinfo/" + name) || !cctz::load_time_zone(name, &zone)) {
    throw Error::Refused(fmt::format("there is no time zone '{}'", Head(name, 100)),
                         "name one as in Europe/Rome or UTC");
  }
  return zone;
}

bool Has(const Cron::Values& values, int value) {
  return values.test(static_cast<size_t>(value));
}

std::vector<int> Listed(const Cron::Values& values) {
  std::vector<int> list;
  for (int value = 0; value <= kMinute.last; ++value) {
    if (Has(values, value)) list.push_back(value);
  }
  return list;
}

std::string WithAnd(std::vector<std::string> parts) {
  std::string last = std::move(parts.back());
  parts.pop_back();
  return parts.empty() ? last : Join(parts, ", ") + " and " + last;
}

// As in "1 to 5, 8 and 9".
std::string InWords(const CronField& field, const Cron::Values& values) {
  const auto word = [&](int value) {
    return field.words.empty() ? std::to_string(value)
                               : Split(field.words, ' ').at(static_cast<size_t>(value - 1));
  };
  const std::vector<int> list = Listed(values);
  std::vector<std::string> parts;
  for (size_t first = 0, end = 1; first < list.size(); first = end++) {
    while (end < list.size() && list[end] == list[end - 1] + 1) ++end;
    if (end - first < 3) end = first + 1;
    parts.push_back(word(list[first]) + (end - first > 1 ? " to " + word(list[end - 1]) : ""));
  }
  return WithAnd(parts);
}

std::string TimesInWords(const Cron::Values& minutes, const Cron::Values& hours) {
  constexpr size_t kMostTimes = 6;
  const std::vector<int> each = Listed(minutes);
  if (each.size() * hours.count() <= kMostTimes) {
    std::vector<std::string> times;
    for (const int hour : Listed(hours)) {
      for (const int minute : each) times.push_back(fmt::format("{:02}:{:02}", hour, minute));
    }
    return "At " + WithAnd(times);
  }
  const int step = static_cast<int>(60 / each.size());
  const bool is_even = each.size() > 1 && 60 % each.size() == 0 &&
                       std::ranges::all_of(each, [&](int minute) { return minute % step == 0; });
  const std::string when = !is_even    ? "At minute " + InWords(kMinute, minutes)
                           : step == 1 ? "Every minute"
                                       : fmt::format("Every {} minutes", step);
  if (hours.count() == 24) return is_even ? when : when + " of every hour";
  return when + (hours.count() == 1 ? " of hour " : " of hours ") + InWords(kHour, hours);
}

}  // namespace

Cron::Cron(const std::string& text, const std::string& zone) {
  const std::vector<std::string> fields = FieldsOf(text);
  minutes_ = ReadField(kMinute, fields[0]);
  hours_ = ReadField(kHour, fields[1]);
  days_ = ReadField(kDay, fields[2]);
  months_ = ReadField(kMonth, fields[3]);
  weekdays_ = ReadField(kWeekday, fields[4]);
  if (weekdays_.test(0)) weekdays_.reset(0).set(7);
  is_either_day_ = fields[2][0] != '*' && fields[4][0] != '*';
  zone_ = ZoneNamed(zone);
  // In 28 years each date falls on each day of the week.
  for (cctz::civil_day day(2001); !IsDay(day); ++day) {
    if (day.year() > 2028) throw Error::Refused("none of those months has such a day");
  }
}

bool Cron::IsDay(const cctz::civil_day& day) const {
  if (!Has(months_, day.month())) return false;
  const bool of_month = Has(days_, day.day());
  const bool of_week = Has(weekdays_, static_cast<int>(cctz::get_weekday(day)) + 1);
  return is_either_day_ ? of_month || of_week : of_month && of_week;
}

int64_t Cron::NextOfAnyHour(int64_t after_seconds) const {
  for (int64_t at = after_seconds / 60 * 60 + 60;;) {
    const cctz::civil_second local = cctz::convert(Instant(cctz::seconds(at)), zone_);
    int minute = IsDay(cctz::civil_day(local)) ? local.minute() : 60;
    while (minute < 60 && !Has(minutes_, minute)) ++minute;
    if (minute == local.minute()) return at;
    at += int64_t{60} * (minute - local.minute());
  }
}

int64_t Cron::NextOfSomeHours(int64_t after_seconds) const {
  const Instant after{cctz::seconds(after_seconds)};
  for (cctz::civil_hour hour(cctz::convert(after, zone_));; ++hour) {
    if (!Has(hours_, hour.hour()) || !IsDay(cctz::civil_day(hour))) continue;
    for (const int minute : Listed(minutes_)) {
      const Instant at = cctz::convert(cctz::civil_minute(hour) + minute, zone_);
      if (at > after) return at.time_since_epoch().count();
    }
  }
}

int64_t Cron::Next(int64_t after) const {
  return 1000 *
         (hours_.count() == 24 ? NextOfAnyHour(after / 1000) : NextOfSomeHours(after / 1000));
}

std::string Cron::Description() const {
  const bool all_days = days_.count() == 31;
  const bool all_weekdays = weekdays_.count() == 7;
  const std::string of_month = "on day " + InWords(kDay, days_) + " of the month";
  const std::string of_week = "on " + InWords(kWeekday, weekdays_);
  std::string description = TimesInWords(minutes_, hours_) + ", ";
  if (is_either_day_ ? all_days || all_weekdays : all_days && all_weekdays) {
    description += "every day";
  } else if (all_days || all_weekdays) {
    description += all_days ? of_week : of_month;
  } else {
    description += of_month + (is_either_day_ ? " and also " : " if it falls ") + of_week;
  }
  return months_.count() == 12 ? description : description + ", in " + InWords(kMonth, months_);
}

}  // namespace weir::team
