#pragma once

#include <string>
#include <vector>

#include "protocol/relation.h"

namespace weir::protocol {

// A piece of work that a later run of the same node can use again.
struct KeptPart {
  std::string key;  // The digest of all that decides it.
  StoredPart file;  // Without an object when the note is all of it.
  std::string note;
  WEIR_FIELDS(key, file, note)
};

// For the copy of a remote file, whose status on disk is new in each run.
struct FileVersion {
  std::string path;
  std::string version;
  WEIR_FIELDS(path, version)
};

// Lets a node's job compute only the parts that it lacks.
struct PartReuse {
  std::string salt;  // What decides every part and does not show in the job, such as the engine.
  std::vector<KeptPart> known;  // The newest last.
  std::vector<FileVersion> versions;
  std::string path_prefix;  // Of new files; see PartPath.
  uint64_t part_rows = 0;   // Smaller pieces of an input are taken together.
  uint64_t least_rows = 0;  // A table with fewer is not worth parts.
  // It only finds out what is missing. Those parts get an object, but neither a path nor a file.
  bool only_plans = false;
  WEIR_FIELDS(salt, known, versions, path_prefix, part_rows, least_rows, only_plans)

  std::string PartPath(uint64_t number) const {
    return path_prefix + std::to_string(number) + ".parquet";
  }
};

// Told while the job goes on. A worker may be confined, so it gives a number and not a path.
struct FinishedPart {
  std::string key;
  std::string object;
  uint64_t number = 0;
  uint64_t rows = 0;
  std::string note;
  WEIR_FIELDS(key, object, number, rows, note)
};

}  // namespace weir::protocol
