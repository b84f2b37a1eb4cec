#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/sqlite.h"
#include "team/auth/secrets.h"
#include "team/records/disk_reserve.h"

namespace weir::team {

// What a data folder holds.
constexpr const char* kRecordsFile = "weir.db";
constexpr const char* kKeyFile = "secret.key";
constexpr const char* kDataFiles = "datasources";
constexpr const char* kFlowFolders = "flows";
// While a backup holds this lock, shared, no stored file is removed.
constexpr const char* kRemovalLock = "removal.lock";

// The data folder of a team server. One process has it open at a time; any of its threads may use
// this.
class DataFolder {
 public:
  // An empty `key` is the folder's own, which is made if the folder is new.
  DataFolder(const std::string& folder, const std::string& key);

  // A connection for one thread, which comes back when the last copy goes.
  std::shared_ptr<SqliteDatabase> Connect();
  // Records can then still be written, for a while. Nothing larger should be.
  bool IsDiskFull() { return !reserve_.Refill(); }

  const std::string& folder() const { return folder_; }
  std::string TemporaryFolder() const { return folder_ + "/tmp"; }
  std::string FlowFolder(const std::string& id) const;
  std::string DataPath(const std::string& file) const;
  const Vault& vault() const { return vault_; }

  // Keeps in place the file that `find` names. No removal comes between the two.
  template <class Find>
  std::shared_ptr<void> Lease(const Find& find) {
    const std::lock_guard lock(files_mutex_);
    const auto lease = leased_.insert(find());
    return {nullptr, [this, lease](void*) {
              const std::lock_guard again(files_mutex_);
              leased_.erase(lease);
            }};
  }
  // No record names this file or folder any more. RemoveRetired removes it once nothing uses it.
  void Retire(std::string path);
  void RemoveRetired();

 private:
  void CheckKey(SqliteDatabase& database);
  void RetireStrays(SqliteDatabase& database);

  std::string folder_;
  File lock_;
  DiskReserve reserve_;
  Vault vault_;
  std::mutex idle_mutex_;
  std::vector<std::unique_ptr<SqliteDatabase>> idle_;
  std::mutex files_mutex_;
  std::multiset<std::string> leased_;
  std::vector<std::string> retired_;
};

}  // namespace weir::team
