#include "exec/local_job.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "exec/database_loads.h"
#include "exec/deliver/staged_exports.h"
#include "exec/job_inputs.h"
#include "exec/macro_check.h"
#include "sql/functions.h"

namespace weir::exec {
namespace {

protocol::Task MakeTask(const NodeWork& work, const lang::Block& block, Attempt& attempt) {
  switch (block.kind) {
    case lang::Block::Kind::kOutput:
      return {.kind = protocol::Task::Kind::kStore,
              .path = work.services.store().objects().NewStagingPath()};
    case lang::Block::Kind::kTest:
      return {.kind = protocol::Task::Kind::kTest, .blocking = block.severity == Severity::kError};
    case lang::Block::Kind::kMessage:
      return {.kind = protocol::Task::Kind::kMessage};
    case lang::Block::Kind::kWrite:
      break;
  }
  if (work.node().IsEarlierSheet(work.index)) {
    const StagedFile& rows =
        attempt.staged_file.emplace(work.services.store().objects().NewStagingPath());
    return {.kind = protocol::Task::Kind::kStageTable, .path = rows.staged()};
  }
  const lang::Export& exported = work.node().code.exported.value();
  const std::string& path =
      attempt.staged_file.emplace(StageExport(work.services, exported)).staged();
  if (exported.table) return {.kind = protocol::Task::Kind::kStageTable, .path = path};
  return {.kind = protocol::Task::Kind::kExport, .path = path, .options = exported.options.text()};
}

std::vector<protocol::EarlierSheet> EarlierSheets(const NodeWork& work, JobInputs& relations) {
  std::vector<protocol::EarlierSheet> sheets;
  for (const size_t node : work.node().sheets) {
    if (node == work.index || work.exports.empty()) break;
    const StagedExport& rows = work.exports[node].value();
    sheets.push_back({relations.Add({rows.file.staged(), rows.schema}),
                      work.preparer.nodes()[node].code.exported.value().options.text()});
  }
  return sheets;
}

protocol::Partitioning PartitioningOf(const graph::Node& node, const plan::Recipe& recipe,
                                      JobInputs& relations) {
  const graph::PartitionKey& key = node.partitioned.value();
  const std::vector<std::string>& slots = node.arguments.inputs;
  const auto input = static_cast<size_t>(std::ranges::find(slots, key.slot) - slots.begin());
  return {key.slot, key.column, relations.AddOutput(node.inputs.at(input)),
          recipe.StateOf(plan::Ingredient::Kind::kInput, key.slot),
          Digest(recipe.Without(plan::Ingredient::Kind::kInput, key.slot).Text())};
}

void NoteLocalFiles(const plan::SqlTraits& traits, const plan::Recipe& recipe, Attempt& attempt) {
  for (const plan::FileRead& file : traits.files) {
    if (!IsUrl(file.pattern))
      attempt.files.emplace_back(file, recipe.StateOf(plan::Ingredient::Kind::kFile, file.pattern));
  }
}

void DropUnreadLoads(const protocol::NodeJob& job, Attempt& attempt) {
  std::vector<protocol::LoadJob> all = std::exchange(attempt.loads, {});
  for (size_t i = 0; i < all.size(); ++i) {
    if (std::ranges::count(job.relations, all[i].path, &protocol::Relation::path) == 0) continue;
    attempt.loads.push_back(std::move(all[i]));
    attempt.reads.push_back(i);
  }
}

// Rows that readers already know under a version keep it, so that those readers stay valid.
std::string VersionOfFile(const NodeWork& work, const Attempt& attempt, size_t position,
                          const store::Output& output) {
  const auto is_repeatable = [&](size_t node) {
    return work.preparer.traits()[node].shape != sql::Shape::kArbitrary;
  };
  const std::optional<store::Result>& fused = work.results[work.index];
  if (fused && fused->recipe == attempt.recipe.Text() && is_repeatable(work.index) &&
      std::ranges::all_of(attempt.inlined, is_repeatable)) {
    return fused->outputs[position].version;
  }
  if (const std::optional<store::Result>& last = work.last()) {
    for (const store::Output& before : last->outputs) {
      if (before.place == output.place && before.schema == output.schema) return before.version;
    }
  }
  return Digest(store::EncodePlace(output.place) + output.schema);
}

// Empty if the worker is to decide.
std::string WhyNoParts(const NodeWork& work, const protocol::NodeJob& job) {
  if (!work.traits().volatility.empty()) return "since " + work.traits().volatility;
  if (job.partitioning) return {};
  if (const std::string& macro = work.traits().opaque_macro; !macro.empty())
    return "since the macro " + macro + "() is more than an expression of one row";
  if (job.program) return "since it is not SQL, and has no partition_by";
  if (std::ranges::all_of(work.services.flow().extensions, sql::IsProvidedExtension)) return {};
  return "since the flow has extensions, whose functions Weir does not know";
}

// The worker sees the rest: the SQL and the inputs of each part.
std::string SaltOf(const NodeWork& work, const Attempt& attempt) {
  using enum plan::Ingredient::Kind;
  const plan::Recipe& recipe = attempt.recipe;
  std::string macros = DigestOfMacros(work.services.flow(), work.node());
  for (const size_t node : attempt.inlined)
    macros += DigestOfMacros(work.services.flow(), work.preparer.nodes()[node]);
  return Digest(
      Join({recipe.StateOf(kEngine), recipe.StateOf(kTimezone), recipe.StateOf(kSources), macros},
           "\n"));
}

store::StoredParts StageParts(const NodeWork& work, const protocol::TaskResult& task,
                              const std::string& path) {
  if (task.parts.empty()) {
    if (!work.services.store().objects().Stage(task.digest, path, work.services.is_confined()))
      RemoveTree(path);
    return {{{task.digest, static_cast<int64_t>(task.rows)}}};
  }
  const NodeParts* offered = work.services.parts().Find(work.node().id);
  store::StoredParts stored;
  for (const protocol::StoredPart& part : task.parts) {
    if (offered == nullptr || !offered->HasObject(part.object))
      throw Error::Failed("the worker named a part that is not the node's");
    stored.parts.push_back({part.object, static_cast<int64_t>(part.rows)});
  }
  return stored;
}

}  // namespace

protocol::NodeJob& PlanLocalJob(const NodeWork& work, Attempt& attempt) {
  const graph::Node& node = work.node();
  protocol::NodeJob job{.secrets = SecretsOf(work.services.flow(), node)};
  for (const lang::Extension& extension : node.definition->extensions) {
    if (sql::IsProvidedExtension(extension.name)) continue;
    job.extensions.push_back({extension.name, extension.repository, extension.install});
  }
  attempt.loads = LoadsOf(work.services.flow(), node, work.traits());
  for (protocol::LoadJob& load : attempt.loads) {
    load.path = work.services.store().objects().NewStagingPath();
    load.storage_version = "latest";
    load.table = NameOf(load.path);
  }
  JobInputs relations(work.services, work.preparer, work.results, attempt.loads);
  if (attempt.is_last_of_periods) relations.LeaveOut({work.index, 0});
  const size_t queries = attempt.period ? 1 : node.code.queries.size();
  for (size_t query = attempt.first_query; query < queries; ++query) {
    protocol::Task task = MakeTask(work, *node.code.queries[query].block, attempt);
    task.relation = relations.AddQuery(work.index, query);
    if (task.kind == protocol::Task::Kind::kExport) task.sheets = EarlierSheets(work, relations);
    job.tasks.push_back(std::move(task));
  }
  if (node.partitioned && !attempt.is_last_of_periods)
    job.partitioning = PartitioningOf(node, attempt.recipe, relations);
  attempt.inlined = relations.inlined();
  if (job.partitioning) job.partitioning->is_opaque = !work.traits().opaque_macro.empty();
  job.relations = relations.TakeRelations();
  DropUnreadLoads(job, attempt);

