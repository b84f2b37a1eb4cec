#include "worker/drivers/bigquery/bigquery.h"

#include <fmt/core.h>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/text.h"
#include "sql/boundary/bigquery.h"
#include "worker/drivers/bigquery/bigquery_api.h"
#include "worker/drivers/bigquery/bigquery_types.h"
#include "worker/drivers/mapping.h"

namespace weir::worker {
namespace {

using Json = nlohmann::json;

constexpr int64_t kLifetimeHours = 24;  // Of a table that Weir is to drop.

// A dry run's list of tables may be cut at this length.
constexpr size_t kMostListedTables = 50;

constexpr std::string_view kDuckDbToBigQuery =
    "boolean=BOOL;tinyint smallint integer bigint utinyint usmallint uinteger=INT64;"
    "ubigint=NUMERIC(20);hugeint uhugeint=BIGNUMERIC;float double=FLOAT64;decimal=NUMERIC{};"
    "varchar enum uuid json interval list array struct map=STRING;blob=BYTES;date=DATE;time=TIME;"
    "timestamp timestamp_s timestamp_ms timestamp_ns=DATETIME;timestamp_with_time_zone=TIMESTAMP";

std::vector<std::string> OptionsNamed(const sql::Endpoint& endpoint, std::string_view name) {
  std::vector<std::string> values;
  for (const sql::EndpointOption& option : endpoint.options) {
    if (option.name == name) values.push_back(option.value);
  }
  return values;
}

std::string Condition(Since since) {
  const SourceColumn& cursor = since.columns.at(since.cursor);
  if (cursor.type.starts_with("DECIMAL")) {  // A bare number with a point is a FLOAT64.
    since.bound =
        fmt::format("CAST({} AS BIGNUMERIC)", sql::QuoteText(sql::Dialect::kBigQuery, since.bound));
  }
  return since.Condition(sql::Dialect::kBigQuery,
                         sql::QuoteName(sql::Dialect::kBigQuery, cursor.name));
}

// The parser's own message may quote rows.
template <class Work>
auto Parsing(const Work& work) {
  try {
    return work();
  } catch (const Json::exception&) {
    throw JobError("the server's reply is not BigQuery's");
  }
}

class BigQuery : public Driver {
 public:
  explicit BigQuery(const Session& session)
      : Driver(sql::Dialect::kBigQuery),
        api_(session.endpoint),
        dataset_(session.endpoint.database.substr(
            std::min(api_.project().size() + 1, session.endpoint.database.size()))),
        location_(Join(OptionsNamed(session.endpoint, sql::kBigQueryLocation), "")),
        is_for_script_(!OptionsNamed(session.endpoint, sql::kBigQueryForScript).empty()),
        inputs_(OptionsNamed(session.endpoint, sql::kBigQueryInput)),
        timeout_secs_(session.timeout_secs) {}

  std::vector<std::string> ListSchemas() override {
    return List("/datasets", "datasets", "/datasetReference/datasetId");
  }

  std::vector<std::string> ListTables(const std::string& schema) override {
    return List(TablesPath(schema), "tables", "/tableReference/tableId");
  }

  bool IsDefaultSchema(const std::string& schema, const std::string& /*table*/) override {
    return schema == dataset_;
  }

  // A query's columns would lack their precision and scale.
  std::vector<SourceColumn> ListColumns(const std::string& schema,
                                        const std::string& table) override {
    return Parsing([&] {
      return ColumnsOf(MapBigQuerySchema(
          api_.Get(TablesPath(schema) + "/" + PercentEncode(table)).at("schema")));
    });
  }

  std::vector<SourceColumn> Describe(const std::string& query) override {
    return Parsing([&] {
      return ColumnsOf(
          MapBigQuerySchema(PlanQuery(query).at("statistics").at("query").at("schema")));
    });
  }

  // A query goes as it is, since inside another it would lose its ORDER BY.
  void Read(const std::string& query, const std::optional<Since>& since, RowSink& sink) override {
    const std::string sql =
        since ? fmt::format("SELECT * FROM ({}\n) WHERE {}", query, Condition(*since)) : query;
    try {
      Parsing([&] {
        ReadPages(Run(QueryConfiguration(sql), PlanQuery(sql)).at("jobReference"), sink);
      });
    } catch (const JobError&) {
      DropInputs();
      throw;
    }
    DropInputs();
  }

  NestedQuery Nest(const std::string& query,
                   const std::vector<SourceColumn>& columns) const override {
    return NestByName(query, columns);
  }

  void Cancel() override { api_.Cancel(); }

  void Execute(const std::string& statement) override {
    const Json configuration = Configuration(statement);
    Parsing([&] { Run(configuration, api_.DryRun(configuration, location_)); });
  }

