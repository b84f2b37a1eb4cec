#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "worker/readers/values/numbers.h"

namespace weir::worker {

// A number as ledgers and people write it: (30.00), 30.00-, −30.00, $1,400.00, 12% or 5 kg.
struct Amount {
  NumberShape shape;      // Of its value, which for 12% is 0.12.
  std::string digits;     // Without its sign and unit.
  std::string_view unit;  // Part of the text that was read.
  bool is_negative = false;
  bool has_ledger_sign = false;  // Brackets, or a minus that follows.
  bool is_plain = true;          // ReadNumber takes all of it.

  // As a cast reads it: -1400.00.
  std::string Plain(char mark) const;
};

// `mark` is the decimal separator. `text` has no spaces around it.
std::optional<Amount> ReadAmount(std::string_view text, char mark);

bool IsInfinity(std::string_view text);
bool IsCurrency(std::string_view unit);

// What stands in a column of numbers or dates where there is no value: NA, n/a, NULL, #N/A, a dash.
bool IsNoValue(std::string_view text);
// Such as #DIV/0!. These are no value either.
bool IsSheetError(std::string_view text);

}  // namespace weir::worker
