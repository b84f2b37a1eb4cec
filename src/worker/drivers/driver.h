#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lang/types.h"
#include "sql/endpoint.h"
#include "sql/write_mode.h"
#include "worker/drivers/cluster_sql.h"
#include "worker/drivers/row_sink.h"
#include "worker/duck/connection.h"

namespace weir::worker {

// "c1, c2, c3": names by position, for a result whose own may be missing or repeated.
std::string Aliases(size_t columns);

// Keeps the rows whose cursor is at least the bound, or NULL.
struct Since {
  std::vector<SourceColumn> columns;  // As Describe gave them.
  size_t cursor = 0;
  sql::ConstantKind kind = sql::ConstantKind::kNumber;
  std::string bound;      // A time is in whole seconds.
  std::string watermark;  // The bound is this, less the overlap.
  int64_t overlap = 0;
  std::string also;  // A further condition, on the columns as Driver::Nest names them.

  // The condition, with `column` as the cursor's SQL.
  std::string Condition(sql::Dialect dialect, const std::string& column) const;
  std::string Aliases() const;
};

// A query as a table of another.
struct NestedQuery {
  std::string before;  // What precedes the outer SELECT.
  std::string table;
  std::vector<std::string> columns;  // How the outer query names each.
  std::string after;

  std::string Select(const std::string& list, const std::string& condition = {}) const;
};

// "c1", "c2" and so on.
std::vector<std::string> AliasList(size_t columns);

// A column of a merge's key.
struct KeyColumn {
  size_t index = 0;       // Among the write's columns.
  bool has_null = false;  // In the rows that are written.
  std::optional<std::string>
      sample;  // One of its values as the write streams it, unless all are NULL.
};

struct MergeCounts {
  uint64_t updated = 0;  // Rows of the table that got another value.
  uint64_t added = 0;
};

// Rows for a table that exists.
struct TableWrite {
  std::string schema;
  std::string table;
  sql::WriteMode mode = sql::WriteMode::kAppend;
  std::vector<SourceColumn> columns;  // Those of the table that get a value.
  std::vector<std::string> types;     // The DuckDB type that each is the text of.
  // Gives the rows in batches, as DuckDB's text of each column's `type`, except: a BLOB is
  // hexadecimal, a TIMESTAMPTZ is in UTC without an offset, and a nested value is JSON. A column
  // with a `fit` has the text of the value's own type.
  std::function<void(const std::function<void(std::vector<Row>)>&)> stream;
  std::string query;  // The same rows with their own types, for another DuckDB.
  uint64_t rows = 0;
  std::vector<KeyColumn> key;  // Of a merge.
  // To be called just before the step that makes the rows visible, with what SettleWrite needs.
  std::function<void(const std::string& mark)> before_commit = [](const std::string&) {};
};

// One session with a database: a dialect plus a transport. It is used by one thread, apart from
// Cancel. Every method throws JobError with the database's own message, and after that the driver
// is only used for Execute and its catalog, or destroyed.
class Driver {
 public:
  explicit Driver(sql::Dialect dialect) : dialect_(dialect) {}
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  // Without the database's own. An empty `schema` is the default one; views count as tables.
  virtual std::vector<std::string> ListSchemas() = 0;
  virtual std::vector<std::string> ListTables(const std::string& schema) = 0;
  virtual std::vector<SourceColumn> ListColumns(const std::string& schema,
                                                const std::string& table);
  // Whether the table's name alone means the one in this schema. Both exist. It may end the
  // driver's use, as an error does.
  virtual bool IsDefaultSchema(const std::string& schema, const std::string& table);

  // These take a query that has passed the boundary. Describe computes no row.
  virtual std::vector<SourceColumn> Describe(const std::string& query) = 0;
  // Streams the rows, in memory that does not grow with them. A result that breaks off throws. The
  // columns are those that Describe gives, with repeated names as they are.
  virtual void Read(const std::string& query, const std::optional<Since>& since, RowSink& sink) = 0;
  // `columns` are those that Describe gave.
  virtual NestedQuery Nest(const std::string& query,
                           const std::vector<SourceColumn>& columns) const;

