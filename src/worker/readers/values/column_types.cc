#include "worker/readers/values/column_types.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "worker/readers/vocabulary.h"

namespace weir::worker {
namespace {

using Parts = std::span<const ColumnPart>;

constexpr const char* kAsTextHint = "to read the column as text, set its type in schema to VARCHAR";

// The numbers of all parts, each part with its own decimal separator.
struct UnitedNumbers {
  UnitedNumbers(Parts parts, const ReadOptions& options) {
    for (const ColumnPart& part : parts) {
      const NumberProfile& numbers = part.LikelyNumbers(options);
      shape.Add(numbers.shape);
      values += part.profile().values;
      shortest_scale = std::min(shortest_scale, numbers.shortest_scale);
      if (numbers.unit) units.insert(*numbers.unit);
      with_unit += numbers.with_unit;
      with_ledger_sign += numbers.with_ledger_sign;
      addresses += numbers.addresses;
      has_non_finite |= numbers.non_finite > 0;
      has_bare_exponent |= numbers.has_bare_exponent;
      has_signed_exponent |= numbers.has_signed_exponent;
      is_outline |= part.profile().outline.IsOutline();
      has_comma |= &numbers == &part.profile().with_comma && numbers.shape.has_mark;
      are_serials &= numbers.beyond_serials.count == 0;
    }
  }

  NumberShape shape;
  uint64_t values = 0;
  int shortest_scale = INT32_MAX;
  std::set<std::string> units;
  uint64_t with_unit = 0;
  uint64_t with_ledger_sign = 0;
  uint64_t addresses = 0;
  bool has_non_finite = false;
  bool has_bare_exponent = false;
  bool has_signed_exponent = false;
  bool is_outline = false;
  bool has_comma = false;
  bool are_serials = true;
};

// Empty when no type holds every value.
std::string NumberType(const UnitedNumbers& numbers) {
  constexpr int kMoneyScale = 4;
  constexpr int kDigitsOfDouble = 15;
  const NumberShape& shape = numbers.shape;
  const int digits = shape.whole_digits + shape.scale;
  // 1.25E+03 is 1250, but 6.02E+23 is a measurement, whose other digits are unknown.
  const bool floating = (shape.has_exponent && digits > kDigitsOfDouble) || numbers.has_non_finite;
  if (!floating && shape.scale == 0)
    return !shape.beyond_bigint ? "BIGINT" : digits <= 38 ? "HUGEINT" : "";
  // Longer fractions are measurements, whose products would soon overflow a DECIMAL.
  if (!floating && shape.scale <= kMoneyScale && digits <= 18) {
    return fmt::format("DECIMAL(18,{})", shape.scale);
  }
  if (!shape.beyond_double) return "DOUBLE";
  return digits <= 38 && !numbers.has_non_finite ? fmt::format("DECIMAL(38,{})", shape.scale) : "";
}

// Why values that read as numbers are codes, whose spelling says more than their value. Empty if
// they are not.
std::string_view WhyCodes(const UnitedNumbers& numbers, const std::string& name) {
  const NumberShape& shape = numbers.shape;
  const bool is_bare = !shape.has_mark && numbers.units.empty() && !NamesAmounts(name);
  if (shape.is_code) return "to keep leading zeros or plus signs";
  if (shape.grouped_by_space && is_bare) return "digits with spaces";
  if (numbers.addresses == numbers.values) return "addresses";
  if (numbers.has_bare_exponent && !numbers.has_signed_exponent && !shape.has_mark)
    return "codes with an E";
  if (numbers.with_ledger_sign == numbers.values && is_bare && !shape.grouped)
    return "digits with brackets or dashes";
  const bool has_levels =
      shape.has_mark && numbers.shortest_scale < shape.scale && !numbers.has_comma;
  return has_levels && (NamesCodes(name) || (numbers.is_outline && !NamesAmounts(name)))
             ? "to keep 1.1 and 1.10 apart"
             : "";
}

class TypeInference {
 public:
  TypeInference(Parts parts, const ReadOptions& options, std::vector<Message>& notes)
      : parts_(parts), options_(options), notes_(notes) {
    for (const ColumnPart& part : parts) values_ += part.profile().values;
  }

