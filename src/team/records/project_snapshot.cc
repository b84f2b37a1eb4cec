// How the moment is found:
//
// 1. A reader's lease keeps every file that a result or a table names from being deleted.
// 2. The files that may be replaced are listed and held, and the history is read. If a second
//    listing is the same, all of them were as they are held when the history was read.
// 3. The parts and states of accumulated tables are in neither listing, so a run that adds some
//    starts nothing again. They never change and come before the root that names them, so it is
//    enough to list them afterwards, and to open one at a time.

#include "team/records/project_snapshot.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include <optional>
#include <utility>

#include "base/cancellation.h"
#include "base/diagnostic.h"
#include "store/outbox.h"
#include "store/tables/table_state.h"

namespace weir::team {
namespace {

constexpr const char* kTableParts = "weir-data/tables/parts";
constexpr const char* kTableStates = "weir-data/tables/states";
constexpr std::array kImmutableFolders = {kTableParts, kTableStates};
// A small file is read at once. It then needs no descriptor, and may even be edited in place.
constexpr size_t kLargestFileInMemory = size_t{1} << 20U;
constexpr size_t kMostBytesInMemory = size_t{256} << 20U;
constexpr int kMostListings = 200;

bool IsUnfinished(const std::string& name) {
  return weir::NameOf(name).starts_with(".weir-staged");
}

void AllowMostOpenFiles() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

// A Store takes no lease without a database, though accumulated tables outlive that.
File LeaseTablesWithoutHistory(const std::string& folder) {
  if (StatFile(JoinPath(folder, kHistoryFile)) || !StatFile(JoinPath(folder, kTableRoots)) ||
      access(folder.c_str(), W_OK) != 0)
    return {};
  WriteFile(folder + "/.weir/.gitignore", "*\n");
  File lease = File::Open(folder + "/.weir/readers.lock", O_RDONLY | O_CREAT);
  while (!lease.TryLock(false)) Sleep(std::chrono::milliseconds(20));
  return lease;
}

bool WasWrittenInto(const BackupEntry& entry) {
  struct stat now {};
  return entry.file.descriptor() >= 0 && fstat(entry.file.descriptor(), &now) == 0 &&
         (now.st_mtim.tv_sec != entry.status.st_mtim.tv_sec ||
          now.st_mtim.tv_nsec != entry.status.st_mtim.tv_nsec);
}

// A link stands for itself in a project's backup. But weir-data/ may well lead to another disk.
bool ReadBackupStatus(const std::string& folder, const std::string& name, BackupKind kind,
                      struct stat& status) {
  const std::string path = JoinPath(folder, name);
  const bool follows = kind == BackupKind::kServer || IsWithin(kDataFolder, name);
  if ((follows ? stat(path.c_str(), &status) : lstat(path.c_str(), &status)) == 0) return true;
  if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP) return false;
  throw Error::System("read " + path);
}

}  // namespace

ProjectSnapshot::ProjectSnapshot(const std::string& folder, BackupKind kind)
    : folder_(folder),
      kind_(kind),
      lease_(LeaseTablesWithoutHistory(folder)),
      store_(folder, store::Store::Access::kRead) {
  AllowMostOpenFiles();
  store_.EndSnapshot();
  Listing held;
  for (int listings = 1;; ++listings) {
    Listing now;
    List("", now);
    if (kind_ == BackupKind::kProject) List(store::kOutboxFolder, now);
    if (listings > 1 && now == held) break;
    if (listings == kMostListings) {
      const auto [one, other] = std::ranges::mismatch(now, held);
      const std::string& name = one != now.end() ? one->first : other->first;
      throw Error::Failed(JoinPath(folder_, name) + " keeps changing",
                          "pause the program that writes it, or keep it outside the project");
    }
    for (const auto& [name, identity] : held) {
      if (!now.contains(name)) Release(name);
    }
    for (const auto& [name, identity] : now) {
      if (held[name] != identity) Hold(name);
    }
    held = std::move(now);
    if (listings > 1) store_.database().RunScript("COMMIT");
    store_.database().RunScript("BEGIN; SELECT max(id) FROM runs");
  }
  // SQLite copies to a file only outside a transaction, when the moment would be lost.
  store_.database().MoveIntoMemory();
}

bool ProjectSnapshot::IsLeftOut(const std::string& name) const {
  if (IsUnfinished(name) || name == "outputs" || ("/" + name).ends_with("/weir-data/worktrees") ||
      std::ranges::count(kImmutableFolders, name) > 0)
    return true;
  if (IsWithin(kDataFolder, name)) return false;
  if (kind_ == BackupKind::kServer) {
    const std::string path = JoinPath(folder_, name);
    return !IsPlainPath(name) ||
           (std::filesystem::is_symlink(path) && StatFile(path).value_or(FileStatus()).is_folder);
  }
  return weir::NameOf(name) == ".git" || weir::NameOf(name) == ".weir";
}