  // Where it `has_snapshots`: makes this moment last for as long as the session. Returns a name by
  // which other sessions see it too; without one, only this session's reads do.
  virtual std::string HoldSnapshot() { return {}; }
  // False once an error or a cancel has ended it.
  virtual bool HoldsSnapshot() { return false; }
  // Whether it has the hash functions that worker/duck/postgres_hash.h mirrors.
  virtual bool HasPostgresHashes() const { return false; }

  // From another thread, at any time: asks the server to stop what runs. It does not throw.
  virtual void Cancel() = 0;

  // A statement without a result.
  virtual void Execute(const std::string& statement) = 0;
  // A column type that holds every value of `type` and NULL; empty when there is none.
  virtual std::string TypeFor(const lang::Type& type) const = 0;
  // The same for a column of a merge's key, which must keep apart texts that differ.
  virtual std::string KeyTypeFor(const lang::Type& type) const { return TypeFor(type); }
  // `columns` is "name type, …".
  virtual void CreateTable(const std::string& table, const std::string& columns);
  // Only a database that `can_be_cluster` has these two.
  virtual const ClusterSql& cluster_sql() const;
  // The rows of a query whose columns are all text and never NULL.
  virtual void Ask(const std::string& query, const std::function<void(Row)>& on_row);
  // An append or a replace: all of it or none, as far as the database allows.
  virtual void Write(const TableWrite& write) = 0;
  // Only a database that `can_merge` has it. See staged_merge.h.
  virtual MergeCounts Merge(const TableWrite& write);
  // Waits until another session's write has ended, and clears away what it left in `schema`.
  // Returns whether it committed, if the database remembers that.
  virtual std::optional<bool> SettleWrite(const std::string& schema, const std::string& mark);
  // Whether it always does, so that no count of rows is needed to tell.
  virtual bool RemembersCommits() const { return false; }
  // How many rows the table still has as that write left them, if the database can tell.
  virtual std::optional<uint64_t> CountUntouched(const std::string& /*schema*/,
                                                 const std::string& /*table*/,
                                                 const std::string& /*mark*/) {
    return std::nullopt;
  }
  uint64_t CountRows(const std::string& schema, const std::string& table);

  sql::Dialect dialect() const { return dialect_; }

 protected:
  // The first column of a query, which must come as text.
  std::vector<std::string> FetchNames(const std::string& query);
  // For a database whose names are told apart, or mean the same where they repeat.
  NestedQuery NestByName(const std::string& query, const std::vector<SourceColumn>& columns) const;
  // Throws if there are any: tables whose foreign keys would have a DELETE change them too.
  static void RefuseCascades(const TableWrite& write, const std::vector<std::string>& children);
  // For SettleWrite. Throws after a minute.
  static void WaitWhile(const std::function<bool()>& is_writing);
  // "a, b", quoted.
  std::string NamesOf(const std::vector<SourceColumn>& columns) const;
  // Executes INSERT … VALUES statements of up to 1,000 rows or 512 KB. `constant` spells a value
  // that is not NULL.
  void InsertValues(
      const std::string& table, const TableWrite& write,
      const std::function<std::string(const SourceColumn&, const std::string&)>& constant);

 private:
  sql::Dialect dialect_;
};

// The kind of constant that a value of this DuckDB type is.
sql::ConstantKind KindOf(std::string_view type);
// The entry for the type's name in "bigint=int8;decimal=numeric{};…", where {} stands for the
// type's brackets, and an entry may have several names apart by spaces. Empty when there is none.
std::string LookUpType(std::string_view table, const lang::Type& type);

struct Session {
  sql::Endpoint endpoint;
  bool to_write = false;  // Otherwise it is read-only, where the database has such sessions.
  // For the server's own limit on a query, which also ends one whose client was killed. Weir
  // cancels at this time, so the server's limit is a little longer. 0 for none.
  int64_t timeout_secs = 0;
  std::string scratch;     // A path that the driver may make a file or folder of, and then removes.
  std::string timezone;    // The flow's.
  bool is_engine = false;  // It runs a flow's nodes.
  std::string snapshot;    // From another session's HoldSnapshot.
};

// Logs in. A server that does not answer fails within kConnectSeconds.
std::unique_ptr<Driver> Connect(const Session& session);
constexpr int kConnectSeconds = 15;

}  // namespace weir::worker
