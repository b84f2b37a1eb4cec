#include "base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "base/cancellation.h"
#include "base/diagnostic.h"
#include "base/hex.h"
#include "base/observed_files.h"
#include "base/text.h"

namespace weir {
namespace {

namespace fs = std::filesystem;

void Check(const std::error_code& code, std::string_view action, const std::string& path) {
  if (code) throw Error::Failed(fmt::format("cannot {} {}: {}", action, path, code.message()));
}

bool HasWildcard(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

// What Excel, LibreOffice and macOS leave beside a file, under a name like its own.
bool IsCompanionFile(std::string_view name) {
  return name.starts_with("~$") || name.starts_with("._") || name.starts_with(".~lock.");
}

void GlobFrom(const std::string& root, const std::string& path, std::span<const std::string> parts,
              std::vector<std::string>& found) {
  const std::string full = JoinPath(root, path);
  const std::optional<FileStatus> status = StatFile(full);
  if (!status) return;
  if (parts.empty()) {
    if (!status->is_folder) found.push_back(path);
    return;
  }
  if (!status->is_folder) return;
  // A name with brackets that is there, such as report[1].csv, means itself.
  const bool is_name = parts[0].find_first_of("*?") == std::string::npos && HasWildcard(parts[0]) &&
                       StatFile(JoinPath(full, parts[0]));
  if (is_name || !HasWildcard(parts[0])) {
    GlobFrom(root, JoinPath(path, parts[0]), parts.subspan(1), found);
    return;
  }
  const bool recursive = parts[0] == "**";
  if (recursive) GlobFrom(root, path, parts.subspan(1), found);
  for (const std::string& name : ListFolder(full)) {
    if (IsCompanionFile(name) && !IsCompanionFile(parts[0])) continue;
    if (recursive && !fs::is_symlink(JoinPath(full, name))) {
      GlobFrom(root, JoinPath(path, name), parts, found);
      if (parts.size() == 1) GlobFrom(root, JoinPath(path, name), {}, found);
    } else if (!recursive && fnmatch(parts[0].c_str(), name.c_str(), 0) == 0) {
      GlobFrom(root, JoinPath(path, name), parts.subspan(1), found);
    }
  }
}

}  // namespace

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::Open(const std::string& path, int flags) {
  if (FileObserver::Current() != nullptr) StatFile(path);  // Which stands for what it holds.
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) throw Error::System("open " + path);
  return {descriptor, path};
}

size_t File::Read(std::span<char> buffer) const {
  const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor_, buffer.data(), buffer.size()));
  if (size < 0) throw Error::System("read " + name_);
  return static_cast<size_t>(size);
}

void File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (size < 0) throw Error::System("write " + name_);
    bytes.remove_prefix(static_cast<size_t>(size));
  }
}

std::string File::ReadAt(uint64_t offset, size_t size) const {
  Seek(offset);
  std::string bytes(size, '\0');
  for (std::span<char> rest = bytes; !rest.empty();) {
    const size_t read = Read(rest);
    if (read == 0) break;
    rest = rest.subspan(read);
  }
  return bytes;
}

void File::WriteAt(uint64_t offset, std::string_view bytes) const {
  Seek(offset);
  Write(bytes);
}

void File::Seek(uint64_t offset) const {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0)
    throw Error::System("seek in " + name_);
}

bool File::TryLock(bool exclusive) const {
  if (flock(descriptor_, (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) throw Error::System("lock " + name_);
  return false;
}

namespace {

std::optional<FileStatus> AskStatus(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG || errno == ELOOP) return {};
    throw Error::System("read " + path);
  }
  return FileStatus{
      .is_folder = S_ISDIR(status.st_mode),
      .size = static_cast<uint64_t>(status.st_size),
      .inode = status.st_ino,
      .identity =
          fmt::format("{} {} {}.{} {}.{}", status.st_size, status.st_ino, status.st_mtim.tv_sec,
                      status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec),
      .modified = status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000,
  };
}

}  // namespace

std::optional<FileStatus> StatFile(const std::string& path) {
  std::optional<FileStatus> status = AskStatus(path);
  if (FileObserver* observer = FileObserver::Current()) observer->NoteStatus(path, status);
  return status;
}

std::string FileIdentity(const std::string& path) {
  return StatFile(path).value_or(FileStatus()).identity;
}

std::string ReadFile(const std::string& path, size_t limit) {
  const File file = File::Open(path, O_RDONLY);
  std::string bytes;
  std::array<char, 1U << 16U> buffer;
  while (const size_t size = file.Read(buffer)) {
    bytes.append(buffer.data(), size);
    if (bytes.size() > limit) {
      throw Error::Failed(fmt::format("{} is larger than the limit of {} MB", path, limit >> 20U));
    }
  }
  return bytes;
}

void WriteFile(const std::string& path, std::string_view bytes) {
  MakeFolders(FolderOf(path));
  File::Open(path, O_WRONLY | O_CREAT | O_TRUNC).Write(bytes);
}

std::string NewTemporaryPath(const std::string& folder) {
  std::error_code unusable;
  const fs::path within = folder.empty() ? fs::temp_directory_path(unusable) : fs::path(folder);
  return (unusable ? "/tmp" : within) / ("weir-" + RandomHex(16));
}

void MakeFolders(const std::string& path) {
  std::error_code code;
  fs::create_directories(path, code);
  Check(code, "make the folder", path);
}

std::vector<std::string> ListFolder(const std::string& path) {
  std::error_code code;
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, code)) {
    names.push_back(entry.path().filename());
  }
  if (code != std::errc::no_such_file_or_directory) Check(code, "list", path);
  if (FileObserver* observer = FileObserver::Current()) observer->NoteListing(path, names);
  return names;
}

