#include "worker/drivers/postgres/postgres.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <array>

#include "base/text.h"
#include "worker/drivers/mapping.h"
#include "worker/drivers/postgres/postgres_login.h"
#include "worker/drivers/postgres/postgres_merge.h"
#include "worker/drivers/postgres/postgres_types.h"

namespace weir::worker {
namespace {

using PostgresResult = std::unique_ptr<PGresult, void (*)(PGresult*)>;

constexpr std::string_view kDuckDbToPostgres =
    "boolean=boolean;tinyint utinyint smallint=smallint;usmallint integer=integer;"
    "uinteger bigint=bigint;ubigint=numeric(20);hugeint uhugeint=numeric(39);float=real;"
    "double=double precision;decimal=numeric{};varchar enum=text;blob=bytea;date=date;time=time;"
    "time_with_time_zone=timetz;timestamp timestamp_s timestamp_ms timestamp_ns=timestamp;"
    "timestamp_with_time_zone=timestamptz;interval=interval;uuid=uuid;json struct map=json";

constexpr const char* kBeginSnapshot = "ISOLATION LEVEL REPEATABLE READ READ ONLY";

// A value in COPY's text format.
void AppendCopyField(const SourceColumn& column, std::string value, std::string& line) {
  const sql::ConstantKind kind = KindOf(column.type);
  if (kind == sql::ConstantKind::kBytes) value.insert(0, "\\x");
  if (column.source_type.ends_with("[]") && value.starts_with('[')) value = PostgresArray(value);
  if (kind != sql::ConstantKind::kText) value = ReplaceAll(value, "(BC)", "BC");
  for (const char c : value) {
    const size_t special = std::string_view("\\\t\n\r").find(c);
    if (special != std::string_view::npos) line += '\\';
    line += special == std::string_view::npos ? c : "\\tnr"[special];
  }
}

class Postgres : public Driver {
 public:
  explicit Postgres(const Session& session)
      : Driver(sql::Dialect::kPostgres),
        connection_(LogInToPostgres(session.endpoint)),
        is_in_snapshot_(!session.snapshot.empty()) {
    PQsetNoticeProcessor(
        connection_.get(), [](void*, const char*) {}, nullptr);
    cancel_.reset(PQgetCancel(connection_.get()));
    // Local to each transaction, so that a pooler passes them on to nobody else.
    begin_ = fmt::format(
        "BEGIN {}; SET LOCAL TimeZone = UTC; SET LOCAL DateStyle = ISO; "
        "SET LOCAL extra_float_digits = 3; SET LOCAL standard_conforming_strings = on",
        session.to_write  ? ""
        : is_in_snapshot_ ? kBeginSnapshot + ("; SET TRANSACTION SNAPSHOT " +
                                              sql::QuoteText(dialect(), session.snapshot))
                          : "READ ONLY");
    // Compiling a condition of many ranges takes longer than the query.
    if (is_in_snapshot_ && HasPostgresHashes()) begin_ += "; SET LOCAL jit = off";
    if (session.timeout_secs > 0) {
      // The login's own limit stays, if it is the shorter.
      begin_ += fmt::format(
          "; SELECT set_config(name, least(nullif(setting::bigint, 0), {})::text, true) "
          "FROM pg_settings WHERE name = 'statement_timeout'",
          std::min<int64_t>((session.timeout_secs + 5) * 1000, INT32_MAX));
    }
    // The server then notices a client that was killed. Not every version or system can.
    PostgresResult(PQexec(connection_.get(), "SET client_connection_check_interval = 1000"),
                   PQclear);
  }

  std::vector<std::string> ListSchemas() override {
    return FetchNames(
        "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema$' "
        "AND has_schema_privilege(oid, 'USAGE') ORDER BY 1");
  }

  std::vector<std::string> ListTables(const std::string& schema) override {
    return FetchNames(
        "SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
        "WHERE relkind IN ('r', 'v', 'm', 'f', 'p') AND nspname = " +
        (schema.empty() ? "ANY (current_schemas(false))" : sql::QuoteText(dialect(), schema)) +
        " ORDER BY 1");
  }

