#include "worker/drivers/clickhouse/clickhouse.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/hex.h"
#include "base/text.h"
#include "worker/drivers/clickhouse/clickhouse_cluster.h"
#include "worker/drivers/clickhouse/clickhouse_types.h"
#include "worker/drivers/mapping.h"

namespace weir::worker {
namespace {

constexpr std::string_view kDuckDbToClickHouse =
    "boolean=Bool;tinyint=Int8;smallint=Int16;integer=Int32;bigint=Int64;hugeint=Int128;"
    "utinyint=UInt8;usmallint=UInt16;uinteger=UInt32;ubigint=UInt64;uhugeint=UInt128;"
    "float=Float32;double=Float64;decimal=Decimal{};date=Date32;uuid=UUID;"
    "timestamp timestamp_s timestamp_ms timestamp_with_time_zone=DateTime64(6, 'UTC');"
    "timestamp_ns=DateTime64(9, 'UTC');varchar enum blob time json list array struct map=String";

// With other values, a result is cut short without an error. So it is by the overflow modes.
constexpr std::string_view kExactSettings =
    "limit=0 offset=0 skip_unavailable_shards=0 cast_ipv4_ipv6_default_on_conversion_error=0 "
    "output_format_binary_encode_types_in_binary_format=0";
// A node's inputs are on one server, from which the other shards get them.
constexpr std::string_view kEngineSettings = " prefer_global_in_and_join=1";
// An INSERT is one block, is done when it returns, and is not dropped for being like an earlier
// one.
constexpr std::string_view kWriteSettings =
    " async_insert=0 insert_deduplicate=0 deduplicate_insert=disable "
    "deduplicate_insert_select=disable distributed_foreground_insert=1 max_insert_threads=1 "
    "min_insert_block_size_rows=0 min_insert_block_size_bytes=1073741824 precise_float_parsing=1 "
    "select_sequential_consistency=1";

sql::Endpoint WithDefaults(sql::Endpoint endpoint) {
  RefuseOptions(endpoint);
  if (endpoint.user.empty()) endpoint.user = "default";
  return WithPreferenceSettled(endpoint, kClickHouseSecurePort);
}

// Reads the names and types that start a result, and returns the types.
std::vector<std::string> ReadHeading(ClickHouseReply& reply) {
  const uint64_t count = reply.Count();
  for (uint64_t i = 0; i < count; ++i) reply.String();
  std::vector<std::string> types;
  for (uint64_t i = 0; i < count; ++i) types.emplace_back(reply.String());
  return types;
}

class ClickHouse : public Driver {
 public:
  explicit ClickHouse(const Session& session)
      : Driver(sql::Dialect::kClickHouse), endpoint_(WithDefaults(session.endpoint)) {
    if (!endpoint_.database.empty()) path_ += "&database=" + PercentEncode(endpoint_.database);
    ChooseSettings(session);
  }

  std::vector<std::string> ListSchemas() override {
    return FirstColumn(
        "SELECT name FROM system.databases WHERE lower(name) NOT IN ('system', "
        "'information_schema') ORDER BY name");
  }

  std::vector<std::string> ListTables(const std::string& schema) override {
    return FirstColumn("SELECT name FROM system.tables WHERE " + IsIn(schema) + " ORDER BY name");
  }

  std::vector<SourceColumn> Describe(const std::string& query) override {
    return ColumnsOf(TypesOf(query));
  }

  void Read(const std::string& query, const std::optional<Since>& since, RowSink& sink) override {
    const std::vector<ClickHouseType> types = TypesOf(query);
    std::vector<std::string> values;
    for (const ClickHouseType& type : types) values.push_back(ValueOf(type));
    ClickHouseReply reply =
        Send(fmt::format("SELECT {} FROM ({}\n){}", Join(values, ", "), query,
                         since ? " WHERE " + Condition(*since, types.at(since->cursor)) : "") +
             sink.Limit());
    const auto is_expected = [](const std::string& sent, const ClickHouseType& type) {
      return ParseClickHouseType(sent).sent == type.sent;
    };
    if (!std::ranges::equal(ReadHeading(reply), types, is_expected)) {
      throw JobError("the query's columns changed as it started");
    }
    sink.Begin(ColumnsOf(types));
    while (!reply.AtEnd()) {
      for (const ClickHouseType& type : types) TakeClickHouseValue(type, reply, sink);
      sink.EndRow();
    }
  }

  NestedQuery Nest(const std::string& query,
                   const std::vector<SourceColumn>& columns) const override {
    return NestByName(query, columns);
  }

  void Cancel() override {
    cancelled_ = true;
    try {
      const std::string kill =
          fmt::format("KILL QUERY WHERE startsWith(query_id, '{}') ASYNC", name_);
      ClickHouseReply(endpoint_, {.path = "/", .body = kill, .seconds = kConnectSeconds}, nullptr)
          .AtEnd();
    } catch (const JobError&) {
      // The server also stops a read-only query whose connection closes.
    }
  }

