#include "team/server_state.h"

#include <filesystem>

#include "base/text.h"
#include "editor/browsing.h"
#include "editor/served_project.h"
#include "exec/interpreters.h"
#include "team/connections/shared_connections.h"
#include "team/datasources/export_downloads.h"
#include "team/runs/run_records.h"
#include "team/scripts/bigquery_engine.h"

namespace weir::team {
namespace {

constexpr const char* kDiskIsFull = "the server's disk is full";

commands::TeamSettings Checked(commands::TeamSettings settings) {
  if (!settings.trust_users && !HasLandlock()) {
    throw Error::Refused(
        "this kernel has no Landlock (ABI 2, from Linux 5.19), so a user's SQL could not be kept "
        "from the server's files",
        "turn Landlock on, or pass --trust-users if every user may see everything");
  }
  for (std::string& folder : settings.also_reads) folder = std::filesystem::canonical(folder);
  if (!settings.lineage_url.empty() && HostOfWebUrl(settings.lineage_url).empty())
    throw Error::Refused("--openlineage-url is an http or https URL");
  if (settings.workers == 0) settings.workers = std::max(4U, std::thread::hardware_concurrency());
  return settings;
}

// `known` is the names that the option takes.
std::map<std::string, std::string> ReadPrograms(const char* option,
                                                const std::vector<std::string>& values,
                                                const char* known) {
  std::map<std::string, std::string> programs;
  for (const std::string& given : values) {
    const std::string name = given.substr(0, given.find('='));
    const std::string program = given.substr(std::min(given.size(), name.size() + 1));
    if (!Contains(Split(known, ' '), name) || !program.starts_with('/') || !StatFile(program)) {
      throw Error::Refused(
          std::string(option) + " takes a name, = and the full path of a file, not '" + given + "'",
          "the names are: " + ReplaceAll(known, " ", ", "));
    }
    programs[name] = program;
  }
  return programs;
}

FairQueue::Shape ShapeFor(size_t slots, size_t most_waiting, size_t most_waiting_each) {
  return {slots, std::max<size_t>(1, slots / 2), most_waiting, most_waiting_each};
}

}  // namespace

Team::Team(commands::TeamSettings chosen, const std::string& key, Clock clock)
    : settings(Checked(std::move(chosen))),
      interpreters(ReadPrograms("--interpreter", settings.interpreters, "python r javascript")),
      engines(ReadPrograms("--engine", settings.engines, "polars clickhouse bigquery")),
      now(std::move(clock)),
      data_folder(settings.data, key),
      questions(ShapeFor(2 * settings.workers, 60, 30)),
      queries(ShapeFor(settings.workers, 100, 16)),
      runs(ShapeFor(settings.workers, 2000, 1000)),
      pool(std::make_unique<exec::WorkerPool>(2 * settings.workers)),
      views(std::make_unique<editor::ViewFiles>(24)),
      exports(std::make_unique<ExportedFiles>()) {
  MigrateConnections(data_folder);
  std::vector<std::string> readable = settings.also_reads;
  readable.insert(readable.end(), {"/usr/lib", "/lib"});
  std::map<std::string, std::string> programs = interpreters;
  programs.insert(engines.begin(), engines.end());
  // Its file is no program, and holds a login. A mistake in it is told now.
  if (programs.erase("bigquery") > 0) ReadBigQueryEngine(engines.at("bigquery"));
  for (const auto& [name, program] : programs) {
    std::ranges::copy(exec::InstallationOf(program), std::back_inserter(readable));
    readable.emplace_back("/usr/share");
  }
  for (const std::string& folder : readable) {
    if (IsWithin(folder, data_folder.folder()) || IsWithin(data_folder.folder(), folder))
      throw Error::Refused("workers can read " + folder +
                           ", so the data folder must be apart from it");
  }
}

Team::~Team() {
  while (!IsIdle()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

editor::Worktree& Team::WorktreeOf(const std::string& flow) {
  const std::lock_guard lock(worktrees_mutex_);
  std::unique_ptr<editor::Worktree>& worktree = worktrees_[flow];
  if (!worktree) worktree = std::make_unique<editor::Worktree>();
  return *worktree;
}

void Team::Tidy() {
  exports->ForgetOld(now());
  data_folder.RemoveRetired();
  background.Count();
  if (!is_stopping) sweeper_.Tick(*this);
}

bool Team::IsIdle() {
  const bool is_quiet = background.Count() == 0;
  const std::lock_guard lock(worktrees_mutex_);
  return is_quiet && std::ranges::none_of(worktrees_, [](const auto& entry) {
           return entry.second->run.state().IsActive();
         });
}

std::string Team::HealthProblem() {
  if (data_folder.IsDiskFull()) return kDiskIsFull;
  return deferred.is_blocked() ? "the server cannot write to its database" : "";
}

void Team::RequireRoom() {
  if (data_folder.IsDiskFull())
    throw Error::Failed(kDiskIsFull, "delete datasources or flows that are no longer needed");
}

}  // namespace weir::team