void ProjectSnapshot::List(const std::string& below, Listing& listing) const {
  ThrowIfCancelled();
  for (const std::string& child : ListFolder(JoinPath(folder_, below))) {
    const std::string name = JoinPath(below, child);
    struct stat status {};
    if (IsLeftOut(name) || !ReadBackupStatus(folder_, name, kind_, status)) continue;
    if (S_ISDIR(status.st_mode)) {
      if (kind_ == BackupKind::kProject) listing[name] = "folder";
      List(name, listing);
    } else if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) {
      listing[name] = fmt::format("{} {} {}.{}", status.st_ino, status.st_size,
                                  status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    }
  }
}

// What has gone since it was listed is not held, and the next listing differs.
void ProjectSnapshot::Hold(const std::string& name) {
  const std::string path = JoinPath(folder_, name);
  Release(name);
  std::optional<BackupEntry> entry = BackupEntry();
  if (!ReadBackupStatus(folder_, name, kind_, entry->status)) return;
  if (S_ISLNK(entry->status.st_mode)) {
    std::error_code gone;
    entry->bytes = std::filesystem::read_symlink(path, gone);
  } else if (S_ISREG(entry->status.st_mode)) {
    if (kind_ == BackupKind::kProject && IsBackup(path)) return;
    entry = BackupEntry::Open(path);
    if (!entry) return;
    const auto size = static_cast<size_t>(entry->status.st_size);
    if (IsWithin(kTableRoots, name) ||
        (size <= kLargestFileInMemory && bytes_in_memory_ + size <= kMostBytesInMemory))
      entry->bytes = std::exchange(entry->file, {}).ReadAt(0, size);
  }
  bytes_in_memory_ += entry->bytes.size();
  entries_[name] = std::move(*entry);
}

void ProjectSnapshot::Release(const std::string& name) {
  if (const auto entry = entries_.extract(name)) bytes_in_memory_ -= entry.mapped().bytes.size();
}

// Those that the held roots lead to, and that are missing or cannot be decoded.
std::set<std::string> ProjectSnapshot::ListLostTableFiles() const {
  std::set<std::string> lost;
  const auto attempt = [&](const std::string& name, const auto& read) {
    try {
      read();
    } catch (const Error&) {
      lost.insert(name);
    }
  };
  const auto check_state = [&](const std::string& name) {
    for (const store::TablePart& part :
         store::DecodeState(ReadFile(JoinPath(folder_, name)), name).parts) {
      const std::string file = fmt::format("{}/{}.parquet", kTableParts, part.object);
      if (!StatFile(JoinPath(folder_, file))) lost.insert(file);
    }
  };
  for (const auto& held : entries_) {
    const std::string& root = held.first;
    if (!IsWithin(kTableRoots, root) || ExtensionOf(root) != "json") continue;
    store::TableRecords records;
    attempt(root, [&] { records = store::DecodeRecords(held.second.bytes, root); });
    for (const auto& [node, record] : records) {
      for (const store::KeptState& kept : record.states) {
        const std::string state = fmt::format("{}/{}.json", kTableStates, kept.file);
        attempt(state, [&] { check_state(state); });
      }
    }
  }
  return lost;
}

void ProjectSnapshot::AddTo(BackupWriter& backup, const std::string& prefix) {
  for (const auto& [name, entry] : entries_) {
    backup.Add(JoinPath(prefix, name), entry);
    if (WasWrittenInto(entry)) {
      backup.Warn(fmt::format("a program wrote into {} during the backup, so its copy may be torn",
                              JoinPath(prefix, name)));
    }
  }
  backup.AddDatabase(JoinPath(prefix, kHistoryFile), store_.database());
  for (const char* immutable : kImmutableFolders) {
    for (const std::string& child : ListFolder(JoinPath(folder_, immutable))) {
      // One that goes meanwhile was given up before the lease was taken, so no root names it.
      const std::string name = JoinPath(immutable, child);
      if (!IsUnfinished(name)) backup.AddIfPresent(JoinPath(prefix, name), JoinPath(folder_, name));
    }
  }
  for (const std::string& name : ListLostTableFiles()) {
    backup.Warn(
        fmt::format("{} is missing or damaged, so an accumulated table is not whole in this backup",
                    JoinPath(prefix, name)));
  }
}

std::vector<std::string> ProjectSnapshot::ListCurrentObjects() {
  std::set<std::string> names;
  Cursor row = store_.database().Query("SELECT object FROM pointers JOIN outputs USING (result)");
  while (row.Next()) {
    for (const std::string& object : store::ObjectsOf(store::DecodePlace(row.Text(0), 0)))
      names.insert(RelativePath(folder_, store_.objects().PathOf(object)));
  }
  return {names.begin(), names.end()};
}

}  // namespace weir::team
