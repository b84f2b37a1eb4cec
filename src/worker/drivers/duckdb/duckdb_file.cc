#include "worker/drivers/duckdb/duckdb_file.h"

#include <fmt/core.h>

#include "worker/drivers/duckdb/duckdb_merge.h"
#include "worker/duck/attachment.h"

namespace weir::worker {
namespace {

// The file is opened by an engine of its own, so that a query sees nothing of the run's.
class DuckDbFile : public Driver {
 public:
  explicit DuckDbFile(const Session& session)
      : Driver(sql::Dialect::kDuckDb),
        engine_({.scratch = session.scratch, .timezone = session.timezone}),
        file_(connection_, session.endpoint.database,
              session.to_write ? "STORAGE_VERSION 'v1.0.0'" : "READ_ONLY") {
    connection_.Execute("USE " + file_.name());
    if (!session.to_write) connection_.Execute("SET enable_external_access = false");
  }

  std::vector<std::string> ListSchemas() override {
    return FetchNames(
        "SELECT schema_name FROM duckdb_schemas() WHERE database_name = current_database() "
        "AND schema_name <> '_weir' ORDER BY 1");
  }

  std::vector<std::string> ListTables(const std::string& schema) override {
    return FetchNames(
        "SELECT table_name FROM information_schema.tables WHERE table_catalog = "
        "current_database() AND table_schema = " +
        sql::QuoteText(dialect(), schema.empty() ? "main" : schema) + " ORDER BY 1");
  }

  std::vector<SourceColumn> Describe(const std::string& query) override {
    std::vector<SourceColumn> columns;
    // Inside brackets, repeated names would be told apart in DuckDB's own way.
    for (const Row& row : connection_.Fetch("DESCRIBE " + query)) {
      columns.push_back({row[0].value_or(""), row[1].value_or(""), row[1].value_or("")});
    }
    return columns;
  }

  void Read(const std::string& query, const std::optional<Since>& since, RowSink& sink) override {
    sink.Begin(Describe(query));
    const std::string filter =
        since ? fmt::format(" weir_rows({}) WHERE {}", since->Aliases(),
                            since->Condition(dialect(), fmt::format("c{}", since->cursor + 1)))
              : "";
    connection_.StreamChunks(Statement(query).Within("FROM ", filter),
                             [&](Chunk chunk) { sink.AddChunk(std::move(chunk)); });
  }

  // Nobody can write to the file while it is open here.
  bool HoldsSnapshot() override { return true; }

  void Cancel() override { connection_.Interrupt(); }

  void Execute(const std::string& statement) override { connection_.Execute(statement); }

  std::string TypeFor(const lang::Type& type) const override { return type.text; }

  void Write(const TableWrite& write) override {
    const std::string table = sql::QuoteTable(dialect(), write.schema, write.table);
    Commit(write, [&] {
      if (write.mode == sql::WriteMode::kReplace) Execute("DELETE FROM " + table);
      Insert(table, write);
    });
  }

  MergeCounts Merge(const TableWrite& write) override {
    const auto fetch_row = [&](const std::string& query) {
      const std::vector<Row> rows = connection_.Fetch(query);
      return rows.empty() ? Row() : rows[0];
    };
    const std::unique_ptr<StagedMerge> merge = StartDuckDbMerge(
        write, {[&](const std::string& statement) { Execute(statement); }, fetch_row});
    merge->Stage([&](const std::string& stage) { Insert(stage, write); });
    MergeCounts counts;
    Commit(write, [&] { counts = merge->Apply(); });
    return counts;
  }

 private:
  void Insert(const std::string& table, const TableWrite& write) {
    Execute(fmt::format("INSERT INTO {} ({}) {}", table, NamesOf(write.columns), write.query));
  }

  // Does the work in a transaction.
  void Commit(const TableWrite& write, const std::function<void()>& work) {
    Execute("BEGIN");
    try {
      work();
      write.before_commit("");
    } catch (const JobError&) {
      Execute("ROLLBACK");
      throw;
    }
    Execute("COMMIT");
  }

  Engine engine_;
  Connection connection_{engine_};
  Attachment file_;
};

}  // namespace

std::unique_ptr<Driver> ConnectDuckDb(const Session& session) {
  return std::make_unique<DuckDbFile>(session);
}

}  // namespace weir::worker
