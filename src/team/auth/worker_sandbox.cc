#include "team/auth/worker_sandbox.h"

#include <fmt/core.h>

#include <algorithm>

#include "exec/interpreters.h"
#include "exec/worker_settings.h"
#include "store/readable_files.h"
#include "store/tables/accumulated_tables.h"

namespace weir::team {
namespace {

// SQL can compute a file's name, and Python can open any, so only the kernel keeps a worker from
// the stored results that its user may not see. The folder `outputs` has second names of them, and
// accumulated tables have their originals.
void AddReadableFiles(const graph::Flow& flow, store::Store& store, bool writes,
                      protocol::Confinement& confinement) {
  const store::ReadableFiles stored = store::ListReadableFiles(store, writes);
  confinement.listable = {flow.file.folder};
  confinement.stamp = std::to_string(stored.last_run);
  std::ranges::copy(stored.paths, std::back_inserter(confinement.readable));
  std::vector<std::string> names = ListFolder(flow.file.folder);
  std::erase(names, kDataFolder);
  for (const std::string& name : ListFolder(JoinPath(flow.file.folder, kDataFolder))) {
    if (name != store::kTablesFolder) names.push_back(JoinPath(kDataFolder, name));
  }
  for (const std::string& name : names) {
    // No worker reads the last two, and each save replaces them.
    if (name[0] == '.' || name == "outputs" || name == flow.file.name || name == graph::kLayoutFile)
      continue;
    const std::string& path = confinement.readable.emplace_back(JoinPath(flow.file.folder, name));
    confinement.stamp += " " + std::to_string(StatFile(path).value_or(FileStatus()).inode);
  }
}

}  // namespace

WorkerSandbox::WorkerSandbox(const Team& team, const std::string& name)
    : limits_(team.settings), temporary_(JoinPath(team.data_folder.TemporaryFolder(), name)) {}

void WorkerSandbox::Confine(protocol::Settings& settings) const {
  settings.memory_limit = fmt::format("{}B", limits_.worker_memory);
  settings.confinement = {.readable = limits_.also_reads,
                          .writable = {temporary_},
                          .memory_bytes = limits_.worker_memory,
                          .is_trusted = limits_.trust_users,
                          .memory_hint = "an administrator can raise the server's --worker-memory",
                          .death_hint = "it may have passed the server's memory limit"};
}

// A writer's worker may also write where the run delivers.
void WorkerSandbox::LetIn(const graph::Flow& flow, store::Store& store, bool writes,
                          protocol::Settings& settings) const {
  protocol::Confinement& confinement = settings.confinement.value();
  confinement.is_background = writes;
  AddReadableFiles(flow, store, writes, confinement);
  if (writes) {
    confinement.writable.push_back(store.objects().staging_folder());
    confinement.writable.push_back(
        JoinPath(flow.file.folder, graph::ExportFolder(flow.environment)));
  }
  for (const auto& [kind, program] : flow.interpreters) {
    const auto is_its = [language = lang::FindLanguage(kind)](const lang::Definition& it) {
      return it.language == language;
    };
    if (std::ranges::any_of(flow.definitions, is_its))
      std::ranges::copy(exec::InstallationOf(program), std::back_inserter(confinement.programs));
  }
  for (const graph::Node& node : flow.nodes) {
    for (const auto& [name, table] : node.datasources) confinement.readable.push_back(table.path);
    for (const lang::Binding& binding : node.code.bindings) {
      if (binding.connection.empty()) continue;
      const graph::ConnectionEntry& connection = flow.connections.Get(binding.connection);
      if (connection.type != "folder") continue;
      if (connection.can_read) confinement.readable.push_back(connection.root);
      if (connection.can_write && writes) confinement.writable.push_back(connection.root);
    }
  }
}

protocol::Settings SandboxedReader(const Team& team, const std::string& name) {
  return exec::ReaderSettings("/", WorkerSandbox(team, name));
}

}  // namespace weir::team
