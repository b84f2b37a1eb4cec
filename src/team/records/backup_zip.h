#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/sqlite.h"
#include "base/staged_file.h"

struct archive;

// The zip file of a backup. Its last entry is a marker, which gives its kind and its format, and
// whose absence shows that the rest may be cut short too.

namespace weir::team {

enum class BackupKind { kServer, kProject };

struct BackupSize {
  uint64_t files = 0;
  uint64_t bytes = 0;
};

struct WrittenBackup {
  BackupSize size;
  std::vector<std::string> warnings;
};

// A file, a folder or a symbolic link, held so that its name may be given to another meanwhile.
struct BackupEntry {
  struct stat status {};
  File file;          // Closed if `bytes` has the content.
  std::string bytes;  // Of a link, its target.

  // Nothing when there is no such file.
  static std::optional<BackupEntry> Open(const std::string& path);
};

// The file is its owner's alone, and has its name only once it is whole and on disk.
class BackupWriter {
 public:
  // Refuses a path that exists.
  BackupWriter(const std::string& path, BackupKind kind);

  void Add(const std::string& name, const BackupEntry& entry);
  void AddText(const std::string& name, std::string text);
  // False when there is no such file.
  bool AddIfPresent(const std::string& name, const std::string& path);
  // Returns the copy that was added, which must be closed before the next call.
  SqliteDatabase AddDatabase(const std::string& name, SqliteDatabase& database);
  void Warn(std::string warning) { warnings_.push_back(std::move(warning)); }
  WrittenBackup Finish() &&;

 private:
  void WriteData(std::string_view bytes);

  BackupKind kind_;
  StagedFile zip_file_;
  StagedFile database_copy_;  // Never delivered.
  File output_;
  std::unique_ptr<archive, int (*)(archive*)> zip_;
  std::string buffer_;
  BackupSize total_;
  std::vector<std::string> warnings_;
};

// Whether the file is a backup of either kind.
bool IsBackup(const std::string& path);
// Refuses all but a backup of this kind, in a format that this release reads.
void CheckBackup(const std::string& path, BackupKind kind);
// By name. It is for small files.
std::map<std::string, std::string> ReadFromBackup(
    const std::string& path, const std::function<bool(const std::string& name)>& is_wanted);
// Writes all but the marker into a new folder, and throws if an entry is damaged.
BackupSize UnpackBackup(const std::string& path, BackupKind kind, const std::string& folder);

}  // namespace weir::team
