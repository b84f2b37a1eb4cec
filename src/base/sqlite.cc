#include "base/sqlite.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <system_error>

#include "base/diagnostic.h"

namespace weir {

Cursor::Cursor(const SqliteDatabase& database, sqlite3_stmt* statement)
    : database_(&database), statement_(statement, sqlite3_reset) {}

bool Cursor::Next() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_->Fail();
  return status == SQLITE_ROW;
}

int64_t Cursor::Integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string Cursor::Text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {bytes, bytes + sqlite3_column_bytes(statement_.get(), column)};
}

void Cursor::Bind(int64_t value) {
  sqlite3_bind_int64(statement_.get(), ++bound_, value);
}

void Cursor::Bind(std::string_view value) {
  if (sqlite3_bind_text64(statement_.get(), ++bound_, value.empty() ? "" : value.data(),
                          value.size(), SQLITE_TRANSIENT, SQLITE_UTF8) != SQLITE_OK) {
    database_->Fail();
  }
}

SqliteDatabase::SqliteDatabase(const std::string& path)
    : path_(path), connection_(nullptr, sqlite3_close_v2) {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(path.c_str(), &opened,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK) Fail();
  constexpr int kBusyMilliseconds = 30'000;
  sqlite3_busy_timeout(opened, kBusyMilliseconds);
  // A reader who may not make the log's two files can use those that are there.
  int persists = 1;
  sqlite3_file_control(opened, "main", SQLITE_FCNTL_PERSIST_WAL, &persists);
  RunScript("PRAGMA journal_size_limit = 0");
}

sqlite3_stmt* SqliteDatabase::Prepare(const char* sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) {
    return known->second.get();
  }
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) Fail();
  statements_.try_emplace(sql, statement, sqlite3_finalize);
  return statement;
}

void SqliteDatabase::RunScript(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) Fail();
}

void SqliteDatabase::MoveIntoMemory() {
  SqliteDatabase copy(":memory:");
  sqlite3_backup* backup =
      sqlite3_backup_init(copy.connection_.get(), "main", connection_.get(), "main");
  if (backup != nullptr) sqlite3_backup_step(backup, -1);
  if (backup == nullptr || sqlite3_backup_finish(backup) != SQLITE_OK) copy.Fail();
  statements_.clear();
  connection_.swap(copy.connection_);
}

int64_t SqliteDatabase::LastId() const {
  return sqlite3_last_insert_rowid(connection_.get());
}

void SqliteDatabase::Fail() const {
  const int code = sqlite3_errcode(connection_.get());
  std::string cause = sqlite3_errmsg(connection_.get());
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
    throw Error::Failed(fmt::format("{} is damaged: {}", path_, cause),
                        path_.ends_with("/.weir/state.db")
                            ? "move the .weir folder away; the next run computes everything again"
                            : "restore a backup");
  }
  const int number = sqlite3_system_errno(connection_.get());
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && number != 0)
    cause += ": " + std::generic_category().message(number);
  throw Error::Failed(fmt::format("cannot use {}: {}", path_, cause));
}

Transaction::Transaction(SqliteDatabase& database, Kind kind) : database_(&database) {
  database.RunScript(kind == Kind::kWrite ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  try {
    if (database_ != nullptr) database_->RunScript("ROLLBACK");
  } catch (const Error&) {
    // After a failed write SQLite has rolled back by itself.
  }
}

void Transaction::Commit() {
  database_->RunScript("COMMIT");
  database_ = nullptr;
}

void Migrate(SqliteDatabase& database, std::span<const char* const> steps, std::string_view what) {
  const auto read_format = [&] {
    Cursor cursor = database.Query("PRAGMA user_version");
    cursor.Next();
    const auto format = static_cast<size_t>(cursor.Integer(0));
    if (format <= steps.size()) return format;
    throw Error::Refused(fmt::format("{} has format {}, which a later Weir wrote", what, format),
                         "upgrade Weir");
  };
  const bool is_current = read_format() == steps.size();
  database.RunScript("PRAGMA journal_mode = WAL");  // A backup's copy comes without it.
  if (is_current) return;
  Transaction transaction(database, Transaction::Kind::kWrite);
  for (const char* step : steps.subspan(read_format())) database.RunScript(step);
  database.RunScript(fmt::format("PRAGMA user_version = {}", steps.size()));
  transaction.Commit();
}

}  // namespace weir
