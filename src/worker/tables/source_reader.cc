#include "worker/tables/source_reader.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/hex.h"
#include "base/text.h"
#include "lang/literal.h"
#include "worker/duck/appender.h"
#include "worker/formats/published_file.h"
#include "worker/tables/increments.h"

namespace weir::worker {
namespace {

std::string Converted(const std::string& value, const std::string& type,
                      const std::string& convert) {
  return convert.empty() ? fmt::format("CAST({} AS {})", value, type)
                         : ReplaceAll(convert, "{}", value);
}

}  // namespace

std::vector<protocol::LoadedColumn> NameColumns(const std::vector<SourceColumn>& columns) {
  std::set<std::string> given;
  for (const SourceColumn& column : columns) given.insert(Lower(column.name));
  std::set<std::string> taken;
  std::vector<protocol::LoadedColumn> named;
  for (const SourceColumn& column : columns) {
    const std::string base =
        column.name.empty() ? fmt::format("column_{}", named.size() + 1) : column.name;
    std::string name = base;
    for (int suffix = 2;
         taken.contains(Lower(name)) || (name != column.name && given.contains(Lower(name)));
         ++suffix) {
      name = fmt::format("{}_{}", base, suffix);
    }
    taken.insert(Lower(name));
    named.push_back({name, column.type, column.source_type});
  }
  return named;
}

SourceReader::SourceReader(Connection& connection, DriverThread& driver_thread,
                           const protocol::LoadJob& job)
    : connection_(connection), driver_thread_(driver_thread), job_(job), target_(connection, job) {}

FetchedRows SourceReader::ReadAll(const std::string& query) {
  target_.StartAfresh();
  return Read({.query = query, .table = target_.table(), .max_rows = job_.max_rows});
}

FetchedRows SourceReader::ReadSince(const std::string& query, const Since& since) {
  return Read({query, since, NewScratchTable(), job_.max_rows});
}

FetchedRows SourceReader::ReadColumns(const std::string& query,
                                      const std::vector<protocol::LoadedColumn>& columns) {
  return Read({.query = query, .table = NewScratchTable(), .names = columns});
}

std::string SourceReader::NewScratchTable() {
  return scratch_tables_.emplace_back(
      connection_.SharedFile(connection_.engine().scratch() + "/fetched.duckdb") + ".main.t" +
      RandomHex(16));
}

void SourceReader::DropScratchTables() {
  for (const std::string& table : std::exchange(scratch_tables_, {}))
    connection_.Define("DROP TABLE IF EXISTS " + table);
}

std::string SourceReader::Earlier() {
  if (job_.before_parts.IsParquet()) return target_.EarlierParts();
  if (!earlier_) {
    const std::string copy = connection_.engine().NewScratchPath();
    CopyFile(job_.before_path, copy);
    earlier_.emplace(connection_, copy, "READ_ONLY");
    RemoveTree(copy);  // It is open.
  }
  return earlier_->name() + ".main." + lang::QuoteName(job_.before.value().name);
}

// Rows go straight into their table, unless a type depends on all of them: then they first go into
// a scratch table, as they came. Returns the statement that takes them.
std::string SourceReader::Create(const Request& request, const std::vector<SourceColumn>& columns,
                                 FetchedRows& fetched) {
  fetched.columns = NameColumns(columns);
  for (size_t i = 0; i < request.names.size(); ++i) {
    fetched.columns.at(i).name = request.names[i].name;
    fetched.columns[i].source_type = request.names[i].source_type;
  }
  if (request.names.empty()) IdentifyingColumns(fetched.columns, job_.increment);
  std::vector<Column> typed;
  std::vector<std::string> definitions;
  std::vector<std::string> values;
  bool is_direct = true;
  for (size_t i = 0; i < columns.size(); ++i) {
    const SourceColumn& column = columns[i];
    const std::string value = fmt::format("col{}", i + 1);
    const std::string wire = column.wire == DUCKDB_TYPE_BLOB ? "BLOB" : "VARCHAR";
    typed.push_back({fetched.columns[i].name, column.type});
    definitions.push_back(lang::QuoteName(typed[i].name) + " " + (column.fit ? wire : column.type));
    values.push_back(column.fit ? value : Converted(value, column.type, column.convert));
    is_direct &= !column.fit;
  }
  CheckPublishable(job_.table, typed, job_.storage_version);
  fetched.table = is_direct ? request.table : NewScratchTable();
  connection_.Define(
      fmt::format("CREATE OR REPLACE TABLE {} ({})", fetched.table, Join(definitions, ", ")));
  connection_.Execute("BEGIN");
  return fmt::format("INSERT INTO {} SELECT {} FROM appended_data", fetched.table,
                     Join(values, ", "));
}

FetchedRows SourceReader::Read(const Request& request) {
  FetchedRows fetched;
  std::optional<Appender> appender;
  size_t chunks = 0;
  MemoryGovernor& governor = connection_.engine().governor();
  governor.AllowOnlyAppends(&connection_);
  const std::shared_ptr<const RowSink> sink = driver_thread_.Read(
      request.query, request.since, request.max_rows, job_.enough_rows,
      [&](const std::vector<SourceColumn>& columns, const Chunk& chunk, size_t bytes) {
        if (!appender) appender.emplace(connection_, Create(request, columns, fetched));
        appender->Append(chunk, bytes);
        fetched.rows += duckdb_data_chunk_get_size(chunk->handle);
        if (++chunks % 256 == 0) StartSync(job_.path);
        return fetched.rows < job_.enough_rows.value_or(UINT64_MAX);
      });
  if (!appender) appender.emplace(connection_, Create(request, sink->columns(), fetched));
  appender->Flush();
  connection_.Execute("COMMIT");
  governor.AllowAnyQuery(&connection_);
  SettleTypes(*sink, request.table, fetched);
  return fetched;
}

// The type that an earlier load chose. Text, which may have been for want of a better, stays only
// for the sake of values that stay.
std::string SourceReader::TypeBefore(const protocol::LoadedColumn& column, bool is_whole) {
  const bool stays = !is_whole || job_.increment.keeps_deleted;
  for (const protocol::LoadedColumn& before :
       job_.before.value_or(protocol::LoadedTable()).columns) {
    const bool is_same = before.name == column.name && before.source_type == column.source_type;
    if (!is_same) continue;
    const bool is_kept =
        !IsOneOf(before.type, "VARCHAR BLOB") ||
        (stays && !connection_
                       .Fetch(fmt::format("SELECT 1 FROM {} WHERE {} IS NOT NULL LIMIT 1",
                                          is_whole ? Earlier() : target_.Rows(),
                                          lang::QuoteName(column.name)))
                       .empty());
    if (is_kept) return before.type;
  }
  return {};
}

// Also notes what the types do not hold, and brings the rows into `table`.
void SourceReader::SettleTypes(const RowSink& sink, const std::string& table,
                               FetchedRows& fetched) {
  std::vector<std::string> values;
  for (size_t i = 0; i < sink.columns().size(); ++i) {
    protocol::LoadedColumn& column = fetched.columns[i];
    const std::string name = values.emplace_back(lang::QuoteName(column.name));
    if (!sink.columns()[i].fit) continue;
    const TypeFit::Choice choice =
        sink.columns()[i].fit->Choose(TypeBefore(column, table == target_.table()));
    column.type = choice.type;
    values.back() = Converted(name, choice.type, choice.convert) + " AS " + name;
    if (choice.warning.empty()) continue;
    fetched.notes.push_back(
        {MessageLevel::kWarning, fmt::format("column '{}' {}", column.name, choice.warning)});
    if (IsOneOf(choice.type, "VARCHAR BLOB")) fetched.unordered.insert(i);
  }
  for (const auto& [where, count] : sink.unheld()) {
    fetched.notes.push_back(
        {MessageLevel::kWarning,
         fmt::format("column '{}' is NULL in {} where the source has {}",
                     fetched.columns[where.first].name, Counted(count, "row"), where.second)});
    fetched.unordered.insert(where.first);
  }
  if (fetched.table == table) return;
  const std::string rows = fmt::format("SELECT {} FROM {}", Join(values, ", "), fetched.table);
  connection_.Define(fmt::format("CREATE OR REPLACE TABLE {} AS FROM ({}) LIMIT 0", table, rows));
  connection_.Execute(fmt::format("INSERT INTO {} {}", table, rows));
  fetched.table = table;
}

}  // namespace weir::worker
