#include "store/objects.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <set>
#include <utility>

#include "base/hash.h"

namespace weir::store {
namespace {

std::string NewLinkPath(const std::string& destination) {
  std::string staged = FolderOf(destination) + "/.weir-staged";
  MakeFolders(FolderOf(destination));
  RemoveTree(staged);
  return staged;
}

}  // namespace

Objects::Objects(const std::string& state_folder, std::string staging, SqliteDatabase& database)
    : folder_(state_folder + "/objects"), staging_(std::move(staging)), database_(database) {}

bool Objects::IsIntact(const std::string& name) {
  if (intact_.contains(name) || staged_.contains(name) || borrowed_.contains(name) ||
      IsInstalled(name))
    return true;
  const auto original = originals_.find(name);
  if (original == originals_.end() || !StatFile(original->second) ||
      DigestFile(original->second) != name)
    return false;
  borrowed_.insert(*original);
  return true;
}

bool Objects::IsInstalled(const std::string& name) {
  const std::string path = InstalledPath(name);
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
  if (staged != staged_.end()) return staged->second;
  const auto borrowed = borrowed_.find(name);
  return borrowed != borrowed_.end() ? borrowed->second : InstalledPath(name);
}

std::string Objects::InstalledPath(const std::string& name) const {
  return folder_ + "/" + name + ".parquet";
}

std::string Objects::NewStagingPath() {
  return fmt::format("{}/{}.parquet", staging_, ++staging_paths_);
}

bool Objects::Stage(const std::string& name, const std::string& path, bool keeps_copy) {
  const bool is_there = IsIntact(name);
  return (!is_there || keeps_copy) && staged_.try_emplace(name, path).second;
}

void Objects::Install(const std::vector<std::string>& names, bool goes_on) {
  std::map<std::string, std::string> missing;
  std::vector<std::string> paths;
  for (const std::string& name : names) {
    if (const auto borrowed = borrowed_.extract(name); borrowed && !staged_.contains(name))
      CopyFileAtOnce(borrowed.mapped(), staged_[name] = NewStagingPath());
    const auto staged = staged_.find(name);
    if (staged == staged_.end() || intact_.contains(name) || !missing.insert(*staged).second)
      continue;
    chmod(staged->second.c_str(), 0444);  // A courtesy; IsIntact is the protection.
    paths.push_back(staged->second);
  }
  if (!paths.empty()) Sync(paths);
  for (const auto& [name, staged] : missing) {
    const std::string moved = goes_on ? staged + ".link" : staged;
    if (goes_on) LinkOrCopy(staged, moved);
    Replace(moved, InstalledPath(name));
    intact_[name] = StatFile(InstalledPath(name)).value_or(FileStatus()).inode;
    if (goes_on) names_for_run_.emplace_back(name, staged);
    if (!goes_on) unrecorded_.push_back(name);
  }
  if (!paths.empty()) Sync({folder_});
  if (goes_on) return;
  // Removing a name is a change to the inode, so it comes before its identity is recorded.
  for (const auto& [name, path] : std::exchange(names_for_run_, {})) {
    RemoveTree(path);
    unrecorded_.push_back(name);
  }
  std::erase_if(staged_, [&](const auto& entry) { return intact_.contains(entry.first); });
}

void Objects::LinkForRun(const std::string& name, const std::string& path) {
  MakeFolders(FolderOf(path));
  LinkOrCopy(PathOf(name), path);
  names_for_run_.emplace_back(name, path);
}

void Objects::Link(const std::string& name, const std::string& path) {
  const std::optional<FileStatus> status = StatFile(path);
  if (status && status->inode == intact_.at(name)) return;
  unrecorded_.push_back(name);  // A new link is a change to the inode.
  if (!status) MakeFolders(FolderOf(path));
  if (!status && link(PathOf(name).c_str(), path.c_str()) == 0) return;
  const std::string staged = NewLinkPath(path);
  LinkOrCopy(PathOf(name), staged);
  status && status->is_folder ? ReplaceAny(staged, path) : Replace(staged, path);
}

void Objects::LinkAll(const std::vector<std::string>& names, const std::string& folder) {
  const auto path_in = [](const std::string& in, size_t part) {
    return fmt::format("{}/part-{:06}.parquet", in, part);
  };
  bool is_there = StatFile(folder).value_or(FileStatus()).is_folder &&
                  ListFolder(folder).size() == names.size();
  for (size_t i = 0; is_there && i < names.size(); ++i)
    is_there = StatFile(path_in(folder, i)).value_or(FileStatus()).inode == intact_.at(names[i]);
  if (is_there) return;
  const std::string staged = NewLinkPath(folder);
  MakeFolders(staged);
  for (size_t i = 0; i < names.size(); ++i) LinkOrCopy(PathOf(names[i]), path_in(staged, i));
  StatFile(folder) ? ReplaceAny(staged, folder) : Replace(staged, folder);
  unrecorded_.insert(unrecorded_.end(), names.begin(), names.end());
}

void Objects::RecordVerified() {
  const std::set<std::string> names(unrecorded_.begin(), unrecorded_.end());
  unrecorded_.clear();
  for (const std::string& name : names) {
    if (const std::optional<FileStatus> status = StatFile(PathOf(name))) {
      database_.Run("REPLACE INTO verified VALUES (?, ?)", name, status->identity);
    }
  }
}

}  // namespace weir::store
