// A project is restored in these steps:
//
// 1. The whole backup is unpacked beside the project's files, checked and synced.
// 2. Under the writer's lock, each file or folder that the project lacks is renamed into place.
//    The roots of accumulated tables follow the files that they name, and the code follows the
//    data, so after a kill no table is partial and no new flow lacks its tables. Restoring again
//    adds the rest.
// 3. If a rename fails, those before it are taken back.

#include "team/records/project_backup.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <set>

#include <map>
#include <optional>
#include <utility>

#include "base/diagnostic.h"
#include "base/hash.h"
#include "load/load_flow.h"
#include "team/records/data_folder.h"
#include "team/records/project_snapshot.h"

namespace weir::team {
namespace {

namespace fs = std::filesystem;

bool NamesFlowFile(const std::string& path) {
  const std::string extension = ExtensionOf(path);
  return extension == "yaml" || extension == "yml" || extension == "toml";
}

std::string FolderToRestore(const std::string& flow) {
  const std::optional<FileStatus> status = StatFile(flow);
  const bool is_file = status ? !status->is_folder : NamesFlowFile(flow);
  return NormalPath(fs::absolute(is_file ? FolderOf(flow) : flow).string());
}

bool HoldsProject(const std::string& folder) {
  return std::ranges::any_of(ListFolder(folder), [](const std::string& name) {
    return name == ".weir" || NamesFlowFile(name);
  });
}

// Tables that are exactly the backup's are those of an earlier restore, and mix with nothing.
void RefuseOtherTables(const std::string& folder, const std::map<std::string, std::string>& roots) {
  for (const std::string& name : Glob(folder, JoinPath(kTableRoots, "**"))) {
    if (weir::NameOf(name).starts_with(".weir-staged")) continue;
    const auto root = roots.find(name);
    if (root != roots.end() && root->second == ReadFile(JoinPath(folder, name))) continue;
    throw Error::Refused(
        fmt::format("{} has accumulated tables that are not the backup's", folder),
        "to go back to the backup's tables, move weir-data/tables out of the project and restore "
        "again; to look at them first, restore into a new folder with -f FOLDER");
  }
}

fs::file_status OwnStatus(const std::string& path) {
  std::error_code absent;
  return fs::symlink_status(path, absent);
}

bool HaveSameContent(const std::string& unpacked, const std::string& present) {
  if (fs::is_symlink(OwnStatus(unpacked))) {
    return fs::is_symlink(OwnStatus(present)) &&
           fs::read_symlink(unpacked) == fs::read_symlink(present);
  }
  std::error_code absent;
  return fs::is_regular_file(unpacked) && fs::is_regular_file(present, absent) &&
         fs::file_size(unpacked) == fs::file_size(present) &&
         DigestFile(unpacked) == DigestFile(present);
}

// Adds the files at or below `path` to `size`, and those and their folders to `paths`.
void Survey(const std::string& path, BackupSize& size, std::vector<std::string>& paths) {
  const fs::file_status status = OwnStatus(path);
  if (!fs::is_symlink(status)) paths.push_back(path);
  if (fs::is_directory(status)) {
    for (const std::string& name : ListFolder(path)) Survey(JoinPath(path, name), size, paths);
    return;
  }
  ++size.files;
  if (fs::is_regular_file(status)) size.bytes += fs::file_size(path);
}

BackupSize SyncTrees(const std::vector<std::string>& trees) {
  BackupSize size;
  std::vector<std::string> paths;
  for (const std::string& tree : trees) Survey(tree, size, paths);
  Sync(paths);
  return size;
}

// False when the two are on different file systems.
bool RenameToNewName(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  // NFS does not take the flag.
  if (errno == EINVAL && !fs::exists(OwnStatus(to)) && std::rename(from.c_str(), to.c_str()) == 0)
    return true;
  if (errno == EXDEV) return false;
  throw Error::System("write " + to);
}

void MoveToNewName(const std::string& from, const std::string& to) {
  if (RenameToNewName(from, to)) return;
  const StagedFile copy(to);
  std::error_code code;
  fs::copy(from, copy.staged(), fs::copy_options::recursive | fs::copy_options::copy_symlinks,
           code);
  if (code) throw Error::Failed(fmt::format("cannot write {}: {}", to, code.message()));
  SyncTrees({copy.staged()});
  if (!RenameToNewName(copy.staged(), to)) throw Error::System("write " + to);
}

// The lower, the sooner it is put in place.
int RestoreStep(const std::string& name) {
  if (IsWithin(kTableRoots, name)) return 1;
  if (IsWithin(kDataFolder, name)) return 0;
  if (name == kHistoryFile) return 3;
  return IsWithin(".weir", name) ? 2 : 4;
}

class ProjectRestorer {
 public:
  ProjectRestorer(std::string unpacked, std::string folder)
      : unpacked_(std::move(unpacked)), restored_{.folder = std::move(folder)} {}

