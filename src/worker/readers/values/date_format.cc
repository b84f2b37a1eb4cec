#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/readers/values/column_types.h"
#include "worker/readers/vocabulary.h"

namespace weir::worker {
namespace {

// What a format holds, as DuckDB writes it; its letters are too many to list here.
struct FormatTraits {
  FormatTraits(const std::string& quoted, Connection& connection) {
    const Row row = connection.Fetch(
        fmt::format("SELECT (strftime(a, {0}) <> strftime(a + INTERVAL 400 DAY, {0}))::VARCHAR, "
                    "(strftime(a, {0}) <> strftime(a + INTERVAL '13:01:01', {0}))::VARCHAR, "
                    "typeof(try_strptime('', {0})) FROM (SELECT TIMESTAMP '2001-02-03' AS a)",
                    quoted))[0];
    has_date = row[0] == "true";
    const bool has_time = row[1] == "true";
    const bool has_zone = row[2] == "TIMESTAMP WITH TIME ZONE";
    type = !has_date ? "TIME" : has_zone ? "TIMESTAMPTZ" : has_time ? row[2].value() : "DATE";
  }

  bool has_date;
  std::string type;
};

// How the values of one part meet the format.
struct FormatFit {
  uint64_t parsed = 0;
  uint64_t fillers = 0;  // Such as the 0 that stands for no date among 20240131 and its like.
  Tally misfits;
  Tally past_midnight;
};

// strptime also takes 24 for the year 0024, and 123411 for the first of January 1234.
FormatFit FitOf(const ColumnPart& part, const std::string& format, FileReading& reading) {
  const bool is_number = part.profile().with_point.misfits.count == 0;
  const std::string parsed =
      is_number ? fmt::format("strftime(t, {}) = v", format) : "t IS NOT NULL";
  const auto ask = [&] {
    return reading.connection().Fetch(fmt::format(
        "SELECT count(*) FILTER ({0})::VARCHAR, count(*) FILTER (misses)::VARCHAR, "
        "min(v) FILTER (misses), min(v) FILTER (t::TIMESTAMP::TIME > '00:00'), "
        "count(*) FILTER (trim(v, '09') = '')::VARCHAR FROM ("
        "SELECT {1} AS v, try_strptime(v, {2}) AS t, "
        "({0} AND (year(t) >= 1000 OR contains(v, strftime(t, '%Y')))) IS NOT TRUE AS misses "
        "FROM {3}) WHERE v IS NOT NULL",
        parsed, part.value, format, part.file->ScanSql()))[0];
  };
  PartCache* cache = part.file->version.empty() ? nullptr : reading.cache();
  const Row row =
      cache == nullptr
          ? ask()
          : cache->Remembered({"date format", part.file->version, part.value, format}, ask);
  return {CountIn(row[0]),
          is_number ? CountIn(row[4]) : 0,
          {CountIn(row[1]), row[2].value_or("")},
          {row[3] ? 1U : 0U, row[3].value_or("")}};
}

// The time as it is written, without its offset.
std::string WithoutZone(const std::string& value) {
  return fmt::format(R"(regexp_replace({}, '\s*(Z|[+-]\d\d(:?\d\d)?)$', ''))", value);
}

}  // namespace

std::optional<TypedColumn> ApplyDateFormat(std::span<const ColumnPart> parts,
                                           const std::string& pinned, const ReadOptions& options,
                                           FileReading& reading) {
  const bool wants_time = pinned == "DATE" || pinned.starts_with("TIME");
  if (options.date_format.empty() || options.all_varchar || (!pinned.empty() && !wants_time))
    return std::nullopt;
  std::string format = options.date_format;
  std::vector<ColumnPart> texts(parts.begin(), parts.end());
  if (pinned == "DATE" && format.ends_with("%z")) {
    format = Trim(format.substr(0, format.size() - 2));
    for (ColumnPart& part : texts) part.value = WithoutZone(part.value);
  }
  const std::string quoted = lang::QuoteText(format);
  std::vector<FormatFit> fits;
  uint64_t values = 0;
  uint64_t parsed = 0;
  bool are_known_dates = true;
  bool are_long_numbers = true;
  for (const ColumnPart& part : texts) {
    const ColumnProfile& profile = part.profile();
    parsed += fits.emplace_back(FitOf(part, quoted, reading)).parsed;
    values += profile.values - fits.back().fillers;
    are_known_dates &= profile.dates.misfits.count == 0;
    are_long_numbers &= profile.with_point.misfits.count == 0 &&
                        profile.with_point.shape.whole_digits >= 6 &&
                        !profile.with_point.shape.has_mark;
  }
  const bool is_for_digits = format.find_first_not_of("%YymdHMS") == std::string::npos;
  const bool is_meant = 2 * parsed >= values || (is_for_digits && are_long_numbers &&
                                                 (wants_time || NamesDates(parts[0].name)));
  if (values == 0 || !is_meant) return std::nullopt;

  const FormatTraits traits(quoted, reading.connection());
  for (size_t i = 0; i < parts.size(); ++i) {
    if (fits[i].misfits.count > 0) {
      // Dates that leave no doubt, or that the format's order settles, need not have its form.
      if (are_known_dates) return std::nullopt;
      throw JobError(fmt::format("{} does not fit date_format {}", parts[i].Cite(fits[i].misfits),
                                 options.date_format),
                     "correct the format, or add the value to null_values; if the column holds no "
                     "dates, set its type in schema");
    }
    const bool is_cut =
        pinned == "DATE" ? fits[i].past_midnight.count > 0 : pinned == "TIME" && traits.has_date;
    if (is_cut) {
      throw JobError(
          fmt::format("{} does not fit the type {}", parts[i].Cite(fits[i].past_midnight), pinned),
          "set its type in schema to TIMESTAMP");
    }
  }
  TypedColumn column = CastParts(texts, pinned.empty() ? traits.type : pinned, [&](auto& part) {
    return fmt::format("strptime({}, {})", part.value, quoted);
  });
  column.remark = lang::QuoteText(options.date_format);
  return column;
}

}  // namespace weir::worker
