#include "worker/drivers/trino/trino.h"

#include <fmt/core.h>

#include <mutex>
#include <thread>

#include "base/clock.h"
#include "base/percent.h"
#include "base/text.h"
#include "sql/dialect_traits.h"
#include "worker/drivers/mapping.h"
#include "worker/drivers/trino/trino_cluster.h"
#include "worker/drivers/trino/trino_merge.h"
#include "worker/drivers/trino/trino_types.h"
#include "worker/remote/http.h"

namespace weir::worker {
namespace {

using Json = nlohmann::json;

constexpr uint16_t kTrinoSecurePort = 443;
constexpr long kPageSeconds = 120;

// Iceberg has no integer of less than 32 bits.
constexpr std::string_view kDuckDbToTrino =
    "boolean=boolean;tinyint smallint integer utinyint usmallint=integer;bigint uinteger=bigint;"
    "ubigint=decimal(20);hugeint uhugeint=decimal(38);float=real;double=double;decimal=decimal{};"
    "varchar enum json list array struct map=varchar;blob=varbinary;date=date;time=time(6);"
    "timestamp timestamp_s timestamp_ms=timestamp(6);timestamp_ns=timestamp(9);uuid=uuid;"
    "timestamp_with_time_zone=timestamp(6) with time zone";

// The connector cannot run the statement.
class NotSupported : public JobError {
  using JobError::JobError;
};

sql::Endpoint Checked(sql::Endpoint endpoint) {
  RefuseOptions(endpoint);
  endpoint = WithPreferenceSettled(endpoint, kTrinoSecurePort);
  if (!endpoint.password.empty() && endpoint.tls < sql::Tls::kRequire) {
    throw JobError("Trino takes a password only over TLS", "set tls to verify or require");
  }
  if (endpoint.user.empty()) endpoint.user = "weir";
  return endpoint;
}

std::vector<std::string> HeadersFor(const std::string& database) {
  // Without the capability, times are rounded to milliseconds. Without the property, a query loses
  // its ORDER BY inside another.
  std::vector<std::string> headers = {"X-Trino-Source: weir", "X-Trino-Time-Zone: UTC",
                                      "X-Trino-Client-Capabilities: PARAMETRIC_DATETIME",
                                      "X-Trino-Session: skip_redundant_sort=false"};
  const size_t slash = std::min(database.find('/'), database.size());
  if (slash > 0) headers.push_back("X-Trino-Catalog: " + database.substr(0, slash));
  if (slash + 1 < database.size())
    headers.push_back("X-Trino-Schema: " + database.substr(slash + 1));
  return headers;
}

// Only the path of a link is followed, so that the login goes to no other server.
std::string NextPath(const Json& page) {
  if (!page.contains("nextUri")) return {};
  const std::string link = page.at("nextUri");
  const size_t start = link.find("/v1/");
  if (start == std::string::npos)
    throw JobError("the server's link to the next rows is not Trino's");
  return link.substr(start);
}

class Trino : public Driver {
 public:
  explicit Trino(const Session& session)
      : Driver(sql::Dialect::kTrino),
        endpoint_(Checked(session.endpoint)),
        headers_(HeadersFor(endpoint_.database)),
        http_(endpoint_, sql::TraitsOf(sql::Dialect::kTrino).connection.default_port,
              kTrinoSecurePort) {}

  std::vector<std::string> ListSchemas() override {
    return FetchNames(
        "SELECT schema_name FROM information_schema.schemata "
        "WHERE schema_name <> 'information_schema' ORDER BY 1");
  }

  std::vector<std::string> ListTables(const std::string& schema) override {
    return FetchNames(
        "SELECT table_name FROM information_schema.tables WHERE table_schema = " +
        (schema.empty() ? "current_schema" : sql::QuoteText(dialect(), Lower(schema))) +
        " ORDER BY 1");
  }

  bool IsDefaultSchema(const std::string& schema, const std::string& /*table*/) override {
    return SameWord(FetchNames("SELECT current_schema").at(0), schema);
  }

  std::vector<SourceColumn> Describe(const std::string& query) override {
    return ColumnsOf(TypesOf(query));
  }

