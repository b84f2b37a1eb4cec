#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/cancellation.h"
#include "base/json_text.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/row_printer.h"
#include "cli/run_printer.h"
#include "commands/connections.h"
#include "commands/refresh.h"

namespace weir {
namespace {

using Json = nlohmann::ordered_json;

void Print(const Invocation& invocation, const Json& json, const Rows& table) {
  const Terminal& out = Terminal::Out();
  out.Write(invocation.json ? Dump(json) + "\n" : FormatTable(table, out));
}

void PrintGenerations(const Invocation& invocation, const Generations& generations) {
  Json json = {{"path", generations.path}, {"generations", Json::array()}};
  Rows table{.columns = {{"generation", "BIGINT"}, {"refreshed"}, {"rows", "BIGINT"}, {"state"}}};
  const auto add = [&](const Manifest& manifest, const char* state) {
    uint64_t rows = 0;
    for (const LoadedTable& loaded : manifest.tables) rows += loaded.rows;
    json["generations"].push_back({{"generation", manifest.generation},
                                   {"refreshed", manifest.published_at},
                                   {"rows", rows},
                                   {"state", state}});
    table.rows.push_back(
        {std::to_string(manifest.generation), manifest.published_at, std::to_string(rows), state});
  };
  if (generations.published) add(*generations.published, "published");
  for (const Manifest& manifest : generations.kept) add(manifest, "kept");
  Print(invocation, json, table);
}

void PrintCatalog(const Invocation& invocation) {
  const size_t depth = invocation.path.size();
  Json entries = Json::array();
  Rows table{.columns = {{depth == 1 ? "schema" : depth == 2 ? "table" : "column"}}};
  if (depth == 3) table.columns.insert(table.columns.end(), {{"source type"}, {"type"}});
  for (const LoadedColumn& entry : BrowseConnection(invocation.flow, invocation.path).entries) {
    entries.push_back({{"name", entry.name}});
    table.rows.push_back({entry.name, entry.source_type, entry.type});
    table.rows.back().resize(table.columns.size());
    if (depth == 3)
      entries.back().update({{"source_type", entry.source_type}, {"type", entry.type}});
  }
  Print(invocation, {{"entries", entries}}, table);
}

}  // namespace

int RefreshCommand(const Invocation& invocation) {
  return ReportRun(invocation.json, true, [&](Progress& progress) {
    return Refresh({invocation.flow, invocation.full, invocation.full_tables,
                    invocation.accept_drift, WaitNoticeFor(invocation)},
                   progress);
  });
}

int RollbackCommand(const Invocation& invocation) {
  CatchInterrupts();
  const Generations generations =
      invocation.list ? ListGenerations(invocation.flow)
                      : RollBack(invocation.flow, invocation.generation, WaitNoticeFor(invocation));
  if (invocation.list || invocation.json) {
    PrintGenerations(invocation, generations);
  } else {
    const Manifest& now = generations.published.value();
    Terminal::Out().Write(fmt::format("{} is generation {} again, refreshed at {}\n",
                                      Printable(generations.path), now.generation,
                                      now.published_at));
  }
  return 0;
}

int ConnectionsCommand(const Invocation& invocation) {
  if (!invocation.path.empty()) {
    PrintCatalog(invocation);
    return 0;
  }
  Json entries = Json::array();
  Rows table{.columns = {{"connection"}, {"type"}, {"address"}, {"may"}, {"status"}}};
  std::vector<Diagnostic> problems;
  for (ConnectionInfo& info : ListConnections(invocation.flow, invocation.test)) {
    const char* status = !info.problems.empty() ? "failed" : invocation.test ? "ok" : "untested";
    entries.push_back({{"name", info.name},
                       {"type", info.type},
                       {"address", info.address},
                       {"capabilities", info.capabilities},
                       {"status", status}});
    if (!info.problems.empty()) entries.back()["error"] = info.problems[0].message;
    table.rows.push_back(
        {info.name, info.type, info.address, Join(info.capabilities, ", "), status});
    for (Diagnostic& problem : info.problems) {
      problem.message = info.name + ": " + problem.message;
      problems.push_back(std::move(problem));
    }
  }
  Print(invocation, {{"connections", entries}}, table);
  Terminal::Out().Flush();
  PrintDiagnostics(problems);
  return problems.empty() ? 0 : static_cast<int>(Error::Kind::kFailed);
}

}  // namespace weir
