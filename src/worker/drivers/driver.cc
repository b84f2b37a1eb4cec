#include "worker/drivers/driver.h"

#include <thread>

#include <fmt/core.h>

#include "base/clock.h"
#include "base/text.h"
#include "sql/dialect_traits.h"
#include "worker/duck/strings.h"

namespace weir::worker {

std::string Since::Condition(sql::Dialect dialect, const std::string& column) const {
  return fmt::format("({0} >= {1} OR {0} IS NULL){2}", column, sql::Constant(dialect, kind, bound),
                     also.empty() ? "" : " AND " + also);
}

std::string Since::Aliases() const {
  return weir::worker::Aliases(columns.size());
}

std::vector<std::string> AliasList(size_t columns) {
  std::vector<std::string> names;
  for (size_t i = 1; i <= columns; ++i) names.push_back(fmt::format("c{}", i));
  return names;
}

std::string Aliases(size_t columns) {
  return Join(AliasList(columns), ", ");
}

std::string NestedQuery::Select(const std::string& list, const std::string& condition) const {
  return fmt::format("{}SELECT {} FROM {}{}{}", before, list, table,
                     condition.empty() ? "" : " WHERE " + condition, after);
}

NestedQuery Driver::Nest(const std::string& query, const std::vector<SourceColumn>& columns) const {
  return {fmt::format("WITH weir_source ({}) AS ({}\n) ", Aliases(columns.size()), query),
          "weir_source", AliasList(columns.size())};
}

NestedQuery Driver::NestByName(const std::string& query,
                               const std::vector<SourceColumn>& columns) const {
  NestedQuery nested{.table = "(" + query + "\n) weir_source"};
  for (const SourceColumn& column : columns)
    nested.columns.push_back(sql::QuoteName(dialect_, column.name));
  return nested;
}

std::vector<SourceColumn> Driver::ListColumns(const std::string& schema, const std::string& table) {
  return Describe("SELECT * FROM " + sql::QuoteTable(dialect_, schema, table));
}

const ClusterSql& Driver::cluster_sql() const {
  throw JobError("this database cannot be an engine");
}

void Driver::Ask(const std::string& /*query*/, const std::function<void(Row)>& /*on_row*/) {
  throw JobError("this database cannot be an engine");
}

MergeCounts Driver::Merge(const TableWrite& /*write*/) {
  throw JobError("Weir cannot merge into this database");
}

void Driver::CreateTable(const std::string& table, const std::string& columns) {
  Execute(fmt::format("CREATE TABLE {} ({})", table, columns));
}

std::optional<bool> Driver::SettleWrite(const std::string& /*schema*/,
                                        const std::string& /*mark*/) {
  return std::nullopt;
}

// A column's full name binds only if the short name of its table means that schema's table.
bool Driver::IsDefaultSchema(const std::string& schema, const std::string& table) {
  const std::string query =
      fmt::format("SELECT {}.{} FROM {}", sql::QuoteTable(dialect_, schema, table),
                  sql::QuoteName(dialect_, ListColumns("", table).at(0).name),
                  sql::QuoteTable(dialect_, "", table));
  try {
    Describe(query);
  } catch (const JobError&) {
    return false;
  }
  return true;
}

uint64_t Driver::CountRows(const std::string& schema, const std::string& table) {
  const std::string_view text = sql::TraitsOf(dialect_).spelling.count_text_type;
  const std::vector<std::string> counts = FetchNames(fmt::format(
      "SELECT CAST(COUNT(*) AS {}) AS n FROM {}", text, sql::QuoteTable(dialect_, schema, table)));
  // ClickHouse can be set to give no row for an aggregate of none.
  return counts.empty() ? 0 : std::stoull(counts[0]);
}

void Driver::RefuseCascades(const TableWrite& write, const std::vector<std::string>& children) {
  if (children.empty()) return;
  throw JobError(fmt::format("replacing the rows of '{}' would also delete or change rows of {}, "
                             "through a foreign key's ON DELETE",
                             write.table, Join(children, ", ")),
                 "export to a table that no such key refers to");
}

void Driver::WaitWhile(const std::function<bool()>& is_writing) {
  for (const Stopwatch waited; is_writing();) {
    if (waited.Milliseconds() > 60'000) throw JobError("an earlier write is still going on");
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
}

std::vector<std::string> Driver::FetchNames(const std::string& query) {
  std::vector<std::string> names;
  RowSink sink(
      [&](const Chunk& chunk, size_t /*bytes*/) {
        if (const duckdb_type wire = sink.columns()[0].wire;
            wire != DUCKDB_TYPE_VARCHAR && wire != DUCKDB_TYPE_BLOB) {
          throw JobError("the database's catalog gave names that are not text");
        }
        const StringColumn column(chunk->handle, 0);
        for (size_t row = 0; row < column.size(); ++row) names.emplace_back(column[row]);
      },
      -1);
  Read(query, std::nullopt, sink);
  sink.Flush();
  return names;
}

std::string Driver::NamesOf(const std::vector<SourceColumn>& columns) const {
  std::vector<std::string> names;
  for (const SourceColumn& column : columns) names.push_back(sql::QuoteName(dialect_, column.name));
  return Join(names, ", ");
}

void Driver::InsertValues(
    const std::string& table, const TableWrite& write,
    const std::function<std::string(const SourceColumn&, const std::string&)>& constant) {
  constexpr size_t kMostRows = 1000;
  constexpr size_t kMostBytes = 512U << 10U;
  std::string values;
  size_t rows = 0;
  const auto send = [&] {
    if (rows == 0) return;
    Execute(fmt::format("INSERT INTO {} ({}) VALUES {}", table, NamesOf(write.columns), values));
    values.clear();
    rows = 0;
  };
  write.stream([&](const std::vector<Row>& batch) {
    for (const Row& row : batch) {
      std::string tuple = "(";
      for (size_t i = 0; i < row.size(); ++i) {
        const std::optional<std::string>& value = row[i];
        tuple += (value ? constant(write.columns[i], *value) : "NULL") +
                 (i + 1 < row.size() ? ", " : ")");
      }
      if (rows == kMostRows || values.size() + tuple.size() > kMostBytes) send();
      values += (rows++ > 0 ? ", " : "") + tuple;
    }
  });
  send();
}

sql::ConstantKind KindOf(std::string_view type) {
  const std::string name = lang::ParseType(type).name;
  if (IsOneOf(name,
              "tinyint smallint integer bigint hugeint utinyint usmallint uinteger ubigint "
              "uhugeint float double decimal")) {
    return sql::ConstantKind::kNumber;
  }
  if (IsOneOf(name, "timestamp timestamp_s timestamp_ms timestamp_ns")) {
    return sql::ConstantKind::kTimestamp;
  }
  if (IsOneOf(name, "timestamptz timestamp_with_time_zone")) return sql::ConstantKind::kInstant;
  if (name == "boolean") return sql::ConstantKind::kBoolean;
  if (name == "date") return sql::ConstantKind::kDate;
  return name == "blob" ? sql::ConstantKind::kBytes : sql::ConstantKind::kText;
}

std::string LookUpType(std::string_view table, const lang::Type& type) {
  const std::string brackets = type.text.substr(std::min(type.text.find('('), type.text.size()));
  for (const std::string& entry : Split(table, ';')) {
    const size_t equals = entry.find('=');
    if (equals == std::string::npos || !IsOneOf(type.name, entry.substr(0, equals))) continue;
    return ReplaceAll(entry.substr(equals + 1), "{}", brackets);
  }
  return {};
}

}  // namespace weir::worker
