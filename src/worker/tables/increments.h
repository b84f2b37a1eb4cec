#pragma once

#include <optional>
#include <string>

#include "worker/drivers/driver.h"

// An incremental load's cursor and key.

namespace weir::worker {

// For messages: "refresh" or "run", and as in "refresh once with --full-table orders".
std::string VerbFor(const protocol::LoadJob& job);
std::string AdviseFullLoad(const protocol::LoadJob& job);
std::string AdviseDrift(const protocol::LoadJob& job);

// The position of a cursor or key column. Throws with the nearest name.
size_t FindColumn(const std::vector<protocol::LoadedColumn>& columns, const std::string& name,
                  std::string_view role);

// The positions of the key's columns and then of the cursor, once each. Throws as FindColumn.
std::vector<size_t> IdentifyingColumns(const std::vector<protocol::LoadedColumn>& columns,
                                       const protocol::Increment& increment);
// Whether a BIGINT holds every value of the type.
bool IsInteger(const std::string& type);
bool IsTime(sql::ConstantKind kind);

// The key's name in SQL, if it is one column of numbers.
std::optional<std::string> NumberKeyOf(const std::vector<protocol::LoadedColumn>& columns,
                                       const protocol::Increment& increment);
// Whether the column's highest value in `rows` is below its highest in `others`.
bool IsHighestBelow(Connection& connection, const std::string& column, const std::string& rows,
                    const std::string& others);

// These two give a cursor of `rows` as exact text, or nothing when it has none. The watermark is
// the highest that is not in the future, so that one wrong date does not hide all later rows.
std::optional<std::string> Watermark(Connection& connection, const std::string& rows,
                                     const protocol::LoadedColumn& cursor);
std::optional<std::string> LowestCursor(Connection& connection, const std::string& rows,
                                        const protocol::LoadedColumn& cursor);

// The watermark less the overlap, rounded down to what every database compares exactly: a whole
// number or a whole second. Its columns are left to the caller. Throws when the overlap does not
// suit the cursor.
Since LowerBound(Connection& connection, const protocol::LoadedTable& table,
                 const protocol::Increment& increment);

// What tells rows apart, as quoted names: the key. Without one, all rows of one cursor value are
// fetched together, so that value serves.
std::vector<std::string> IdentityOf(const protocol::Increment& increment);
// The condition that the tables `a` and `b` agree in these columns. NULL equals NULL.
std::string Agree(const std::vector<std::string>& names);

// A subquery of `rows` that numbers those that agree in these columns.
std::string WithCopyNumbers(const std::string& rows, const std::vector<std::string>& names);
// A query for the rows of `first` that have no partner in `second`. Both are subqueries with copy
// numbers and their aliases, `a` and `b`, so each row is the partner of at most one.
std::string WithoutPartners(const std::string& first, const std::string& second,
                            const std::string& match);

// Leaves of each key's rows the one with the highest cursor, and returns how many it removed.
// Throws when that does not decide between rows that differ.
uint64_t KeepOnePerKey(Connection& connection, const std::string& table,
                       const protocol::Increment& increment);

}  // namespace weir::worker
