#include "worker/drivers/mysql/mysql.h"

#include <fmt/core.h>
#include <mysql.h>
#include <sys/socket.h>

#include <cstring>
#include <span>

#include "base/text.h"
#include "sql/lexemes.h"
#include "worker/drivers/mapping.h"
#include "worker/drivers/mysql/mysql_login.h"
#include "worker/drivers/mysql/mysql_merge.h"
#include "worker/drivers/mysql/mysql_types.h"

namespace weir::worker {
namespace {

using MySqlStatement = std::unique_ptr<MYSQL_STMT, my_bool (*)(MYSQL_STMT*)>;

constexpr std::string_view kDuckDbToMySql =
    "boolean=boolean;tinyint=tinyint;smallint utinyint=smallint;integer usmallint=int;"
    "bigint uinteger=bigint;ubigint=bigint unsigned;hugeint uhugeint=decimal(39);float=float;"
    "double=double;decimal=decimal{};varchar enum=longtext CHARACTER SET utf8mb4;blob=longblob;"
    "date=date;time=time(6);timestamp timestamp_s timestamp_ms timestamp_ns=datetime(6);"
    "timestamp_with_time_zone=timestamp(6) NULL;uuid=char(36);json list array struct map=json";

// The rows of an executed statement. They come in the binary protocol, since the text one rounds a
// FLOAT to 6 digits.
class MySqlRows {
 public:
  MySqlRows(MYSQL_STMT* statement, const std::vector<SourceColumn>& columns)
      : statement_(statement), columns_(columns), binds_(columns.size()), cells_(columns.size()) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const duckdb_type wire = columns[i].wire;
      binds_[i].buffer_type = wire == DUCKDB_TYPE_FLOAT    ? MYSQL_TYPE_FLOAT
                              : wire == DUCKDB_TYPE_DOUBLE ? MYSQL_TYPE_DOUBLE
                                                           : MYSQL_TYPE_STRING;
      binds_[i].buffer = cells_[i].bytes.data();
      binds_[i].buffer_length = cells_[i].bytes.size();
      binds_[i].length = &cells_[i].length;
      binds_[i].is_null = &cells_[i].is_null;
    }
    Check(mysql_stmt_bind_result(statement_, binds_.data()) == 0);
  }

  void ReadAll(RowSink& sink) {
    for (int status = 0; (status = mysql_stmt_fetch(statement_)) != MYSQL_NO_DATA;) {
      Check(status == 0 || status == MYSQL_DATA_TRUNCATED);
      for (size_t i = 0; i < columns_.size(); ++i) Take(i, sink);
      sink.EndRow();
    }
  }

 private:
  struct Cell {
    std::string bytes = std::string(1024, '\0');
    unsigned long length = 0;
    my_bool is_null = 0;
  };

  void Check(bool ok) const {
    if (ok) return;
    // The library notes an error in mid-stream on the connection alone.
    throw JobError(mysql_stmt_errno(statement_) != 0 ? mysql_stmt_error(statement_)
                                                     : mysql_error(statement_->mysql));
  }

  void Take(size_t i, RowSink& sink) {
    const Cell& cell = cells_[i];
    const auto bits = [&](auto value) {
      std::memcpy(&value, cell.bytes.data(), sizeof value);
      sink.Fixed(value);
    };
    if (cell.is_null != 0) return sink.Null();
    if (binds_[i].buffer_type == MYSQL_TYPE_FLOAT) return bits(float{});
    if (binds_[i].buffer_type == MYSQL_TYPE_DOUBLE) return bits(double{});
    if (statement_->fields[i].type == MYSQL_TYPE_BIT) {
      uint64_t number = 0;
      for (const char byte : std::string_view(cell.bytes.data(), cell.length))
        number = number << 8U | static_cast<unsigned char>(byte);
      // The byte 1 and the digit 1 end in the same bit.
      return sink.Text(std::to_string(columns_[i].type == "BOOLEAN" ? number & 1U : number));
    }
    if (cell.length <= cell.bytes.size()) {
      return TakeMySqlValue(columns_[i], {cell.bytes.data(), cell.length}, sink);
    }
    std::string whole(cell.length, '\0');
    MYSQL_BIND bind = binds_[i];
    bind.buffer = whole.data();
    bind.buffer_length = whole.size();
    Check(mysql_stmt_fetch_column(statement_, &bind, static_cast<unsigned>(i), 0) == 0);
    TakeMySqlValue(columns_[i], whole, sink);
  }

