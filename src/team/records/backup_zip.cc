#include "team/records/backup_zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <ctime>

#include "base/cancellation.h"
#include "base/diagnostic.h"
#include "base/text.h"

namespace weir::team {
namespace {

constexpr size_t kZipBufferSize = size_t{1} << 20U;

struct BackupMarker {
  const char* name;
  const char* text;
};

constexpr BackupMarker MarkerOf(BackupKind kind) {
  if (kind == BackupKind::kServer) return {"weir-backup", "format 1\n"};
  return {".weir/project-backup", "format 1\n"};  // No file of a user's can have this name.
}

void CheckZip(archive* zip, int64_t status, const std::string& path) {
  if (status >= ARCHIVE_OK) return;
  const char* cause = archive_error_string(zip);
  throw Error::Failed(
      fmt::format("{}: {}", path, Trim(cause != nullptr ? cause : "it is damaged")));
}

File CreateFile(const std::string& path, mode_t permissions) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
  if (descriptor < 0) throw Error::System("write " + path);
  return {descriptor, path};
}

// libarchive goes by the locale. A server's names are UTF-8. A project's may be any bytes, which
// come back unchanged only if the zip file does not declare an encoding.
void ChooseNameEncoding(BackupKind kind) {
  std::setlocale(LC_CTYPE, kind == BackupKind::kServer ? "C.UTF-8" : "C");
}

class ZipReader {
 public:
  explicit ZipReader(std::string path) : path_(std::move(path)) {
    archive_read_support_format_zip_seekable(zip_.get());
    Check(archive_read_open_filename(zip_.get(), path_.c_str(), size_t{1} << 16U));
  }

  bool Next() {
    const int status = archive_read_next_header(zip_.get(), &entry_);
    if (status == ARCHIVE_EOF) return false;
    // A name that the locale cannot spell gives a warning, and an empty name.
    if (status != ARCHIVE_WARN || !name().empty()) Check(status);
    ThrowIfCancelled();
    return true;
  }

  archive_entry* entry() const { return entry_; }
  std::string name() const {
    const char* name = archive_entry_pathname(entry_);
    return name != nullptr ? name : "";
  }

  void Read(const std::function<void(std::string_view)>& take) {
    buffer_.resize(kZipBufferSize);
    while (const la_ssize_t size = archive_read_data(zip_.get(), buffer_.data(), buffer_.size())) {
      Check(size);  // Also a wrong checksum.
      take({buffer_.data(), static_cast<size_t>(size)});
      ThrowIfCancelled();
    }
  }

 private:
  void Check(int64_t status) const { CheckZip(zip_.get(), status, path_); }

  std::string path_;
  std::unique_ptr<archive, int (*)(archive*)> zip_{archive_read_new(), archive_read_free};
  archive_entry* entry_ = nullptr;
  std::string buffer_;
};

// The kind of a backup, with the text of its marker.
std::optional<std::pair<BackupKind, std::string>> FindMarker(const std::string& path) {
  const auto markers = ReadFromBackup(path, [](const std::string& name) {
    return name == MarkerOf(BackupKind::kProject).name ||
           name == MarkerOf(BackupKind::kServer).name;
  });
  for (const BackupKind kind : {BackupKind::kProject, BackupKind::kServer}) {
    if (const auto found = markers.find(MarkerOf(kind).name); found != markers.end())
      return std::pair(kind, found->second);
  }
  return std::nullopt;
}

[[noreturn]] void RefuseEntry(const std::string& path, const std::string& name) {
  throw Error::Refused(fmt::format("{} is not a backup: it holds '{}'", path, name));
}

// Returns its size.
uint64_t UnpackFile(ZipReader& zip, const std::string& path) {
  const File file = CreateFile(path, (archive_entry_perm(zip.entry()) & 0777U) | 0600U);
  uint64_t size = 0;
  zip.Read([&](std::string_view bytes) {
    file.Write(bytes);
    size += bytes.size();
  });
  const timespec modified{archive_entry_mtime(zip.entry()), 0};
  futimens(file.descriptor(), std::array{modified, modified}.data());
  return size;
}

}  // namespace

std::optional<BackupEntry> BackupEntry::Open(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0 && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  if (descriptor < 0) throw Error::System("open " + path);
  BackupEntry entry;
  entry.file = File(descriptor, path);
  if (fstat(descriptor, &entry.status) != 0) throw Error::System("read " + path);
  return entry;
}

BackupWriter::BackupWriter(const std::string& path, BackupKind kind)
    : kind_(kind),
      zip_file_(path),
      database_copy_(path + ".db"),
      zip_(archive_write_new(), archive_write_free),
      buffer_(kZipBufferSize, '\0') {
  if (StatFile(path)) throw Error::Refused(path + " exists already", "name a new file");
  if (!StatFile(FolderOf(path)))
    throw Error::Refused(fmt::format("there is no folder '{}'", FolderOf(path)));
  ChooseNameEncoding(kind);
  output_ = CreateFile(zip_file_.staged(), 0600);
  archive_write_set_format_zip(zip_.get());
  // Parquet is compressed already.
  archive_write_set_options(zip_.get(), "zip:compression=store,zip:zip64");
  CheckZip(zip_.get(), archive_write_open_fd(zip_.get(), output_.descriptor()), path);
}

