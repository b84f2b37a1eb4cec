#pragma once

#include <string>
#include <vector>

#include "store/store.h"
#include "team/records/backup_zip.h"

namespace weir::team {

struct RestoredProject {
  std::string folder;
  BackupSize size;                // Of what was added.
  std::vector<std::string> kept;  // The folder's own files that differ from the backup's.
  bool kept_history = false;
};

// `flow` is a flow file or its folder. A run may be going on.
WrittenBackup BackUpProject(const std::string& flow, const std::string& path);

// Adds to the folder, which may be new, all that it lacks, and replaces nothing. It refuses a
// folder that has other accumulated tables than the backup's.
RestoredProject RestoreProject(const std::string& path, const std::string& flow,
                               const store::Store::WaitNotice& on_wait);

}  // namespace weir::team
