#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "store/store.h"
#include "team/records/backup_zip.h"

namespace weir::team {

// From a project's folder.
constexpr const char* kHistoryFile = ".weir/state.db";
// It has a file for each flow and environment, which names the states of its accumulated tables.
constexpr const char* kTableRoots = "weir-data/tables/flows";

// A project's files, accumulated tables and history as they were at one moment. Runs go on
// meanwhile, but free nothing until this is gone.
class ProjectSnapshot {
 public:
  // For a server's backup it has no hidden file of the user's, and no link.
  ProjectSnapshot(const std::string& folder, BackupKind kind);

  // Adds all but the cache of results, with `prefix` as their folder.
  void AddTo(BackupWriter& backup, const std::string& prefix);
  // The objects of the results that were current, from the project's folder.
  std::vector<std::string> ListCurrentObjects();

 private:
  // By name, a text that differs whenever the content may.
  using Listing = std::map<std::string, std::string>;

  bool IsLeftOut(const std::string& name) const;
  void List(const std::string& below, Listing& listing) const;
  std::set<std::string> ListLostTableFiles() const;
  void Hold(const std::string& name);
  void Release(const std::string& name);

  std::string folder_;
  BackupKind kind_;
  File lease_;
  store::Store store_;
  std::map<std::string, BackupEntry> entries_;
  size_t bytes_in_memory_ = 0;
};

}  // namespace weir::team
