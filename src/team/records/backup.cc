// A backup starts with a copy of the database. The files that it names then stay in place: data
// files never change, and the server removes none while the removal lock is held. A flow's results
// are held by a reader's lease in the same way.

#include "team/records/backup.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <clocale>
#include <filesystem>
#include <map>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/diagnostic.h"
#include "base/staged_file.h"
#include "base/text.h"
#include "store/store.h"
#include "team/records/data_folder.h"
#include "team/records/migrations.h"
#include "team/schedules/schedule_records.h"

namespace weir::team {
namespace {

// The last entry, so that its absence shows that the rest may be cut short too.
constexpr const char* kMarker = "weir-backup";
constexpr std::string_view kFormat = "format 1\n";
constexpr size_t kBufferSize = size_t{1} << 20U;

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

void Check(const Archive& zip, int64_t status, const std::string& path) {
  if (status >= ARCHIVE_OK) return;
  const char* cause = archive_error_string(zip.get());
  throw Error::Failed(
      fmt::format("{}: {}", path, Trim(cause != nullptr ? cause : "it is damaged")));
}

// The identity of each file that people or a run's deliveries may replace, by its relative name.
std::map<std::string, std::string> ListReplaceable(const std::string& flow) {
  std::map<std::string, std::string> files;
  for (const std::string& name : Glob(flow, "**")) {
    const bool is_data =
        IsWithin(kDataFolder, name) && !weir::NameOf(name).starts_with(".weir-staged");
    if ((!IsPlainPath(name) || name.starts_with("outputs/")) && !is_data) continue;
    files[name] = FileIdentity(JoinPath(flow, name));
  }
  return files;
}

// Opens them as they were at one moment.
std::map<std::string, File> OpenReplaceable(const std::string& flow) {
  for (int attempt = 0; attempt < 100; ++attempt) {
    const std::map<std::string, std::string> listed = ListReplaceable(flow);
    std::map<std::string, File> files;
    for (const auto& [name, identity] : listed) {
      const std::string path = JoinPath(flow, name);
      const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
      if (descriptor < 0 && errno != ENOENT) throw Error::System("open " + path);
      files[name] = File(descriptor, path);
    }
    if (ListReplaceable(flow) == listed) return files;
  }
  throw Error::Failed("the files of " + flow + " keep changing");
}

class BackupWriter {
 public:
  BackupWriter(std::string folder, const std::string& path)
      : folder_(std::move(folder)), zip_file_(path), copy_(path + ".db") {
    archive_write_set_format_zip(zip_.get());
    // Parquet is compressed already.
    archive_write_set_options(zip_.get(), "zip:compression=store,zip:zip64");
    Check(zip_, archive_write_open_filename(zip_.get(), zip_file_.staged().c_str()), path);
  }

  BackupSummary Write() && {
    const File removal = File::Open(JoinPath(folder_, kRemovalLock), O_RDONLY | O_CREAT);
    while (!removal.TryLock(false)) Sleep(std::chrono::milliseconds(20));
    SqliteDatabase live(JoinPath(folder_, kRecordsFile));
    AddDatabase(live, kRecordsFile);
    const std::vector<std::string> files = Ask("SELECT file FROM datasources WHERE file <> ''");
    const std::vector<std::string> flows =
        Ask("SELECT id FROM items WHERE kind IN ('flow', 'extract')");
    if (StatFile(JoinPath(folder_, kKeyFile))) Add(kKeyFile);
    for (const std::string& file : files) Add(JoinPath(kDataFiles, file));
    for (const std::string& flow : flows) AddFlow(JoinPath(kFlowFolders, flow));
    WriteFile(copy_.staged(), kFormat);
    Add(kMarker, File::Open(copy_.staged(), O_RDONLY));
    Check(zip_, archive_write_close(zip_.get()), zip_file_.destination());
    Sync({zip_file_.staged()});
    Replace(zip_file_.staged(), zip_file_.destination());
    Sync({FolderOf(zip_file_.destination())});
    return total_;
  }

 private:
  void Add(const std::string& name) { Add(name, File::Open(JoinPath(folder_, name), O_RDONLY)); }

  void Add(const std::string& name, const File& file) {
    struct stat status {};
    if (fstat(file.descriptor(), &status) != 0) throw Error::System("read " + name);
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_copy_stat(entry.get(), &status);
    archive_entry_set_pathname(entry.get(), name.c_str());
    Check(zip_, archive_write_header(zip_.get(), entry.get()), zip_file_.destination());
    while (const size_t size = file.Read(buffer_)) {
      Check(zip_, archive_write_data(zip_.get(), buffer_.data(), size), zip_file_.destination());
      total_.bytes += size;
      ThrowIfCancelled();
    }
    ++total_.files;
  }

