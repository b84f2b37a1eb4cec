#include "team/records/data_folder.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>

#include "base/diagnostic.h"
#include "base/text.h"
#include "team/records/migrations.h"

namespace weir::team {
namespace {

std::string Prepare(const std::string& written) {
  const std::vector<std::string> names = ListFolder(written);
  const auto is_foreign = [](const std::string& name) {
    return !IsOneOf(name, "server.lock reserved.space secret.key secret.key.new lost+found");
  };
  if (!Contains(names, kRecordsFile) && std::ranges::any_of(names, is_foreign)) {
    throw Error::Refused(fmt::format("{} holds other files, and is not a data folder", written),
                         "name a new or empty folder");
  }
  MakeFolders(written);
  std::string folder = std::filesystem::canonical(written);
  if (EscapeGlob(folder) != folder)
    throw Error::Refused("the data folder's path cannot hold *, ? or [");
  std::error_code not_ours;
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all, not_ours);
  return folder;
}

File Lock(const std::string& folder) {
  File lock = File::Open(folder + "/server.lock", O_WRONLY | O_CREAT);
  if (!lock.TryLock(true)) throw Error::Refused("another server is using " + folder);
  return lock;
}

std::string OwnKey(const std::string& folder) {
  const std::string path = JoinPath(folder, kKeyFile);
  if (!StatFile(path) && !StatFile(JoinPath(folder, kRecordsFile))) {
    WriteFile(path + ".new", NewSecret() + "\n");
    std::filesystem::permissions(path + ".new", std::filesystem::perms::owner_read);
    Sync({path + ".new"});
    Replace(path + ".new", path);
    Sync({folder});
  }
  return StatFile(path) ? std::string(Trim(ReadFile(path))) : "";
}

}  // namespace

DataFolder::DataFolder(const std::string& folder, const std::string& key)
    : folder_(Prepare(folder)),
      lock_(Lock(folder_)),
      reserve_(folder_ + "/reserved.space"),
      vault_(key.empty() ? OwnKey(folder_) : key) {
  const std::shared_ptr<SqliteDatabase> database = Connect();
  MigrateRecords(*database);
  CheckKey(*database);
  RemoveTree(TemporaryFolder());
  for (const char* name : {"tmp", kDataFiles, kFlowFolders}) MakeFolders(JoinPath(folder_, name));
  RetireStrays(*database);
  reserve_.Refill();
}

void DataFolder::CheckKey(SqliteDatabase& database) {
  database.Run("INSERT OR IGNORE INTO facts VALUES ('key', ?)", vault_.Seal("key", ""));
  Cursor row = database.Query("SELECT value FROM facts WHERE name = 'key'");
  if (row.Next() && vault_.Open("key", row.Text(0))) return;
  throw Error::Refused("the data folder's secrets were encrypted with another key",
                       "set WEIR_SECRET_KEY to that key, or put its secret.key back");
}

// What a killed server left.
void DataFolder::RetireStrays(SqliteDatabase& database) {
  std::set<std::string> known;
  Cursor row = database.Query(
      "SELECT file FROM datasources UNION ALL SELECT id FROM items WHERE kind IN ('flow', "
      "'extract')");
  while (row.Next()) known.insert(row.Text(0));
  for (const char* kind : {kDataFiles, kFlowFolders}) {
    for (const std::string& name : ListFolder(JoinPath(folder_, kind))) {
      if (!known.contains(name)) Retire(fmt::format("{}/{}/{}", folder_, kind, name));
    }
  }
}

std::shared_ptr<SqliteDatabase> DataFolder::Connect() {
  constexpr size_t kMostIdle = 16;
  reserve_.MakeRoom();
  std::unique_ptr<SqliteDatabase> database;
  if (const std::lock_guard lock(idle_mutex_); !idle_.empty()) {
    database = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!database) {
    database = std::make_unique<SqliteDatabase>(JoinPath(folder_, kRecordsFile));
    database->RunScript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL");
  }
  return {database.release(), [this](SqliteDatabase* lent) {
            std::unique_ptr<SqliteDatabase> returned(lent);
            const std::lock_guard lock(idle_mutex_);
            if (idle_.size() < kMostIdle) idle_.push_back(std::move(returned));
          }};
}

std::string DataFolder::FlowFolder(const std::string& id) const {
  return fmt::format("{}/{}/{}", folder_, kFlowFolders, id);
}

std::string DataFolder::DataPath(const std::string& file) const {
  return fmt::format("{}/{}/{}", folder_, kDataFiles, file);
}

void DataFolder::Retire(std::string path) {
  const std::lock_guard lock(files_mutex_);
  retired_.push_back(std::move(path));
}

void DataFolder::RemoveRetired() {
  std::unique_lock lock(files_mutex_);
  if (retired_.empty()) return;
  const File removal = File::Open(JoinPath(folder_, kRemovalLock), O_RDONLY | O_CREAT);
  if (!removal.TryLock(true)) return;
  const auto unused =
      std::partition(retired_.begin(), retired_.end(),
                     [&](const std::string& path) { return leased_.contains(path); });
  const std::vector<std::string> paths(unused, retired_.end());
  retired_.erase(unused, retired_.end());
  lock.unlock();
  for (const std::string& path : paths) RemoveTree(path);
}

}  // namespace weir::team