  NoteLocalFiles(work.traits(), attempt.recipe, attempt);
  for (const size_t inlined : attempt.inlined) {
    const plan::SqlTraits& traits = work.preparer.traits()[inlined];
    if (!traits.files.empty())
      NoteLocalFiles(traits, plan::Recipe::Parse(work.results[inlined].value().recipe), attempt);
  }
  return std::get<protocol::NodeJob>(attempt.job.emplace(std::move(job)));
}

void OfferParts(const NodeWork& work, Attempt& attempt) {
  protocol::NodeJob* job = attempt.local_job();
  if (job == nullptr || attempt.period) return;
  if (const std::string why = WhyNoParts(work, *job); !why.empty()) {
    const auto has_parts = [](const protocol::Relation& it) { return it.parts.size() > 1; };
    if (!work.node().outputs().empty() && std::ranges::any_of(job->relations, has_parts))
      attempt.effort.why_whole = why;
    return;
  }
  job->reuse = OpenParts(work, attempt.recipe).Offer(SaltOf(work, attempt));
}

NodeParts& OpenParts(const NodeWork& work, const plan::Recipe& recipe) {
  return work.services.parts().Open(
      work.node().id, recipe.StateOf(plan::Ingredient::Kind::kSources), work.is_forced);
}

std::vector<store::Output> StageOutputFiles(const NodeWork& work, const Attempt& attempt,
                                            const protocol::Reply& reply) {
  const auto& job = std::get<protocol::NodeJob>(attempt.job.value());
  std::vector<store::Output> outputs;
  for (size_t i = 0; i < work.node().outputs().size(); ++i) {
    const protocol::TaskResult& task = std::get<protocol::NodeResult>(reply.body).tasks[i];
    if (i == 0 && job.accumulation) {
      outputs.emplace_back();  // It is the table.
      continue;
    }
    store::Output& output = outputs.emplace_back(
        store::Output{work.node().outputs()[i], "", StageParts(work, task, job.tasks[i].path),
                      task.schema, static_cast<int64_t>(task.rows)});
    output.version = VersionOfFile(work, attempt, i, output);
  }
  return outputs;
}

}  // namespace weir::exec