  void AddDatabase(SqliteDatabase& database, const std::string& name) {
    RemoveTree(copy_.staged());
    database.Run("VACUUM INTO ?", copy_.staged());
    Add(name, File::Open(copy_.staged(), O_RDONLY));
  }

  // Of the database that was added last.
  std::vector<std::string> Ask(const char* sql) const {
    SqliteDatabase copy(copy_.staged());
    return copy.Query(sql).All([](const Cursor& row) { return row.Text(0); });
  }

  void AddFlow(const std::string& flow) {
    const std::string path = JoinPath(folder_, flow);
    store::Store store(path, store::Store::Access::kRead);
    store.EndSnapshot();
    AddDatabase(store.database(), flow + "/.weir/state.db");
    for (const std::string& object : Ask("SELECT DISTINCT object FROM pointers JOIN outputs USING "
                                         "(result) WHERE object <> ''")) {
      const std::string name = fmt::format("{}/.weir/objects/{}.parquet", flow, object);
      if (StatFile(JoinPath(folder_, name))) Add(name);
    }
    for (const auto& [name, file] : OpenReplaceable(path)) Add(JoinPath(flow, name), file);
  }

  std::string folder_;
  StagedFile zip_file_;
  StagedFile copy_;  // Never delivered.
  Archive zip_{archive_write_new(), archive_write_free};
  std::string buffer_ = std::string(kBufferSize, '\0');
  BackupSummary total_;
};

BackupSummary Unpack(const std::string& path, const std::string& folder) {
  const Archive zip(archive_read_new(), archive_read_free);
  archive_read_support_format_zip_seekable(zip.get());
  Check(zip, archive_read_open_filename(zip.get(), path.c_str(), kBufferSize), path);
  BackupSummary total;
  std::string buffer(kBufferSize, '\0');
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
    Check(zip, status, path);
    const std::string name = archive_entry_pathname(entry);
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;
    if (LeavesFolder(name) || archive_entry_filetype(entry) != AE_IFREG)
      throw Error::Refused(fmt::format("{} is not a backup: it holds '{}'", path, name));
    MakeFolders(FolderOf(JoinPath(folder, name)));
    const File file = File::Open(JoinPath(folder, name), O_WRONLY | O_CREAT | O_EXCL);
    while (const la_ssize_t size = archive_read_data(zip.get(), buffer.data(), buffer.size())) {
      Check(zip, size, path);  // Also a wrong checksum.
      file.Write({buffer.data(), static_cast<size_t>(size)});
      total.bytes += static_cast<uint64_t>(size);
      ThrowIfCancelled();
    }
    ++total.files;
  }
  return total;
}

// Only the owner may read what is written, and names are UTF-8 whatever the locale.
void PrepareProcess() {
  umask(S_IRWXG | S_IRWXO);
  std::setlocale(LC_CTYPE, "C.UTF-8");
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

BackupSummary WriteBackup(const std::string& data_folder, const std::string& path) {
  if (!StatFile(JoinPath(data_folder, kRecordsFile)))
    throw Error::Refused(fmt::format("{} is not a data folder", data_folder));
  if (StatFile(path)) throw Error::Refused(path + " exists already", "name a new file");
  PrepareProcess();
  return BackupWriter(std::filesystem::canonical(data_folder), path).Write();
}

BackupSummary RestoreBackup(const std::string& path, const std::string& data_folder) {
  if (!StatFile(path)) throw Error::Refused(fmt::format("there is no file '{}'", path));
  std::vector<std::string> present = ListFolder(data_folder);
  std::erase(present, "lost+found");
  std::erase(present, ".weir-staged-backup");
  if (!present.empty())
    throw Error::Refused(data_folder + " is not empty", "restore into a new folder");
  PrepareProcess();
  // Inside the folder, which may be a mount point.
  const StagedFile staging(JoinPath(data_folder, "backup"));
  const std::string& unpacked = staging.staged();
  BackupSummary total = Unpack(path, unpacked);
  const std::string marker = JoinPath(unpacked, kMarker);
  if (!StatFile(marker) || !StatFile(JoinPath(unpacked, kRecordsFile)))
    throw Error::Refused(path + " is not a whole backup");
  if (ReadFile(marker) != kFormat)
    throw Error::Refused("a later Weir wrote " + path, "upgrade Weir");
  RemoveTree(marker);
  {
    SqliteDatabase database(JoinPath(unpacked, kRecordsFile));
    MigrateRecords(database);
    total.paused_schedules =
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
  return total;
}

}  // namespace weir::team