  std::vector<SourceColumn> Describe(const std::string& query) override {
    Begin();
    const std::vector<PostgresColumn> mapped = Prepare(query);
    Run("ROLLBACK");
    return ColumnsOf(mapped);
  }

  void Read(const std::string& query, const std::optional<Since>& since, RowSink& sink) override {
    Begin();
    const std::vector<PostgresColumn> mapped = Prepare(query);
    sink.Begin(ColumnsOf(mapped));
    std::vector<std::string> selected;
    for (const PostgresColumn& column : mapped) {
      selected.push_back(ReplaceAll(column.select, "{}", fmt::format("c{}", selected.size() + 1)));
    }
    const std::string condition =
        since ? since->Condition(dialect(), fmt::format("c{}", since->cursor + 1)) : "true";
    Run(fmt::format(
        "COPY (SELECT {} FROM ({}\n) weir_rows({}) WHERE {}{}) TO STDOUT (FORMAT binary)",
        Join(selected, ", "), query, Aliases(mapped.size()), condition, sink.Limit()));
    ReadCopy(mapped, sink);
    if (is_in_snapshot_) CheckNotRewritten();
    Run("ROLLBACK");
  }

  NestedQuery Nest(const std::string& query,
                   const std::vector<SourceColumn>& columns) const override {
    return {"", fmt::format("({}\n) weir_source({})", query, Aliases(columns.size())),
            AliasList(columns.size())};
  }

  std::string HoldSnapshot() override {
    Run(fmt::format("BEGIN {}; SET LOCAL idle_in_transaction_session_timeout = 0", kBeginSnapshot));
    return FetchValue("SELECT pg_export_snapshot()");
  }

  bool HoldsSnapshot() override {
    return PQstatus(connection_.get()) == CONNECTION_OK &&
           PQtransactionStatus(connection_.get()) == PQTRANS_INTRANS;
  }

  bool HasPostgresHashes() const final { return PQserverVersion(connection_.get()) >= 110000; }

  void Cancel() override {
    std::array<char, 256> unused{};
    PQcancel(cancel_.get(), unused.data(), unused.size());
  }

  void Execute(const std::string& statement) override {
    Begin();
    Run(statement);
    Run("COMMIT");
  }

  std::string TypeFor(const lang::Type& type) const override {
    if (!IsOneOf(type.name, "list array")) return LookUpType(kDuckDbToPostgres, type);
    const lang::Type& item = type.children[0];
    const bool is_plain = IsOneOf(item.name, "boolean smallint integer bigint double varchar uuid");
    return is_plain ? TypeFor(item) + "[]" : "json";
  }

  void Write(const TableWrite& write) override {
    const std::string table = sql::QuoteTable(dialect(), write.schema, write.table);
    Begin();
    // Not TRUNCATE, after which a reader's open snapshot would see no rows.
    if (write.mode == sql::WriteMode::kReplace) {
      RefuseCascades(write, CascadingFrom(table));
      Run("DELETE FROM " + table);
    }
    CopyRows(table, write);
    write.before_commit(FetchValue("SELECT txid_current()"));
    Run("COMMIT");
  }