  MYSQL_STMT* statement_;
  const std::vector<SourceColumn>& columns_;
  std::vector<MYSQL_BIND> binds_;
  std::vector<Cell> cells_;
};

// A server sends a computed BIT as its bytes or as its digits, and does not say which. A cast
// settles that, but needs an outer query, in which the order of the rows may be lost.
bool NeedsBitsCast(const MySqlStatement& statement, const std::string& query, bool is_nested) {
  const auto is_order = [](const sql::Lexeme& word) { return SameWord(word.text, "order"); };
  for (const MYSQL_FIELD& field : std::span(statement->fields, statement->field_count)) {
    if (field.type != MYSQL_TYPE_BIT || field.length == 1) continue;
    if (is_nested || std::ranges::none_of(sql::Lex(sql::Dialect::kMySql, query), is_order))
      return true;
    if (field.org_table_length > 0) continue;
    throw JobError(fmt::format("column '{}' is a computed BIT, which the server sends in either of "
                               "two forms",
                               field.name),
                   "write it as CAST(… AS UNSIGNED)");
  }
  return false;
}

class MySql : public Driver {
 public:
  explicit MySql(const Session& session)
      : Driver(session.endpoint.dialect),
        endpoint_(session.endpoint),
        handle_(LogInToMySql(endpoint_)),
        thread_id_(mysql_thread_id(handle_.get())) {
    // By default the server cuts a long GROUP_CONCAT, and may cut a result or a written value.
    Run(fmt::format(
        "SET time_zone = '+00:00', net_write_timeout = 3600, group_concat_max_len = 1073741824, "
        "sql_select_limit = 18446744073709551615, sql_mode = {}",
        session.to_write ? "'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO'"
                         : "REPLACE(@@sql_mode, 'NO_BACKSLASH_ESCAPES', '')"));
    if (!session.to_write) Run("SET SESSION TRANSACTION READ ONLY");
    if (session.timeout_secs == 0) return;
    // The login's own limit stays, if it is the shorter.
    const bool is_mariadb = mariadb_connection(handle_.get()) != 0;
    Run(fmt::format(
        "SET {0} = IF(@@{0} > 0 AND @@{0} < {1}, @@{0}, CAST({1} AS UNSIGNED))",
        is_mariadb ? "max_statement_time" : "max_execution_time",
        std::min<int64_t>(session.timeout_secs + 5, 4'000'000) * (is_mariadb ? 1 : 1000)));
  }

  std::vector<std::string> ListSchemas() override {
    return FetchNames(
        "SELECT schema_name FROM information_schema.schemata WHERE schema_name NOT IN "
        "('information_schema', 'performance_schema', 'mysql', 'sys') ORDER BY 1");
  }

  std::vector<std::string> ListTables(const std::string& schema) override {
    return FetchNames("SELECT table_name FROM information_schema.tables WHERE table_schema = " +
                      SchemaOrDefault(schema) + " ORDER BY 1");
  }

  std::vector<SourceColumn> Describe(const std::string& query) override {
    return ColumnsOf(Prepare(query));
  }

  void Read(const std::string& query, const std::optional<Since>& since, RowSink& sink) override {
    MySqlStatement statement = Prepare(query);
    const std::vector<SourceColumn> columns = ColumnsOf(statement);
    const NestedQuery nested = Nest(query, columns);
    const bool casts = NeedsBitsCast(statement, query, since.has_value());
    std::vector<std::string> values = nested.columns;
    for (size_t i = 0; i < values.size(); ++i) {
      if (casts && columns[i].source_type == "bit")
        values[i] = "CAST(" + values[i] + " AS UNSIGNED)";
    }
    // Only a query fits in there. Where it can, it still runs bare, which keeps its order.
    MySqlStatement wrapped = Prepare(
        nested.Select(Join(values, ", "),
                      since ? since->Condition(dialect(), nested.columns[since->cursor]) : ""));
    if (since || casts) statement = std::move(wrapped);
    if (const std::optional<uint64_t> wanted = sink.wanted())
      Run(fmt::format("SET SESSION sql_select_limit = {}", *wanted));
    if (!holds_snapshot_) Run("START TRANSACTION READ ONLY");
    if (mysql_stmt_execute(statement.get()) != 0) throw JobError(mysql_stmt_error(statement.get()));
    try {
      sink.Begin(since ? since->columns : casts ? columns : ColumnsOf(statement));
      MySqlRows(statement.get(), sink.columns()).ReadAll(sink);
    } catch (const JobError&) {
      // Closing the statement would first read all of its rows.
      shutdown(mysql_get_socket(handle_.get()), SHUT_RDWR);
      throw;
    }
    if (!holds_snapshot_) Run("ROLLBACK");
  }