  void Read(const std::string& query, const std::optional<Since>& since, RowSink& sink) override {
    const std::vector<TrinoType> types = TypesOf(query);
    std::vector<std::string> values;
    for (const TrinoType& type : types) values.push_back(type.select);
    const std::string select =
        fmt::format("SELECT {} FROM ({}\n) weir_rows ({}){}", Join(values, ", "), query,
                    Aliases(types.size()), since ? " WHERE " + Condition(*since) : "");
    sink.Begin(ColumnsOf(types));
    Run(select + sink.Limit(), [&](const Json& page) {
      if (!page.contains("data")) return;
      for (const Json& row : page.at("data")) {
        for (size_t i = 0; i < types.size(); ++i) {
          row.at(i).is_null() ? sink.Null() : sink.Text(TrinoText(types[i], row[i]));
        }
        sink.EndRow();
      }
    });
  }

  void Cancel() override {
    cancelled_ = true;
    Stop();
  }

  void Execute(const std::string& statement) override {
    Run(statement, [](const Json& /*page*/) {});
  }

  const ClusterSql& cluster_sql() const override { return TrinoClusterSql(); }

  void Ask(const std::string& query, const std::function<void(Row)>& on_row) override {
    Run(query, [&](const Json& page) {
      for (const Json& row : page.value("data", Json::array())) {
        const auto values = row.get<std::vector<std::string>>();
        on_row({values.begin(), values.end()});
      }
    });
  }

  std::string TypeFor(const lang::Type& type) const override {
    return LookUpType(kDuckDbToTrino, type);
  }

  // Few connectors have transactions, so the table is only touched once all rows are in another.
  void Write(const TableWrite& write) override {
    CheckWritable(write);
    const std::string name = NewStageName();
    const std::string stage = sql::QuoteTable(dialect(), write.schema, name);
    const std::string table = sql::QuoteTable(dialect(), write.schema, write.table);
    const std::string names = NamesOf(write.columns);
    const std::string insert = fmt::format("INSERT INTO {} ({}) TABLE {}", table, names, stage);
    Execute(fmt::format("CREATE TABLE {} AS SELECT {} FROM {} WITH NO DATA", stage, names, table));
    try {
      InsertValues(stage, write, TrinoConstant);
      write.before_commit(name);
      if (write.mode == sql::WriteMode::kAppend) {
        Change(name, insert);
      } else if (!ReplaceByMerge(name, table, stage, write)) {
        ReplaceInTwoSteps(name, table, insert, write);
      }
    } catch (const JobError&) {
      TryToDrop(stage);
      throw;
    }
    TryToDrop(stage);
  }

  MergeCounts Merge(const TableWrite& write) override {
    CheckWritable(write);
    const std::string name = NewStageName();
    const std::string stage = sql::QuoteTable(dialect(), write.schema, name);
    bool is_staged = false;
    const auto run = [&](const std::string& statement) {
      is_staged ? MergeOrRefuse(name, statement, write) : Execute(statement);
    };
    const std::unique_ptr<StagedMerge> merge = StartTrinoMerge(
        write, stage, {run, [&](const std::string& query) { return FetchRow(query); }});
    MergeCounts counts;
    try {
      merge->Stage([&](const std::string& table) { InsertValues(table, write, TrinoConstant); });
      is_staged = true;
      write.before_commit(name);
      counts = merge->Apply();
    } catch (const JobError&) {
      TryToDrop(stage);
      throw;
    }
    TryToDrop(stage);
    return counts;
  }

  std::optional<bool> SettleWrite(const std::string& schema, const std::string& mark) override {
    const std::optional<bool> has_finished = Settle(mark);
    TryToDrop(sql::QuoteTable(dialect(), schema, mark));
    return has_finished;
  }

 private:
  static void CheckWritable(const TableWrite& write) {
    for (size_t i = 0; i < write.columns.size(); ++i) {
      CheckTrinoWritable(write.columns[i], write.types[i]);
    }
  }

  Row FetchRow(const std::string& query) {
    Row row;
    Run(query, [&](const Json& page) {
      if (!row.empty() || !page.contains("data") || page.at("data").empty()) return;
      for (const Json& value : page.at("data").at(0))
        row.push_back(value.is_null() ? std::nullopt : std::optional(value.get<std::string>()));
    });
    return row;
  }

