#include "store/objects.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <utility>

#include "base/hash.h"

namespace weir::store {

Objects::Objects(const std::string& state_folder, std::string staging, SqliteDatabase& database)
    : folder_(state_folder + "/objects"), staging_(std::move(staging)), database_(database) {}

bool Objects::IsIntact(const std::string& name) {
  if (intact_.contains(name) || staged_.contains(name)) return true;
  const std::string path = PathOf(name);
  const std::optional<FileStatus> status = StatFile(path);
  if (!status || status->is_folder) return false;
  if (!database_
           .Query("SELECT 1 FROM verified WHERE object = ? AND identity = ?", name,
                  status->identity)
           .Next()) {
    if (DigestFile(path) != name) return false;
    unrecorded_.push_back(name);
  }
  intact_[name] = status->inode;
  return true;
}

std::string Objects::PathOf(const std::string& name) const {
  const auto staged = staged_.find(name);
  return staged != staged_.end() ? staged->second : folder_ + "/" + name + ".parquet";
}

std::string Objects::NewStagingPath() {
  return fmt::format("{}/{}.parquet", staging_, ++staging_paths_);
}

void Objects::Stage(const std::string& name, const std::string& path, bool keeps_copy) {
  const bool is_there = IsIntact(name);
  if (staged_.contains(name) || (is_there && !keeps_copy)) {
    RemoveTree(path);
  } else {
    staged_[name] = path;
  }
}

void Objects::Install(const std::vector<std::string>& names) {
  std::vector<std::string> installed;
  std::vector<std::string> paths;
  for (const std::string& name : names) {
    auto staged = staged_.extract(name);
    if (staged.empty() || intact_.contains(name)) continue;
    chmod(staged.mapped().c_str(), 0444);  // A courtesy; IsIntact is the protection.
    installed.push_back(name);
    paths.push_back(std::move(staged.mapped()));
  }
  if (paths.empty()) return;
  Sync(paths);
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::string path = PathOf(installed[i]);
    Replace(paths[i], path);
    intact_[installed[i]] = StatFile(path).value_or(FileStatus()).inode;
    unrecorded_.push_back(installed[i]);
  }
  Sync({folder_});
}

void Objects::Link(const std::string& name, const std::string& path) {
  const std::optional<FileStatus> status = StatFile(path);
  if (status && status->inode == intact_.at(name)) return;
  const std::string staged = FolderOf(path) + "/.weir-staged";
  MakeFolders(FolderOf(path));
  RemoveTree(staged);
  LinkOrCopy(PathOf(name), staged);
  Replace(staged, path);
  unrecorded_.push_back(name);  // A new link is a change to the inode.
}

void Objects::RecordVerified() {
  for (const std::string& name : std::exchange(unrecorded_, {})) {
    if (const std::optional<FileStatus> status = StatFile(PathOf(name))) {
      database_.Run("REPLACE INTO verified VALUES (?, ?)", name, status->identity);
    }
  }
}

}  // namespace weir::store
