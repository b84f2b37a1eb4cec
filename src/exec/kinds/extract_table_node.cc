#include "exec/kinds/extract_table_node.h"

#include "base/text.h"
#include "exec/database_loads.h"
#include "exec/deliver/published_file.h"
#include "exec/incremental_loads.h"
#include "exec/kinds/kinds.h"

namespace weir::exec {
namespace {

const protocol::LoadedTable* FindBefore(const Generation& generation, const std::string& name) {
  for (const protocol::LoadedTable& table : generation.before.tables) {
    if (SameWord(table.name, name)) return &table;
  }
  return nullptr;
}

protocol::LoadJob LoadIntoGeneration(const graph::Flow& flow, const graph::Node& node,
                                     const plan::SqlTraits& traits, const Generation& generation) {
  const auto& table = std::get<graph::ExtractTableNode>(node.kind);
  protocol::LoadJob load = LoadsOf(flow, node, traits).at(0);
  load.storage_version = flow.publication.value().storage_version;
  load.path = generation.path;
  load.table = node.id;
  load.max_rows = table.max_rows;
  load.timeout_secs = table.timeout_secs;
  load.increment = IncrementOf(table.incremental, generation.accepts_drift);
  const protocol::LoadedTable* before = FindBefore(generation, node.id);
  if (before == nullptr || Contains(generation.full, node.id)) return load;
  load.before_path = generation.before_path;
  GoOnFrom(*before, load);
  return load;
}

// Why the table is not added to, though it is incremental; empty when it is, or is not that.
std::string FullLoadReason(const Generation& generation, const protocol::LoadJob& load) {
  if (load.increment.cursor.empty() || AddsToTable(load)) return {};
  if (Contains(generation.full, load.table)) {
    return load.increment.keeps_deleted ? "--full was given, which drops the rows that were kept"
                                        : "--full was given";
  }
  return load.before ? WhyLoadedInFull(load) : "it has not been published yet";
}

// Its rows go straight into the generation, so its result is for this run's checks alone.
class ExtractTableRunner : public KindRunner {
 public:
  void PlanJobs(const NodeWork& work, Attempt& attempt) const override {
    attempt.loads = {
        LoadIntoGeneration(work.services.flow(), work.node(), work.traits(), *work.generation)};
    attempt.reads = {0};
    const std::string reason = FullLoadReason(*work.generation, attempt.loads[0]);
    if (!reason.empty())
      attempt.load_notes = {{MessageLevel::kInfo, "loaded in full, since " + reason}};
  }

  std::vector<store::Output> TakeOutputs(const NodeWork& work, const Attempt& attempt,
                                         const protocol::Reply& /*reply*/) const override {
    protocol::LoadedTable& table = work.generation->tables[work.index] = attempt.loaded[0].table;
    table.recipe = TableRecipe(attempt.loads[0]).Text();
    return {{.name = table.name,
             .place = store::GenerationTable{work.generation->path, work.node().id},
             .rows = static_cast<int64_t>(table.rows)}};
  }
};

}  // namespace

const KindRunner& RunnerFor(const graph::ExtractTableNode& /*kind*/) {
  static const ExtractTableRunner runner;
  return runner;
}

bool CarryOverTables(const plan::CheckedFlow& checked, RunServices& services,
                     const Generation& generation) {
  const graph::Flow& flow = checked.flow();
  protocol::CarryOverJob job{generation.before_copy, generation.path,
                             flow.publication.value().storage_version};
  job.may_copy_file = true;
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    if (!std::holds_alternative<graph::ExtractTableNode>(flow.nodes[i].kind)) continue;
    const protocol::LoadJob load =
        LoadIntoGeneration(flow, flow.nodes[i], checked.traits()[i], generation);
    if (AddsToTable(load)) job.tables.push_back(load.table);
  }
  if (job.tables.empty()) return false;
  CallToPublish(services, std::move(job));
  return true;
}

}  // namespace weir::exec
