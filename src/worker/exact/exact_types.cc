#include "worker/exact/exact_types.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/drivers/decimal_shape.h"
#include "worker/duck/parallel_scan.h"
#include "worker/readers/values/numbers.h"

namespace weir::worker {
namespace {

constexpr int kMostDigits = 38;

struct ValueShapes {
  NumberShape shape;
  std::string inexact;  // One that a DOUBLE would change, or one that only a DOUBLE holds.
};

ValueShapes ShapesOf(const ColumnToUnite& column, bool is_floating, Connection& connection) {
  ValueShapes found;
  std::mutex mutex;
  const ParallelScan scan([&](std::span<const StringColumn> texts) {
    const std::lock_guard lock(mutex);
    for (size_t row = 0; row < texts[0].size(); ++row) {
      if (texts[0].IsNull(row)) continue;
      const std::optional<NumberShape> shape = ReadNumber(texts[0][row], '.');
      if (shape) found.shape.Add(*shape);
      if (is_floating ? !shape : shape && shape->beyond_double) found.inexact = texts[0][row];
    }
  });
  scan.Run(connection, fmt::format("(SELECT CAST({} AS VARCHAR) FROM {})",
                                   lang::QuoteName(column.name), column.rows));
  return found;
}

std::optional<std::string> TypeBesideFloating(std::span<const ColumnToUnite> columns,
                                              const std::vector<DigitCapacity>& types,
                                              Connection& connection) {
  constexpr int kDigitsOfDouble = 15;
  NumberShape all;
  std::string long_number;
  const auto add = [&](size_t i) {
    const ValueShapes found = ShapesOf(columns[i], types[i].is_floating, connection);
    all.Add(found.shape);
    return found.inexact;
  };
  const auto is_long = [&](size_t i) { return types[i].whole + types[i].scale > kDigitsOfDouble; };
  for (size_t i = 0; i < columns.size(); ++i) {
    if (is_long(i)) long_number = std::max(long_number, add(i));
  }
  if (long_number.empty()) {
    // DuckDB takes a FLOAT for any of them, and 16777217 is more than one holds.
    const bool has_double = std::ranges::count(columns, "DOUBLE", &ColumnToUnite::type) > 0;
    const bool has_exact = !std::ranges::all_of(types, &DigitCapacity::is_floating);
    return has_exact && !has_double ? std::optional("DOUBLE") : std::nullopt;
  }
  bool fits = true;
  for (size_t i = 0; i < columns.size(); ++i) fits &= is_long(i) || add(i).empty();
  if (fits && all.whole_digits + all.needed_scale <= kMostDigits)
    return fmt::format("DECIMAL(38,{})", all.needed_scale);
  throw JobError(
      fmt::format("column '{}' has the value {}, which a DOUBLE would change, and floating values "
                  "that no DECIMAL holds beside it",
                  columns[0].name, long_number),
      fmt::format(
          "cast it on each side, as in CAST({} AS VARCHAR), or AS DOUBLE to accept the change",
          lang::QuoteName(columns[0].name)));
}

}  // namespace

std::optional<DigitCapacity> RoomOf(const lang::Type& type) {
  const std::string& name = type.name;
  if (name == "decimal") {
    const int scale = ScaleOf(type.text);
    return DigitCapacity{std::stoi(type.text.substr(type.text.find('(') + 1)) - scale, scale};
  }
  if (IsOneOf(name, "float double")) return DigitCapacity{.is_floating = true};
  if (!name.ends_with("int") && !name.ends_with("integer")) return std::nullopt;
  return DigitCapacity{name.ends_with("tinyint")    ? 3
                       : name.ends_with("smallint") ? 5
                       : name.ends_with("integer")  ? 10
                       : name.ends_with("bigint")   ? 20
                                                    : kMostDigits + 1};
}

std::optional<std::string> FindExactType(std::span<const ColumnToUnite> columns,
                                         Connection& connection) {
  std::vector<DigitCapacity> types;
  DigitCapacity widest;
  for (const ColumnToUnite& column : columns) {
    const std::optional<DigitCapacity> type = RoomOf(lang::ParseType(column.type));
    if (!type) return std::nullopt;
    types.push_back(*type);
    widest = {std::max(widest.whole, type->whole), std::max(widest.scale, type->scale),
              widest.is_floating || type->is_floating};
  }
  if (widest.is_floating) return TypeBesideFloating(columns, types, connection);
  if (widest.scale == 0 || widest.whole + widest.scale <= kMostDigits) return std::nullopt;
  // A value with too many digits for this fails its cast, and so is never changed.
  return fmt::format("DECIMAL(38,{})", widest.scale);
}

std::string ExactCast(const ColumnToUnite& column, const std::string& type) {
  const std::string name = lang::QuoteName(column.name);
  const bool is_floating = IsOneOf(column.type, "FLOAT DOUBLE");
  return fmt::format("CAST({} AS {})", is_floating ? "CAST(" + name + " AS VARCHAR)" : name, type);
}

bool DropsDecimals(const std::string& from, const std::string& to) {
  const lang::Type source = lang::ParseType(from);
  const lang::Type target = lang::ParseType(to);
  for (size_t i = 0; i < source.children.size(); ++i) {
    size_t match = i;
    if (!source.fields.empty() && !source.fields[i].empty()) {
      const auto same = [&](const std::string& field) { return SameWord(field, source.fields[i]); };
      match =
          static_cast<size_t>(std::ranges::find_if(target.fields, same) - target.fields.begin());
    }
    if (match < target.children.size() &&
        DropsDecimals(source.children[i].text, target.children[match].text))
      return true;
  }
  const std::optional<DigitCapacity> before = RoomOf(source);
  const std::optional<DigitCapacity> after = RoomOf(target);
  return before && after && !after->is_floating &&
         (before->is_floating || before->scale > after->scale);
}

}  // namespace weir::worker
