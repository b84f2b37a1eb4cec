#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/serialized_fields.h"

namespace weir {

// One answer that the file system gave.
struct Observation {
  enum class Kind : uint8_t { kStatus, kListing };

  Kind kind = Kind::kStatus;
  std::string path;
  std::string answer;
  WEIR_FIELDS(kind, path, answer)

  // Asks again.
  bool StillHolds() const;
};

// While it lives, notes all that this thread learns through base/files.h, so that an outcome which
// depends on nothing else can later be checked without being worked out again.
class FileObserver {
 public:
  FileObserver();
  FileObserver(const FileObserver&) = delete;
  FileObserver& operator=(const FileObserver&) = delete;
  ~FileObserver();

  // Null unless the thread has one that has not given up.
  static FileObserver* Current();
  // For code that learns something in another way: from a program, or from the environment.
  static void GiveUp();

  void NoteStatus(const std::string& path, const std::optional<FileStatus>& status);
  void NoteListing(const std::string& path, std::vector<std::string> names);

  // Each once. Nothing after GiveUp, or if a file was so new that a further change in the same tick
  // of the clock would not show. `is_left_out` names files that the caller knows not to matter.
  std::optional<std::vector<Observation>> Finish(bool (*is_left_out)(const std::string& path));

 private:
  int64_t started_;
  std::vector<Observation> observations_;
  std::vector<std::string> too_new_;
};

// An environment variable, or null. No FileObserver can vouch for what depends on it.
const char* ReadEnvironment(const char* name);

}  // namespace weir
