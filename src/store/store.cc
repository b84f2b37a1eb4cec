#include "store/store.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/cancellation.h"
#include "base/diagnostic.h"
#include "base/hash.h"
#include "base/text.h"
#include "store/data_folder.h"
#include "store/migrations.h"

namespace weir::store {
namespace {

void Lock(const File& file, bool exclusive, const std::function<void()>& on_wait) {
  if (file.TryLock(exclusive)) return;
  on_wait();
  while (!file.TryLock(exclusive)) Sleep(std::chrono::milliseconds(50));
}

// The columns are those of `results` and then of `outputs`, from `first` on.
void ReadResultRow(const Cursor& row, int first, Result& result) {
  if (result.id == 0) {
    result = {row.Integer(first), row.Text(first + 1), row.Text(first + 2), row.Text(first + 3), {},
              row.Text(first + 9)};
  }
  std::string name = row.Text(first + 4);
  if (name.empty()) return;
  result.outputs.push_back({std::move(name), row.Text(first + 5),
                            DecodePlace(row.Text(first + 6), row.Integer(first + 8)),
                            row.Text(first + 7), row.Integer(first + 8)});
}

}  // namespace

Store::Store(const std::string& project_folder, Access access, const WaitNotice& on_wait,
             const std::string& temporary, SourceCheck may_read)
    : project_folder_(project_folder),
      folder_(JoinPath(project_folder, ".weir")),
      access_(access),
      may_read_(std::move(may_read)),
      database_(Open(on_wait)),
      objects_(folder_,
               access == Access::kWrite ? folder_ + "/staging" : NewTemporaryPath(temporary),
               database_) {
  // Only the commit itself has to reach the disk at once.
  database_.RunScript("PRAGMA synchronous = NORMAL");
  // A reader who may not write, or is to leave no trace, migrates a copy.
  const bool may_write =
      access >= Access::kWrite || (access == Access::kRead && ::access(folder_.c_str(), W_OK) == 0);
  if (may_write) MigrateDataFolder(project_folder_);
  if (!may_write && IsOutOfDate(database_)) database_.MoveIntoMemory();
  Migrate(database_);
  BeginSnapshot();
  if (access != Access::kWrite) return;
  RemoveTree(IdleRunPath(project_folder_));
  RemoveTree(objects_.staging_folder());  // What a killed run left.
  MakeFolders(objects_.staging_folder());
}

Store::~Store() {
  try {
    RemoveTree(objects_.staging_folder());
  } catch (const Error&) {
    // The next writer tries again.
  }
}

// Takes the locks, and returns the name of the database.
std::string Store::Open(const WaitNotice& on_wait) {
  std::string path = folder_ + "/state.db";
  const bool exists = StatFile(path).has_value();
  if (access_ != Access::kWrite && !exists) return ":memory:";
  if (access_ == Access::kNone) return path;

  if (access_ >= Access::kWrite) {
    writer_lock_ = LockAsWriter(project_folder_, on_wait);
  } else {
    lease_ = File::Open(folder_ + "/readers.lock", O_RDONLY | O_CREAT);
    Lock(lease_, false, [] {});
  }
  return path;
}

File Store::LockAsWriter(const std::string& project_folder, const WaitNotice& on_wait) {
  const std::string folder = JoinPath(project_folder, ".weir");
  MakeFolders(folder + "/objects");
  if (!StatFile(folder + "/state.db")) WriteFile(folder + "/.gitignore", "*\n");
  File::Open(folder + "/readers.lock", O_RDONLY | O_CREAT);  // A reader may be unable to.
  const std::string path = folder + "/writer.lock";
  File lock = File::Open(path, O_WRONLY | O_CREAT);
  Lock(lock, true, [&] {
    const std::string holder = ReadFile(path);
    if (on_wait) on_wait("another run (process " + holder.substr(0, holder.find('\n')) + ")");
  });
  lock.Write(std::to_string(getpid()) + "\n");
  return lock;
}

std::string Store::IdleRunPath(const std::string& project_folder) {
  return project_folder + "/.weir/idle-run";
}

void Store::WaitForWriter(const std::string& project_folder) {
  const std::string path = project_folder + "/.weir/writer.lock";
  if (StatFile(path)) Lock(File::Open(path, O_RDONLY), false, [] {});
}

StagedFile Store::Stage(std::string destination) const {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const FileStatus lock = StatFile(folder_ + "/readers.lock").value_or(FileStatus());
  const std::string owner = Digest(Join(
      {host.data(), folder_, std::to_string(lock.inode), std::to_string(lock.modified)}, "\n"));
  return StagedFile(std::move(destination), owner.substr(0, 12));
}

void Store::BeginDelivering() {
  delivering_ = File::Open(folder_ + "/delivering.lock", O_RDONLY | O_CREAT);
  while (!delivering_.TryLock(true)) usleep(1000);  // Readers hold it for an instant.
}

bool Store::IsDelivering() const {
  const std::string path = folder_ + "/delivering.lock";
  return StatFile(path) && !File::Open(path, O_RDONLY).TryLock(false);
}

bool Store::TryToExcludeReaders() {
  lease_ = File::Open(folder_ + "/readers.lock", O_RDONLY | O_CREAT);
  return lease_.TryLock(true);
}

void Store::ExcludeReaders(const WaitNotice& on_wait) {
  lease_ = File::Open(folder_ + "/readers.lock", O_RDONLY | O_CREAT);
  Lock(lease_, true, [&] { on_wait("a reader of the results"); });
}

// A run has to know what it replaces. It reuses only results with the sources that it has itself.
std::unordered_map<std::string, Result> Store::ReadResultsByNode(Cursor row) const {
  std::unordered_map<std::string, Result> results;
  while (row.Next()) ReadResultRow(row, 1, results[row.Text(0)]);
  if (access_ != Access::kWrite)
    std::erase_if(results, [&](const auto& entry) { return !MayRead(entry.second.sources); });
  return results;
}

std::vector<std::string> Store::WithheldNodes(const FlowId& flow_id) {
  std::vector<std::string> nodes;
  if (!may_read_) return nodes;
  Cursor row = database_.Query(
      "SELECT node, sources FROM pointers JOIN results ON id = result "
      "WHERE flow = ? AND environment = ?",
      flow_id.flow, flow_id.environment);
  while (row.Next()) {
    if (!MayRead(row.Text(1))) nodes.push_back(row.Text(0));
  }
  return nodes;
}

std::unordered_map<std::string, Result> Store::CurrentResults(const FlowId& flow_id) {
  return ReadResultsByNode(
      database_.Query("SELECT node, id, key, recipe, checks, name, version, object, schema, rows, "
                      "sources FROM pointers p "
                      "JOIN results r ON r.id = p.result LEFT JOIN outputs o ON o.result = r.id "
                      "WHERE flow = ? AND environment = ? ORDER BY node, position",
                      flow_id.flow, flow_id.environment));
}

std::unordered_map<std::string, Result> Store::PreviousResults(const FlowId& flow_id) {
  return ReadResultsByNode(
      database_.Query("SELECT node, id, key, recipe, checks, name, version, object, schema, rows, "
                      "sources FROM pointers p "
                      "JOIN results r ON r.id = p.previous LEFT JOIN outputs o ON o.result = r.id "
                      "WHERE flow = ? AND environment = ? ORDER BY node, position",
                      flow_id.flow, flow_id.environment));
}

std::optional<Result> Store::FindResult(const std::string& key, int64_t only_id) {
  std::map<int64_t, Result, std::greater<>> candidates;
  Cursor row = database_.Query(
      "SELECT id, key, recipe, checks, name, version, object, schema, rows, sources FROM results r "
      "LEFT JOIN outputs o ON o.result = r.id WHERE key = ? AND ? IN (0, id) "
      "ORDER BY id, position",
      key, only_id);
  while (row.Next()) ReadResultRow(row, 0, candidates[row.Integer(0)]);
  for (const bool fused : {false, true}) {
    for (auto& [id, result] : candidates) {
      if (result.IsFused() == fused && IsIntact(result)) return std::move(result);
    }
  }
  return std::nullopt;
}

std::optional<Output> Store::FindOutput(const std::string& version) {
  Cursor row = database_.Query(
      "SELECT id, key, recipe, checks, name, version, object, schema, rows, sources FROM results r "
      "JOIN outputs o ON o.result = r.id WHERE version = ?",
      version);
  while (row.Next()) {
    Result result;
    ReadResultRow(row, 0, result);
    if (result.outputs.at(0).parts() != nullptr && MayRead(result.sources) && IsIntact(result))
      return std::move(result.outputs[0]);
  }
  return std::nullopt;
}

bool Store::IsIntact(const Result& result) {
  return std::ranges::all_of(result.outputs, [&](const Output& output) {
    return output.parts() == nullptr || std::ranges::all_of(*output.parts(), [&](const Part& part) {
             return objects_.IsIntact(part.object);
           });
  });
}

std::optional<PublishedFile> Store::FindPublished(const std::string& path) {
  const std::optional<FileStatus> status = StatFile(path);
  if (!status) return std::nullopt;
  Cursor row = database_.Query(
      "SELECT environment, key, flow, layout, is_new FROM publications WHERE path = ? AND identity "
      "= ?",
      path, status->identity);
  if (!row.Next()) return std::nullopt;
  return PublishedFile{path,        row.Text(0), row.Text(1),
                       row.Text(2), row.Text(3), row.Integer(4) != 0};
}

std::optional<std::string> Store::Recall(const std::string& key) {
  if (const auto found = remembered_.find(key); found != remembered_.end()) return found->second;
  Cursor row = database_.Query("SELECT value FROM cache WHERE key = ?", key);
  return row.Next() ? std::optional(row.Text(0)) : std::nullopt;
}

void Store::Remember(const std::string& key, std::string value) {
  remembered_[key] = std::move(value);
}

void Store::SaveRemembered() {
  for (const auto& [key, value] : std::exchange(remembered_, {})) {
    database_.Run("REPLACE INTO cache VALUES (?, CAST(? AS BLOB))", key, value);
  }
}

}  // namespace weir::store
