#include "worker/drivers/sqlite/sqlite.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <atomic>
#include <charconv>
#include <cmath>

#include "base/hex.h"
#include "base/staged_file.h"
#include "base/text.h"
#include "base/value.h"
#include "worker/drivers/sqlite/sqlite_merge.h"
#include "worker/drivers/sqlite/sqlite_types.h"

namespace weir::worker {
namespace {

using SqliteQuery = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

constexpr std::string_view kDuckDbToSqlite =
    "boolean=BOOLEAN;tinyint smallint integer bigint utinyint usmallint uinteger ubigint hugeint "
    "uhugeint=INTEGER;float double=REAL;decimal=DECIMAL{};blob=BLOB;date=DATE;"
    "timestamp timestamp_s timestamp_ms=TIMESTAMP";
constexpr int kDigitsOfAReal = 15;

template <class T>
std::optional<T> Parsed(const std::string& text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

int BindValue(sqlite3_stmt* statement, int at, const std::string& type, const std::string& value) {
  const sql::ConstantKind kind = KindOf(type);
  if (kind == sql::ConstantKind::kBoolean)
    return sqlite3_bind_int(statement, at, value == "true" ? 1 : 0);
  if (kind == sql::ConstantKind::kBytes) {
    const std::string bytes = FromHex(value);
    return sqlite3_bind_blob64(statement, at, bytes.data(), bytes.size(), SQLITE_TRANSIENT);
  }
  if (kind != sql::ConstantKind::kNumber) {
    const std::string text = kind == sql::ConstantKind::kInstant ? value + "Z" : value;
    return sqlite3_bind_text64(statement, at, text.data(), text.size(), SQLITE_TRANSIENT,
                               SQLITE_UTF8);
  }
  if (const auto integer = Parsed<int64_t>(value))
    return sqlite3_bind_int64(statement, at, *integer);
  const double real = Parsed<double>(value).value_or(NAN);
  DecimalShape shape;
  if (!IsOneOf(type, "FLOAT DOUBLE")) shape.Add(value);
  if (std::isnan(real) || shape.whole_digits + shape.needed_scale > kDigitsOfAReal) {
    throw JobError(fmt::format("SQLite has no number that holds {} exactly", value),
                   "write it to a TEXT column");
  }
  return sqlite3_bind_double(statement, at, real);
}

// A column whose type SQLite does not know turns text that looks like a number into one.
void CheckStaysText(const SourceColumn& column, const std::string& text) {
  if (!IsNumber(Trim(text)) || std::to_string(Parsed<int64_t>(text).value_or(0)) == text) return;
  const std::string declared = Lower(column.source_type);
  const auto has = [&](const char* part) { return declared.find(part) != std::string::npos; };
  if (!has("int") && (declared.empty() || has("char") || has("clob") || has("text") || has("blob")))
    return;
  throw JobError(fmt::format("column '{}' ({}) cannot hold the text '{}' unchanged", column.name,
                             column.source_type, text),
                 "write it to a TEXT column");
}

class Sqlite : public Driver {
 public:
  explicit Sqlite(const Session& session)
      : Driver(sql::Dialect::kSqlite), scratch_(session.scratch) {
    const std::string& path = session.endpoint.database;
    sqlite3* database = nullptr;
    const int status = sqlite3_open_v2(
        path.c_str(), &database,
        session.to_write ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY,
        nullptr);
    database_.reset(database);
    if (status != SQLITE_OK) {
      throw JobError(fmt::format("cannot open {}: {}", path, sqlite3_errmsg(database)));
    }
    sqlite3_busy_timeout(database, kConnectSeconds * 1000);
    // Unlike sqlite3_interrupt, this also stops a statement that starts later.
    sqlite3_progress_handler(
        database, 10'000, [](void* self) { return static_cast<Sqlite*>(self)->cancelled_ ? 1 : 0; },
        this);
  }

  std::vector<std::string> ListSchemas() override { return {"main"}; }

  std::vector<std::string> ListTables(const std::string& schema) override {
    return FetchNames("SELECT name FROM " + sql::QuoteTable(dialect(), schema, "sqlite_master") +
                      " WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY 1");
  }

  std::vector<SourceColumn> Describe(const std::string& query) override {
    const SqliteQuery statement = Prepare(query);
    std::vector<SourceColumn> columns;
    for (int i = 0; i < sqlite3_column_count(statement.get()); ++i) {
      const char* declared = sqlite3_column_decltype(statement.get(), i);
      SourceColumn& column =
          columns.emplace_back(SourceColumn{.name = sqlite3_column_name(statement.get(), i),
                                            .source_type = declared != nullptr ? declared : "",
                                            .wire = DUCKDB_TYPE_BLOB});
      column.fit = std::make_shared<SqliteFit>(column.source_type);
      column.type = column.fit->Choose("").type;
    }
    return columns;
  }

  void Read(const std::string& query, const std::optional<Since>& since, RowSink& sink) override {
    sink.Begin(Describe(query));
    const std::vector<SourceColumn>& columns = sink.columns();
    std::string sql = fmt::format("WITH weir_rows ({}) AS ({}\n) SELECT * FROM weir_rows",
                                  Aliases(columns.size()), query);
    if (since) {
      // A time may be written with a T or a space.
      const bool is_time = since->kind == sql::ConstantKind::kTimestamp;
      const std::string cursor = fmt::format("c{}", since->cursor + 1);
      sql += " WHERE " + since->Condition(dialect(), is_time ? "datetime(" + cursor + ")" : cursor);
      // Times with other offsets do not sort as their text does.
      if (since->kind == sql::ConstantKind::kText) {
        sql += fmt::format(" OR datetime({}) >= datetime({}, '-{} seconds')", cursor,
                           sql::QuoteText(dialect(), since->watermark), since->overlap);
      }
      if (since->kind == sql::ConstantKind::kDate)
        sql += fmt::format(" OR typeof({}) <> 'text'", cursor);
    }
    const SqliteQuery statement = Prepare(sql);
    while (Step(statement)) {
      for (size_t i = 0; i < columns.size(); ++i) {
        Take(statement.get(), static_cast<int>(i), static_cast<SqliteFit&>(*columns[i].fit), sink);
      }
      sink.EndRow();
    }
  }

  std::string HoldSnapshot() override {
    Execute("BEGIN");
    Execute("SELECT count(*) FROM sqlite_master");  // The first read is what fixes the moment.
    return {};
  }

  bool HoldsSnapshot() override {
    return !cancelled_ && sqlite3_get_autocommit(database_.get()) == 0;
  }

  void Cancel() override { cancelled_ = true; }

  void Execute(const std::string& statement) override { Step(Prepare(statement)); }

  std::string TypeFor(const lang::Type& type) const override {
    const bool too_long = type.name == "decimal" && std::stoi(type.text.substr(8)) > kDigitsOfAReal;
    const std::string known = too_long ? "" : LookUpType(kDuckDbToSqlite, type);
    return known.empty() ? "TEXT" : known;
  }

  void Write(const TableWrite& write) override {
    const std::string table = sql::QuoteTable(dialect(), write.schema, write.table);
    Commit(write, [&] {
      if (write.mode == sql::WriteMode::kReplace) Execute("DELETE FROM " + table);
      InsertRows(table, write);
    });
  }

  MergeCounts Merge(const TableWrite& write) override {
    const std::unique_ptr<StagedMerge> merge =
        StartSqliteMerge(write, CollationsOf(write),
                         {[&](const std::string& statement) { Execute(statement); },
                          [&](const std::string& query) { return FetchRow(query); }});
    // A confined worker may have no right to the folder of SQLite's own temporary files.
    Execute("PRAGMA temp_store = MEMORY");
    const StagedFile file(scratch_);
    Execute(fmt::format("ATTACH {} AS weir_stage", sql::QuoteText(dialect(), file.staged())));
    Execute("PRAGMA weir_stage.journal_mode = MEMORY");
    Execute("PRAGMA weir_stage.synchronous = OFF");
    Execute("PRAGMA weir_stage.cache_size = -65536");
    merge->Stage([&](const std::string& stage) {
      InTransaction("BEGIN", [&] { InsertRows(stage, write); });
    });
    MergeCounts counts;
    Commit(write, [&] { counts = merge->Apply(); });
    return counts;
  }

 private:
  void InTransaction(const char* begin, const std::function<void()>& work) {
    Execute(begin);
    try {
      work();
      Execute("COMMIT");
    } catch (const JobError&) {
      sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  }

  // Does the work on the write's table in a transaction.
  void Commit(const TableWrite& write, const std::function<void()>& work) {
    InTransaction("BEGIN IMMEDIATE", [&] {
      const std::map<std::string, int64_t> orphans_before = CountOrphans(write);
      work();
      for (const auto& [child, orphans] : CountOrphans(write)) {
        if (orphans <= orphans_before.at(child)) continue;
        throw JobError(fmt::format("rows of '{}' refer to rows of '{}' that the new ones lack",
                                   child, write.table));
      }
      write.before_commit("");
    });
  }

  // A view's columns tell of none.
  std::vector<std::string> CollationsOf(const TableWrite& write) {
    std::vector<std::string> collations;
    for (const SourceColumn& column : write.columns) {
      const char* collation = nullptr;
      sqlite3_table_column_metadata(database_.get(), "main", write.table.c_str(),
                                    column.name.c_str(), nullptr, &collation, nullptr, nullptr,
                                    nullptr);
      collations.emplace_back(collation != nullptr ? collation : "BINARY");
    }
    return collations;
  }

  Row FetchRow(const std::string& query) {
    const SqliteQuery statement = Prepare(query);
    Row row(Step(statement) ? sqlite3_column_count(statement.get()) : 0);
    for (int i = 0; i < static_cast<int>(row.size()); ++i) {
      if (const unsigned char* text = sqlite3_column_text(statement.get(), i))
        row[i] = reinterpret_cast<const char*>(text);
    }
    return row;
  }

  void InsertRows(const std::string& table, const TableWrite& write) {
    const SqliteQuery insert = Prepare(
        fmt::format("INSERT OR ABORT INTO {} ({}) VALUES ({})", table, NamesOf(write.columns),
                    Join(std::vector<std::string>(write.columns.size(), "?"), ", ")));
    write.stream([&](const std::vector<Row>& rows) {
      for (const Row& row : rows) Insert(insert, write, row);
    });
  }

  [[noreturn]] void Fail() const { throw JobError(sqlite3_errmsg(database_.get())); }

  SqliteQuery Prepare(const std::string& sql) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
      Fail();
    return {statement, sqlite3_finalize};
  }

  bool Step(const SqliteQuery& statement) {
    const int status = sqlite3_step(statement.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) Fail();
    return status == SQLITE_ROW;
  }

  // By table, the rows whose parent the written table lacks. Foreign keys are off in this session,
  // so nothing cascades, and nothing else would object.
  std::map<std::string, int64_t> CountOrphans(const TableWrite& write) {
    std::map<std::string, int64_t> orphans;
    if (write.mode == sql::WriteMode::kAppend) return orphans;
    const SqliteQuery counts = Prepare(
        fmt::format("SELECT name, (SELECT count(*) FROM pragma_foreign_key_check(name) WHERE "
                    "parent = {0} COLLATE "
                    "nocase) FROM sqlite_master WHERE type = 'table' AND EXISTS (SELECT 1 FROM "
                    "pragma_foreign_key_list(name) WHERE \"table\" = {0} COLLATE nocase)",
                    sql::QuoteText(dialect(), write.table)));
    while (Step(counts)) {
      orphans[reinterpret_cast<const char*>(sqlite3_column_text(counts.get(), 0))] =
          sqlite3_column_int64(counts.get(), 1);
    }
    return orphans;
  }

  void Insert(const SqliteQuery& insert, const TableWrite& write, const Row& row) {
    sqlite3_reset(insert.get());
    sqlite3_clear_bindings(insert.get());
    for (size_t i = 0; i < row.size(); ++i) {
      const std::optional<std::string>& value = row[i];
      if (value && KindOf(write.types[i]) == sql::ConstantKind::kText)
        CheckStaysText(write.columns[i], *value);
      if (value &&
          BindValue(insert.get(), static_cast<int>(i) + 1, write.types[i], *value) != SQLITE_OK)
        Fail();
    }
    Step(insert);
  }

  static void Take(sqlite3_stmt* statement, int i, SqliteFit& fit, RowSink& sink) {
    const int storage = sqlite3_column_type(statement, i);
    fit.Expect(storage);
    if (storage == SQLITE_NULL) return sink.Null();
    // SQLite's own text of a real has only 15 digits.
    if (storage == SQLITE_FLOAT)
      return sink.Text(fmt::format("{}", sqlite3_column_double(statement, i)));
    const void* bytes = storage == SQLITE_BLOB ? sqlite3_column_blob(statement, i)
                                               : sqlite3_column_text(statement, i);
    sink.Text(
        {static_cast<const char*>(bytes), static_cast<size_t>(sqlite3_column_bytes(statement, i))});
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close_v2};
  std::string scratch_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace

std::unique_ptr<Driver> ConnectSqlite(const Session& session) {
  return std::make_unique<Sqlite>(session);
}

}  // namespace weir::worker
