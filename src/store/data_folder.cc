#include "store/data_folder.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/process.h"

namespace weir::store {
namespace {

constexpr const char* kFormat = "1\n";

// Merges folders, and overwrites nothing. Another process may be doing the same.
void Move(const std::string& from, const std::string& to) {
  const std::optional<FileStatus> present = StatFile(to);
  if (!present) {
    if (std::rename(from.c_str(), to.c_str()) != 0 && errno != ENOENT)
      throw Error::System(fmt::format("move {} to {}", from, to));
  } else if (present->is_folder && StatFile(from).value_or(FileStatus()).is_folder) {
    for (const std::string& name : ListFolder(from)) Move(JoinPath(from, name), JoinPath(to, name));
    rmdir(from.c_str());
  }
}

// Git's note of each worktree has its path.
void RepairWorktrees(const std::string& project_folder) try {
  const std::string folder = DataPath(project_folder, "worktrees");
  for (const std::string& name : ListFolder(folder))
    RunProgram({"git", "-C", project_folder, "worktree", "repair", JoinPath(folder, name)});
} catch (const Error& error) {
  if (error.kind() == Error::Kind::kInterrupted) throw;  // Otherwise there is no Git to mind.
}

}  // namespace

std::string DataPath(const std::string& project_folder, const std::string& name) {
  return JoinPath(JoinPath(project_folder, kDataFolder), name);
}

void MakeDataFolder(const std::string& project_folder) {
  const std::string path = DataPath(project_folder, ".format");
  const std::string format = StatFile(path) ? ReadFile(path) : "";
  if (format == kFormat) return;
  if (!format.empty())
    throw Error::Refused(fmt::format("a later Weir wrote {}/", kDataFolder), "upgrade Weir");
  WriteFile(DataPath(project_folder, ".gitignore"), "*\n");
  WriteFile(path, kFormat);
}

void MigrateDataFolder(const std::string& project_folder) {
  for (const std::string name : {"generations", "trash", "table-prefix", "worktrees"}) {
    const std::string old = JoinPath(project_folder, ".weir/" + name);
    if (!StatFile(old) || access(FolderOf(old).c_str(), W_OK) != 0) continue;
    MakeDataFolder(project_folder);
    Move(old, DataPath(project_folder, name));
    if (name != "worktrees") continue;
    MakeFolders(old);  // Until the repair is done, this has the next call come here too.
    RepairWorktrees(project_folder);
    rmdir(old.c_str());
  }
}

}  // namespace weir::store
