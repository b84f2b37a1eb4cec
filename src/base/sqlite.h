#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace weir {

class SqliteDatabase;

// The rows of one statement. Only one cursor per SQL text may be open at a time.
class Cursor {
 public:
  Cursor(const SqliteDatabase& database, sqlite3_stmt* statement);

  bool Next();
  int64_t Integer(int column) const;
  std::string Text(int column) const;

  // What `read` makes of the first row, or of each.
  template <class Read>
  auto First(const Read& read) && {
    return Next() ? std::optional(read(*this)) : std::nullopt;
  }
  template <class Read>
  auto All(const Read& read) && {
    std::vector<decltype(read(*this))> rows;
    while (Next()) rows.push_back(read(*this));
    return rows;
  }

 private:
  friend class SqliteDatabase;
  void Bind(int64_t value);
  void Bind(std::string_view value);

  const SqliteDatabase* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;  // Resets it.
  int bound_ = 0;
};

// A SQLite connection that prepares each statement once.
class SqliteDatabase {
 public:
  explicit SqliteDatabase(const std::string& path);

  // `sql` must be a literal; its `?` take the values.
  template <class... Values>
  Cursor Query(const char* sql, const Values&... values) {
    Cursor cursor(*this, Prepare(sql));
    (cursor.Bind(values), ...);
    return cursor;
  }

  template <class... Values>
  void Run(const char* sql, const Values&... values) {
    Query(sql, values...).Next();
  }

  void RunScript(const std::string& sql);
  // From here on, works on a copy in memory.
  void MoveIntoMemory();
  int64_t LastId() const;
  [[noreturn]] void Fail() const;

 private:
  sqlite3_stmt* Prepare(const char* sql);

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

// Rolls back unless committed.
class Transaction {
 public:
  enum class Kind { kRead, kWrite };

  Transaction(SqliteDatabase& database, Kind kind);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void Commit();

 private:
  SqliteDatabase* database_;
};

// Brings a database to its current format, and refuses one that a later release wrote. Step N turns
// format N into format N + 1. `what` names it in that refusal.
void Migrate(SqliteDatabase& database, std::span<const char* const> steps, std::string_view what);

}  // namespace weir