  std::string TypeFor(const lang::Type& type) const override {
    std::string name = LookUpType(kDuckDbToBigQuery, type);
    if (type.name != "decimal") return name;
    const int precision = std::stoi(type.text.substr(type.text.find('(') + 1));
    const int scale = std::stoi(type.text.substr(type.text.find(',') + 1));
    return (scale > 9 || precision - scale > 29 ? "BIG" : "") + name;
  }

  void CreateTable(const std::string& table, const std::string& columns) override {
    const std::string expiry = fmt::format(
        " OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL {} HOUR))",
        kLifetimeHours);
    Execute(fmt::format("CREATE TABLE {} ({}){}", table, columns, is_for_script_ ? expiry : ""));
  }

  // The rows are loaded into another table as text, and one statement moves them from there.
  void Write(const TableWrite& write) override {
    std::vector<std::string> values;
    for (const SourceColumn& column : write.columns) {
      values.push_back(FromBigQueryString(column, fmt::format("weir_rows.c{}", values.size() + 1)));
    }
    const std::string stage = NewBigQueryName();
    const std::string statement =
        fmt::format(fmt::runtime(write.mode == sql::WriteMode::kReplace
                                     ? "MERGE INTO {0} USING {1} AS weir_rows ON FALSE "
                                       "WHEN NOT MATCHED BY SOURCE THEN DELETE "
                                       "WHEN NOT MATCHED THEN INSERT ({2}) VALUES ({3})"
                                     : "INSERT INTO {0} ({2}) SELECT {3} FROM {1} AS weir_rows"),
                    sql::QuoteTable(dialect(), Dataset(write.schema), write.table),
                    sql::QuoteTable(dialect(), Dataset(write.schema), stage),
                    NamesOf(write.columns), Join(values, ", "));
    const std::string path = TablesPath(write.schema) + "/" + stage;
    try {
      Parsing([&] { Stage(write, stage); });
      write.before_commit(stage);
      Execute(statement);
    } catch (const JobError&) {
      api_.TryToDelete(path);
      throw;
    }
    api_.TryToDelete(path);
  }

  // The statement that reads the stage fails without it, unless it has started.
  std::optional<bool> SettleWrite(const std::string& schema, const std::string& mark) override {
    api_.TryToDelete(TablesPath(schema) + "/" + PercentEncode(mark));
    return std::nullopt;
  }

 private:
  std::string Dataset(const std::string& schema) const {
    if (schema.empty() && dataset_.empty()) {
      throw JobError("no dataset is named", "give a schema, or set the connection's dataset");
    }
    return schema.empty() ? dataset_ : schema;
  }

  std::string TablesPath(const std::string& schema) const {
    return "/datasets/" + PercentEncode(Dataset(schema)) + "/tables";
  }

  std::vector<std::string> List(const std::string& path, const char* key, const char* name) {
    return Parsing([&] {
      std::vector<std::string> names;
      for (std::string next;;) {
        const Json page = api_.Get(fmt::format("{}?maxResults=1000{}", path, next));
        for (const Json& entry : page.value(key, Json::array()))
          names.push_back(entry.at(Json::json_pointer(name)));
        const std::string token = page.value("nextPageToken", "");
        if (token.empty()) break;
        next = "&pageToken=" + PercentEncode(token);
      }
      std::ranges::sort(names);
      return names;
    });
  }

  Json Configuration(const std::string& sql) const {
    Json configuration = {{"query", {{"query", sql}, {"useLegacySql", false}}}};
    if (!dataset_.empty()) {
      configuration["query"]["defaultDataset"] = {{"projectId", api_.project()},
                                                  {"datasetId", dataset_}};
    }
    if (timeout_secs_ > 0)
      configuration["jobTimeoutMs"] = std::to_string((timeout_secs_ + 5) * 1000);
    return configuration;
  }

  Json QueryConfiguration(const std::string& sql) const {
    Json configuration = Configuration(sql);
    if (is_for_script_) {
      configuration["query"].erase("defaultDataset");
      configuration["query"]["useQueryCache"] = false;  // A cached result refers to no table.
    }
    return configuration;
  }

  // The dry run of what must be a query. BigQuery has no read-only session.
  Json PlanQuery(const std::string& sql) {
    Json plan = api_.DryRun(QueryConfiguration(sql), location_);
    const Json& facts = plan.at("statistics").at("query");
    if (facts.at("statementType") != "SELECT") throw JobError("BigQuery takes this for no query");
    if (is_for_script_ && !ReadsOnlyInputs(facts)) {
      throw JobError("a script reads only datasources, and this one reaches for more");
    }
    return plan;
  }

