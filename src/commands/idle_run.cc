#include "commands/idle_run.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/text.h"
#include "load/load_flow.h"

namespace weir::commands {
namespace {

struct IdleRun {
  std::vector<Observation> observations;
  std::vector<store::NodeReport> nodes;
  std::vector<Diagnostic> problems;
  WEIR_FIELDS(observations, nodes, problems)
};

// All that decides a run besides its files. This program's own identity covers the form of the
// rest.
std::string KeyOfIdleRun(const RunOptions& options, const graph::FlowFile& file) {
  const plan::RunChoices& choices = options.choices;
  const char* zone = std::getenv("TZ");
  const FileStatus state = StatFile(file.folder + "/.weir/state.db").value_or(FileStatus());
  return Digest(ToBytes(std::vector<std::vector<std::string>>{
      {FileIdentity("/proc/self/exe"), file.folder, file.name, options.flow.environment,
       zone != nullptr ? fmt::format("={}", zone) : "", std::to_string(state.inode),
       fmt::format("{} {}", choices.keep ? static_cast<int>(*choices.keep) : -1,
                   choices.despite_other_errors)},
      options.flow.parameters,
      choices.select,
      choices.exclude}));
}

// A server decides more than files do, such as who may read what.
bool MayBeIdle(const RunOptions& options) {
  return options.flow.host == graph::HostPolicy::OwnMachine() && options.flow.unsaved.empty() &&
         !options.choices.force && !options.choices.resume && options.choices.rebuild.empty() &&
         options.choices.backfill.empty() && options.choices.start_from.empty();
}

bool IsStoreWorkingFile(const std::string& path) {
  const size_t store = path.rfind("/.weir/");
  if (store == std::string::npos) return false;
  const std::string_view name =
      std::string_view(path).substr(store + std::string_view("/.weir/").size());
  return name.starts_with("state.db") || name.starts_with("staging") || name.ends_with(".lock");
}

}  // namespace

std::optional<exec::RunReport> RepeatIdleRun(const RunOptions& options,
                                             const RunRecorder& recorder) {
  if (!MayBeIdle(options)) return std::nullopt;
  const graph::FlowFile file = load::FindFlowFile(options.flow.path);
  const std::string path = store::Store::IdleRunPath(file.folder);
  const std::string identity = FileIdentity(path);
  if (identity.empty()) return std::nullopt;
  try {
    std::string bytes = ReadFile(path);
    const std::string key = KeyOfIdleRun(options, file);
    if (!bytes.starts_with(key) || bytes.size() < 2 * key.size() ||
        bytes.compare(key.size(), key.size(),
                      Digest(std::string_view(bytes).substr(2 * key.size()))) != 0)
      return std::nullopt;
    auto saved = FromBytes<IdleRun>(std::move(bytes.erase(0, 2 * key.size())));
    if (!std::ranges::all_of(saved.observations, &Observation::StillHolds)) return std::nullopt;

    store::Store store(file.folder, store::Store::Access::kHistory,
                       [](const std::string& holder) { throw Error::Failed(holder); });
    if (FileIdentity(path) != identity) return std::nullopt;
    exec::RunReport report{.nodes = std::move(saved.nodes), .problems = std::move(saved.problems)};
    store.EndSnapshot();
    Transaction transaction(store.database(), Transaction::Kind::kWrite);
    report.id =
        store::AddRun(store, recorder.Record(report, {file.name, options.flow.environment}));
    transaction.Commit();
    report.milliseconds = recorder.Milliseconds();
    return report;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kInterrupted) throw;
    return std::nullopt;  // The whole run waits for the store, or says what is wrong with it.
  }
}

void SaveIdleRun(const RunOptions& options, store::Store& store, const exec::RunReport& report,
                 FileObserver& observer) try {
  std::optional<std::vector<Observation>> observations = observer.Finish(IsStoreWorkingFile);
  // One that does not hold is of something that this run has mended, or that changed meanwhile.
  if (!MayBeIdle(options) || !observations ||
      !std::ranges::all_of(*observations, &Observation::StillHolds))
    return;
  const std::string bytes =
      ToBytes(IdleRun{std::move(*observations), report.nodes, report.problems});
  WriteFile(store::Store::IdleRunPath(store.project_folder()),
            KeyOfIdleRun(options, load::FindFlowFile(options.flow.path)) + Digest(bytes) + bytes);
} catch (const Error& error) {
  if (error.kind() == Error::Kind::kInterrupted) throw;  // Otherwise it only saves time.
}

}  // namespace weir::commands
