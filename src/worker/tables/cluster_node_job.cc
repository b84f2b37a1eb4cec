#include <fmt/core.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/value.h"
#include "worker/checks.h"
#include "worker/jobs.h"
#include "worker/tables/driver_thread.h"

namespace weir::worker {
namespace {

using Columns = std::vector<SourceColumn>;

std::vector<Row> AskAll(Driver& driver, const std::string& query) {
  std::vector<Row> rows;
  driver.Ask(query, [&](Row row) { rows.push_back(std::move(row)); });
  return rows;
}

// The digits of a second that each time in a Trino type keeps.
std::vector<int> PrecisionsOf(const std::string& type) {
  std::vector<int> precisions;
  for (size_t open = type.find('('); open != std::string::npos; open = type.find('(', open + 1)) {
    const std::string_view before = std::string_view(type).substr(0, open);
    if (before.ends_with("time") || before.ends_with("timestamp"))
      std::from_chars(&type[open + 1], &type.back(), precisions.emplace_back());
  }
  return precisions;
}

// Some of Trino's connectors round a time to the precision that they have.
void CheckNothingRounded(const Columns& computed, const Columns& stored) {
  for (size_t i = 0; i < computed.size() && i < stored.size(); ++i) {
    if (std::ranges::equal(PrecisionsOf(computed[i].source_type),
                           PrecisionsOf(stored[i].source_type), std::less_equal()))
      continue;
    throw JobError(fmt::format("column '{}' is {}, which the working schema would round to {}",
                               computed[i].name, computed[i].source_type, stored[i].source_type),
                   "cast the column");
  }
}

protocol::TaskResult Store(Driver& driver, const std::string& table,
                           const protocol::ClusterTask& task) {
  const ClusterSql& sql = driver.cluster_sql();
  const Columns computed = sql.MayRoundColumns() ? driver.Describe(task.sql) : Columns();
  driver.Execute(sql.CreateTable(table, task.sql));
  const Columns columns = driver.Describe("SELECT * FROM " + table);
  CheckNothingRounded(computed, columns);
  auto schema = nlohmann::json::array();
  for (const SourceColumn& column : columns)
    schema.push_back(
        {{"name", column.name}, {"type", column.type}, {"source_type", column.source_type}});
  Row sum;
  try {
    sum = AskAll(driver, sql.Checksum(table, columns)).at(0);
  } catch (const JobError&) {
    // A type has no text. The rows then count as new.
    sum = AskAll(driver, fmt::format("SELECT {} FROM {}", sql.Text("count(*)", ""), table)).at(0);
    sum.emplace_back(table);
  }
  const std::string count = sum[0].value_or("");
  return {.rows = std::stoull(count),
          .digest = Digest(schema.dump() + count + " " + sum.at(1).value_or("")),
          .schema = schema.dump()};
}

std::string Over(const std::string& values, const protocol::ClusterTask& task) {
  return fmt::format("SELECT {} FROM ({})", values, task.sql);
}

protocol::TaskResult CollectMessages(Driver& driver, const protocol::ClusterTask& task) {
  const ClusterSql& sql = driver.cluster_sql();
  std::vector<std::string> names;
  for (const SourceColumn& column : driver.Describe(task.sql)) names.push_back(column.name);
  MessageLog log(names);
  const auto column = [&](const char* wanted) {
    return sql::QuoteName(driver.dialect(),
                          *std::ranges::find_if(names, [&](const std::string& name) {
                            return SameWord(name, wanted);
                          }));
  };
  driver.Ask(Over(sql.Text(column("level"), "NULL") + ", " + sql.Text(column("message"), ""), task),
             [&](Row row) { log.Add(std::move(row.at(0)), std::move(row.at(1))); });
  return std::move(log).Finish();
}

protocol::TaskResult Test(Driver& driver, const protocol::ClusterTask& task) {
  const ClusterSql& sql = driver.cluster_sql();
  protocol::TaskResult result{
      .rows = std::stoull(
          AskAll(driver, Over(sql.Text("count(*)", ""), task)).at(0).at(0).value_or(""))};
  if (result.rows == 0) return result;
  try {
    std::vector<std::string> values;
    for (const SourceColumn& column : driver.Describe(task.sql)) {
      result.sample.columns.push_back({column.name, column.type});
      values.push_back(sql.Text(sql::QuoteName(driver.dialect(), column.name), "NULL"));
    }
    result.sample.rows =
        AskAll(driver, Over(Join(values, ", "), task) + fmt::format(" LIMIT {}", kSampleRows));
  } catch (const JobError&) {
    result.sample = {};  // A column has no name or no text. The count stands.
  }
  return result;
}

// Trino starts a message with "line 3:14: ". The task's own text is the last that starts a line
// after "SELECT * FROM (".
protocol::Failure Located(protocol::Failure failure, const protocol::ClusterTask& task) {
  const std::vector<std::string> parts = Split(failure.message, ':');
  if (parts.size() < 3 || !parts[0].starts_with("line ") || !IsNumber(parts[0].substr(5)) ||
      !IsNumber(parts[1]))
    return failure;
  failure.message.erase(0, parts[0].size() + parts[1].size() + 3);
  const std::vector<std::string> lines = Split(task.sql, '\n');
  const size_t line = std::stoul(parts[0].substr(5)) - 1;
  const auto opening = static_cast<size_t>(
      std::ranges::find_if(
          lines, [](const std::string& text) { return text.ends_with("SELECT * FROM ("); }) -
      lines.begin());
  if (line <= opening || line + 1 >= lines.size()) return failure;
  size_t offset = Head(lines[line], std::stoul(parts[1]) - 1).size();
  for (size_t i = opening + 1; i < line; ++i) offset += lines[i].size() + 1;
  failure.offset = offset;
  return failure;
}

DriverThread Open(Connection& connection, const protocol::Cluster& cluster) {
  return {connection, cluster.endpoint, DriverThread::Use::kEngine, cluster.timeout_secs};
}

protocol::TaskResult RunTask(Connection& connection, const protocol::Cluster& cluster,
                             const protocol::ClusterTask& task) try {
  return Open(connection, cluster).Ask([task, schema = cluster.schema](Driver& driver) {
    if (task.kind == protocol::Task::Kind::kTest) return Test(driver, task);
    if (task.kind == protocol::Task::Kind::kMessage) return CollectMessages(driver, task);
    return Store(driver, sql::QuoteTable(driver.dialect(), schema, task.table), task);
  });
} catch (const JobError& error) {
  return {.failure = Located(error.failure(), task)};
}

void TryToDrop(Connection& connection, const protocol::Cluster& cluster,
               const std::string& table) try {
  Open(connection, cluster).Ask([table, schema = cluster.schema](Driver& driver) {
    driver.Execute(
        driver.cluster_sql().DropTable(sql::QuoteTable(driver.dialect(), schema, table)));
    return true;
  });
} catch (const JobError&) {
  // The next collection drops it.
}

}  // namespace

protocol::NodeResult RunClusterNodeJob(Connection& connection,
                                       const protocol::ClusterNodeJob& job) {
  const Stopwatch stopwatch;
  protocol::NodeResult node;
  bool passed = true;
  for (const protocol::ClusterTask& task : job.tasks) {
    const protocol::TaskResult& result =
        node.tasks.emplace_back(RunTask(connection, job.cluster, task));
    passed &= Passed(result, task.kind, task.blocking);
    if (result.failure && task.kind == protocol::Task::Kind::kStore) break;
  }
  for (size_t i = 0; i < node.tasks.size() && job.tasks[i].kind == protocol::Task::Kind::kStore;
       ++i) {
    if (!passed || node.tasks[i].digest == job.tasks[i].known_digest)
      TryToDrop(connection, job.cluster, job.tasks[i].table);
  }
  node.milliseconds = stopwatch.Milliseconds();
  return node;
}

}  // namespace weir::worker