  bool ReadsOnlyInputs(const Json& facts) const {
    const auto is_input = [&](const Json& table) {
      return table.at("projectId") == api_.project() && table.at("datasetId") == dataset_ &&
             Contains(inputs_, table.at("tableId").get<std::string>());
    };
    const Json tables = facts.value("referencedTables", Json::array());
    if (tables.size() >= kMostListedTables) {
      throw JobError(
          fmt::format("a script on BigQuery reads at most {} datasources", kMostListedTables - 1));
    }
    return std::all_of(tables.begin(), tables.end(), is_input) &&
           facts.value("referencedRoutines", Json::array()).empty();
  }

  // The dry run tells the job's location, without which it could not be found again if the reply
  // to its start were lost.
  Json Run(const Json& configuration, const Json& plan) {
    return api_.Run(configuration,
                    plan.value(Json::json_pointer("/jobReference/location"), location_));
  }

  void ReadPages(const Json& job, RowSink& sink) {
    const uint64_t wanted = sink.wanted().value_or(UINT64_MAX);
    const std::string path =
        fmt::format("/queries/{}{}&formatOptions.useInt64Timestamp=true&maxResults={}",
                    PercentEncode(job.at("jobId").get<std::string>()), LocationQuery(job),
                    std::clamp<uint64_t>(wanted, 1, 50'000));
    std::vector<BigQueryType> types;
    uint64_t rows = 0;
    for (std::string next;;) {
      api_.ThrowIfCancelled();
      Json page = api_.Get(path + next);
      // The server has waited before it says so.
      if (!page.at("jobComplete").get<bool>()) continue;
      if (types.empty()) {
        types = MapBigQuerySchema(page.at("schema"));
        sink.Begin(ColumnsOf(types));
      }
      for (const Json& row : page["rows"]) {
        if (rows == wanted) break;
        for (size_t i = 0; i < types.size(); ++i) {
          const Json& value = row.at("f").at(i).at("v");
          value.is_null() ? sink.Null() : sink.Text(BigQueryText(types[i], value));
        }
        sink.EndRow();
        ++rows;
      }
      if (rows == wanted) return;
      const std::string token = page.value("pageToken", "");
      const std::string total = page.at("totalRows");
      if (token.empty() && total == std::to_string(rows)) return;
      if (token.empty())
        throw JobError(fmt::format("the server sent {} of the result's {} rows", rows, total));
      next = "&pageToken=" + PercentEncode(token);
    }
  }

  void Stage(const TableWrite& write, const std::string& stage) {
    const Json reference = {
        {"projectId", api_.project()}, {"datasetId", Dataset(write.schema)}, {"tableId", stage}};
    std::vector<std::string> names;
    Json fields = Json::array();
    for (size_t i = 1; i <= write.columns.size(); ++i) {
      fields.push_back({{"name", names.emplace_back(fmt::format("c{}", i))}, {"type", "STRING"}});
    }
    const int64_t expiry = UnixMilliseconds() + kLifetimeHours * 3'600'000;
    Json table =
        api_.Create(TablesPath(write.schema), {{"tableReference", reference},
                                               {"schema", {{"fields", fields}}},
                                               {"expirationTime", std::to_string(expiry)}});
    if (table.is_null()) table = api_.Get(TablesPath(write.schema) + "/" + stage);
    const Json load = {{"destinationTable", reference},
                       {"sourceFormat", "NEWLINE_DELIMITED_JSON"},
                       {"createDisposition", "CREATE_NEVER"},
                       {"writeDisposition", "WRITE_APPEND"}};
    api_.Load({{"load", load}}, table.value("location", location_), [&](const auto& send) {
      write.stream([&](const std::vector<Row>& batch) {
        for (const Row& row : batch) {
          Json line = Json::object();
          for (size_t i = 0; i < row.size(); ++i) {
            const std::optional<std::string>& value = row[i];
            line[names[i]] = value ? Json(ToBigQueryString(write.columns[i], *value)) : Json();
          }
          send(line.dump() + "\n");
        }
      });
    });
  }

  void DropInputs() {
    for (const std::string& table : inputs_) api_.TryToDelete(TablesPath("") + "/" + table);
  }

  BigQueryApi api_;
  const std::string dataset_;  // The default one, or empty.
  const std::string location_;
  const bool is_for_script_;
  const std::vector<std::string> inputs_;
  const int64_t timeout_secs_;
};

}  // namespace

std::unique_ptr<Driver> ConnectBigQuery(const Session& session) {
  return Parsing([&] { return std::make_unique<BigQuery>(session); });
}

}  // namespace weir::worker
