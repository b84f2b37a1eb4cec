#include "worker/readers/values/column_part.h"

#include <fmt/core.h>

#include "base/text.h"
#include "worker/readers/values/sql_functions.h"

namespace weir::worker {
namespace {

// Whether some column of the file can only have this decimal separator.
bool ShowsMark(const FileTable& file, NumberProfile ColumnProfile::*own,
               NumberProfile ColumnProfile::*other) {
  return std::ranges::any_of(file.fields, [&](const FileField& field) {
    const NumberProfile& numbers = field.profile.*own;
    // Sections such as 1.10 have a point in any language.
    return numbers.misfits.count < (field.profile.*other).misfits.count && numbers.shape.has_mark &&
           !numbers.shape.is_code && numbers.misfits.count < numbers.separated.count &&
           !field.profile.outline.IsOutline();
  });
}

bool ShowsPoint(const FileTable& file) {
  return ShowsMark(file, &ColumnProfile::with_point, &ColumnProfile::with_comma);
}

bool ShowsComma(const FileTable& file) {
  return ShowsMark(file, &ColumnProfile::with_comma, &ColumnProfile::with_point);
}

}  // namespace

std::string ColumnPart::Cite(const Tally& tally) const {
  constexpr size_t kLongestExample = 60;
  return fmt::format("{}: '{}' in column '{}'", file->locate(field, tally.example),
                     Head(tally.example, kLongestExample), name);
}

const NumberProfile& ColumnPart::LikelyNumbers(const ReadOptions& options) const {
  const NumberProfile& point = profile().with_point;
  const NumberProfile& comma = profile().with_comma;
  if (!options.decimal_separator.empty()) return options.decimal_separator == "," ? comma : point;
  if (comma.separated.count == 0 || point.shape.is_code) return point;
  const bool only_commas = ShowsComma(*file) && !ShowsPoint(*file);
  if (point.misfits.count == comma.misfits.count) return only_commas ? comma : point;
  // 1,2 is no number unless the rest of the file agrees.
  const bool is_credible = file->HasSemicolons() || only_commas;
  return is_credible && comma.misfits.count < point.misfits.count ? comma : point;
}

const NumberProfile& ColumnPart::Numbers(const ReadOptions& options) const {
  const NumberProfile& point = profile().with_point;
  const NumberProfile& comma = profile().with_comma;
  const NumberProfile& likely = LikelyNumbers(options);
  if (!options.decimal_separator.empty() || point.misfits.count > 0 || point.separated.count == 0 ||
      point.shape.is_code) {
    return likely;
  }
  // A sheet's own numbers have a point in any language, so they say nothing of its text.
  const bool fits_both = comma.misfits.count == 0 ||
                         (profile().has_own_fraction && ReadAmount(point.separated.example, ','));
  if (!fits_both) return likely;
  const bool shows_comma = ShowsComma(*file);
  const bool has_point = point.separated.example.find('.') != std::string::npos;
  // Who writes 1,200 beside a dollar sign or several commas means thousands.
  const bool is_settled =
      (comma.misfits.count == 0 && ShowsPoint(*file) != shows_comma) ||
      ((has_point || IsOneOf(point.unit.value_or(""), "$ £ ¥")) && !file->HasSemicolons() &&
       !shows_comma && (!has_point || point.unit.value_or("$") != "€"));
  if (is_settled) return likely;
  throw JobError(
      Cite(point.separated) + " is ambiguous: its separator may mark decimals or thousands",
      "set decimal_separator to '.' or ','");
}

bool ColumnPart::IsDayFirst(const ReadOptions& options) const {
  const DateProfile& dates = profile().dates;
  const std::string& format = options.date_format;
  const size_t day = std::min(format.find("%d"), format.find("%-d"));
  const size_t month = std::min(format.find("%m"), format.find("%-m"));
  // A format that starts with the year says nothing of dates that end with it.
  if (day != std::string::npos && month != std::string::npos && !format.starts_with("%Y")) {
    const Tally& against = day < month ? dates.only_month_first : dates.only_day_first;
    if (against.count == 0) return day < month;
    throw JobError(Cite(against) + " does not fit date_format " + format);
  }
  if (dates.only_day_first.count > 0 && dates.only_month_first.count > 0) {
    throw JobError(
        fmt::format("{} has the month first, but '{}' has the day first",
                    Cite(dates.only_month_first), dates.only_day_first.example),
        "correct the file; to read the column as text, set its type in schema to VARCHAR");
  }
  if (dates.only_day_first.count + dates.only_month_first.count == 0 &&
      dates.either_order.count > 0) {
    throw JobError(Cite(dates.either_order) + " is ambiguous: the day or the month may come first",
                   "set date_format to '%d/%m/%Y' or '%m/%d/%Y'");
  }
  return dates.only_month_first.count == 0;
}

std::string ColumnPart::NumberSql(const ReadOptions& options) const {
  const NumberProfile& numbers = Numbers(options);
  const bool has_comma = &numbers == &profile().with_comma && numbers.separated.count > 0;
  return numbers.needs_rewriting || has_comma ? PlainNumberSql(value, has_comma ? ',' : '.')
                                              : value;
}

std::string ColumnPart::DateSql(const ReadOptions& options) const {
  return profile().dates.needs_rewriting ? IsoDateSql(value, IsDayFirst(options)) : value;
}

TypedColumn CastParts(std::span<const ColumnPart> parts, const std::string& type,
                      const std::function<std::string(const ColumnPart&)>& text_of) {
  TypedColumn column{type};
  for (const ColumnPart& part : parts)
    column.sql.push_back(fmt::format("CAST({} AS {})", text_of(part), type));
  return column;
}

}  // namespace weir::worker
