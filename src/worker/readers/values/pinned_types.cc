#include <fmt/core.h>

#include "worker/exact/exact_types.h"
#include "worker/readers/values/column_types.h"

namespace weir::worker {
namespace {

void RefuseAny(const ColumnPart& part, const Tally& tally, const std::string& type) {
  if (tally.count == 0) return;
  throw JobError(fmt::format("{} does not fit the type {}", part.Cite(tally), type),
                 "correct the schema, or add the value to null_values");
}

std::string PinnedNumber(const ColumnPart& part, const DigitCapacity& room, const std::string& type,
                         const ReadOptions& options) {
  RefuseAny(part, part.LikelyNumbers(options).misfits, type);
  const NumberProfile& numbers = part.Numbers(options);
  if (room.is_floating) {
    RefuseAny(part, numbers.beyond_double, type);
    RefuseAny(part, numbers.beyond_float, type);
    return part.NumberSql(options);
  }
  if (numbers.exact_scale > room.scale) RefuseAny(part, numbers.longest_fraction, type);
  if (numbers.shape.whole_digits > std::max(1, room.whole) && !numbers.shape.is_code)
    RefuseAny(part, numbers.widest, type);
  return part.NumberSql(options);
}

// A spreadsheet counts days from the end of 1899, and a fraction is the time of day.
std::string FromSerial(const ColumnPart& part, const std::string& type,
                       const ReadOptions& options) {
  const NumberProfile& numbers = part.LikelyNumbers(options);
  RefuseAny(part, numbers.beyond_serials, type);
  if (type == "DATE" && numbers.exact_scale > 0) RefuseAny(part, numbers.longest_fraction, type);
  return fmt::format(
      "TIMESTAMP '1899-12-30' + to_milliseconds(round(CAST({} AS DOUBLE) * 86400000))",
      part.NumberSql(options));
}

std::string PinnedTime(const ColumnPart& part, const std::string& kind, const std::string& type,
                       const ReadOptions& options) {
  const DateProfile& dates = part.profile().dates;
  const bool is_serial = dates.misfits.count > 0 && part.LikelyNumbers(options).misfits.count == 0;
  if (is_serial) return FromSerial(part, type, options);
  if (dates.short_years.count > 0 && dates.short_years.count == dates.misfits.count) {
    throw JobError(part.Cite(dates.short_years) + " has a year of two digits",
                   fmt::format("set date_format to '{}' or to the order that it has",
                               ShortYearFormat(dates.short_years.example)));
  }
  RefuseAny(part, dates.misfits, type);
  if (dates.dates.count < part.profile().values) RefuseAny(part, dates.without_zone, type);
  const size_t digits = kind.ends_with("_s")    ? 0
                        : kind.ends_with("_ms") ? 3
                        : kind.ends_with("_ns") ? 9
                                                : 6;
  if (dates.fraction_digits > digits) RefuseAny(part, dates.longest_fraction, type);
  const std::string text = part.DateSql(options);
  if (kind == "date") {
    RefuseAny(part, dates.past_midnight, type);
    return fmt::format("left({}, 10)", text);  // The day as it is written, in any time zone.
  }
  // A cast from text would drop an offset rather than apply it.
  return dates.zones.count > 0 ? fmt::format("CAST({} AS TIMESTAMPTZ)", text) : text;
}

}  // namespace

TypedColumn PinType(std::span<const ColumnPart> parts, const std::string& type,
                    const ReadOptions& options) {
  const lang::Type parsed = lang::ParseType(type);
  const std::string& kind = parsed.name;
  const std::optional<DigitCapacity> room = RoomOf(parsed);
  if (kind == "varchar") return {};
  return CastParts(parts, type, [&](const ColumnPart& part) {
    if (room) return PinnedNumber(part, *room, type, options);
    if (kind == "date" || kind.starts_with("timestamp"))
      return PinnedTime(part, kind, type, options);
    if (kind == "time") {
      const DateProfile& dates = part.profile().dates;
      RefuseAny(part, dates.dates, type);
      if (dates.fraction_digits > 6) RefuseAny(part, dates.longest_fraction, type);
      return part.DateSql(options);
    }
    return part.value;
  });
}

}  // namespace weir::worker
