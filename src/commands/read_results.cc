#include "commands/read_results.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.h"
#include "commands/ad_hoc_query.h"
#include "commands/last_results.h"
#include "exec/worker_settings.h"
#include "graph/graph.h"
#include "sql/functions.h"

namespace weir::commands {
namespace {

// One query that only reads, with the files that it names.
protocol::Relation ReadOnly(const AdHocQuery& query) {
  Problems problems;
  for (const sql::TableFunctionCall& call : query.facts().table_functions) {
    const bool describes = call.name.starts_with("duckdb_") || call.name.starts_with("pragma_");
    if (sql::ClassifyTableFunction(call.name) != sql::TableFunctionKind::kEngine || describes)
      continue;
    problems.AddError("not-a-query", query.Locate(call.offset),
                      call.name + "() is not allowed in a read-only query");
  }
  if (problems.HasErrors()) throw Error(Error::Kind::kRefused, problems.Sorted());
  protocol::Relation relation{.sql = query.sql().text(),
                              .dynamic_pivot = query.has_dynamic_pivot()};
  for (const sql::TableRead& table : query.facts().tables) {
    const std::string& name = table.name[0];
    if (name.find('.') != std::string::npos) relation.files.push_back({name, name});
  }
  return relation;
}

void Stream(exec::Worker& worker, protocol::QueryJob job, const Reader& reader,
            const sql::MappedSql& sql) {
  job.limit = reader.limit;
  job.as_json = reader.as_json;
  const protocol::Reply reply = worker.Call(std::move(job), reader.on_rows);
  if (const auto* failure = std::get_if<protocol::Failure>(&reply.body))
    throw QueryFailed(*failure, sql);
}

std::vector<protocol::View> ViewsFor(const sql::Facts& facts, LastResults& results) {
  const std::vector<graph::Node>& nodes = results.session().flow.nodes;
  std::vector<protocol::View> views;
  for (const sql::TableRead& table : facts.tables) {
    // SQL does not tell names apart by case.
    std::string id;
    for (const graph::Node& node : nodes) {
      if (SameWord(node.id, table.name[0])) id = node.id;
    }
    for (const graph::Instance& instance : results.session().flow.instances) {
      if (SameWord(instance.id, table.name[0])) id = instance.id;
    }
    const bool qualified = table.name.size() > 1;
    if (id.empty() &&
        (qualified || !graph::IsId(table.name[0]) || table.name[0].starts_with("duckdb_")))
      continue;
    if (id.empty()) id = table.name[0];
    views.push_back({qualified ? id : "", table.name.back(),
                     results.Add(qualified ? id + "." + table.name[1] : id)});
  }
  const bool lists_tables =
      std::ranges::count(facts.table_functions, "duckdb_tables", &sql::TableFunctionCall::name) > 0;
  for (size_t i = 0; lists_tables && i < nodes.size(); ++i) {
    if (!results.CanRead(i) || results.session().services.last()[i].value().outputs.empty())
      continue;
    views.push_back({"", nodes[i].id, results.Add(i, "")});
  }
  return views;
}

}  // namespace

void ShowOutput(const graph::FlowOptions& options, const std::string& reference,
                const Reader& reader) {
  LastResults results({.flow = options});
  results.session().services.clusters().FetchAtMost(reader.limit);
  results.Add(reference);
  results.ReportStale(reader.on_stale);
  Stream(results.session().services.worker(), {.relations = results.TakeRelations()}, reader, {});
}

void QueryResults(const graph::FlowOptions& options, const std::string& sql, const Reader& reader) {
  LastResults results({.flow = options});
  const AdHocQuery query({"query", sql}, nullptr,
                         [&]() -> exec::Worker& { return results.session().services.worker(); });
  const protocol::Relation rows = ReadOnly(query);
  protocol::QueryJob job{.views = ViewsFor(query.facts(), results)};
  results.ReportStale(reader.on_stale);
  job.relations = results.TakeRelations();
  job.relations.push_back(rows);
  Stream(results.session().services.worker(), std::move(job), reader, query.sql());
}

void QueryDatabase(const std::string& path, const std::string& sql, const Reader& reader) {
  if (!StatFile(path)) throw Error::Refused(fmt::format("there is no file '{}'", path));
  const std::string folder = std::filesystem::current_path();
  exec::Worker worker(exec::ReaderSettings(folder));
  const AdHocQuery query({"query", sql}, nullptr, [&]() -> exec::Worker& { return worker; });
  Stream(worker, {.relations = {ReadOnly(query)}, .database = JoinPath(folder, path)}, reader,
         query.sql());
}

}  // namespace weir::commands
