#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/serialized_fields.h"
#include "worker/readers/layout/file_row.h"
#include "worker/readers/values/amounts.h"
#include "worker/readers/values/dates.h"
#include "worker/readers/values/plain_values.h"

namespace weir::worker {

// How many values are of some kind, and the first of them.
struct Tally {
  uint64_t count = 0;
  std::string example;
  WEIR_FIELDS(count, example)

  void Add(std::string_view value) {
    if (count++ == 0) example = value;
  }
};

// Tells sections and versions, among which 1.1 and 1.10 differ, from amounts.
class OutlineSigns {
 public:
  void Add(std::string_view text, const NumberShape& shape);

  bool is_possible() const { return is_possible_; }
  // Every value could be a section, and 1.10 stands beside 1.1 or 1.9.
  bool IsOutline() const { return is_possible_ && has_pair_; }

  WEIR_FIELDS(is_possible_, has_pair_)

 private:
  bool is_possible_ = true;
  bool has_pair_ = false;
  std::vector<bool> seen_;  // For each whole part and digit: as 1.1, and as 1.10.
};

// The column as numbers with one decimal separator.
struct NumberProfile {
  NumberShape shape;
  int shortest_scale = INT32_MAX;
  bool needs_rewriting = false;  // A cast does not read every value.
  std::optional<std::string> unit;
  uint64_t with_unit = 0;
  uint64_t non_finite = 0;
  uint64_t with_ledger_sign = 0;
  uint64_t addresses = 0;            // Such as 192.168.100.200.
  bool has_bare_exponent = false;    // 12E3, which may be a code,
  bool has_signed_exponent = false;  // and 1E-3, which is not.
  int exact_scale = 0;               // The needed scale, but for a sheet's binary noise.
  Tally misfits;
  Tally separated;  // Text with a decimal or thousands separator.
  Tally first;
  Tally widest;
  Tally longest_fraction;
  Tally beyond_double;
  Tally beyond_float;    // Looked for only on request.
  Tally beyond_serials;  // No whole number of days, or none from 1970 to 2099, in a sheet's count.
  WEIR_FIELDS(shape, shortest_scale, needs_rewriting, unit, with_unit, non_finite, with_ledger_sign,
              addresses, has_bare_exponent, has_signed_exponent, exact_scale, misfits, separated,
              first, widest, longest_fraction, beyond_double, beyond_float, beyond_serials)
};

struct DateProfile {
  Tally misfits;
  Tally dates;
  uint64_t times = 0;
  Tally zones;
  Tally without_zone;
  Tally longest_fraction;
  size_t fraction_digits = 0;
  Tally past_midnight;
  Tally only_day_first;
  Tally only_month_first;
  Tally either_order;
  Tally short_years;
  bool needs_rewriting = false;
  WEIR_FIELDS(misfits, dates, times, zones, without_zone, longest_fraction, fraction_digits,
              past_midnight, only_day_first, only_month_first, either_order, short_years,
              needs_rewriting)
};

// What all the values of a column of one file could be read as. Its fields are kept between runs,
// without those that only Add needs.
struct ColumnProfile {
  // `text` is not blank and has no spaces around it.
  void Add(std::string_view text, FileCell::Mark mark = FileCell::Mark::kNone) {
    is_text ? CountAsText(1) : AddUnknown(text, mark);
  }
  // What its next values are likely to be.
  PlainValues::Kind expected() const { return is_text ? PlainValues::Kind::kNone : expected_; }
  // Counts values that teach it nothing new. If they may, it returns false, and each must be added.
  bool AddPlain(PlainValues::Kind kind, const PlainValues& plain);

  uint64_t values = 0;  // Without those of `no_values`.
  uint64_t booleans = 0;
  NumberProfile with_point;
  NumberProfile with_comma;
  DateProfile dates;
  OutlineSigns outline;
  // Texts such as NA, which are NULL unless the column is text.
  std::set<std::string, std::less<>> no_values;
  uint64_t no_value_count = 0;
  Tally sheet_errors;
  bool has_own_fraction = false;  // The file itself gives some value as a number with decimals.
  // Most of its first values are plain text, so the rest are only counted.
  bool is_text = false;
  bool is_plain = true;  // So far every value has been one of PlainValues.
  bool checks_float = false;
  WEIR_FIELDS(values, booleans, with_point, with_comma, dates, outline, no_values, no_value_count,
              sheet_errors, has_own_fraction, is_text, is_plain, checks_float)

 private:
  void CountAsText(uint64_t count) {
    values += count;
    with_point.misfits.count += count;
    with_comma.misfits.count += count;
    dates.misfits.count += count;
  }

  void AddUnknown(std::string_view text, FileCell::Mark mark);
  bool AddExpected(std::string_view text, FileCell::Mark mark);
  bool Covers(const PlainValues& plain) const;
  void Count(const PlainValues& plain);
  void AddAnything(std::string_view text, FileCell::Mark mark);
  void Expect();

  PlainValues::Kind expected_ = PlainValues::Kind::kNone;
};

}  // namespace weir::worker
