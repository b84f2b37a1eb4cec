#include "exec/local_job.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "exec/database_loads.h"
#include "exec/deliver/staged_exports.h"
#include "exec/job_inputs.h"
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
  const lang::Export& exported = work.node().code.exported.value();
  const std::string& path =
      attempt.staged_file.emplace(StageExport(work.services, exported)).staged();
  if (exported.table) return {.kind = protocol::Task::Kind::kStageTable, .path = path};
  return {.kind = protocol::Task::Kind::kExport, .path = path, .options = exported.options.text()};
}

protocol::Partitioning PartitioningOf(const graph::Node& node, JobInputs& relations) {
  const graph::PartitionKey& key = node.partitioned.value();
  const std::vector<std::string>& slots = node.arguments.inputs;
  const auto input = static_cast<size_t>(std::ranges::find(slots, key.slot) - slots.begin());
  return {key.slot, key.column, relations.AddOutput(node.inputs.at(input))};
}

void NoteLocalFiles(const plan::SqlTraits& traits, const plan::Recipe& recipe, Attempt& attempt) {
  for (const plan::FileRead& file : traits.files) {
    if (!IsUrl(file.pattern))
      attempt.files.emplace_back(file, recipe.StateOf(plan::Ingredient::Kind::kFile, file.pattern));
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
  return Digest(output.file()->object + output.schema);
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
  for (size_t query = attempt.first_query; query < node.code.queries.size(); ++query) {
    protocol::Task task = MakeTask(work, *node.code.queries[query].block, attempt);
    task.relation = relations.AddQuery(work.index, query);
    job.tasks.push_back(std::move(task));
  }
  if (node.partitioned) job.partitioning = PartitioningOf(node, relations);
  attempt.inlined = relations.inlined();
  job.relations = relations.TakeRelations();

  NoteLocalFiles(work.traits(), attempt.recipe, attempt);
  for (const size_t inlined : attempt.inlined) {
    const plan::SqlTraits& traits = work.preparer.traits()[inlined];
    if (!traits.files.empty())
      NoteLocalFiles(traits, plan::Recipe::Parse(work.results[inlined].value().recipe), attempt);
  }
  return std::get<protocol::NodeJob>(attempt.job.emplace(std::move(job)));
}

void ReuseParts(const NodeWork& work, Attempt& attempt) {
  const std::optional<store::Result>& last = work.last();
  protocol::NodeJob* job = attempt.local_job();
  if (job == nullptr || !job->partitioning || !last) return;
  protocol::Partitioning& partitioning = *job->partitioning;
  const auto rest_of = [&](const plan::Recipe& recipe) {
    return recipe.Without(plan::Ingredient::Kind::kInput, partitioning.slot);
  };
  if (rest_of(plan::Recipe::Parse(last->recipe)) != rest_of(attempt.recipe) ||
      !work.services.store().IsIntact(*last))
    return;
  partitioning.before_parts = store::FindingsOf(*last).parts;
  for (const store::Output& output : last->outputs)
    partitioning.before.push_back(work.services.RowsOf(output));
}

std::vector<store::Output> StageOutputFiles(const NodeWork& work, const Attempt& attempt,
                                            const protocol::Reply& reply) {
  const auto& job = std::get<protocol::NodeJob>(attempt.job.value());
  std::vector<store::Output> outputs;
  for (size_t i = 0; i < work.node().outputs().size(); ++i) {
    const protocol::TaskResult& task = std::get<protocol::NodeResult>(reply.body).tasks[i];
    work.services.store().objects().Stage(task.digest, job.tasks[i].path,
                                          work.services.is_confined());
    store::Output& output = outputs.emplace_back(
        store::Output{work.node().outputs()[i], "", store::StoredFile{task.digest}, task.schema,
                      static_cast<int64_t>(task.rows)});
    output.version = VersionOfFile(work, attempt, i, output);
  }
  return outputs;
}

}  // namespace weir::exec