  TypedColumn Infer() {
    if (values_ == 0 || options_.all_varchar) return {};
    if (All([](const ColumnPart& part) {
          return part.profile().booleans == part.profile().values;
        }))
      return CastParts(parts_, "BOOLEAN", &ColumnPart::value);
    if (All([](const ColumnPart& part) { return part.profile().dates.misfits.count == 0; }))
      return AsDates();
    if (All([&](const ColumnPart& part) {
          return part.LikelyNumbers(options_).misfits.count == 0;
        }))
      return AsNumbers();
    RefuseShortYears();
    ExplainText();
    return {};
  }

 private:
  bool All(const std::function<bool(const ColumnPart&)>& holds) const {
    return std::ranges::all_of(parts_, holds);
  }

  // Null when no part has such a value.
  const ColumnPart* With(Tally DateProfile::*tally) const {
    const auto found = std::ranges::find_if(
        parts_, [&](const ColumnPart& part) { return (part.profile().dates.*tally).count > 0; });
    return found == parts_.end() ? nullptr : &*found;
  }

  const ColumnPart& FirstWithValues() const {
    return *std::ranges::find_if(parts_, [](auto& part) { return part.profile().values > 0; });
  }

  TypedColumn AsDates() {
    constexpr size_t kMicro = 6;
    constexpr size_t kNano = 9;
    uint64_t dates = 0;
    uint64_t times = 0;
    size_t digits = 0;
    for (const ColumnPart& part : parts_) {
      dates += part.profile().dates.dates.count;
      times += part.profile().dates.times;
      digits = std::max(digits, part.profile().dates.fraction_digits);
    }
    const ColumnPart* zoned = With(&DateProfile::zones);
    if (const ColumnPart* local = With(&DateProfile::without_zone); zoned && local) {
      throw JobError(fmt::format("{} has no time zone, but '{}' has one",
                                 local->Cite(local->profile().dates.without_zone),
                                 zoned->profile().dates.zones.example),
                     "set its type in schema to TIMESTAMPTZ to read such values in the flow's time "
                     "zone, or to VARCHAR");
    }
    if (dates > 0 && dates < values_) return {.remark = "dates among times of day"};
    if (digits > (dates == 0 || zoned ? kMicro : kNano)) return {.remark = "too fine for a time"};
    const char* type = dates == 0        ? "TIME"
                       : times == 0      ? "DATE"
                       : zoned           ? "TIMESTAMPTZ"
                       : digits > kMicro ? "TIMESTAMP_NS"
                                         : "TIMESTAMP";
    TypedColumn column =
        CastParts(parts_, type, [&](const ColumnPart& part) { return part.DateSql(options_); });
    std::set<std::string> orders;
    for (const ColumnPart& part : parts_) {
      const DateProfile& own = part.profile().dates;
      if (own.only_day_first.count + own.only_month_first.count + own.either_order.count > 0)
        orders.insert(part.IsDayFirst(options_) ? "day first" : "month first");
    }
    column.remark = Join({orders.begin(), orders.end()}, " or ");
    return column;
  }

  TypedColumn AsNumbers() {
    const UnitedNumbers numbers(parts_, options_);
    const ColumnPart& first = FirstWithValues();
    const std::string& name = first.name;
    if (const std::string_view why = WhyCodes(numbers, name); !why.empty())
      return {.remark = std::string(why)};
    if (!numbers.units.empty() && !HasOneKnownUnit(numbers, first)) return {.remark = "units"};
    if (numbers.are_serials && NamesDates(name)) {
      throw JobError(
          first.Cite(first.LikelyNumbers(options_).first) +
              " may be a number or a spreadsheet's count of days",
          "set its type in schema to DATE or TIMESTAMP if it is a date, or else to DOUBLE");
    }
    const std::string type = NumberType(numbers);
    if (type.empty()) return {.remark = "too many digits for a number"};
    TypedColumn column =
        CastParts(parts_, type, [&](const ColumnPart& part) { return part.NumberSql(options_); });
    std::vector<std::string> remarks;
    if (numbers.has_comma) remarks.emplace_back("decimal comma");
    if (numbers.shape.grouped) remarks.emplace_back("thousands separators");
    if (numbers.with_ledger_sign > 0) remarks.emplace_back("negatives as ledgers write them");
    for (const std::string& unit : numbers.units)
      remarks.push_back(unit == "%" ? "12% as 0.12" : "in " + unit);
    column.remark = Join(remarks, ", ");
    return column;
  }

