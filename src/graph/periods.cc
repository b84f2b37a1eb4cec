#include "graph/periods.h"

#include <algorithm>

#include "base/text.h"
#include "lang/literal.h"

namespace weir::graph {
namespace {

constexpr int64_t kHour = 3600;

cctz::time_point<cctz::seconds> Instant(int64_t time) {
  return cctz::time_point<cctz::seconds>(cctz::seconds(time));
}

// Of a time that the clocks skip, it is the end of the gap.
int64_t SecondsAt(const cctz::civil_second& local, const cctz::time_zone& zone) {
  return cctz::convert(local, zone).time_since_epoch().count();
}

}  // namespace

std::optional<Period> ReadTime(std::string_view text, const cctz::time_zone& zone) {
  const Value written = Value::Text(ReplaceAll(Trim(text), "T", " "));
  if (!lang::Coerce(written, Value::Kind::kTimestamp)) return std::nullopt;
  for (const char* format : {"%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S"}) {
    cctz::time_point<cctz::seconds> as_utc;
    if (!cctz::parse(format, written.text, cctz::utc_time_zone(), &as_utc)) continue;
    const cctz::civil_second local = cctz::convert(as_utc, cctz::utc_time_zone());
    const int64_t start = SecondsAt(local, zone);
    const bool is_day = lang::Coerce(written, Value::Kind::kDate).has_value();
    // A time that comes twice, as the clocks go back, stands for both.
    const int64_t last = std::max(start, zone.lookup(local).post.time_since_epoch().count());
    return Period{start, is_day ? SecondsAt(cctz::civil_day(local) + 1, zone) : last + 1};
  }
  return std::nullopt;
}

std::optional<cctz::time_zone> FindZone(const std::string& name) {
  if (name.empty()) return cctz::local_time_zone();
  cctz::time_zone zone;
  // A name may not lead cctz to a file of the user's choice.
  const bool is_name = !name.starts_with('/') && name.find_first_of(".:") == std::string::npos;
  return is_name && cctz::load_time_zone(name, &zone) ? std::optional(zone) : std::nullopt;
}

Calendar::Calendar(PeriodLength length, const cctz::time_zone& zone, Period span)
    : length_(length), zone_(zone), start_(StartOf(span.start)), end_(span.end) {}

int64_t Calendar::StartOf(int64_t time) const {
  const cctz::civil_second local = cctz::convert(Instant(time), zone_);
  const cctz::civil_day day(local);
  switch (length_) {
    case PeriodLength::kHour:
      break;
    case PeriodLength::kDay:
      return SecondsAt(day, zone_);
    case PeriodLength::kWeek:
      return SecondsAt(cctz::prev_weekday(day + 1, cctz::weekday::monday), zone_);
    case PeriodLength::kMonth:
      return SecondsAt(cctz::civil_month(day), zone_);
  }
  return time - (local - cctz::civil_second(cctz::civil_hour(local)));
}

int64_t Calendar::EndOf(int64_t start) const {
  const cctz::civil_day day(cctz::convert(Instant(start), zone_));
  switch (length_) {
    case PeriodLength::kHour:
      break;
    case PeriodLength::kDay:
      return SecondsAt(day + 1, zone_);
    case PeriodLength::kWeek:
      return SecondsAt(cctz::next_weekday(day, cctz::weekday::monday), zone_);
    case PeriodLength::kMonth:
      return SecondsAt(cctz::civil_month(day) + 1, zone_);
  }
  return StartOf(start + kHour);
}

std::vector<Period> Calendar::FinishedBy(int64_t now) const {
  std::vector<Period> periods;
  for (Period next = first(); next.start < end_ && next.end <= now;
       next = {next.end, EndOf(next.end)}) {
    if (periods.size() == kMostPeriods) {
      throw Error::Failed("a node has at most " + Counted(kMostPeriods, "period"),
                          "start later, or take longer periods");
    }
    periods.push_back(next);
  }
  return periods;
}

std::string Calendar::Label(int64_t start) const {
  return cctz::format(length_ == PeriodLength::kHour ? "%E4Y-%m-%d %H:%M:%S" : "%E4Y-%m-%d",
                      Instant(start), zone_);
}

lang::Variables Calendar::ValuesOf(const Period& period) const {
  lang::Variables values;
  for (const auto& [name, time] :
       {std::pair("start", period.start), std::pair("end", period.end)}) {
    cctz::civil_second local = cctz::convert(Instant(time), zone_);
    if (length_ != PeriodLength::kHour) local = cctz::civil_day(local);
    values[name] = {
        .kind = Value::Kind::kTimestamp,
        .text = Label(time),
        .instant = cctz::format("%E4Y-%m-%d %H:%M:%S%Ez", Instant(time), zone_),
        .is_local_time_unique = zone_.lookup(local).kind == cctz::time_zone::civil_lookup::UNIQUE};
    values[name + std::string("_utc")] = {
        .kind = Value::Kind::kTimestamp,
        .text = cctz::format("%E4Y-%m-%d %H:%M:%SZ", Instant(time), cctz::utc_time_zone())};
  }
  return values;
}

}  // namespace weir::graph