void BackupWriter::Add(const std::string& name, const BackupEntry& entry) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(archive_entry_new(),
                                                                        archive_entry_free);
  archive_entry_copy_stat(header.get(), &entry.status);
  archive_entry_set_pathname(header.get(), name.c_str());
  if (S_ISLNK(entry.status.st_mode)) archive_entry_set_symlink(header.get(), entry.bytes.c_str());
  CheckZip(zip_.get(), archive_write_header(zip_.get(), header.get()), zip_file_.destination());
  if (!S_ISDIR(entry.status.st_mode)) ++total_.files;
  if (!S_ISREG(entry.status.st_mode)) return;
  if (entry.file.descriptor() < 0) return WriteData(entry.bytes);
  for (auto left = static_cast<size_t>(entry.status.st_size); left > 0;) {
    const size_t size = entry.file.Read({buffer_.data(), std::min(left, buffer_.size())});
    if (size == 0) throw Error::Failed(name + " was cut short while it was copied", "try again");
    WriteData({buffer_.data(), size});
    left -= size;
  }
}

void BackupWriter::WriteData(std::string_view bytes) {
  CheckZip(zip_.get(), archive_write_data(zip_.get(), bytes.data(), bytes.size()),
           zip_file_.destination());
  total_.bytes += bytes.size();
  ThrowIfCancelled();
}

void BackupWriter::AddText(const std::string& name, std::string text) {
  BackupEntry entry;
  entry.bytes = std::move(text);
  entry.status.st_mode = S_IFREG | 0644U;
  entry.status.st_size = std::ssize(entry.bytes);
  entry.status.st_mtime = std::time(nullptr);
  Add(name, entry);
}

bool BackupWriter::AddIfPresent(const std::string& name, const std::string& path) {
  const std::optional<BackupEntry> entry = BackupEntry::Open(path);
  if (entry) Add(name, *entry);
  return entry.has_value();
}

SqliteDatabase BackupWriter::AddDatabase(const std::string& name, SqliteDatabase& database) {
  const std::string& copy = database_copy_.staged();
  RemoveTree(copy);
  CreateFile(copy, 0600);
  database.Run("VACUUM INTO ?", copy);
  BackupEntry entry = BackupEntry::Open(copy).value();
  entry.status.st_mode = S_IFREG | 0644U;
  Add(name, entry);
  return SqliteDatabase(copy);
}

WrittenBackup BackupWriter::Finish() && {
  const BackupSize total = total_;
  AddText(MarkerOf(kind_).name, MarkerOf(kind_).text);
  CheckZip(zip_.get(), archive_write_close(zip_.get()), zip_file_.destination());
  Sync({zip_file_.staged()});
  Replace(zip_file_.staged(), zip_file_.destination());
  Sync({FolderOf(zip_file_.destination())});
  return {total, std::move(warnings_)};
}

bool IsBackup(const std::string& path) try {
  return File::Open(path, O_RDONLY).ReadAt(0, 4) == "PK\3\4" && FindMarker(path);
} catch (const Error& error) {
  if (error.kind() == Error::Kind::kInterrupted) throw;
  return false;
}

void CheckBackup(const std::string& path, BackupKind kind) {
  if (!StatFile(path)) throw Error::Refused(fmt::format("there is no file '{}'", path));
  ChooseNameEncoding(kind);
  const auto marker = FindMarker(path);
  if (!marker) throw Error::Refused(path + " is not a whole backup");
  if (marker->first != kind && kind == BackupKind::kProject) {
    throw Error::Refused(path + " is the backup of a team server, not of a project",
                         fmt::format("restore it with 'weir restore {} --data DIR'", path));
  }
  if (marker->first != kind) {
    throw Error::Refused(
        path + " is the backup of a project, not of a team server",
        fmt::format("restore it without --data: 'weir restore {} -f FOLDER'", path));
  }
  if (marker->second != MarkerOf(kind).text)
    throw Error::Refused("a later Weir wrote " + path, "upgrade Weir");
}

std::map<std::string, std::string> ReadFromBackup(
    const std::string& path, const std::function<bool(const std::string& name)>& is_wanted) {
  std::map<std::string, std::string> files;
  for (ZipReader zip(path); zip.Next();) {
    if (archive_entry_filetype(zip.entry()) != AE_IFREG || !is_wanted(zip.name())) continue;
    std::string& content = files[zip.name()];
    zip.Read([&](std::string_view bytes) { content += bytes; });
  }
  return files;
}

BackupSize UnpackBackup(const std::string& path, BackupKind kind, const std::string& folder) {
  BackupSize total;
  std::map<std::string, std::string> links;
  MakeFolders(folder);
  for (ZipReader zip(path); zip.Next();) {
    const std::string name = NormalPath(zip.name());
    if (name.empty() || LeavesFolder(name)) RefuseEntry(path, name);
    if (name == MarkerOf(kind).name) continue;
    const std::string to = JoinPath(folder, name);
    const mode_t type = archive_entry_filetype(zip.entry());
    const char* target = archive_entry_symlink(zip.entry());
    MakeFolders(FolderOf(to));
    if (type == AE_IFDIR) {
      const mode_t permissions = (archive_entry_perm(zip.entry()) & 0777U) | 0700U;
      if (mkdir(to.c_str(), permissions) != 0 && errno != EEXIST)
        throw Error::System("make the folder " + to);
      continue;
    }
    if (type == AE_IFREG) {
      total.bytes += UnpackFile(zip, to);
    } else if (type == AE_IFLNK && target != nullptr && kind == BackupKind::kProject) {
      links[to] = target;
    } else {
      RefuseEntry(path, name);
    }
    ++total.files;
  }
  // Links come last, when every folder is there, so that nothing is written through one.
  for (const auto& [to, target] : links) {
    if (symlink(target.c_str(), to.c_str()) != 0) throw Error::System("write " + to);
  }
  return total;
}

}  // namespace weir::team