  std::string HoldSnapshot() override {
    Run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    Run("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
    holds_snapshot_ = true;
    return {};
  }

  bool HoldsSnapshot() override {
    return holds_snapshot_ && mysql_query(handle_.get(), "DO 0") == 0 &&
           (handle_->server_status & SERVER_STATUS_IN_TRANS) != 0;
  }

  void Cancel() override {
    try {
      mysql_query(LogInToMySql(endpoint_).get(), fmt::format("KILL {}", thread_id_).c_str());
    } catch (const JobError&) {
      // The server's own time limit is left.
    }
  }

  void Execute(const std::string& statement) override { Run(statement); }

  std::string TypeFor(const lang::Type& type) const override {
    return LookUpType(kDuckDbToMySql, type);
  }

  // The default collations ignore case and accents, and some also spaces at the end.
  std::string KeyTypeFor(const lang::Type& type) const override {
    if (!IsOneOf(type.name, "varchar enum")) return TypeFor(type);
    if (mariadb_connection(handle_.get()) != 0) return TypeFor(type) + " COLLATE utf8mb4_nopad_bin";
    const bool has_unpadded = mysql_get_server_version(handle_.get()) >= 80017;
    return TypeFor(type) + (has_unpadded ? " COLLATE utf8mb4_0900_bin" : " COLLATE utf8mb4_bin");
  }

  void Write(const TableWrite& write) override {
    const std::string table = sql::QuoteTable(dialect(), write.schema, write.table);
    RequireTransactions(write);
    if (write.mode == sql::WriteMode::kReplace) RefuseCascades(write, CascadingFrom(write));
    const bool may_be_referenced = write.mode == sql::WriteMode::kReplace && HasIndex(write);
    Commit(write, [&] {
      if (write.mode == sql::WriteMode::kReplace) Empty(table, may_be_referenced);
      Insert(table, write);
    });
  }

  MergeCounts Merge(const TableWrite& write) override {
    RequireTransactions(write);
    const std::unique_ptr<StagedMerge> merge =
        StartMySqlMerge(dialect(), write,
                        {[&](const std::string& statement) { Run(statement); },
                         [&](const std::string& query) { return FetchRow(query); }});
    merge->Stage([&](const std::string& stage) { Insert(stage, write); });
    MergeCounts counts;
    Commit(write, [&] { counts = merge->Apply(); });
    return counts;
  }

  std::optional<bool> SettleWrite(const std::string& /*schema*/, const std::string& mark) override {
    const std::string query =
        "SELECT info FROM information_schema.processlist WHERE info = 'COMMIT' AND id = " +
        sql::QuoteText(dialect(), mark);
    WaitWhile([&] { return !FetchNames(query).empty(); });
    return std::nullopt;
  }

 private:
  std::string SchemaOrDefault(const std::string& schema) const {
    return schema.empty() ? "DATABASE()" : sql::QuoteText(dialect(), schema);
  }

  // For a view of information_schema that names tables in these two columns.
  std::string IsTarget(const TableWrite& write, const char* schema = "table_schema",
                       const char* table = "table_name") const {
    return fmt::format("{} = {} AND {} = {}", schema, SchemaOrDefault(write.schema), table,
                       sql::QuoteText(dialect(), write.table));
  }

  void Insert(const std::string& table, const TableWrite& write) {
    InsertValues(table, write, [&](const SourceColumn& column, const std::string& value) {
      const sql::ConstantKind kind = KindOf(column.type);
      // In a string, a number that is no number is an error rather than a column's name.
      const bool is_bare = kind == sql::ConstantKind::kBytes ||
                           kind == sql::ConstantKind::kBoolean || column.source_type == "bit";
      return sql::Constant(dialect(), is_bare ? kind : sql::ConstantKind::kText, value);
    });
  }

  // Does the work in a transaction.
  void Commit(const TableWrite& write, const std::function<void()>& work) {
    Run("START TRANSACTION");
    try {
      work();
      write.before_commit(std::to_string(thread_id_));
    } catch (const JobError&) {
      mysql_rollback(handle_.get());
      throw;
    }
    Run("COMMIT");
  }

  void RequireTransactions(const TableWrite& write) {
    const std::vector<std::string> engines = FetchNames(
        "SELECT engine FROM information_schema.tables JOIN information_schema.engines USING "
        "(engine) "
        "WHERE transactions = 'NO' AND " +
        IsTarget(write));
    if (engines.empty()) return;
    throw JobError(fmt::format("'{}' is a {} table, in which a write that fails cannot be undone",
                               write.table, engines[0]),
                   "give it transactions with ALTER TABLE … ENGINE = InnoDB");
  }

  std::vector<std::string> CascadingFrom(const TableWrite& write) {
    return FetchNames(
        fmt::format("SELECT DISTINCT table_name FROM information_schema.referential_constraints "
                    "WHERE delete_rule "
                    "NOT IN ('RESTRICT', 'NO ACTION') AND {} AND NOT ({})",
                    IsTarget(write, "unique_constraint_schema", "referenced_table_name"),
                    IsTarget(write, "constraint_schema")));
  }

  bool HasIndex(const TableWrite& write) {
    return !FetchNames("SELECT index_name FROM information_schema.statistics WHERE " +
                       IsTarget(write))
                .empty();
  }

  // Not TRUNCATE, which would commit. The catalog hides the foreign keys of tables on which the
  // login has no right. So a first DELETE, which is undone, lets those object that forbid it, and
  // the one that counts is kept from cascading.
  void Empty(const std::string& table, bool may_be_referenced) {
    const std::string remove = "DELETE FROM " + table;
    if (!may_be_referenced) return Run(remove);
    for (const std::string& statement : std::vector<std::string>{
             "SAVEPOINT weir", remove, "ROLLBACK TO SAVEPOINT weir", "SET foreign_key_checks = 0",
             remove, "SET foreign_key_checks = 1"}) {
      Run(statement);
    }
  }

  void Run(const std::string& sql) {
    if (mysql_real_query(handle_.get(), sql.data(), sql.size()) != 0) {
      throw JobError(mysql_error(handle_.get()));
    }
  }

  Row FetchRow(const std::string& sql) {
    Run(sql);
    const std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)> result(mysql_store_result(handle_.get()),
                                                                  mysql_free_result);
    if (!result) throw JobError(mysql_error(handle_.get()));
    MYSQL_ROW values = mysql_fetch_row(result.get());
    Row row(values != nullptr ? mysql_num_fields(result.get()) : 0);
    for (size_t i = 0; i < row.size(); ++i) {
      if (values[i] != nullptr) row[i] = values[i];
    }
    return row;
  }

  MySqlStatement Prepare(const std::string& sql) {
    MySqlStatement statement(mysql_stmt_init(handle_.get()), mysql_stmt_close);
    if (!statement) throw JobError(mysql_error(handle_.get()));
    if (mysql_stmt_prepare(statement.get(), sql.data(), sql.size()) != 0) {
      throw JobError(mysql_stmt_error(statement.get()));
    }
    return statement;
  }

  static std::vector<SourceColumn> ColumnsOf(const MySqlStatement& statement) {
    const std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)> fields(
        mysql_stmt_result_metadata(statement.get()), mysql_free_result);
    if (!fields) throw JobError("the query returns no columns");
    std::vector<SourceColumn> columns;
    while (const MYSQL_FIELD* field = mysql_fetch_field(fields.get())) {
      columns.push_back(MapMySqlType(*field));
    }
    return columns;
  }

  sql::Endpoint endpoint_;
  MySqlHandle handle_;
  unsigned long thread_id_;
  bool holds_snapshot_ = false;
};

}  // namespace

std::unique_ptr<Driver> ConnectMySql(const Session& session) {
  return std::make_unique<MySql>(session);
}

}  // namespace weir::worker
