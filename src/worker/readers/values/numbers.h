#pragma once

#include <optional>
#include <string_view>

#include "base/serialized_fields.h"

namespace weir::worker {

// What it takes to hold one written number, or with Add, all of a column's.
struct NumberShape {
  int whole_digits = 0;
  int scale = 0;         // As written: 2 for 1.50.
  int needed_scale = 0;  // 1 for 1.50.
  bool has_mark = false;
  bool grouped = false;
  bool grouped_by_space = false;
  bool has_exponent = false;
  // Its spelling says more than its value: 00501, or +4420794600.
  bool is_code = false;
  bool beyond_bigint = false;
  bool beyond_double = false;
  WEIR_FIELDS(whole_digits, scale, needed_scale, has_mark, grouped, grouped_by_space, has_exponent,
              is_code, beyond_bigint, beyond_double)

  void Add(const NumberShape& other);
};

// `mark` is the decimal separator, '.' or ','. The other one, an apostrophe or a space may part the
// thousands, or lakhs as in 12,34,567.
std::optional<NumberShape> ReadNumber(std::string_view text, char mark);

// Whether the nearest FLOAT, printed to as many digits, gives back the digits of a plain number.
bool SurvivesFloat(std::string_view number);

}  // namespace weir::worker