  void MergeOrRefuse(const std::string& tag, const std::string& statement,
                     const TableWrite& write) {
    try {
      Change(tag, statement);
    } catch (const NotSupported& refusal) {
      throw JobError(fmt::format("Trino cannot merge into '{}': {}", write.table, refusal.what()),
                     "use a connector that has MERGE, such as Iceberg, or append or replace");
    }
  }

  // Ends the statements with this tag, and says whether one succeeded, if the server still knows.
  std::optional<bool> Settle(const std::string& tag) {
    std::optional<bool> has_finished;
    WaitWhile([&] {
      std::vector<std::string> running;
      Ask("SELECT query_id, state FROM system.runtime.queries WHERE starts_with(query, " +
              sql::QuoteText(dialect(), "/* " + tag + " */") + ")",
          [&](const Row& row) {
            has_finished = has_finished.value_or(false) || row[1] == "FINISHED";
            if (row[1] != "FINISHED" && row[1] != "FAILED") running.push_back(row[0].value());
          });
      for (const std::string& id : running) Delete("/v1/query/" + PercentEncode(id));
      return !running.empty();
    });
    return has_finished;
  }

  // A statement whose reply is lost may still commit, so the server is asked what became of it.
  void Change(const std::string& tag, const std::string& statement) {
    try {
      Execute("/* " + tag + " */ " + statement);
    } catch (const NotSupported&) {
      throw;
    } catch (const JobError&) {
      bool has_finished = false;
      try {
        has_finished = Settle(tag).value_or(false);
      } catch (const JobError&) {
        // The first error says more.
      }
      if (!has_finished) throw;
    }
  }

  // The old rows are set aside first, and put back if the new ones do not get in.
  void ReplaceInTwoSteps(const std::string& name, const std::string& table,
                         const std::string& insert, const TableWrite& write) {
    const std::string old_rows = sql::QuoteTable(dialect(), write.schema, name + "_old");
    Execute(fmt::format("CREATE TABLE {} AS TABLE {}", old_rows, table));
    try {
      Change(name + " empties", "DELETE FROM " + table);
      Change(name, insert);
    } catch (const JobError& error) {
      try {
        if (CountRows(write.schema, write.table) == 0)
          Change(name + " restores", fmt::format("INSERT INTO {} TABLE {}", table, old_rows));
      } catch (const JobError&) {
        throw JobError(error.what(), "the table may be empty; its old rows are in " + old_rows);
      }
      TryToDrop(old_rows);
      throw;
    }
    TryToDrop(old_rows);
  }

  // As long as the server asks for, within reason, and no longer than until a cancel.
  void WaitToRetry(int tries) {
    using std::chrono::milliseconds;
    const milliseconds wait = std::clamp<milliseconds>(
        http_.RetryAfter(), milliseconds(50 << tries), std::chrono::seconds(kPageSeconds));
    for (const Stopwatch waited; !cancelled_ && waited.Milliseconds() < wait.count();)
      std::this_thread::sleep_for(milliseconds(20));
  }

  // Any request may be repeated: a statement only starts when its first link is followed, and a
  // link gives the same page until the next one is followed.
  Json FetchPage(const DatabaseHttp::Request& request) {
    constexpr int kTrinoTries = 5;
    for (int tries = 1;; ++tries) {
      const std::string body = http_.Fetch(request);
      const long status = http_.status();
      const bool is_broken = !http_.failure().empty();
      if (!is_broken && status == 200) return Json::parse(body);
      const bool may_pass =
          is_broken ? request.body.empty() : status == 429 || (status >= 502 && status <= 504);
      if (may_pass && tries < kTrinoTries && !cancelled_) {
        WaitToRetry(tries);
        continue;
      }
      if (is_broken) throw JobError(http_.failure());
      const bool is_text = http_.Header("Content-Type").starts_with("text/plain");
      throw JobError(fmt::format("the server answered with HTTP status {}{}{}", status,
                                 is_text ? ": " : "", is_text ? Head(Trim(body), 300) : ""));
    }
  }