  void Execute(const std::string& statement) override { Send(statement).AtEnd(); }

  const ClusterSql& cluster_sql() const override { return ClickHouseClusterSql(); }

  void Ask(const std::string& query, const std::function<void(Row)>& on_row) override {
    ClickHouseReply reply = Send(query);
    const size_t columns = ReadHeading(reply).size();
    while (columns > 0 && !reply.AtEnd()) {
      Row row(columns);
      for (std::optional<std::string>& value : row) value = reply.String();
      on_row(std::move(row));
    }
  }

  std::string TypeFor(const lang::Type& type) const override {
    const std::string name = LookUpType(kDuckDbToClickHouse, type);
    return name.empty() ? name : "Nullable(" + name + ")";
  }

  void CreateTable(const std::string& table, const std::string& columns) override {
    Execute(
        fmt::format("CREATE TABLE {} ({}) ENGINE = MergeTree ORDER BY tuple()", table, columns));
  }

  // There are no transactions, so the table is only touched once all rows are in another one.
  void Write(const TableWrite& write) override {
    const std::string table = sql::QuoteTable(dialect(), write.schema, write.table);
    const std::string stage = sql::QuoteTable(dialect(), write.schema, name_);
    if (write.mode == sql::WriteMode::kReplace) {
      CheckReplaceable(write);
      Execute(fmt::format("CREATE TABLE {} AS {}", stage, table));
    } else {
      Execute(fmt::format(
          "CREATE TABLE {} ENGINE = MergeTree ORDER BY tuple() AS SELECT {} FROM {} LIMIT 0", stage,
          NamesOf(write.columns), table));
    }
    try {
      // A table of the target's own engine may merge rows as they come.
      const uint64_t written = Fill(stage, write);
      RequireAll(write.mode == sql::WriteMode::kReplace ? written : CountRows(write.schema, name_),
                 write, "was sent");
      write.before_commit(name_);
      if (write.mode == sql::WriteMode::kReplace) {
        Execute(fmt::format("EXCHANGE TABLES {} AND {}", stage, table));
      } else {
        RequireAll(Insert(fmt::format("INSERT INTO {0} ({1}) SELECT {1} FROM {2}", table,
                                      NamesOf(write.columns), stage)),
                   write, "was to append");
      }
    } catch (const JobError&) {
      TryToDrop(stage);
      throw;
    }
    TryToDrop(stage);
  }

  std::optional<bool> SettleWrite(const std::string& schema, const std::string& mark) override {
    Execute(fmt::format("KILL QUERY WHERE startsWith(query_id, {}) SYNC",
                        sql::QuoteText(dialect(), mark)));
    TryToDrop(sql::QuoteTable(dialect(), schema, mark));
    return std::nullopt;
  }

 private:
  // Returns how many rows the server says that it wrote, those of materialized views included.
  uint64_t Insert(const std::string& statement) {
    ClickHouseReply reply = Send(statement);
    reply.AtEnd();
    return reply.WrittenRows();
  }

  static void RequireAll(uint64_t rows, const TableWrite& write, const char* step) {
    if (rows >= write.rows) return;
    throw JobError(
        fmt::format("the server has only {} of the {} that it {}", Counted(rows, "row"),
                    Counted(write.rows, "row"), step),
        "all requests of a write must reach one server, or servers that share its tables");
  }

  ClickHouseReply Send(std::string statement, long seconds = 0) {
    const std::string path = fmt::format("{}&query_id={}_{}", path_, name_, ++requests_);
    return {
        endpoint_, {.path = path, .body = std::move(statement), .seconds = seconds}, &cancelled_};
  }

  // The rows of a query whose columns are all String.
  std::vector<std::vector<std::string>> Fetch(const std::string& query, long seconds = 0) {
    ClickHouseReply reply = Send(query, seconds);
    const size_t columns = ReadHeading(reply).size();
    std::vector<std::vector<std::string>> rows;
    while (columns > 0 && !reply.AtEnd()) {
      for (std::string& value : rows.emplace_back(columns)) value = reply.String();
    }
    return rows;
  }

  std::vector<std::string> FirstColumn(const std::string& query) {
    std::vector<std::string> values;
    for (const std::vector<std::string>& row : Fetch(query)) values.push_back(row[0]);
    return values;
  }

