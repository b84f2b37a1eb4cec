#pragma once

#include <optional>
#include <span>
#include <string>

#include "lang/types.h"
#include "worker/duck/connection.h"

// Where two types of number meet, DuckDB picks one that keeps the digits before the point and
// rounds those after it, or else a DOUBLE. These find a type that changes no value.

namespace weir::worker {

// How many digits a type of number has before its point and after it.
struct DigitCapacity {
  int whole = 0;
  int scale = 0;
  bool is_floating = false;
};

// Nothing for a type that is no number.
std::optional<DigitCapacity> RoomOf(const lang::Type& type);

// One of several columns that are to become one.
struct ColumnToUnite {
  std::string name;
  std::string type;
  std::string rows;  // What may follow FROM.
};

// Nothing when the type that DuckDB picks is exact, or when not all of them are numbers. It reads
// the values only where exact numbers meet floating ones, and throws if no type holds them all.
std::optional<std::string> FindExactType(std::span<const ColumnToUnite> columns,
                                         Connection& connection);

// A floating number keeps the digits with which it is shown.
std::string ExactCast(const ColumnToUnite& column, const std::string& type);

// For numbers inside lists and structs too: whether `to` has fewer decimals than `from` somewhere.
bool DropsDecimals(const std::string& from, const std::string& to);

}  // namespace weir::worker
