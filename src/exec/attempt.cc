#include "exec/attempt.h"

#include <fmt/core.h>

#include "base/text.h"
#include "exec/cluster_nodes.h"
#include "exec/job_builder.h"
#include "exec/loads.h"
#include "lang/literal.h"
#include "plan/recipe.h"
#include "sql/functions.h"
#include "store/ownership.h"

namespace weir {
namespace {

std::string ExportPath(const Flow& flow, const Export& exported) {
  if (!exported.connection.empty()) return exported.destination;
  return ExportFolder(flow.environment) + "/" + exported.destination;
}

Task MakeTask(OpenFlow& open, const Node& node, const Block& block, Attempt& attempt) {
  switch (block.kind) {
    case Block::Kind::kOutput:
      return {.kind = Task::Kind::kStore, .path = open.store().objects().NewStagingPath()};
    case Block::Kind::kTest:
      return {.kind = Task::Kind::kTest, .blocking = block.severity == Severity::kError};
    case Block::Kind::kMessage:
      return {.kind = Task::Kind::kMessage};
    case Block::Kind::kWrite:
      break;
  }
  const Export& exported = node.code.exported.value();
  if (exported.table) {
    const StagedFile& staged = attempt.staged_file.emplace(open.store().objects().NewStagingPath());
    return {.kind = Task::Kind::kStageTable, .path = staged.staged()};
  }
  const std::string path =
      IsUrl(exported.destination)
          ? open.store().objects().NewStagingPath() + "/" + NameOf(exported.destination)
          : JoinPath(open.flow().file.folder, ExportPath(open.flow(), exported));
  const StagedFile& staged_file = attempt.staged_file.emplace(open.store().Stage(path));
  return {.kind = Task::Kind::kExport,
          .path = staged_file.staged(),
          .options = exported.options.text()};
}

Program ProgramOf(OpenFlow& open, const Node& node) {
  const std::string& name = node.definition->file->name;
  Program program{.interpreter = open.interpreters().Of(node),
                  .name = name,
                  .path = NormalPath(JoinPath(open.flow().file.folder, name)),
                  .outputs = node.outputs(),
                  .timezone = open.flow().timezone,
                  .timeout_secs = node.timeout_secs};
  if (program.outputs == std::vector<std::string>{"default"}) program.outputs.clear();
  for (const Binding& binding : node.code.bindings) {
    program.parameters += fmt::format(
        "{} {}{}{} AS {}", program.parameters.empty() ? "SELECT" : ",", binding.is_list ? "[" : "",
        binding.sql.text(), binding.is_list ? "]" : "", QuoteName(binding.name));
  }
  return program;
}

Partitioning PartitioningOf(const Node& node, JobBuilder& builder) {
  const PartitionKey& key = node.partitioned.value();
  const std::vector<std::string>& slots = node.arguments.inputs;
  const auto input = static_cast<size_t>(std::ranges::find(slots, key.slot) - slots.begin());
  return {key.slot, key.column, builder.AddOutput(node.inputs.at(input))};
}

void ReadTask(const Node& node, const Query& query, const TaskResult& task, NodeReport& report) {
  const Block& block = *query.block;
  const auto fail = [&](const char* code, const Location& where, std::string message,
                        std::string hint = {}) {
    report.errors.push_back(Diagnose(code, node.Blame(where), std::move(message), std::move(hint)));
  };
  if (block.kind == Block::Kind::kTest) {
    report.tests.push_back({block.name, block.severity,
                            task.failure ? std::nullopt : std::optional(task.rows), task.sample});
    if (task.rows > 0 && block.severity == Severity::kError) {
      fail("test-failed", block.location,
           fmt::format("test '{}' failed on {}", block.name, Counted(task.rows, "row")));
    }
  }
  if (const std::optional<Failure>& failure = task.failure) {
    fail("query-failed", query.sql.Locate(failure->offset.value_or(0)), failure->message,
         failure->hint);
  }
  report.messages.insert(report.messages.end(), task.messages.begin(), task.messages.end());
  const auto error = std::ranges::find(task.messages, "error", &Message::level);
  if (error != task.messages.end()) fail("error-message", block.location, error->text);
}

void ReadLoads(OpenFlow& open, const Attempt& attempt, NodeReport& report) {
  for (const LoadJob& load : attempt.loads) {
    const std::string reason = FullLoadReason(open.generation(), load);
    if (!reason.empty() && !attempt.IsLoading())
      report.messages.push_back({"info", "loaded in full, since " + reason});
  }
  for (const Transferred& loaded : attempt.loaded) {
    report.messages.insert(report.messages.end(), loaded.messages.begin(), loaded.messages.end());
    report.milliseconds += loaded.milliseconds;
  }
}

// Otherwise the rows that were checked might not be the rows that are published.
void CheckFilesUnchanged(OpenFlow& open, const Attempt& attempt, NodeReport& report) {
  for (const auto& [file, identity] : attempt.files) {
    try {
      if (open.IdentityOf(file) == identity) continue;
    } catch (const Error&) {
      // Gone is changed too.
    }
    report.errors.push_back(Diagnose("file-changed", file.location,
                                     fmt::format("'{}' changed during the run", file.pattern),
                                     "run again once it is complete"));
  }
}

void CheckDestination(OpenFlow& open, const Attempt& attempt, NodeReport& report) try {
  const StagedFile& file = attempt.staged_file.value();
  CheckReplaceable(open.store(), open.flow_id().flow, file.staged(), file.destination());
} catch (const Error& error) {
  const Node& node = open.flow().nodes[attempt.node];
  report.errors.push_back(Diagnose("export-refused",
                                   node.Blame(node.code.exported.value().location),
                                   error.diagnostics().at(0).message, error.diagnostics()[0].hint));
}

}  // namespace

Attempt PrepareAttempt(OpenFlow& open, const Results& results, size_t node, bool fused,
                       std::string recipe, bool force) {
  const Node& owner = open.flow().nodes[node];
  Attempt attempt{
      .node = node, .recipe = std::move(recipe), .first_query = fused ? owner.outputs().size() : 0};
  if (!owner.engine.empty()) {
    attempt.in_cluster = ClusterJobOf(open, results, node, attempt.recipe, !force);
    attempt.notes = open.clusters().TakeNotes();
    return attempt;
  }
  for (const Extension& extension : owner.definition->extensions) {
    if (IsProvidedExtension(extension.name)) continue;
    attempt.job.extensions.push_back({extension.name, extension.repository, extension.install});
  }
  attempt.loads = PrepareLoads(open, node);
  attempt.job.secrets = SecretsOf(open.flow(), owner);
  JobBuilder builder(open, results, attempt.loads);
  for (size_t query = attempt.first_query; query < owner.code.queries.size(); ++query) {
    Task task = MakeTask(open, owner, *owner.code.queries[query].block, attempt);
    task.relation = builder.AddQuery(node, query);
    attempt.job.tasks.push_back(std::move(task));
  }
  if (owner.definition->language != nullptr) attempt.job.program = ProgramOf(open, owner);
  if (owner.partitioned) attempt.job.partitioning = PartitioningOf(owner, builder);
  attempt.inlined = builder.inlined();
  attempt.job.relations = builder.TakeRelations();
  attempt.notes = open.clusters().TakeNotes();

  const auto note_files = [&](size_t reader, const std::string& reader_recipe) {
    for (const FileRead& file : open.traits()[reader].files) {
      if (!IsUrl(file.pattern))
        attempt.files.emplace_back(file, FileIdentityIn(reader_recipe, file));
    }
  };
  note_files(node, attempt.recipe);
  for (const size_t inlined : attempt.inlined) note_files(inlined, results[inlined].value().recipe);
  return attempt;
}

void ReuseParts(OpenFlow& open, Attempt& attempt) {
  const std::optional<Result>& last = open.last()[attempt.node];
  std::optional<Partitioning>& partitioning = attempt.job.partitioning;
  if (!partitioning || !last ||
      !DifferOnlyByInput(last->recipe, attempt.recipe, partitioning->slot) ||
      !open.store().IsIntact(*last))
    return;
  partitioning->before_parts = PartsIn(last->checks);
  for (const Output& output : last->outputs)
    partitioning->before.push_back({open.store().objects().PathOf(output.object), output.schema});
}

const Failure* FindFailure(const Reply& reply) {
  const auto* result = std::get_if<NodeResult>(&reply.body);
  if (result == nullptr) return std::get_if<Failure>(&reply.body);
  for (const TaskResult& task : result->tasks) {
    if (task.failure) return &*task.failure;
  }
  return nullptr;
}

NodeReport ReadReply(OpenFlow& open, const Attempt& attempt, const Reply& reply) {
  const Node& node = open.flow().nodes[attempt.node];
  NodeReport report{.id = node.id, .messages = attempt.notes};
  ReadLoads(open, attempt, report);
  if (const auto* result = std::get_if<NodeResult>(&reply.body)) {
    report.milliseconds += result->milliseconds;
    for (size_t i = 0; i < result->tasks.size(); ++i) {
      ReadTask(node, node.code.queries[attempt.first_query + i], result->tasks[i], report);
    }
  } else if (const auto* failure = std::get_if<Failure>(&reply.body)) {
    Location where = node.arguments.location;
    if (!node.definition->extensions.empty()) where = node.definition->extensions[0].location;
    if (attempt.IsLoading()) where = node.Blame(node.code.reads[attempt.loaded.size()].location);
    report.errors.push_back(Diagnose("query-failed", where, failure->message, failure->hint));
  }
  for (Message& message : report.messages)
    message.text = open.remote().WithRemoteNames(message.text);
  for (Diagnostic& error : report.errors)
    error.message = open.remote().WithRemoteNames(error.message);
  CheckFilesUnchanged(open, attempt, report);
  if (report.errors.empty() && attempt.staged_file) CheckDestination(open, attempt, report);
  report.status = report.errors.empty() ? NodeStatus::kRan : NodeStatus::kFailed;
  if (report.errors.empty() && node.code.exported) {
    report.exported = ExportPath(open.flow(), *node.code.exported);
  }
  return report;
}

}  // namespace weir