  // An older server does not know every name. A login that may change no setting may still
  // repeat its own values, so it only fails if one of them is unsafe.
  void ChooseSettings(const Session& session) {
    // In one row, which the login's own limit on rows does not cut.
    const auto rows = Fetch(
        "SELECT arrayStringConcat(groupArray(name || '=' || value), '\\0') FROM system.settings",
        kConnectSeconds);
    if (rows.empty()) throw JobError("the server does not show its settings");
    std::map<std::string, std::string> current;
    for (const std::string& setting : Split(rows[0][0], '\0')) {
      current[setting.substr(0, setting.find('='))] = setting.substr(setting.find('=') + 1);
    }
    const auto set = [&](const std::string& name, const std::string& value) {
      if (current.contains(name)) path_ += "&" + name + "=" + value;
    };
    const std::string wanted =
        fmt::format("{}{}{}", kExactSettings, session.to_write ? kWriteSettings : "",
                    session.is_engine ? kEngineSettings : "");
    for (const std::string& setting : Split(wanted, ' ')) {
      set(setting.substr(0, setting.find('=')), setting.substr(setting.find('=') + 1));
    }
    for (const auto& [name, value] : current) {
      if (name.find("_overflow_mode") != std::string::npos && value != "throw") set(name, "throw");
    }
    if (session.to_write || current["readonly"] == "1") return;
    set("cancel_http_readonly_queries_on_client_close", "1");
    if (session.timeout_secs > 0 && current["max_execution_time"] == "0") {
      set("max_execution_time", std::to_string(session.timeout_secs + 5));
    }
    path_ += "&readonly=2";  // Unlike 1, it lets a query have SETTINGS.
  }

  std::string IsIn(const std::string& schema) const {
    return "database = " +
           (schema.empty() ? "currentDatabase()" : sql::QuoteText(dialect(), schema));
  }

  std::vector<ClickHouseType> TypesOf(const std::string& query) {
    std::vector<ClickHouseType> types;
    for (const std::vector<std::string>& row : Fetch("DESCRIBE (" + query + "\n)")) {
      types.push_back(ParseClickHouseType(row.at(1)));
      types.back().column.name = row[0];
    }
    return types;
  }

  // A name that a query repeats is the same value each time.
  std::string ValueOf(const ClickHouseType& type) const {
    std::string name = sql::QuoteName(dialect(), type.column.name);
    if (!type.needs_cast) return name;
    return fmt::format("CAST({}, {})", name, sql::QuoteText(dialect(), type.sent));
  }

  std::string Condition(Since since, const ClickHouseType& cursor) const {
    // An enum must be compared as the text that it becomes, and a long constant would be a float.
    if (since.kind == sql::ConstantKind::kText) return since.Condition(dialect(), ValueOf(cursor));
    if (since.kind == sql::ConstantKind::kNumber && since.bound.size() > 18) {
      since.bound = "toInt256(" + sql::QuoteText(dialect(), since.bound) + ")";
    }
    return since.Condition(dialect(), sql::QuoteName(dialect(), cursor.column.name));
  }

  // A copy of any other table would share its rows, or be unknown to its replicas.
  void CheckReplaceable(const TableWrite& write) {
    const std::string engine =
        Join(FirstColumn(fmt::format("SELECT engine FROM system.tables WHERE {} AND name = {}",
                                     IsIn(write.schema), sql::QuoteText(dialect(), write.table))),
             "");
    if (engine.ends_with("MergeTree") && !engine.starts_with("Replicated")) return;
    if (IsOneOf(engine, "Memory Log TinyLog StripeLog")) return;
    throw JobError(fmt::format("the rows of a {} table cannot be replaced in one step", engine),
                   "append to it, or replace another table");
  }

  uint64_t Fill(const std::string& stage, const TableWrite& write) {
    constexpr size_t kMostBytes = 32U << 20U;
    std::vector<ClickHouseType> types;
    std::vector<std::string> inputs;
    std::vector<std::string> values;
    for (const SourceColumn& column : write.columns) {
      ClickHouseType& type = types.emplace_back(ParseClickHouseType(column.source_type));
      type.column.name = column.name;
      const std::string input = fmt::format("c{}", types.size());
      inputs.push_back(input + " " + ClickHouseInput(type));
      values.push_back(ClickHouseCast(type, input));
    }
    const std::string insert =
        fmt::format("INSERT INTO {} ({}) SELECT {} FROM input('{}') FORMAT RowBinary\n", stage,
                    NamesOf(write.columns), Join(values, ", "), Join(inputs, ", "));
    std::string bytes;
    uint64_t written = 0;
    write.stream([&](const std::vector<Row>& batch) {
      for (const Row& row : batch) {
        for (size_t i = 0; i < row.size(); ++i) {
          AppendClickHouseValue(types[i], row[i], write.types[i] == "BLOB", bytes);
        }
        if (bytes.size() > kMostBytes) written += Insert(insert + std::exchange(bytes, {}));
      }
    });
    return bytes.empty() ? written : written + Insert(insert + bytes);
  }

  void TryToDrop(const std::string& stage) {
    try {
      const std::string drop = "DROP TABLE " + stage;
      ClickHouseReply(endpoint_, {.path = path_, .body = drop}, nullptr).AtEnd();
    } catch (const JobError&) {
      // Whether the rows were written matters more than a table that is left.
    }
  }

  const sql::Endpoint endpoint_;
  const std::string name_ =
      "weir_" + RandomHex(24);  // Starts the id of each query, and names the stage.
  std::string path_ = "/?default_format=RowBinaryWithNamesAndTypes";
  uint64_t requests_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace

std::unique_ptr<Driver> ConnectClickHouse(const Session& session) {
  return std::make_unique<ClickHouse>(session);
}

}  // namespace weir::worker
