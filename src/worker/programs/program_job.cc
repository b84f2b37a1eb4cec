#include <fmt/core.h>
#include <utf8.h>

#include <filesystem>
#include <map>
#include <mutex>

#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "worker/exact/kept_types.h"
#include "worker/jobs.h"
#include "worker/programs/exchange.h"
#include "worker/programs/session.h"
#include "worker/relations.h"

namespace weir::worker {
namespace {

// Nodes of one language take turns in one interpreter.
InterpreterSession::Outcome RunInSession(const Engine& engine, const protocol::Program& program,
                                         const std::string& folder) {
  struct Slot {
    std::mutex mutex;
    std::optional<InterpreterSession> session;
  };
  static std::mutex mutex;
  static std::map<std::string, Slot> slots;
  std::unique_lock finding(mutex);
  Slot& slot = slots[program.interpreter.language];
  finding.unlock();
  const std::lock_guard turn(slot.mutex);
  if (!slot.session || !slot.session->CanRun(program.interpreter))
    slot.session.emplace(program.interpreter, program, engine.NewScratchPath());
  return slot.session->Run(folder, program.timeout_secs);
}

std::string TextOf(const std::string& path) {
  constexpr size_t kLongest = 10'000;
  return StatFile(path) ? std::string(Head(Trim(utf8::replace_invalid(ReadFile(path))), kLongest))
                        : "";
}

void AddLog(Connection& connection, const std::string& folder, const std::string& printed,
            std::vector<Message>& messages) {
  constexpr size_t kMostFigures = 10;
  constexpr uint64_t kLargestFigure = 1'000'000;
  if (!Trim(printed).empty()) {
    messages.push_back({MessageLevel::kOutput, utf8::replace_invalid(printed.substr(
                                                   0, printed.find_last_not_of("\r\n") + 1))});
  }
  for (const std::string& note : Split(TextOf(folder + "/notes"), '\n')) {
    if (!note.empty()) messages.push_back({MessageLevel::kWarning, note});
  }
  size_t figures = 0;
  for (const std::string& name : Glob(folder, "figure-*.png")) {
    const std::string path = JoinPath(folder, name);
    if (++figures > kMostFigures || StatFile(path).value().size > kLargestFigure)
      return messages.push_back(
          {MessageLevel::kWarning, "the log keeps only 10 figures, of up to 1 MB each"});
    messages.push_back(
        {MessageLevel::kFigure,
         connection.FetchValue(
             "SELECT 'data:image/png;base64,' || to_base64(content) FROM read_blob(" +
             lang::QuoteText(EscapeGlob(path)) + ")")});
  }
}

protocol::Failure ReadError(const std::string& error, const std::string& code) {
  protocol::Failure failure{.message = error.substr(error.find('\n') + 1)};
  size_t offset = 0;
  for (long line = std::strtol(error.c_str(), nullptr, 10); line > 1; --line)
    offset = std::min(code.find('\n', offset), code.size() - 1) + 1;
  failure.offset = std::min(code.find_first_not_of(" \t", offset), code.size());
  return failure;
}

}  // namespace

std::vector<protocol::TaskResult> RunInterpreted(Connection& connection,
                                                 const protocol::NodeJob& job) {
  const protocol::Program& program = job.program.value();
  const protocol::Relation& own = job.relations.at(job.tasks.at(0).relation);
  const std::string folder = connection.engine().NewScratchPath();
  const std::shared_ptr<void> at_end(nullptr, [&](void*) {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  });
  WriteFile(folder + "/code", own.sql);
  Relations relations(connection, job.relations);
  Exchange exchange(connection, program.interpreter.language);
  std::vector<std::string> request = {fmt::format("file\t{}\t{}", program.name, program.path)};
  std::vector<protocol::TaskResult> results;
  std::vector<Message> log;
  try {
    for (const protocol::TableBinding& table : own.tables) {
      const std::string path = fmt::format("{}/input-{}", folder, request.size());
      request.push_back(fmt::format(
          "table\t{}\t{}", table.name,
          exchange.Send(relations.Query(table.relation), job.relations[table.relation], path)));
    }
    if (!program.parameters.empty())
      request.push_back("params\t" +
                        exchange.SendParameters(program.parameters, folder + "/params"));
    for (const std::string& output : program.outputs) request.push_back("output\t" + output);
    WriteFile(folder + "/request", Join(request, "\n"));
    const InterpreterSession::Outcome outcome = RunInSession(connection.engine(), program, folder);
    AddLog(connection, folder, outcome.printed, log);
    if (outcome.failure) throw JobError(*outcome.failure);
    if (StatFile(folder + "/error")) throw JobError(ReadError(TextOf(folder + "/error"), own.sql));
    for (const protocol::Task& task : job.tasks) {
      protocol::TaskResult received =
          exchange.Receive(fmt::format("{}/output-{}", folder, results.size()), task.path);
      CheckStoredTypesKept(connection, task, {task.path, received.schema});
      results.push_back(std::move(received));
    }
  } catch (const JobError& error) {
    results.push_back({.failure = error.failure()});
  }
  results[0].messages = exchange.TakeNotes();
  results[0].messages.insert(results[0].messages.end(), log.begin(), log.end());
  return results;
}

}  // namespace weir::worker
