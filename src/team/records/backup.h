#pragma once

#include <cstdint>
#include <string>

namespace weir::team {

struct BackupSummary {
  uint64_t files = 0;
  uint64_t bytes = 0;
  uint64_t paused_schedules = 0;  // Of a restored folder.
};

// Writes a zip file of one moment's records and every file that they name. The server may be
// running.
BackupSummary WriteBackup(const std::string& data_folder, const std::string& path);

// The folder must be new or empty, and stays so unless the backup is whole. Its schedules are
// paused.
BackupSummary RestoreBackup(const std::string& path, const std::string& data_folder);

}  // namespace weir::team