  MergeCounts Merge(const TableWrite& write) override {
    const std::unique_ptr<StagedMerge> merge =
        StartPostgresMerge(write, {[&](const std::string& statement) { Run(statement); },
                                   [&](const std::string& query) { return FetchRow(query); }});
    Begin();
    // At a higher level, it would not see what was committed while it waited for its lock.
    Run("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    merge->Stage([&](const std::string& stage) { CopyRows(stage, write); });
    const MergeCounts counts = merge->Apply();
    write.before_commit(FetchValue("SELECT txid_current()"));
    Run("COMMIT");
    return counts;
  }

  std::optional<bool> SettleWrite(const std::string& /*schema*/, const std::string& mark) override {
    std::string status;
    WaitWhile([&] {
      status = FetchValue(fmt::format("SELECT txid_status({})", sql::QuoteText(dialect(), mark)));
      return status == "in progress";
    });
    return status.empty() ? std::nullopt : std::optional(status == "committed");
  }

  bool RemembersCommits() const override { return true; }

  // A row bears the low 32 bits of the transaction that wrote it. Those of views have none.
  std::optional<uint64_t> CountUntouched(const std::string& schema, const std::string& table,
                                         const std::string& mark) override {
    const std::string name = sql::QuoteTable(dialect(), schema, table);
    if (!IsOneOf(FetchValue(fmt::format("SELECT relkind FROM pg_class WHERE oid = {}::regclass",
                                        sql::QuoteText(dialect(), name))),
                 "r p"))
      return std::nullopt;
    return std::stoull(FetchValue(fmt::format("SELECT count(*) FROM {} WHERE xmin = '{}'", name,
                                              static_cast<uint32_t>(std::stoull(mark)))));
  }

 private:
  [[noreturn]] void Fail(const PGresult* result) const {
    const auto field = [&](int code) {
      const char* text = PQresultErrorField(result, code);
      return std::string(text != nullptr ? text : "");
    };
    std::string message = field(PG_DIAG_MESSAGE_PRIMARY);
    if (message.empty()) message = Trim(PQerrorMessage(connection_.get()));
    if (const std::string detail = field(PG_DIAG_MESSAGE_DETAIL); !detail.empty()) {
      message += ": " + detail;
    }
    throw JobError(message, field(PG_DIAG_MESSAGE_HINT));
  }

  PostgresResult Check(PGresult* unowned) const {
    PostgresResult result(unowned, PQclear);
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) Fail(result.get());
    return result;
  }

  PostgresResult Run(const std::string& sql) {
    return Check(PQexec(connection_.get(), sql.c_str()));
  }

  // The first value of the first row; empty without one.
  std::string FetchValue(const std::string& sql) {
    const PostgresResult result = Run(sql);
    return PQntuples(result.get()) > 0 ? PQgetvalue(result.get(), 0, 0) : "";
  }

  Row FetchRow(const std::string& sql) {
    const PostgresResult result = Run(sql);
    Row row(PQntuples(result.get()) > 0 ? PQnfields(result.get()) : 0);
    for (int i = 0; i < static_cast<int>(row.size()); ++i) {
      if (PQgetisnull(result.get(), 0, i) == 0) row[i] = PQgetvalue(result.get(), 0, i);
    }
    return row;
  }

  void CopyRows(const std::string& table, const TableWrite& write) {
    Run(fmt::format("COPY {} ({}) FROM STDIN", table, NamesOf(write.columns)));
    write.stream([&](std::vector<Row> rows) {
      std::string lines;
      for (Row& row : rows) {
        for (size_t i = 0; i < row.size(); ++i) {
          std::optional<std::string>& value = row[i];
          if (value) AppendCopyField(write.columns[i], std::move(*value), lines);
          lines.append(value ? "" : "\\N").append(i + 1 < row.size() ? "\t" : "\n");
        }
      }
      if (PQputCopyData(connection_.get(), lines.data(), static_cast<int>(lines.size())) != 1) {
        Fail(nullptr);
      }
    });
    if (PQputCopyEnd(connection_.get(), nullptr) != 1) Fail(nullptr);
    Check(PQgetResult(connection_.get()));
  }

  // Planning the DELETE locks all that it deletes from: partitions, heirs, and a view's table.
  std::vector<std::string> CascadingFrom(const std::string& table) {
    Run("EXPLAIN DELETE FROM " + table);
    const PostgresResult found = Run(
        "WITH emptied AS (SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND mode = "
        "'RowExclusiveLock' AND locktype = 'relation') SELECT DISTINCT conrelid::regclass::text "
        "FROM pg_constraint WHERE contype = 'f' AND confdeltype IN ('c', 'n', 'd') "
        "AND confrelid IN (TABLE emptied) AND conrelid NOT IN (TABLE emptied) ORDER BY 1");
    std::vector<std::string> children;
    for (int row = 0; row < PQntuples(found.get()); ++row)
      children.emplace_back(PQgetvalue(found.get(), row, 0));
    return children;
  }

