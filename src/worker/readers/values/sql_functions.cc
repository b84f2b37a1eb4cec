#include "worker/readers/values/sql_functions.h"

#include <fmt/core.h>

#include "worker/duck/text_function.h"
#include "worker/readers/values/amounts.h"
#include "worker/readers/values/dates.h"

namespace weir::worker {
namespace {

template <char kMark>
std::string ToPlainNumber(std::string_view text) {
  const std::optional<Amount> amount = text.empty() ? std::nullopt : ReadAmount(text, kMark);
  return amount ? amount->Plain(kMark) : std::string(text);
}

template <bool kDayFirst>
std::string ToIsoDate(std::string_view text) {
  const std::optional<DateShape> date = ReadDate(text);
  return date ? date->Iso(kDayFirst) : std::string(text);
}

}  // namespace

std::string PlainNumberSql(const std::string& value, char mark) {
  return fmt::format("weir_decimal_{}({})", mark == ',' ? "comma" : "point", value);
}

std::string IsoDateSql(const std::string& value, bool day_first) {
  return fmt::format("weir_{}_first({})", day_first ? "day" : "month", value);
}

void RegisterValueFunctions(duckdb_connection connection) {
  RegisterTextFunction(connection, "weir_decimal_point", ToPlainNumber<'.'>);
  RegisterTextFunction(connection, "weir_decimal_comma", ToPlainNumber<','>);
  RegisterTextFunction(connection, "weir_day_first", ToIsoDate<true>);
  RegisterTextFunction(connection, "weir_month_first", ToIsoDate<false>);
}

}  // namespace weir::worker
