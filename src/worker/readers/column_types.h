#pragma once

#include <functional>
#include <string>

#include "worker/readers/column_profile.h"
#include "worker/readers/reading.h"

namespace weir {

// Where a tally's example is, as messages give it: "orders.csv:12".
using Locator = std::function<std::string(const Tally&)>;

// What a file says about its numbers, beyond any one column.
struct NumberCustom {
  char mark = 0;                // Set by the user or the format.
  bool shows_point = false;     // Some column can only have a decimal point,
  bool shows_comma = false;     // or a decimal comma.
  bool has_semicolons = false;  // As where the comma is the decimal separator.
};

struct TypedColumn {
  std::string type = "VARCHAR";
  std::string sql;  // Converts the text; empty when the column stays as it is.
  std::string remark;
};

// Decides the type of one column of text, so that no value changes. `value` is SQL for its text,
// without spaces around it and NULL when blank.
class ColumnTyper {
 public:
  ColumnTyper(const ReadOptions& options, NumberCustom custom, Locator locate, FileReading& reading)
      : options_(options), custom_(custom), locate_(std::move(locate)), reading_(reading) {}

  TypedColumn Infer(const std::string& name, const ColumnProfile& profile,
                    const std::string& value);
  // Converts to the type that the user asked for, unless that would round or cut a value.
  TypedColumn Pin(const std::string& name, const ColumnProfile& profile, const std::string& value,
                  const std::string& type);

 private:
  const NumberProfile& ChooseMark(const std::string& name, const ColumnProfile& profile) const;
  TypedColumn AsNumber(const std::string& name, const ColumnProfile& profile,
                       const std::string& value);
  TypedColumn AsDate(const std::string& name, const DateProfile& dates, const std::string& value);
  bool IsDayFirst(const std::string& name, const DateProfile& dates) const;
  void WarnOfMisfits(const std::string& name, const ColumnProfile& profile);
  std::string Cite(const std::string& name, const Tally& tally) const;

  const ReadOptions& options_;
  NumberCustom custom_;
  Locator locate_;
  FileReading& reading_;
};

}  // namespace weir
