#pragma once

#include <cstdint>
#include <string>

#include "team/records/backup_zip.h"

namespace weir::team {

struct RestoredServer {
  BackupSize size;
  uint64_t paused_schedules = 0;
};

// Writes a zip file of one moment's records and every file that they name. The server may be
// running.
WrittenBackup BackUpServer(const std::string& data_folder, const std::string& path);

// The folder must be new or empty, and stays so unless the backup is whole. Its schedules are
// paused.
RestoredServer RestoreServer(const std::string& path, const std::string& data_folder);

}  // namespace weir::team
