#include "commands/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "base/text.h"
#include "commands/flow_session.h"
#include "commands/run_record.h"
#include "commands/table_copies.h"
#include "exec/tables/due_periods.h"
#include "graph/graph.h"
#include "load/load_flow.h"
#include "store/collect.h"
#include "store/commit.h"

namespace weir::commands {
namespace {

// Going back must not need a source's secret, so other nodes may have errors.
SessionOptions ToChange(const graph::FlowOptions& options,
                        const store::Store::WaitNotice& on_wait) {
  return {.flow = options,
          .access = store::Store::Access::kWrite,
          .on_wait = on_wait,
          .despite_errors = true};
}

size_t RequireTableNode(const FlowSession& session, const std::string& id) {
  RequireFlow(session.flow);
  const size_t node = RequireNode(session.flow, id);
  if (session.flow.nodes[node].table && session.flow.nodes[node].definition != nullptr) return node;
  session.checked.RequireUsable(graph::Only(session.flow, node));
  throw Error::Refused(fmt::format("'{}' has no accumulated table", id),
                       "only a node with accumulate, periods or incremental has one");
}

// The table of a `node` has the mode that the node has now.
TableSummary Summarize(store::Store& store, store::AccumulatedTables& tables, TableSummary table,
                       const graph::Node* node = nullptr) {
  if (node != nullptr) table.mode = node->table.value().mode;
  const store::TableRecord* record = tables.Find(table.node);
  if (record == nullptr) return table;
  for (auto kept = record->states.rbegin(); kept != record->states.rend(); ++kept) {
    const store::TableState& state = tables.Read(*kept);
    const bool is_current = kept->number == record->current;
    if (is_current && node == nullptr) table.mode = state.mode;
    if (store.MayRead(state.sources)) {
      table.states.push_back(
          {kept->number, kept->time, kept->rows, kept->cause, kept->changes, is_current});
    } else if (is_current) {
      table.is_withheld = true;
    }
  }
  if (table.is_withheld) table.states.clear();
  return table;
}

void RequireReadable(store::Store& store, const store::TableState& state, const std::string& node) {
  if (store.MayRead(state.sources)) return;
  throw Error::Coded(kForbidden,
                     fmt::format("the table of '{}' is withheld: {}", node, store::kWithheld));
}

// With errors, a node may only seem to be gone.
exec::Orphan RequireOrphan(FlowSession& session, const std::string& name) {
  RequireFlow(session.flow);
  session.checked.RequireValid();
  std::vector<std::string> names;
  for (const exec::Orphan& orphan : exec::ListOrphans(session.flow, session.services.store())) {
    if (names.emplace_back(orphan.NameIn(session.flow)) != name) continue;
    store::AccumulatedTables tables(session.services.store(),
                                    {orphan.flow, session.flow.environment});
    RequireReadable(session.services.store(), *tables.CurrentState(orphan.node), name);
    return orphan;
  }
  if (session.services.tables().stored().Find(name) != nullptr) {
    throw Error::Refused(
        fmt::format("the node '{}' still fills its table", name),
        fmt::format("remove the node first, or start it afresh with 'weir run --rebuild {}'",
                    name));
  }
  throw Error::NotFound(fmt::format("no table of a removed node is named '{}'", name),
                        Suggest(name, names));
}

// Saves the flow's tables, with a line in history. These ids' results and outputs/ follow.
void CommitTables(FlowSession& session, const std::vector<std::string>& ids, std::string summary) {
  store::Store& store = session.services.store();
  store::AccumulatedTables& tables = session.services.tables().stored();
  const std::unordered_map<std::string, store::Result> current =
      store.CurrentResults(session.services.flow_id());
  std::deque<store::Result> results;
  store::Changes changes{.tables = &tables,
                         .run = RunRecorder().Record({}, session.services.flow_id())};
  changes.run.summary = std::move(summary);
  for (const std::string& id : ids) {
    const auto node = std::ranges::find(session.flow.nodes, id, &graph::Node::id);
    const store::Result* before = current.contains(id) ? &current.at(id) : nullptr;
    const store::TableState* state =
        node != session.flow.nodes.end() && node->table ? tables.CurrentState(id) : nullptr;
    if (state != nullptr) {
      tables.RequireIntact(*state);
      changes.nodes.push_back(
          {id, before, &results.emplace_back(exec::ResultOfState(*state, *node))});
    } else if (before != nullptr && exec::IsOfTable(*before)) {
      changes.nodes.push_back({id, before, nullptr});
    }
  }
  store::Commit(store, changes);
  store::FreeOldTableStates(store);
}

}  // namespace

std::vector<TableSummary> ListTables(const graph::FlowOptions& options) {
  Problems problems;
  const graph::Flow flow = load::LoadFlow(options, problems);
  RequireFlow(flow);
  store::Store store(flow.file.folder, store::Store::Access::kRead, {},
                     flow.host->TemporaryFolder(), flow.host->MakeSourceCheck());
  store::AccumulatedTables own(store, {flow.file.name, flow.environment});
  std::vector<TableSummary> all;
  for (const size_t index : flow.order) {
    const graph::Node& node = flow.nodes[index];
    if (node.table) all.push_back(Summarize(store, own, {flow.file.name, node.id}, &node));
  }
  for (const exec::Orphan& orphan : exec::ListOrphans(flow, store)) {
    store::AccumulatedTables tables(store, {orphan.flow, flow.environment});
    const bool is_surely_gone = orphan.flow != flow.file.name || !problems.HasErrors();
    all.push_back(Summarize(
        store, tables, {.flow = orphan.flow, .node = orphan.node, .is_orphan = is_surely_gone}));
  }
  return all;
}

std::vector<PeriodSummary> ListPeriods(const graph::FlowOptions& options, const std::string& node) {
  FlowSession session({.flow = options});
  const size_t index = RequireTableNode(session, node);
  if (!session.flow.nodes[index].HasTable(TableMode::kPeriods))
    throw Error::Refused(fmt::format("'{}' has no periods", node));
  session.checked.RequireUsable(graph::Only(session.flow, index));
  const store::TableState* state = session.services.tables().stored().CurrentState(node);
  std::map<graph::Period, int64_t> held;
  if (state != nullptr) {
    RequireReadable(session.services.store(), *state, node);
    for (const store::HeldPeriod& period : state->periods)
      held[{period.start, period.end}] = period.rows;
  }
  const exec::DuePeriods periods = exec::FindDuePeriods(
      session.services, index,
      session.services.parts().Peek(node, state != nullptr ? state->sources : ""));
  const graph::Calendar& calendar = session.flow.nodes[index].table.value().calendar.value();
  std::vector<PeriodSummary> all;
  for (const graph::Period& period : periods.finished) {
    all.push_back(
        {calendar.Label(period.start),
         held.contains(period) ? std::optional(held[period]) : std::nullopt,
         std::ranges::binary_search(periods.due, period, {}, &exec::DuePeriods::Due::period)});
  }
  return all;
}

TableSummary RollBackTable(const graph::FlowOptions& options, const std::string& node,
                           std::optional<int64_t> to, const store::Store::WaitNotice& on_wait) {
  FlowSession session(ToChange(options, on_wait));
  session.services.tables().RequireReadable(RequireTableNode(session, node));
  store::Store& store = session.services.store();
  store::AccumulatedTables& tables = session.services.tables().stored();
  const store::TableRecord* record = tables.Find(node);
  if (record == nullptr)
    throw Error::Refused(
        fmt::format("'{}' has no table in {} yet", node, session.flow.environment));
  if (to == record->current)
    throw Error::Refused(fmt::format("state {} is the current one", record->current));
  const store::KeptState* chosen = record->Find(to.value_or(record->Current().parent));
  if (chosen == nullptr) {
    throw Error::Refused(
        to ? fmt::format("state {} is not kept", *to) : "no state before the current one is kept",
        fmt::format("'weir rollback --node {} --list' shows those that are", node));
  }
  RequireReadable(store, tables.Read(*chosen), node);
  tables.GoTo(node, chosen->number);
  CommitTables(session, {node}, fmt::format("rolled {} back to state {}", node, chosen->number));
  return Summarize(store, tables, {session.flow.file.name, node});
}

void DropTable(const graph::FlowOptions& options, const std::string& orphan,
               const store::Store::WaitNotice& on_wait) {
  FlowSession session(ToChange(options, on_wait));
  const exec::Orphan found = RequireOrphan(session, orphan);
  store::AccumulatedTables tables(session.services.store(), {found.flow, session.flow.environment});
  tables.Drop(found.node);
  tables.Save();
  CommitTables(session, {orphan}, "dropped the table of " + orphan);
}

void MoveTable(const graph::FlowOptions& options, const std::string& orphan,
               const std::string& node, const store::Store::WaitNotice& on_wait) {
  FlowSession session(ToChange(options, on_wait));
  const exec::Orphan found = RequireOrphan(session, orphan);
  RequireTableNode(session, node);
  store::AccumulatedTables& own = session.services.tables().stored();
  if (found.flow == session.flow.file.name) {
    own.Exchange(node, own, found.node);
    return CommitTables(session, {node, orphan},
                        fmt::format("moved the table of {} to {}", orphan, node));
  }
  // Two files change. In this order, a kill between them leaves the orphan twice, and never
  // nowhere.
  store::AccumulatedTables others(session.services.store(), {found.flow, session.flow.environment});
  own.Exchange(node, others, found.node);
  own.Save();
  others.Save();
  CommitTables(session, {node}, fmt::format("moved the table of {} to {}", orphan, node));
}

std::vector<std::string> CopyTables(const graph::FlowOptions& options, const std::string& from,
                                    const std::vector<std::string>& nodes,
                                    const store::Store::WaitNotice& on_wait) {
  FlowSession session(ToChange(options, on_wait));
  RequireFlow(session.flow);
  TableOriginals originals(session, from);
  std::vector<std::string> copied;
  for (const std::string& node : nodes) {
    if (!originals.CopyTo(RequireTableNode(session, node)))
      throw Error::Refused(fmt::format("'{}' has no table in {}", node, from));
    copied.push_back(node);
  }
  for (size_t i = 0; nodes.empty() && i < session.flow.nodes.size(); ++i) {
    if (originals.CopyTo(i)) copied.push_back(session.flow.nodes[i].id);
  }
  CommitTables(session, copied,
               fmt::format("copied {} from {}", Counted(copied.size(), "table"), from));
  return copied;
}

}  // namespace weir::commands