  // A table that was truncated, rewritten or swapped in after the snapshot looks empty in it.
  // pg_class is read as of the snapshot, and pg_relation_filenode as of now.
  void CheckNotRewritten() {
    const std::string table = FetchValue(
        "SELECT relation::regclass FROM pg_locks LEFT JOIN pg_class c ON c.oid = relation "
        "WHERE pid = pg_backend_pid() AND locktype = 'relation' AND (c.oid IS NULL OR relkind IN "
        "('r', 'm') AND relfilenode NOT IN (0, pg_relation_filenode(relation))) "
        "AND pg_get_indexdef(relation) IS NULL");
    if (table.empty()) return;
    throw JobError(fmt::format("{} was truncated or rebuilt after the first table was read", table),
                   "try again");
  }

  void Begin() {
    if (PQtransactionStatus(connection_.get()) != PQTRANS_IDLE) Run("ROLLBACK");
    Run(begin_);
  }

  // The locks that this takes keep the columns as they are until the transaction ends.
  std::vector<PostgresColumn> Prepare(const std::string& query) {
    Check(PQprepare(connection_.get(), "", query.c_str(), 0, nullptr));
    const PostgresResult described = Check(PQdescribePrepared(connection_.get(), ""));
    const PGresult* fields = described.get();
    std::vector<std::string> types;
    for (int i = 0; i < PQnfields(fields); ++i) {
      types.push_back(fmt::format("format_type({}, {})", PQftype(fields, i), PQfmod(fields, i)));
    }
    const PostgresResult names = Run("SELECT " + Join(types, ", "));
    std::vector<PostgresColumn> mapped;
    for (int i = 0; i < PQnfields(fields); ++i) {
      mapped.push_back(
          MapPostgresType(PQftype(fields, i), PQfmod(fields, i), PQgetvalue(names.get(), 0, i)));
      const std::string_view name = PQfname(fields, i);
      if (name != "?column?") mapped.back().column.name = name;
    }
    return mapped;
  }

  // Each message is one row. The first also has the header, and the last only -1 for its count.
  void ReadCopy(const std::vector<PostgresColumn>& mapped, RowSink& sink) {
    constexpr size_t kSignatureAndFlags = 15;
    char* buffer = nullptr;
    int size = 0;
    for (bool first = true; (size = PQgetCopyData(connection_.get(), &buffer, 0)) >= 0;
         first = false) {
      const std::unique_ptr<char, void (*)(void*)> owned(buffer, PQfreemem);
      std::string_view row(buffer, static_cast<size_t>(size));
      if (first) {
        row = row.substr(kSignatureAndFlags);
        const auto extension = TakeInteger<uint32_t>(row);
        row = row.substr(extension);
      }
      if (row.empty() || TakeInteger<int16_t>(row) < 0) continue;
      for (const PostgresColumn& column : mapped) {
        const auto length = TakeInteger<int32_t>(row);
        if (length < 0) {
          sink.Null();
          continue;
        }
        column.decode(row.substr(0, static_cast<size_t>(length)), column.column, sink);
        row = row.substr(static_cast<size_t>(length));
      }
      sink.EndRow();
    }
    if (size != -1) Fail(nullptr);
    Check(PQgetResult(connection_.get()));
  }

  PostgresConnection connection_;
  std::unique_ptr<PGcancel, void (*)(PGcancel*)> cancel_{nullptr, PQfreeCancel};
  bool is_in_snapshot_;
  std::string begin_;
};

}  // namespace

std::unique_ptr<Driver> ConnectPostgres(const Session& session) {
  return std::make_unique<Postgres>(session);
}

}  // namespace weir::worker