void RemoveTree(const std::string& path) {
  std::error_code code;
  fs::remove_all(path, code);
  Check(code, "remove", path);
}

void Replace(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) == 0) return;
  if (errno != ENOTEMPTY && errno != EEXIST) throw Error::System("replace " + to);
  ReplaceAny(from, to);
}

void ReplaceAny(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_EXCHANGE) != 0)
    throw Error::System("replace " + to);
  RemoveTree(from);
}

void LinkOrCopy(const std::string& from, const std::string& to) {
  if (link(from.c_str(), to.c_str()) == 0) return;
  std::error_code code;
  fs::copy_file(from, to, code);
  Check(code, "write", to);
}

void CopyFile(const std::string& from, const std::string& to) {
  const File source = File::Open(from, O_RDONLY);
  MakeFolders(FolderOf(to));
  const File copy = File::Open(to, O_WRONLY | O_CREAT | O_TRUNC);
  CopyPermissions(from, to);
  std::string buffer(size_t{1} << 20U, '\0');
  while (const size_t size = source.Read(buffer)) {
    copy.Write({buffer.data(), size});
    ThrowIfCancelled();
  }
}

void CopyFileAtOnce(const std::string& from, const std::string& to) {
  MakeFolders(FolderOf(to));
  std::error_code error;
  fs::copy_file(from, to, error);
  if (error)
    throw Error::Failed(fmt::format("cannot copy {} to {}: {}", from, to, error.message()));
}

void CopyPermissions(const std::string& from, const std::string& to) {
  std::error_code ignored;  // Some file systems have none.
  const fs::file_status status = fs::status(from, ignored);
  if (fs::is_regular_file(status) && fs::is_regular_file(to, ignored)) {
    fs::permissions(to, status.permissions(), ignored);
  }
}

void Sync(const std::vector<std::string>& paths) {
  constexpr size_t kMostSyncedSingly = 32;
  if (paths.size() > kMostSyncedSingly) {
    if (syncfs(File::Open(paths[0], O_RDONLY).descriptor()) != 0) {
      throw Error::System("sync " + FolderOf(paths[0]));
    }
    return;
  }
  for (const std::string& path : paths) {
    if (fsync(File::Open(path, O_RDONLY).descriptor()) != 0) throw Error::System("sync " + path);
  }
}

void StartSync(const std::string& path) {
  sync_file_range(File::Open(path, O_RDONLY).descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void Uncache(const std::string& path) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  posix_fadvise(file.descriptor(), 0, 0, POSIX_FADV_DONTNEED);
}

std::string JoinPath(std::string_view folder, std::string_view path) {
  if (folder.empty() || path.starts_with('/')) return std::string(path);
  std::string joined(folder);
  if (!path.empty() && !folder.ends_with('/')) joined += '/';
  return joined.append(path);
}

std::string NormalPath(std::string_view path) {
  std::string normal = fs::path(path).lexically_normal();
  if (normal.size() > 1 && normal.ends_with('/')) normal.pop_back();
  return normal;
}

std::string FolderOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string NameOf(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string ExtensionOf(std::string_view path) {
  const std::string name = NameOf(path);
  const size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : Lower(name.substr(dot + 1));
}

bool LeavesFolder(std::string_view path) {
  const std::string normal = NormalPath(path);
  return normal.starts_with('/') || normal.starts_with("../") || normal == "..";
}

std::string RelativePath(std::string_view folder, std::string_view path) {
  return fs::path(path).lexically_relative(folder);
}

bool IsWithin(std::string_view folder, std::string_view path) {
  return folder == "/" || (NormalPath(path) + "/").starts_with(NormalPath(folder) + "/");
}

bool IsPlainPath(std::string_view path) {
  return !path.starts_with('/') && !path.starts_with('~') &&
         path.find('\0') == std::string_view::npos &&
         std::ranges::none_of(Split(path, '/'), [](const std::string& part) {
           return (part.starts_with('.') && part != ".") || part == kDataFolder;
         });
}

std::vector<std::string> Glob(const std::string& folder, const std::string& pattern) {
  std::vector<std::string> found;
  GlobFrom(folder, pattern, {}, found);
  if (found.empty() && HasWildcard(pattern))
    GlobFrom(folder, pattern.starts_with('/') ? "/" : "", Split(pattern, '/'), found);
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::string EscapeGlob(std::string_view path) {
  return ReplaceAll(ReplaceAll(ReplaceAll(path, "[", "[[]"), "*", "[*]"), "?", "[?]");
}

std::vector<std::string> FindFiles(const std::string& folder, std::string pattern) {
  if (const char* home = pattern.starts_with("~/") ? ReadEnvironment("HOME") : nullptr)
    pattern.replace(0, 1, home);
  std::vector<std::string> found = Glob(folder, pattern);
  return found.empty() && !HasWildcard(pattern) ? Glob(folder, pattern + "/**") : found;
}

bool IsUrl(std::string_view path) {
  return path.find("://") != std::string_view::npos;
}

std::string PublicUrl(std::string_view url) {
  if (!SameWord(url.substr(0, 4), "http") || !IsUrl(url)) return std::string(url);
  std::string shown(url.substr(0, url.find_first_of("?#")));
  const size_t host = shown.find("://") + 3;
  const size_t at = shown.rfind('@', shown.find('/', host));
  return at == std::string::npos ? shown : shown.erase(host, at + 1 - host);
}

}  // namespace weir
