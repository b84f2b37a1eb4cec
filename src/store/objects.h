#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "base/files.h"
#include "base/sqlite.h"

namespace weir::store {

// The files of stored results. Each is named by the digest of its bytes, and never changes.
class Objects {
 public:
  Objects(const std::string& state_folder, std::string staging, SqliteDatabase& database);

  // Whether the object is there with the right bytes. It is read only if its identity on disk is
  // not the one that was last verified.
  bool IsIntact(const std::string& name);
  // The object is a copy of this file, which stands in for it until Install makes the copy again.
  void AddOriginal(const std::string& name, std::string path) {
    originals_[name] = std::move(path);
  }
  // Where to read it, staged or not.
  std::string PathOf(const std::string& name) const;

  // Only a writer's exists from the start. A reader's is private and temporary.
  const std::string& staging_folder() const { return staging_; }
  std::string NewStagingPath();
  // Takes over a file in the staging folder whose digest is `name`, or returns false if it has no
  // use for it. With `keeps_copy`, PathOf is that file until Install even if the store has the
  // object already, since a confined worker may not be let into the stored one.
  bool Stage(const std::string& name, const std::string& path, bool keeps_copy);
  // Makes these objects durable under their names, where they are staged or an original stands in.
  // While a run `goes_on`, its jobs may read the staged names, so those stay until the last call.
  void Install(const std::vector<std::string>& names, bool goes_on = false);

  // Gives an intact object a second name in the staging folder, until the last Install.
  void LinkForRun(const std::string& name, const std::string& path);
  // Makes `path` a second name of an intact object, unless it is one.
  void Link(const std::string& name, const std::string& path);
  // The same for a folder that has nothing but these, in the order of its files' names.
  void LinkAll(const std::vector<std::string>& names, const std::string& folder);
  // Records the identities that changed, so that the next run need not read the objects.
  void RecordVerified();

  const std::string& folder() const { return folder_; }

 private:
  std::string InstalledPath(const std::string& name) const;
  bool IsInstalled(const std::string& name);

  std::string folder_;
  std::string staging_;
  SqliteDatabase& database_;
  size_t staging_paths_ = 0;
  std::unordered_map<std::string, std::string> staged_;
  std::unordered_map<std::string, std::string> originals_;
  std::unordered_map<std::string, std::string> borrowed_;  // The originals that stand in.
  std::unordered_map<std::string, uint64_t> intact_;       // With its inode.
  std::vector<std::string> unrecorded_;
  std::vector<std::pair<std::string, std::string>> names_for_run_;  // An object, and a path.
};

}  // namespace weir::store
