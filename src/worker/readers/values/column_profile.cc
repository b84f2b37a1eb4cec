#include "worker/readers/values/column_profile.h"

#include <charconv>
#include <cmath>

#include "base/text.h"

namespace weir::worker {
namespace {

using Mark = FileCell::Mark;
using Expected = PlainValues::Kind;

constexpr uint64_t kEnoughToCallItText = 2000;

template <class Number>
Number ParsePlain(std::string_view text) {
  Number value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

bool IsAddress(std::string_view text) {
  if (std::ranges::count(text, '.') != 3) return false;
  return std::ranges::all_of(Split(text, '.'), [](const std::string& part) {
    return !part.empty() && part[0] != '0' && std::ranges::all_of(part, IsDigit) &&
           ParsePlain<int>(part) <= 255;
  });
}

// A sheet computes in binary, so that 1.1 * 3 is 3.3000000000000003, and shows it as 3.3.
int ScaleWithoutNoise(std::string_view text, const NumberShape& shape) {
  constexpr size_t kShortestNoise = 14;
  constexpr int kLongestScale = 8;
  if (text.size() < kShortestNoise) return shape.needed_scale;
  const auto value = ParsePlain<double>(text);
  for (int scale = 0; scale < std::min(shape.needed_scale, kLongestScale); ++scale) {
    const double unit = std::pow(10.0, scale);
    const double noise = std::abs(std::round(value * unit) / unit - value);
    if (noise < std::max(1e-9, 1e-15 * std::abs(value)) && noise * unit < 1e-3) return scale;
  }
  return shape.needed_scale;
}

bool IsRecentSerial(const Amount& amount) {
  constexpr int kYear1970 = 25'569;
  constexpr int kYear2100 = 73'051;
  const int days = amount.is_plain && !amount.shape.grouped ? ParsePlain<int>(amount.digits) : 0;
  return days >= kYear1970 && days < kYear2100;
}

void AddAmount(NumberProfile& profile, const std::optional<Amount>& amount, std::string_view text,
               Mark mark) {
  if (!amount) return IsInfinity(text) ? void(++profile.non_finite) : profile.misfits.Add(text);
  if (!amount->unit.empty() && !profile.unit) profile.unit = amount->unit;
  // A number without its currency is still that currency, but 5 among percentages is unclear.
  const bool is_other_unit = !amount->unit.empty() && !SameWord(amount->unit, *profile.unit);
  if (is_other_unit) return profile.misfits.Add(text);
  const NumberShape& shape = amount->shape;
  const bool is_own = IsOwnNumber(mark);
  profile.with_unit += amount->unit.empty() ? 0 : 1;
  profile.with_ledger_sign += amount->has_ledger_sign ? 1 : 0;
  profile.needs_rewriting |= !amount->is_plain || shape.grouped;
  profile.first.Add(text);
  if ((shape.has_mark || shape.grouped) && !is_own) profile.separated.Add(text);
  if (shape.has_mark) profile.shortest_scale = std::min(profile.shortest_scale, shape.scale);
  if (shape.whole_digits > profile.shape.whole_digits) profile.widest = {1, std::string(text)};
  const int scale = is_own ? ScaleWithoutNoise(text, shape) : shape.needed_scale;
  if (scale > profile.exact_scale) profile.longest_fraction = {1, std::string(text)};
  profile.exact_scale = std::max(profile.exact_scale, scale);
  if (shape.beyond_double) profile.beyond_double.Add(text);
  if (profile.beyond_serials.count == 0 && !IsRecentSerial(*amount))
    profile.beyond_serials.Add(text);
  if (shape.grouped && IsAddress(text)) ++profile.addresses;
  if (shape.has_exponent) {
    const bool is_bare = !shape.has_mark && text.find_first_of("+-") == std::string_view::npos;
    (is_bare && !is_own ? profile.has_bare_exponent : profile.has_signed_exponent) = true;
  }
  profile.shape.Add(shape);
}

void AddDate(DateProfile& profile, const DateShape& shape, std::string_view text) {
  if (shape.has_date) profile.dates.Add(text);
  profile.times += shape.has_time ? 1 : 0;
  (shape.zone.empty() ? profile.without_zone : profile.zones).Add(text);
  if (shape.fraction.size() > profile.fraction_digits) {
    profile.fraction_digits = shape.fraction.size();
    profile.longest_fraction = {1, std::string(text)};
  }
  if (shape.IsPastMidnight()) profile.past_midnight.Add(text);
  if (!shape.allows_month_first) {
    profile.only_day_first.Add(text);
  } else if (!shape.allows_day_first) {
    profile.only_month_first.Add(text);
  } else if (shape.order_matters) {
    profile.either_order.Add(text);
  }
  profile.needs_rewriting |= !shape.is_iso;
}

}  // namespace

void OutlineSigns::Add(std::string_view text, const NumberShape& shape) {
  if (!is_possible_) return;
  const size_t point = text.find('.');
  const std::string_view fraction = point == std::string_view::npos ? "" : text.substr(point + 1);
  is_possible_ = IsDigit(text[0]) && IsDigit(text.back()) && !shape.grouped &&
                 !shape.has_exponent && shape.whole_digits <= 3 && shape.scale <= 2 &&
                 !(fraction.size() == 2 && fraction[0] == '0');
  if (!is_possible_) return void(seen_ = {});
  if (fraction.empty() || (fraction.size() == 2 && fraction[1] != '0')) return;
  seen_.resize(size_t{1000} * 10 * 2);
  const auto whole = ParsePlain<size_t>(text);
  const auto at = [&](size_t digit, size_t size) { return (whole * 10 + digit) * 2 + size - 1; };
  const auto digit = static_cast<size_t>(fraction[0] - '0');
  seen_[at(digit, fraction.size())] = true;
  has_pair_ |= (seen_[at(digit, 1)] && seen_[at(digit, 2)]) || (seen_[at(9, 1)] && seen_[at(1, 2)]);
}

// Nearly every value of a large file is like those before it, and so is only counted.
void ColumnProfile::AddUnknown(std::string_view text, Mark mark) {
  if (AddExpected(text, mark)) return;
  is_plain = is_plain && PlainValues().Add(Expected::kNone, text);
  AddAnything(text, mark);
  Expect();
}

bool ColumnProfile::AddExpected(std::string_view text, Mark mark) {
  const bool is_own = IsOwnNumber(mark);
  if (mark == Mark::kText && expected_ != Expected::kDate) return false;
  PlainValues one;
  if (expected_ == Expected::kNone || !one.Add(expected_, text) || !Covers(one)) return false;
  if (expected_ == Expected::kNumber && outline.is_possible())
    outline.Add(text, {.whole_digits = one.whole_digits, .scale = one.longest_scale});
  if (one.with_parts > 0 && expected_ == Expected::kNumber &&
      (is_own ? !has_own_fraction : with_point.separated.count == 0)) {
    return false;
  }
  Count(one);
  if (is_own) with_point.separated.count -= one.with_parts;
  return true;
}

bool ColumnProfile::AddPlain(PlainValues::Kind kind, const PlainValues& plain) {
  const bool bears_on_outline = kind == Expected::kNumber && outline.is_possible() &&
                                (plain.with_parts > 0 || plain.has_negative);
  if (kind == Expected::kNone || kind != expected_ || bears_on_outline || !Covers(plain))
    return false;
  Count(plain);
  return true;
}

bool ColumnProfile::Covers(const PlainValues& plain) const {
  if (expected_ != Expected::kNumber)
    return !plain.is_past_midnight || dates.past_midnight.count > 0;
  const NumberShape& shape = with_point.shape;
  if (plain.whole_digits > shape.whole_digits) return false;
  if (with_comma.misfits.count == 0)
    return plain.with_parts == 0 && plain.whole_digits <= with_comma.shape.whole_digits;
  return plain.longest_scale <= shape.scale && plain.needed_scale <= with_point.exact_scale &&
         plain.shortest_scale >= with_point.shortest_scale;
}

void ColumnProfile::Count(const PlainValues& plain) {
  if (expected_ == Expected::kBoolean) {
    booleans += plain.count;
    return CountAsText(plain.count);
  }
  values += plain.count;
  if (expected_ == Expected::kNumber) {
    with_point.separated.count += plain.with_parts;
    with_comma.misfits.count += plain.with_parts;
    dates.misfits.count += plain.count;
  } else {
    dates.dates.count += plain.count;
    dates.without_zone.count += plain.count;
    dates.times += plain.with_parts;
    with_point.misfits.count += plain.count;
    with_comma.misfits.count += plain.count;
  }
}

// The short cuts keep no example, so each is open only once the examples that it would give are
// there.
void ColumnProfile::Expect() {
  if (with_point.misfits.count == 0) {
    const bool is_settled = values > 0 && with_point.beyond_serials.count > 0 && !checks_float;
    expected_ = is_settled ? Expected::kNumber : Expected::kNone;
  } else if (dates.dates.count > 0 && dates.without_zone.count > 0) {
    expected_ = Expected::kDate;
  } else {
    expected_ = booleans == values && values > 0 ? Expected::kBoolean : Expected::kNone;
  }
}

void ColumnProfile::AddAnything(std::string_view text, Mark mark) {
  if (IsNoValue(text)) {
    if (!no_values.contains(text)) no_values.emplace(text);
    ++no_value_count;
    if (IsSheetError(text)) sheet_errors.Add(text);
    return;
  }
  const bool may_be_number = mark != Mark::kText;
  const bool is_own = IsOwnNumber(mark);
  const std::optional<Amount> point = may_be_number ? ReadAmount(text, '.') : std::nullopt;
  const bool has_separator = !point || point->shape.has_mark || point->shape.grouped;
  // The file's own 1.234 is never a thousand.
  const bool comma_is_ruled_out =
      !may_be_number || (point && (is_own || with_comma.misfits.count > 0));
  const std::optional<Amount> comma = !has_separator       ? point
                                      : comma_is_ruled_out ? std::nullopt
                                                           : ReadAmount(text, ',');
  AddAmount(with_point, point, text, mark);
  AddAmount(with_comma, comma, text, mark);
  has_own_fraction |= is_own && point && point->shape.has_mark;
  if (point) outline.Add(text, point->shape);
  if (checks_float && point && !SurvivesFloat(point->Plain('.'))) with_point.beyond_float.Add(text);
  if (checks_float && comma && !SurvivesFloat(comma->Plain(','))) with_comma.beyond_float.Add(text);
  if (const std::optional<DateShape> date = point || comma ? std::nullopt : ReadDate(text)) {
    AddDate(dates, *date, text);
  } else {
    const bool all_are_short = dates.short_years.count == dates.misfits.count;
    if (all_are_short && !point && !ShortYearFormat(text).empty()) dates.short_years.Add(text);
    dates.misfits.Add(text);
    booleans += may_be_number && !point && IsOneOf(text, "true false") ? 1 : 0;
  }
  if (++values == kEnoughToCallItText) {
    const uint64_t no_dates = dates.misfits.count - dates.short_years.count;
    is_text = 2 * std::min({with_point.misfits.count, with_comma.misfits.count, no_dates,
                            values - booleans}) >
              values;
  }
}

}  // namespace weir::worker
