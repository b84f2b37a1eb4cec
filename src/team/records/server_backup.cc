// A server's backup starts with a copy of the database. The files that it names then stay in place:
// data files never change, and the server removes none while the removal lock is held.

#include "team/records/server_backup.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/diagnostic.h"
#include "team/records/data_folder.h"
#include "team/records/migrations.h"
#include "team/records/project_snapshot.h"
#include "team/schedules/schedule_records.h"

namespace weir::team {
namespace {

void KeepNewFilesPrivate() {
  umask(S_IRWXG | S_IRWXO);
}

// Adds the records and the files that they name, and returns the ids of the flows and extracts.
std::vector<std::string> BackUpRecords(BackupWriter& backup, const std::string& folder) {
  SqliteDatabase live(JoinPath(folder, kRecordsFile));
  SqliteDatabase records = backup.AddDatabase(kRecordsFile, live);
  backup.AddIfPresent(kKeyFile, JoinPath(folder, kKeyFile));
  for (Cursor row = records.Query("SELECT file FROM datasources WHERE file <> ''"); row.Next();) {
    const std::string name = JoinPath(kDataFiles, row.Text(0));
    if (!backup.AddIfPresent(name, JoinPath(folder, name)))
      throw Error::Failed(JoinPath(folder, name) + " is missing");
  }
  return records.Query("SELECT id FROM items WHERE kind IN ('flow', 'extract')")
      .All([](const Cursor& row) { return row.Text(0); });
}

void BackUpHostedFlow(BackupWriter& backup, const std::string& folder, const std::string& id) {
  const std::string flow = JoinPath(kFlowFolders, id);
  ProjectSnapshot snapshot(JoinPath(folder, flow), BackupKind::kServer);
  snapshot.AddTo(backup, flow);
  for (const std::string& object : snapshot.ListCurrentObjects()) {
    const std::string name = JoinPath(flow, object);
    backup.AddIfPresent(name, JoinPath(folder, name));
  }
}

}  // namespace

WrittenBackup BackUpServer(const std::string& data_folder, const std::string& path) {
  if (!StatFile(JoinPath(data_folder, kRecordsFile))) {
    throw Error::Refused(fmt::format("{} is not a data folder", data_folder),
                         "to back up a project, name its folder with -f in place of --data");
  }
  KeepNewFilesPrivate();
  const std::string folder = std::filesystem::canonical(data_folder);
  BackupWriter backup(path, BackupKind::kServer);
  const File removal = File::Open(JoinPath(folder, kRemovalLock), O_RDONLY | O_CREAT);
  while (!removal.TryLock(false)) Sleep(std::chrono::milliseconds(20));
  for (const std::string& id : BackUpRecords(backup, folder)) BackUpHostedFlow(backup, folder, id);
  return std::move(backup).Finish();
}

RestoredServer RestoreServer(const std::string& path, const std::string& data_folder) {
  CheckBackup(path, BackupKind::kServer);
  std::vector<std::string> present = ListFolder(data_folder);
  std::erase(present, "lost+found");
  std::erase(present, ".weir-staged-backup");
  if (!present.empty())
    throw Error::Refused(data_folder + " is not empty", "restore into a new folder");
  KeepNewFilesPrivate();
  // Inside the folder, which may be a mount point.
  const StagedFile staging(JoinPath(data_folder, "backup"));
  const std::string& unpacked = staging.staged();
  RestoredServer restored{.size = UnpackBackup(path, BackupKind::kServer, unpacked)};
  if (!StatFile(JoinPath(unpacked, kRecordsFile)))
    throw Error::Refused(path + " is not a whole backup");
  {
    SqliteDatabase database(JoinPath(unpacked, kRecordsFile));
    MigrateRecords(database);
    restored.paused_schedules =
        static_cast<uint64_t>(PauseUnattendedWork(database, UnixMilliseconds()));
  }
  std::vector<std::string> files = Glob(unpacked, "**");
  for (std::string& file : files) file = JoinPath(unpacked, file);
  // An extract's generations are pruned by their times, and by their numbers where those are equal.
  const auto now = std::filesystem::file_time_type::clock::now();
  for (const std::string& file : files) std::filesystem::last_write_time(file, now);
  Sync(files);
  // The database goes last: without it no server starts on the folder.
  for (const std::string& name : ListFolder(unpacked)) {
    if (name != kRecordsFile) Replace(JoinPath(unpacked, name), JoinPath(data_folder, name));
  }
  Replace(JoinPath(unpacked, kRecordsFile), JoinPath(data_folder, kRecordsFile));
  Sync({data_folder});
  return restored;
}

}  // namespace weir::team
