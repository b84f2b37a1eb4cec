#include "exec/tables/run_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/enum_names.h"
#include "base/hash.h"
#include "graph/graph.h"
#include "plan/recipe.h"
#include "plan/sources.h"
#include "store/history.h"

namespace weir::exec {
namespace {

bool HasSameRows(const store::TableState& a, const store::TableState& b) {
  return a.parts == b.parts && a.schema == b.schema;
}

// These two keep nothing but the rows.
bool IsPlain(TableMode mode) {
  return mode == TableMode::kAppend || mode == TableMode::kMerge;
}

}  // namespace

RunTables::RunTables(const graph::Flow& flow, store::Store& store)
    : flow_(flow), store_(store), stored_(store, {flow.file.name, flow.environment}) {}

void RunTables::ShowIn(store::Results& last, bool hides_unreadable) {
  for (size_t i = 0; i < flow_.nodes.size(); ++i) {
    const graph::Node& node = flow_.nodes[i];
    std::optional<store::Result>& result = last[i];
    if (!node.table || node.definition == nullptr) continue;
    const store::TableState* state = nullptr;
    try {
      state = stored_.CurrentState(node.id);
    } catch (const Error&) {
      result.reset();  // A run of the node says why, and the others need not fail.
      continue;
    }
    lost_.erase(i);
    if (state == nullptr) {
      const bool is_mirror =
          node.HasTable(TableMode::kIncremental) && !node.table->incremental.keeps_deleted;
      if (result && IsOfTable(*result) && !is_mirror) lost_.insert(i);
    } else if (hides_unreadable && !store_.MayRead(state->sources)) {
      withheld_.insert(i);
      result.reset();
    } else if (store::Result shown = ResultOfState(*state, node);
               !result || result->recipe != shown.recipe || result->outputs.empty() ||
               result->outputs[0].version != shown.outputs[0].version) {
      result = std::move(shown);
    }
  }
}

std::vector<Diagnostic> RunTables::WarnOfOrphans() {
  const std::vector<Orphan> orphans = ListOrphans(flow_, store_);
  if (orphans.empty()) return {};
  const graph::NodeIndex index(flow_);
  std::vector<Diagnostic> warnings;
  for (const Orphan& orphan : orphans) {
    const std::string name = orphan.NameIn(flow_);
    // A run may give for_each only some of its values.
    const graph::Instance* entry = index.FindInstance(FolderOf(name));
    if (entry != nullptr && entry->members) continue;
    warnings.push_back(
        {.code = "orphan-table",
         .severity = Severity::kWarning,
         .message = fmt::format(
             "the accumulated table of '{}' is kept, but no node fills it any longer", name),
         .hint =
             fmt::format("give it to a node with 'weir tables --move {0} --to NODE', or delete it "
                         "with 'weir tables --drop {0}'",
                         name)});
  }
  return warnings;
}

std::optional<graph::Period> RunTables::backfill() const {
  return plan_ != nullptr ? plan_->backfill : std::nullopt;
}

void RunTables::RequireReadable(size_t node) {
  const std::string& id = flow_.nodes[node].id;
  const store::TableState* state = flow_.host->HidesResults() ? stored_.CurrentState(id) : nullptr;
  if (state == nullptr || store_.MayRead(state->sources)) return;
  throw Error(Error::Kind::kFailed,
              {Diagnose(kForbidden, {},
                        fmt::format("the table of '{}' is withheld: {}", id, store::kWithheld))});
}

const store::TableState* RunTables::Before(size_t node) {
  if (!flow_.nodes[node].table) return nullptr;
  RequireReadable(node);
  return IsRebuilt(node) ? nullptr : stored_.CurrentState(flow_.nodes[node].id);
}

graph::SourceSet RunTables::SourcesOf(size_t node) {
  const store::TableState* state = Before(node);
  graph::SourceSet sources = plan::ReadSources(state != nullptr ? state->sources : "");
  if (AcceptsDrift())
    std::erase_if(sources, [&](const std::string& id) { return flow_.host->IsDeleted(id); });
  return sources;
}

void RunTables::RequireContinuable(size_t node) {
  const graph::Node& owner = flow_.nodes[node];
  const graph::TableSettings& settings = owner.table.value();
  const auto fail = [&](std::string message, std::string_view remedy) {
    throw Error(Error::Kind::kFailed,
                {Diagnose("accumulated-table", settings.location, std::move(message),
                          fmt::format("{}, or start it afresh with 'weir run --rebuild {}'", remedy,
                                      owner.id))});
  };
  if (IsLost(node)) {
    fail(fmt::format("'{}' has had a table, which is no longer in {}/", owner.id, kDataFolder),
         "restore that folder from a backup");
  }
  const store::TableState* state = Before(node);
  if (state == nullptr) return;
  if (state->mode != settings.mode && !(IsPlain(state->mode) && IsPlain(settings.mode))) {
    fail(fmt::format("the table of '{}' was filled by {}, and cannot go on by {}", owner.id,
                     NameIn(kTableModes, state->mode), NameIn(kTableModes, settings.mode)),
         "put the setting back as it was");
  }
  stored_.RequireIntact(*state);
}

store::AccumulatedTables* RunTables::Accept(const store::Results& results) {
  for (auto& [node, next] : std::exchange(next_, {})) {
    if (!results[node]) continue;
    const graph::Node& owner = flow_.nodes[node];
    const store::TableState* before = Before(node);
    if (before != nullptr && HasSameRows(*before, next.state)) {
      stored_.Amend(owner.id, std::move(next.state));
      continue;
    }
    const char* cause = IsRebuilt(node) ? "rebuild" : next.is_backfill ? "backfill" : "run";
    stored_.Add(owner.id, std::move(next.state),
                {.time = started_, .cause = cause, .changes = next.changes},
                owner.table.value().earlier_states);
  }
  return stored_.HasChanges() ? &stored_ : nullptr;
}

std::string Orphan::NameIn(const graph::Flow& in) const {
  return flow == in.file.name ? node : flow + ":" + node;
}

std::vector<Orphan> ListOrphans(const graph::Flow& flow, store::Store& store) {
  std::vector<Orphan> orphans;
  for (const store::FlowId& owner : store::ListTableOwners(flow.file.folder)) {
    const bool is_own = owner.flow == flow.file.name;
    if (owner.environment != flow.environment ||
        (!is_own && StatFile(JoinPath(flow.file.folder, owner.flow))))
      continue;
    const store::AccumulatedTables tables(store, owner);
    for (const auto& [id, record] : tables.records()) {
      const auto node = std::ranges::find(flow.nodes, id, &graph::Node::id);
      if (!is_own || node == flow.nodes.end() || !node->table) orphans.push_back({owner.flow, id});
    }
  }
  return orphans;
}

bool IsOfTable(const store::Result& result) {
  return !plan::TableSettingsIn(plan::Recipe::Parse(result.recipe)).empty();
}

store::Result ResultOfState(const store::TableState& state, const graph::Node& node) {
  return {.key = Digest(state.recipe),
          .recipe = state.recipe,
          .outputs = {state.AsOutput(node.outputs().at(0))},
          .sources = state.sources};
}

}  // namespace weir::exec
