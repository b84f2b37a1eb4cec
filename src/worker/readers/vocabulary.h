#pragma once

#include <string>
#include <string_view>
#include <vector>

// The words by which people label the parts of a table, in the languages in which files usually
// come. No word decides alone: each rule also needs the shape or the arithmetic of the rows.

namespace weir::worker {

// In lower case, and split at punctuation, at digits and inside camelCase.
std::vector<std::string> WordsOf(std::string_view text);

struct TotalLabel {
  enum class Kind : uint8_t {
    kNone,
    kLoose,    // Total Energies
    kPlain,    // Total, Total amount: a firm may be named so too
    kCertain,  // Subtotal, Grand total
  };

  Kind kind = Kind::kNone;
  bool ends_with_total = false;
  std::vector<std::string> subject;  // Its other words: "east" in East Total.
};

// A quick test that passes every text that is a label of totals, and few others.
bool MayLabelTotal(std::string_view text);
TotalLabel ReadTotalLabel(std::string_view text);

// As in "Exported by…", "Source: ledger", "* preliminary" or "(12 rows)".
bool IsPlainRemark(std::string_view text);
// That, or what a value could look like as well: "Basis: accruals", "A = active" or "Summary".
bool IsRemark(std::string_view text);
// "Opening balance" or "Closing balance".
bool IsBalanceLabel(std::string_view text);
// "Page 2 of 5".
bool IsPageMark(std::string_view text);
// "Average", "Count" or "Balance".
bool IsStatisticLabel(std::string_view text);
// The label of a line of details above a table, such as "Account" or "Period:".
bool IsDetailLabel(std::string_view text);
// "Read me" or "Cover".
bool IsCoverName(std::string_view sheet);

// What the name of a column says that it holds.
bool IsUsualName(std::string_view name);
bool NamesDates(std::string_view name);
bool NamesCodes(std::string_view name);
bool NamesAmounts(std::string_view name);
bool NamesUnit(std::string_view name, std::string_view unit);

}  // namespace weir::worker
