#include "worker/tables/increments.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"

namespace weir::worker {
namespace {

constexpr const char* kCopy = R"("weir copy")";

// `pick` is SQL over the cursor, which it calls {0}, and gives one of its finite values.
std::optional<std::string> PickCursor(Connection& connection, const std::string& rows,
                                      const protocol::LoadedColumn& cursor,
                                      const std::string& pick) {
  const sql::ConstantKind kind = KindOf(cursor.type);
  if (kind == sql::ConstantKind::kBoolean ||
      (kind == sql::ConstantKind::kText && cursor.type != "VARCHAR")) {
    throw JobError(fmt::format("the cursor '{}' is a {}", cursor.name, cursor.type),
                   "a cursor is a number, a date, a timestamp, text or bytes");
  }
  const std::string name = lang::QuoteName(cursor.name);
  std::string value = fmt::format(fmt::runtime(pick), name);
  if (kind == sql::ConstantKind::kInstant) value = "timezone('UTC', " + value + ")";
  if (kind == sql::ConstantKind::kBytes) value = "hex(" + value + ")";
  const bool is_finite = kind == sql::ConstantKind::kText || kind == sql::ConstantKind::kBytes;
  return connection.Fetch(fmt::format("SELECT CAST({} AS VARCHAR) FROM {} WHERE {}", value, rows,
                                      is_finite ? "true" : "isfinite(" + name + ")"))[0][0];
}

// SQL for the time that `text` starts with, less some seconds, in the shape of `text`.
std::string Earlier(const std::string& text, int64_t seconds) {
  constexpr size_t kWholeSeconds = 19;
  return fmt::format(
      "left(strftime(TRY_CAST({} AS TIMESTAMP) - to_seconds({}), '%Y-%m-%d{}%H:%M:%S'), {})",
      lang::QuoteText(text.substr(0, kWholeSeconds)), seconds,
      text.size() > 10 && text[10] == 'T' ? 'T' : ' ', std::min(text.size(), kWholeSeconds));
}

}  // namespace

std::string VerbFor(const protocol::LoadJob& job) {
  return job.increment.node.empty() ? "refresh" : "run";
}

std::string AdviseFullLoad(const protocol::LoadJob& job) {
  return job.increment.node.empty() ? "refresh once with --full-table " + job.table
                                    : "run once with --rebuild " + job.increment.node;
}

std::string AdviseDrift(const protocol::LoadJob& job) {
  return VerbFor(job) + " once with --accept-drift";
}

size_t FindColumn(const std::vector<protocol::LoadedColumn>& columns, const std::string& name,
                  std::string_view role) {
  std::vector<std::string> names;
  for (const protocol::LoadedColumn& column : columns) {
    if (SameWord(column.name, name)) return names.size();
    names.push_back(column.name);
  }
  throw JobError(fmt::format("the {} '{}' is not a column of the query", role, name),
                 Suggest(name, names));
}

std::vector<size_t> IdentifyingColumns(const std::vector<protocol::LoadedColumn>& columns,
                                       const protocol::Increment& increment) {
  std::vector<size_t> positions;
  const auto add = [&](size_t position) {
    if (!Contains(positions, position)) positions.push_back(position);
  };
  for (const std::string& key : increment.key) add(FindColumn(columns, key, "key"));
  if (!increment.cursor.empty()) add(FindColumn(columns, increment.cursor, "cursor"));
  return positions;
}

bool IsInteger(const std::string& type) {
  return IsOneOf(type, "TINYINT SMALLINT INTEGER BIGINT UTINYINT USMALLINT UINTEGER");
}

bool IsTime(sql::ConstantKind kind) {
  return kind == sql::ConstantKind::kDate || kind == sql::ConstantKind::kTimestamp ||
         kind == sql::ConstantKind::kInstant;
}

std::optional<std::string> NumberKeyOf(const std::vector<protocol::LoadedColumn>& columns,
                                       const protocol::Increment& increment) {
  if (increment.key.size() != 1) return std::nullopt;
  const protocol::LoadedColumn& key = columns[FindColumn(columns, increment.key[0], "key")];
  if (KindOf(key.type) != sql::ConstantKind::kNumber) return std::nullopt;
  return lang::QuoteName(key.name);
}

bool IsHighestBelow(Connection& connection, const std::string& column, const std::string& rows,
                    const std::string& others) {
  return connection.FetchValue(fmt::format(
             "SELECT ((SELECT max({0}) FROM {1}) < (SELECT max({0}) FROM {2}))::VARCHAR", column,
             rows, others)) == "true";
}

std::optional<std::string> Watermark(Connection& connection, const std::string& rows,
                                     const protocol::LoadedColumn& cursor) {
  const sql::ConstantKind kind = KindOf(cursor.type);
  if (!IsTime(kind)) return PickCursor(connection, rows, cursor, "max({0})");
  const std::string now = kind == sql::ConstantKind::kInstant ? "now()" : "timezone('UTC', now())";
  return PickCursor(
      connection, rows, cursor,
      "coalesce(max({0}) FILTER ({0} <= CAST(" + now + " AS " + cursor.type + ")), min({0}))");
}

std::optional<std::string> LowestCursor(Connection& connection, const std::string& rows,
                                        const protocol::LoadedColumn& cursor) {
  return PickCursor(connection, rows, cursor, "min({0})");
}

Since LowerBound(Connection& connection, const protocol::LoadedTable& table,
                 const protocol::Increment& increment) {
  Since since{.cursor = FindColumn(table.columns, increment.cursor, "cursor")};
  const protocol::LoadedColumn& cursor = table.columns[since.cursor];
  since.kind = KindOf(cursor.type);
  since.bound = since.watermark = table.watermark.value();
  since.overlap = increment.overlap;
  const bool is_number = since.kind == sql::ConstantKind::kNumber;
  const auto refuse = [&](const char* hint) {
    throw JobError(fmt::format("the overlap does not suit the cursor '{}', a {} that is now {}",
                               cursor.name, cursor.type, since.bound),
                   hint);
  };
  if (increment.overlap > 0 && increment.overlap_is_time == is_number) {
    refuse(is_number ? "give the overlap as a number, in the cursor's own unit"
                     : "give the overlap as a time, such as \"10m\"");
  }
  const bool is_opaque =
      since.kind == sql::ConstantKind::kText || since.kind == sql::ConstantKind::kBytes;
  if (is_opaque && increment.overlap == 0) return since;

  std::string sql = Earlier(since.bound, increment.overlap);
  if (is_number) {
    const std::string value =
        fmt::format("CAST({} AS {})", lang::QuoteText(since.bound), cursor.type);
    const bool is_whole = cursor.type.find("INT") != std::string::npos;
    sql = fmt::format("CAST({} AS HUGEINT) - {}", is_whole ? value : "floor(" + value + ")",
                      increment.overlap);
  }
  const std::string bound = connection.FetchValue("SELECT CAST(" + sql + " AS VARCHAR)");
  if (bound.empty()) refuse("an overlap needs a cursor that is a number or a time");
  since.bound = bound;
  return since;
}

std::vector<std::string> IdentityOf(const protocol::Increment& increment) {
  std::vector<std::string> names;
  for (const std::string& name : increment.key) names.push_back(lang::QuoteName(name));
  return names.empty() ? std::vector{lang::QuoteName(increment.cursor)} : names;
}

std::string Agree(const std::vector<std::string>& names) {
  std::vector<std::string> same;
  for (const std::string& name : names)
    same.push_back(fmt::format("a.{0} IS NOT DISTINCT FROM b.{0}", name));
  return Join(same, " AND ");
}

std::string WithCopyNumbers(const std::string& rows, const std::vector<std::string>& names) {
  return fmt::format("(SELECT *, row_number() OVER (PARTITION BY {}) AS {} FROM {})",
                     Join(names, ", "), kCopy, rows);
}

std::string WithoutPartners(const std::string& first, const std::string& second,
                            const std::string& match) {
  return fmt::format("SELECT * EXCLUDE ({3}) FROM {0} ANTI JOIN {1} ON {2} AND a.{3} = b.{3}",
                     first, second, match, kCopy);
}

uint64_t KeepOnePerKey(Connection& connection, const std::string& table,
                       const protocol::Increment& increment) {
  if (increment.key.empty()) return 0;
  const std::vector<std::string> key = IdentityOf(increment);
  const std::string keys = Join(key, ", ");
  const std::string repeated = connection.Materialize(
      fmt::format("SELECT {0} FROM {1} GROUP BY {0} HAVING count(*) > 1", keys, table));
  if (connection.Fetch("SELECT '' " + repeated + " LIMIT 1").empty()) return 0;
  const std::string rows =
      fmt::format("FROM {} a SEMI JOIN ({}) b ON {}", table, repeated, Agree(key));
  const std::string order = fmt::format("OVER (PARTITION BY {} ORDER BY {} DESC NULLS LAST)", keys,
                                        lang::QuoteName(increment.cursor));
  const std::vector<Row> tied = connection.Fetch(fmt::format(
      "SELECT CAST(row({0}) AS VARCHAR) FROM (SELECT DISTINCT * FROM (SELECT * {1} QUALIFY rank() "
      "{2} = 1)) GROUP BY {0} HAVING count(*) > 1 LIMIT 1",
      keys, rows, order));
  if (!tied.empty()) {
    throw JobError(fmt::format("different rows have the key {} and the same cursor",
                               ReplaceAll(Head(tied[0][0].value_or(""), 200), ",)", ")")),
                   "add the columns that tell them apart to the key");
  }
  return connection.Execute(
      fmt::format("DELETE FROM {} WHERE rowid IN (SELECT a.rowid {} QUALIFY row_number() {} > 1)",
                  table, rows, order));
}

}  // namespace weir::worker
