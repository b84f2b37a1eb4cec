#include "exec/attempt.h"

#include <fmt/core.h>

#include "base/text.h"
#include "exec/deliver/staged_exports.h"
#include "exec/kinds/kinds.h"

namespace weir::exec {
namespace {

void ReadTask(const graph::Node& node, const lang::Query& query, const protocol::TaskResult& task,
              store::NodeReport& report) {
  const lang::Block& block = *query.block;
  const auto fail = [&](const char* code, const Location& where, std::string message,
                        std::string hint = {}) {
    report.errors.push_back(Diagnose(code, node.Blame(where), std::move(message), std::move(hint)));
  };
  if (block.kind == lang::Block::Kind::kTest) {
    report.tests.push_back({block.name, block.severity,
                            task.failure ? std::nullopt : std::optional(task.rows), task.sample});
    if (task.rows > 0 && block.severity == Severity::kError) {
      fail("test-failed", block.location,
           fmt::format("test '{}' failed on {}", block.name, Counted(task.rows, "row")));
    }
  }
  if (const std::optional<protocol::Failure>& failure = task.failure) {
    fail("query-failed", query.sql.Locate(failure->offset.value_or(0)), failure->message,
         failure->hint);
  }
  report.messages.insert(report.messages.end(), task.messages.begin(), task.messages.end());
  const auto error = std::ranges::find(task.messages, MessageLevel::kError, &Message::level);
  if (error != task.messages.end()) fail("error-message", block.location, error->text);
}

void ReadLoads(const Attempt& attempt, store::NodeReport& report) {
  if (!attempt.IsLoading())
    std::ranges::copy(attempt.load_notes, std::back_inserter(report.messages));
  for (const protocol::Transferred& loaded : attempt.loaded) {
    report.messages.insert(report.messages.end(), loaded.messages.begin(), loaded.messages.end());
    report.milliseconds += loaded.milliseconds;
  }
}

// Otherwise the rows that were checked might not be the rows that are published.
void CheckFilesUnchanged(RunServices& services, const Attempt& attempt, store::NodeReport& report) {
  for (const auto& [file, identity] : attempt.files) {
    try {
      if (services.IdentityOf(file) == identity) continue;
    } catch (const Error&) {
      // Gone is changed too.
    }
    report.errors.push_back(Diagnose("file-changed", file.location,
                                     fmt::format("'{}' changed during the run", file.pattern),
                                     "run again once it is complete"));
  }
}

}  // namespace

protocol::NodeJob& Attempt::RequireLocalJob() {
  if (local_job() == nullptr) throw Error::Failed("only a run can compute this kind of node");
  return *local_job();
}

Attempt PlanAttempt(const NodeWork& work, plan::Recipe recipe, bool fused) {
  return PlanAttempt(work, Attempt{.node = work.index,
                                   .recipe = std::move(recipe),
                                   .first_query = fused ? work.node().outputs().size() : 0});
}

Attempt PlanAttempt(const NodeWork& work, Attempt attempt) {
  RunnerOf(work.node()).PlanJobs(work, attempt);
  attempt.notes = work.services.clusters().TakeNotes();
  return attempt;
}

const protocol::Failure* FindFailure(const protocol::Reply& reply) {
  const auto* result = std::get_if<protocol::NodeResult>(&reply.body);
  if (result == nullptr) return std::get_if<protocol::Failure>(&reply.body);
  for (const protocol::TaskResult& task : result->tasks) {
    if (task.failure) return &*task.failure;
  }
  return nullptr;
}

store::NodeReport ReadReply(const NodeWork& work, const Attempt& attempt,
                            const protocol::Reply& reply) {
  const graph::Node& node = work.node();
  store::NodeReport report{.id = node.id, .messages = attempt.notes};
  ReadLoads(attempt, report);
  if (const auto* result = std::get_if<protocol::NodeResult>(&reply.body)) {
    report.milliseconds += result->milliseconds;
    report.effort = result->effort.IsEmpty() ? attempt.effort : result->effort;
    for (size_t i = 0; i < result->tasks.size(); ++i) {
      ReadTask(node, node.code.queries[attempt.first_query + i], result->tasks[i], report);
    }
  } else if (const auto* failure = std::get_if<protocol::Failure>(&reply.body)) {
    Location where = node.arguments.location;
    if (!node.definition->extensions.empty()) where = node.definition->extensions[0].location;
    if (attempt.IsLoading())
      where = node.Blame(node.code.reads[attempt.reads[attempt.loaded.size()]].location);
    report.errors.push_back(Diagnose("query-failed", where, failure->message, failure->hint));
  }
  for (Message& message : report.messages)
    message.text = work.services.remote_files().WithRemoteNames(message.text);
  for (Diagnostic& error : report.errors)
    error.message = work.services.remote_files().WithRemoteNames(error.message);
  CheckFilesUnchanged(work.services, attempt, report);
  if (report.errors.empty() && attempt.staged_file)
    CheckDestination(work.services, node, *attempt.staged_file, report);
  report.status = report.errors.empty() ? store::NodeStatus::kRan : store::NodeStatus::kFailed;
  if (report.errors.empty() && node.code.exported) {
    report.exported = ExportPath(work.services.flow(), *node.code.exported);
  }
  return report;
}

}  // namespace weir::exec