  // Whether the unit can go without a loss of meaning.
  bool HasOneKnownUnit(const UnitedNumbers& numbers, const ColumnPart& first) {
    const std::string& unit = *numbers.units.begin();
    const auto cite = [&] { return first.Cite(first.LikelyNumbers(options_).first); };
    const bool is_named = NamesUnit(first.name, unit);
    if (numbers.units.size() > 1 || (unit == "%" && numbers.with_unit < numbers.values)) {
      Warn(fmt::format("column '{}' stays text, since its values differ in their unit: {}",
                       first.name, Join({numbers.units.begin(), numbers.units.end()}, ", ")));
      return false;
    }
    if (unit == "%" && is_named) {
      throw JobError(cite() + " may be meant as a share or, by the column's name, in percent",
                     "set its type in schema to DOUBLE to read 12% as 0.12, or to VARCHAR");
    }
    // 5€ may be a label, such as a voucher's, unless its name or its cents say that it is an
    // amount.
    const bool is_label =
        !numbers.shape.has_mark && !numbers.shape.grouped &&
        (numbers.values == 1 || !NamesAmounts(first.name)) &&
        first.LikelyNumbers(options_).first.example.find_first_not_of("0123456789") + unit.size() ==
            first.LikelyNumbers(options_).first.example.size();
    if (unit == "%" || is_named || (IsCurrency(unit) && !is_label)) return true;
    notes_.push_back(
        {MessageLevel::kInfo, cite() + " has a unit, so the column is text; to read the number "
                                       "alone, set its type in schema to DOUBLE"});
    return false;
  }

  // Neither the century nor the place of the year is in the file.
  void RefuseShortYears() const {
    const bool are_dates = All([](const ColumnPart& part) {
      return part.profile().dates.misfits.count == part.profile().dates.short_years.count;
    });
    if (!are_dates) return;
    const ColumnPart& part = *With(&DateProfile::short_years);
    const Tally& example = part.profile().dates.short_years;
    const std::string format = ShortYearFormat(example.example);
    // 20-11-12 may be a bank's sort code, and 10.11.12 a version.
    const bool may_be_code =
        format.find("%m-") != std::string::npos || format.find("%m.") != std::string::npos;
    if (may_be_code && !NamesDates(part.name)) {
      return notes_.push_back(
          {MessageLevel::kInfo, fmt::format("{} stays text; to read it as a date, set "
                                            "date_format to '{}'",
                                            part.Cite(example), format)});
    }
    throw JobError(part.Cite(example) + " has a year of two digits, which leaves its order open",
                   fmt::format("set date_format to '{}' or to the order that it has; {}", format,
                               kAsTextHint));
  }

  // Names the value that keeps a column from being numbers or dates.
  void ExplainText() {
    uint64_t no_numbers = 0;
    uint64_t no_dates = 0;
    for (const ColumnPart& part : parts_) {
      const NumberProfile& numbers = part.LikelyNumbers(options_);
      if (numbers.shape.is_code || numbers.addresses > 0 || part.profile().outline.IsOutline())
        return;
      no_numbers += numbers.misfits.count;
      no_dates += part.profile().dates.misfits.count;
    }
    const bool are_dates = no_dates < no_numbers;
    const uint64_t count = std::min(no_dates, no_numbers);
    if (2 * count > values_) return;
    for (const ColumnPart& part : parts_) {
      const Tally& misfits =
          are_dates ? part.profile().dates.misfits : part.LikelyNumbers(options_).misfits;
      if (misfits.count == 0) continue;
      if (part.profile().has_own_fraction && options_.decimal_separator.empty() &&
          !ReadAmount(misfits.example, '.') && ReadAmount(misfits.example, ',')) {
        throw JobError(part.Cite(misfits) + " is text with a decimal comma, among numbers",
                       fmt::format("set decimal_separator to ','; {}", kAsTextHint));
      }
      return Warn(fmt::format(
          "{} is not a {} like the others, so the column stays text ({} like it). If it means no "
          "value, add it to null_values",
          part.Cite(misfits), are_dates ? "date" : "number", Counted(count, "value")));
    }
  }

  void Warn(std::string text) { notes_.push_back({MessageLevel::kWarning, std::move(text)}); }

  Parts parts_;
  const ReadOptions& options_;
  std::vector<Message>& notes_;
  uint64_t values_ = 0;
};

}  // namespace

TypedColumn InferType(Parts parts, const ReadOptions& options, std::vector<Message>& notes) {
  return TypeInference(parts, options, notes).Infer();
}

}  // namespace weir::worker
