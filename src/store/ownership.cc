#include "store/ownership.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "base/diagnostic.h"
#include "base/hash.h"
#include "base/text.h"
#include "store/data_folder.h"

namespace weir::store {
namespace {

namespace fs = std::filesystem;

// A list of the files that Weir wrote in a folder starts with this. Each entry then follows a NUL.
constexpr const char* kListFormat = "format 1";

bool IsFolder(const std::string& path) {
  std::error_code absent;
  return fs::is_directory(fs::symlink_status(path, absent));
}

// All that is below a folder and is no folder, by its relative name.
std::map<std::string, FileStatus> FilesIn(const std::string& folder,
                                          const std::string& below = {}) {
  std::map<std::string, FileStatus> files;
  for (const std::string& name : ListFolder(JoinPath(folder, below))) {
    const std::string relative = JoinPath(below, name);
    const std::string path = JoinPath(folder, relative);
    if (IsFolder(path)) {
      files.merge(FilesIn(folder, relative));
    } else {
      files[relative] = StatFile(path).value_or(FileStatus());
    }
  }
  return files;
}

std::string EntryOf(const std::string& name, const FileStatus& status) {
  return fmt::format("{} {}", status.size, name);
}

std::string ListPath(const Store& store, const std::string& destination) {
  return DataPath(store.project_folder(), "exports/" + Digest(PlaceOf(store, destination)));
}

std::set<std::string> ReadList(const std::string& path) {
  const std::vector<std::string> entries = Split(ReadFile(path), '\0');
  if (entries.at(0) != kListFormat)
    throw Error::Failed(path + " is damaged, or a later Weir wrote it");
  return {entries.begin() + 1, entries.end()};
}

// Lists what the folders hold now as Weir's files at the destination.
void WriteList(const Store& store, const std::string& destination,
               std::initializer_list<std::string> folders) {
  std::string list = kListFormat;
  for (const std::string& folder : folders) {
    for (const auto& [name, status] : FilesIn(folder)) list += '\0' + EntryOf(name, status);
  }
  MakeDataFolder(store.project_folder());
  const StagedFile file(ListPath(store, destination));
  WriteFile(file.staged(), list);
  Sync({file.staged()});
  Replace(file.staged(), file.destination());
  Sync({FolderOf(file.destination())});
}

// Without a list, the files are Weir's that date from the last run that exported there.
std::set<std::string> FilesOfLastRun(Store& store, const std::string& destination) {
  std::set<std::string> own;
  // A run's start and its length are each rounded down, so it may end a millisecond past their sum.
  Cursor run = store.database().Query(
      "SELECT started / 1000 * 1000, started + milliseconds + 1 "
      "FROM run_nodes JOIN runs ON id = run "
      "WHERE json_extract(report, '$.exported') IN (?, ?) ORDER BY run DESC LIMIT 1",
      destination, PlaceOf(store, destination));
  if (!run.Next()) return own;
  for (const auto& [name, status] : FilesIn(destination)) {
    if (status.modified >= run.Integer(0) && status.modified <= run.Integer(1))
      own.insert(EntryOf(name, status));
  }
  return own;
}

// Elsewhere a file is where someone chose to put it, and may well be meant for several flows.
bool HasOneOwner(const std::string& place, const std::string& staged) {
  return place.starts_with("exports/") || IsFolder(staged);
}

[[noreturn]] void Refuse(const std::string& place, const std::string& reason, std::string hint) {
  throw Error::Failed(fmt::format("will not replace {}: {}", place, reason), std::move(hint));
}

void CheckOnlyOwnFiles(Store& store, const std::string& destination) {
  const std::string list = ListPath(store, destination);
  const bool has_list = StatFile(list).has_value();
  const std::set<std::string> own = has_list ? ReadList(list) : FilesOfLastRun(store, destination);
  for (const auto& [name, status] : FilesIn(destination)) {
    if (own.contains(EntryOf(name, status))) continue;
    Refuse(PlaceOf(store, destination),
           fmt::format("it holds {}, which this project did not write", name),
           "the export replaces the whole folder, so give it one of its own, or empty this one");
  }
  // By the time of the delivery, which checks again, the last run is the one that delivers.
  if (!has_list) WriteList(store, destination, {destination});
}

}  // namespace

std::string PlaceOf(const Store& store, const std::string& path) {
  const std::string& project = store.project_folder();
  return IsWithin(project, path) ? RelativePath(project, NormalPath(path)) : path;
}

std::string PathOf(const Store& store, const std::string& place) {
  return JoinPath(store.project_folder(), place);
}

std::map<std::string, std::string> ListOwners(Store& store) {
  std::map<std::string, std::string> owners;
  std::map<std::string, bool> exists;
  for (Cursor row = store.database().Query("SELECT place, flow FROM owners"); row.Next();) {
    const auto [flow, is_new] = exists.try_emplace(row.Text(1));
    if (is_new) flow->second = StatFile(JoinPath(store.project_folder(), flow->first)).has_value();
    if (flow->second) owners.emplace_hint(owners.end(), row.Text(0), flow->first);
  }
  return owners;
}

void SetOwner(Store& store, const std::string& place, const std::string& flow) {
  store.database().Run("REPLACE INTO owners VALUES (?, ?)", place, flow);
}

void CheckReplaceable(Store& store, const std::string& flow, const std::string& staged,
                      const std::string& destination) {
  if (StatFile(destination)) {
    const std::string place = PlaceOf(store, destination);
    constexpr const char* kElsewhere = "move it away, or give the export another destination";
    if (IsFolder(staged) != IsFolder(destination))
      Refuse(place, IsFolder(staged) ? "it is not a folder" : "it is a folder", kElsewhere);
    if (Cursor owner = store.database().Query("SELECT flow FROM owners WHERE place = ?", place);
        owner.Next() && owner.Text(0) != flow &&
        StatFile(JoinPath(store.project_folder(), owner.Text(0)))) {
      Refuse(place, owner.Text(0) + " exports to it", kElsewhere);
    }
  }
  if (IsFolder(staged)) CheckOnlyOwnFiles(store, destination);
}

void TakeOver(Store& store, const std::string& flow, const std::string& staged,
              const std::string& destination) {
  CheckReplaceable(store, flow, staged, destination);
  const std::string place = PlaceOf(store, destination);
  if (HasOneOwner(place, staged)) SetOwner(store, place, flow);
  // With the old files too, so that the list holds whether or not the folder is then replaced.
  if (IsFolder(staged)) WriteList(store, destination, {destination, staged});
}

}  // namespace weir::store
