#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/files.h"
#include "base/sqlite.h"
#include "base/staged_file.h"
#include "store/objects.h"
#include "store/result.h"

namespace weir::store {

// Each flow file has its own current results in each environment.
struct FlowId {
  std::string flow;
  std::string environment;
};

struct PublishedFile {
  std::string path;
  std::string environment;
  std::string key;     // Covers its tables.
  std::string flow;    // As the file names it.
  std::string layout;  // JSON that says which parts its tables hold.
  bool is_new = true;  // Rather than a changed copy of the one before.
};

// Starts a key of Store::Remember whose entry `weir gc` keeps, since no worker can give it again.
constexpr std::string_view kLastingKey = "lasting ";

// The `.weir` folder of a project.
class Store {
 public:
  enum class Access {
    kNone,     // Reads what is there and leaves no trace.
    kRead,     // Holds a lease, so that nothing is collected under it. Never waits for a run.
    kWrite,    // Also excludes other writers.
    kHistory,  // Excludes them too, but only to add a run that did nothing.
  };

  // `on_wait` is told who is being waited for, once; it may throw to give up.
  using WaitNotice = std::function<void(const std::string& holder)>;

  // A reader stages in `temporary`, or else in the system's temporary folder. It finds
  // neither a result nor what a run said of a node, unless `may_read` allows their sources.
  using SourceCheck = std::function<bool(const std::string& sources)>;
  Store(const std::string& project_folder, Access access, const WaitNotice& on_wait = {},
        const std::string& temporary = {}, SourceCheck may_read = {});
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  // A file that says what the last run saw, if that had nothing to do. Any other writer removes it.
  static std::string IdleRunPath(const std::string& project_folder);
  // Excludes writers while the file is open, and opens no database.
  static File LockAsWriter(const std::string& project_folder, const WaitNotice& on_wait);
  // Returns once no run holds the project.
  static void WaitForWriter(const std::string& project_folder);

  // By node id.
  std::unordered_map<std::string, Result> CurrentResults(const FlowId& flow_id);
  // The results that those replaced, as far as they are kept.
  std::unordered_map<std::string, Result> PreviousResults(const FlowId& flow_id);
  // The nodes whose current result this reader may not see.
  std::vector<std::string> WithheldNodes(const FlowId& flow_id);
  bool MayRead(const std::string& sources) const { return !may_read_ || may_read_(sources); }
  // The newest intact result with this key; a stored one before a fused one.
  std::optional<Result> FindResult(const std::string& key, int64_t only_id = 0);
  bool IsIntact(const Result& result);
  // One of this version that is stored as parts, intact and readable.
  std::optional<Output> FindOutput(const std::string& version);

  // What the file at `path` holds, if this project published it and it has not changed since.
  std::optional<PublishedFile> FindPublished(const std::string& path);

  // A cache of small answers that a worker gave. New entries last only if a run commits.
  std::optional<std::string> Recall(const std::string& key);
  void Remember(const std::string& key, std::string value);
  void SaveRemembered();

  // From its opening until EndSnapshot, all reads see one state, and cost no lock each.
  void BeginSnapshot() { snapshot_.emplace(database_, Transaction::Kind::kRead); }
  void EndSnapshot() { snapshot_.reset(); }
  // Waits until no reader holds a lease, and keeps new ones out.
  void ExcludeReaders(const WaitNotice& on_wait);
  // The same, if it needs no wait.
  bool TryToExcludeReaders();
  void AdmitReaders() { lease_ = {}; }

  // For a file outside the store. No other project, here or on another machine, has its staged
  // name.
  StagedFile Stage(std::string destination) const;
  // From here until it is closed, others can tell this store's run from one that was killed.
  void BeginDelivering();
  bool IsDelivering() const;

  const std::string& project_folder() const { return project_folder_; }
  SqliteDatabase& database() { return database_; }
  Objects& objects() { return objects_; }

 private:
  std::string Open(const WaitNotice& on_wait);
  // The first column is the node.
  std::unordered_map<std::string, Result> ReadResultsByNode(Cursor row) const;

  std::string project_folder_;
  std::string folder_;
  Access access_;
  SourceCheck may_read_;
  File writer_lock_;
  File lease_;
  File delivering_;
  SqliteDatabase database_;
  std::optional<Transaction> snapshot_;
  Objects objects_;
  std::map<std::string, std::string> remembered_;
};

}  // namespace weir::store