  RestoredProject Restore() && {
    PrepareHistory();
    FindMissing("");
    std::ranges::sort(missing_, {},
                      [](const std::string& name) { return std::pair(RestoreStep(name), name); });
    std::ranges::sort(restored_.kept);
    AddMissing();
    return std::move(restored_);
  }

 private:
  std::string Unpacked(const std::string& name) const { return JoinPath(unpacked_, name); }
  std::string Present(const std::string& name) const { return JoinPath(restored_.folder, name); }

  void PrepareHistory() {
    RemoveTree(store::Store::IdleRunPath(restored_.folder));
    restored_.kept_history = StatFile(Present(kHistoryFile)).has_value();
    if (restored_.kept_history) return RemoveTree(Unpacked(".weir"));
    // SQLite would apply the log of a lost database to the restored one.
    for (const char* suffix : {"-wal", "-shm"}) RemoveTree(Present(kHistoryFile) + suffix);
  }

  void FindMissing(const std::string& below) {
    for (const std::string& child : ListFolder(Unpacked(below))) {
      const std::string name = JoinPath(below, child);
      const bool is_folder = fs::is_directory(OwnStatus(Unpacked(name)));
      if (!fs::exists(OwnStatus(Present(name)))) {
        missing_.push_back(name);
      } else if (is_folder && StatFile(Present(name)).value_or(FileStatus()).is_folder) {
        FindMissing(name);
      } else if (is_folder && IsWithin(kDataFolder, name)) {
        throw Error::Refused(Present(name) + " is not a folder", "move it away and restore again");
      } else if (!HaveSameContent(Unpacked(name), Present(name))) {
        restored_.kept.push_back(name);
      }
    }
  }

  void AddMissing() {
    std::vector<std::string> trees = missing_;
    for (std::string& tree : trees) tree = Unpacked(tree);
    restored_.size = SyncTrees(trees);
    size_t added = 0;
    try {
      std::set<std::string> unsynced;
      while (added < missing_.size()) {
        const std::string& name = missing_[added];
        MoveToNewName(Unpacked(name), Present(name));
        unsynced.insert(FolderOf(Present(name)));
        ++added;
        if (added < missing_.size() && RestoreStep(missing_[added]) == RestoreStep(name)) continue;
        for (const std::string& folder : std::exchange(unsynced, {})) Sync({folder});
      }
    } catch (const Error&) {
      while (added > 0) RemoveTree(Present(missing_[--added]));
      throw;
    }
  }

  std::string unpacked_;
  RestoredProject restored_;
  std::vector<std::string> missing_;  // A folder stands for all that is in it.
};

}  // namespace

WrittenBackup BackUpProject(const std::string& flow, const std::string& path) {
  if (StatFile(JoinPath(flow, kRecordsFile)) && !HoldsProject(flow)) {
    throw Error::Refused("this is the data folder of a team server, not a project",
                         fmt::format("back it up with 'weir backup {} --data {}'", path, flow));
  }
  const std::string folder = load::FindFlowFile(flow).folder;
  BackupWriter backup(path, BackupKind::kProject);
  ProjectSnapshot(folder, BackupKind::kProject).AddTo(backup, "");
  backup.AddText(".weir/.gitignore", "*\n");
  return std::move(backup).Finish();
}

RestoredProject RestoreProject(const std::string& path, const std::string& flow,
                               const store::Store::WaitNotice& on_wait) {
  CheckBackup(path, BackupKind::kProject);
  const std::string folder = FolderToRestore(flow);
  const std::map<std::string, std::string> roots =
      ReadFromBackup(path, [](const std::string& name) { return IsWithin(kTableRoots, name); });
  RefuseOtherTables(folder, roots);
  MakeFolders(folder);
  const File restoring = File::Open(folder, O_RDONLY);
  if (!restoring.TryLock(true)) throw Error::Refused("another restore is writing to " + folder);
  const StagedFile staging(JoinPath(folder, "backup"));
  UnpackBackup(path, BackupKind::kProject, staging.staged());
  const File writer = HoldsProject(folder) ? store::Store::LockAsWriter(folder, on_wait) : File();
  RefuseOtherTables(folder, roots);  // A run may have made some meanwhile.
  return ProjectRestorer(staging.staged(), folder).Restore();
}

}  // namespace weir::team