  void Run(const std::string& statement, const std::function<void(const Json&)>& take) try {
    DatabaseHttp::Request request{"POST", "/v1/statement", statement, headers_, kConnectSeconds};
    while (!request.path.empty()) {
      if (cancelled_) throw JobError("the query was cancelled");
      const Json page = FetchPage(request);
      request = {"GET", NextPath(page), "", headers_, kPageSeconds};
      {
        const std::lock_guard lock(mutex_);
        next_path_ = request.path;
      }
      if (page.contains("error")) {
        const std::string message = page["error"].value("message", "the query failed");
        if (page["error"].value("errorName", "") == "NOT_SUPPORTED") throw NotSupported(message);
        throw JobError(message);
      }
      if (request.path.empty() && page.at("stats").at("state") == "FAILED") {
        throw JobError("the query failed");
      }
      take(page);
    }
  } catch (const Json::exception&) {
    Stop();
    throw JobError("the server's reply is cut short, or is not Trino's");
  } catch (const JobError&) {
    Stop();  // What is reported as failed must not go on.
    throw;
  }

  void Stop() {
    std::unique_lock lock(mutex_);
    const std::string path = next_path_;
    lock.unlock();
    if (!path.empty()) Delete(path);
  }

  void Delete(const std::string& path) const {
    try {
      DatabaseHttp(endpoint_, sql::TraitsOf(sql::Dialect::kTrino).connection.default_port,
                   kTrinoSecurePort)
          .Fetch({"DELETE", path, "", headers_, kConnectSeconds});
    } catch (const JobError&) {
      // The server also ends a query whose pages nobody asks for.
    }
  }

  std::vector<TrinoType> TypesOf(const std::string& query) {
    std::vector<TrinoType> types;
    Run("SELECT * FROM (" + query + "\n) LIMIT 0", [&](const Json& page) {
      if (!types.empty() || !page.contains("columns")) return;
      for (const Json& column : page.at("columns")) {
        const size_t index = types.size();
        types.push_back(MapTrinoType(column, fmt::format("c{}", index + 1)));
        std::string& name = types.back().column.name;
        if (name == fmt::format("_col{}", index)) name.clear();
      }
    });
    return types;
  }

  std::string Condition(Since since) const {
    if (since.kind == sql::ConstantKind::kNumber && since.bound.size() > 18) {
      since.bound = "DECIMAL " + sql::QuoteText(dialect(), since.bound);  // A bare one is a bigint.
    }
    std::string cursor = fmt::format("c{}", since.cursor + 1);
    // An address, for one, must be compared as the text that it becomes.
    if (since.kind == sql::ConstantKind::kText) cursor = "CAST(" + cursor + " AS varchar)";
    return since.Condition(dialect(), cursor);
  }

  // One extra row matches every old row, and the new rows match none. False without MERGE.
  bool ReplaceByMerge(const std::string& tag, const std::string& table, const std::string& stage,
                      const TableWrite& write) {
    const std::string values = Aliases(write.columns.size());
    try {
      Change(
          tag,
          fmt::format(
              "MERGE INTO {0} USING (SELECT false, * FROM {1} UNION ALL SELECT true{2}) "
              "weir_rows (clears, {3}) ON weir_rows.clears WHEN MATCHED THEN DELETE "
              "WHEN NOT MATCHED AND NOT weir_rows.clears THEN INSERT ({4}) VALUES (weir_rows.{5})",
              table, stage, ReplaceAll(std::string(write.columns.size(), ','), ",", ", NULL"),
              values, NamesOf(write.columns), ReplaceAll(values, ", ", ", weir_rows.")));
    } catch (const NotSupported&) {
      return false;
    }
    return true;
  }

  void TryToDrop(const std::string& stage) {
    try {
      Execute("DROP TABLE " + stage);
    } catch (const JobError&) {
      // Whether the rows were written matters more than a table that is left.
    }
  }

  const sql::Endpoint endpoint_;
  const std::vector<std::string> headers_;
  DatabaseHttp http_;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  std::string next_path_;  // Of the statement that runs. Guarded by the mutex.
};

}  // namespace

std::unique_ptr<Driver> ConnectTrino(const Session& session) {
  return std::make_unique<Trino>(session);
}

}  // namespace weir::worker
