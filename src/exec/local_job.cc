#include "exec/local_job.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "exec/database_loads.h"
#include "exec/deliver/staged_exports.h"
#include "exec/job_relations.h"
#include "sql/functions.h"

namespace weir {
namespace {

Task MakeTask(const NodeWork& work, const Block& block, Attempt& attempt) {
  switch (block.kind) {
    case Block::Kind::kOutput:
      return {.kind = Task::Kind::kStore, .path = work.services.store().objects().NewStagingPath()};
    case Block::Kind::kTest:
      return {.kind = Task::Kind::kTest, .blocking = block.severity == Severity::kError};
    case Block::Kind::kMessage:
      return {.kind = Task::Kind::kMessage};
    case Block::Kind::kWrite:
      break;
  }
  const Export& exported = work.node().code.exported.value();
  const std::string& path =
      attempt.staged_file.emplace(StageExport(work.services, exported)).staged();
  if (exported.table) return {.kind = Task::Kind::kStageTable, .path = path};
  return {.kind = Task::Kind::kExport, .path = path, .options = exported.options.text()};
}

Partitioning PartitioningOf(const Node& node, JobRelations& relations) {
  const PartitionKey& key = node.partitioned.value();
  const std::vector<std::string>& slots = node.arguments.inputs;
  const auto input = static_cast<size_t>(std::ranges::find(slots, key.slot) - slots.begin());
  return {key.slot, key.column, relations.AddOutput(node.inputs.at(input))};
}

void NoteLocalFiles(const SqlTraits& traits, const Recipe& recipe, Attempt& attempt) {
  for (const FileRead& file : traits.files) {
    if (!IsUrl(file.pattern))
      attempt.files.emplace_back(file, recipe.StateOf(Ingredient::Kind::kFile, file.pattern));
  }
}

// Rows that readers already know under a version keep it, so that those readers stay valid.
std::string VersionOfFile(const NodeWork& work, const Attempt& attempt, size_t position,
                          const Output& output) {
  const auto is_repeatable = [&](size_t node) {
    return work.preparer.traits()[node].shape != Shape::kArbitrary;
  };
  const std::optional<Result>& fused = work.results[work.index];
  if (fused && fused->recipe == attempt.recipe.Text() && is_repeatable(work.index) &&
      std::ranges::all_of(attempt.inlined, is_repeatable)) {
    return fused->outputs[position].version;
  }
  if (const std::optional<Result>& last = work.last()) {
    for (const Output& before : last->outputs) {
      if (before.place == output.place && before.schema == output.schema) return before.version;
    }
  }
  return Digest(output.file()->object + output.schema);
}

}  // namespace

NodeJob& PlanLocalJob(const NodeWork& work, Attempt& attempt) {
  const Node& node = work.node();
  NodeJob job{.secrets = SecretsOf(work.services.flow(), node)};
  for (const Extension& extension : node.definition->extensions) {
    if (IsProvidedExtension(extension.name)) continue;
    job.extensions.push_back({extension.name, extension.repository, extension.install});
  }
  attempt.loads = LoadsOf(work.services.flow(), node, work.traits());
  for (LoadJob& load : attempt.loads) {
    load.path = work.services.store().objects().NewStagingPath();
    load.storage_version = "latest";
    load.table = NameOf(load.path);
  }
  JobRelations relations(work.services, work.preparer, work.results, attempt.loads);
  for (size_t query = attempt.first_query; query < node.code.queries.size(); ++query) {
    Task task = MakeTask(work, *node.code.queries[query].block, attempt);
    task.relation = relations.AddQuery(work.index, query);
    job.tasks.push_back(std::move(task));
  }
  if (node.partitioned) job.partitioning = PartitioningOf(node, relations);
  attempt.inlined = relations.inlined();
  job.relations = relations.TakeRelations();

  NoteLocalFiles(work.traits(), attempt.recipe, attempt);
  for (const size_t inlined : attempt.inlined) {
    const SqlTraits& traits = work.preparer.traits()[inlined];
    if (!traits.files.empty())
      NoteLocalFiles(traits, Recipe::Parse(work.results[inlined].value().recipe), attempt);
  }
  return std::get<NodeJob>(attempt.job.emplace(std::move(job)));
}

void ReuseParts(const NodeWork& work, Attempt& attempt) {
  const std::optional<Result>& last = work.last();
  NodeJob* job = attempt.local_job();
  if (job == nullptr || !job->partitioning || !last) return;
  Partitioning& partitioning = *job->partitioning;
  const auto rest_of = [&](const Recipe& recipe) {
    return recipe.Without(Ingredient::Kind::kInput, partitioning.slot);
  };
  if (rest_of(Recipe::Parse(last->recipe)) != rest_of(attempt.recipe) ||
      !work.services.store().IsIntact(*last))
    return;
  partitioning.before_parts = FindingsOf(*last).parts;
  for (const Output& output : last->outputs)
    partitioning.before.push_back(work.services.RowsOf(output));
}

std::vector<Output> StageOutputFiles(const NodeWork& work, const Attempt& attempt,
                                     const Reply& reply) {
  const auto& job = std::get<NodeJob>(attempt.job.value());
  std::vector<Output> outputs;
  for (size_t i = 0; i < work.node().outputs().size(); ++i) {
    const TaskResult& task = std::get<NodeResult>(reply.body).tasks[i];
    work.services.store().objects().Stage(task.digest, job.tasks[i].path,
                                          work.services.is_confined());
    Output& output =
        outputs.emplace_back(Output{work.node().outputs()[i], "", StoredFile{task.digest},
                                    task.schema, static_cast<int64_t>(task.rows)});
    output.version = VersionOfFile(work, attempt, i, output);
  }
  return outputs;
}

}  // namespace weir
