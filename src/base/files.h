#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Paths are strings. Every function throws an Error that names the path and the cause.

namespace weir {

// Owns a file descriptor.
class File {
 public:
  File() = default;
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // `flags` as for open(2).
  static File Open(const std::string& path, int flags);

  // Returns 0 only at the end.
  size_t Read(std::span<char> buffer) const;
  void Write(std::string_view bytes) const;
  // All of the bytes, at an offset from the start. What lies past the end reads as zeros.
  std::string ReadAt(uint64_t offset, size_t size) const;
  void WriteAt(uint64_t offset, std::string_view bytes) const;
  // Takes an advisory lock that ends with the descriptor. False when another process holds it.
  bool TryLock(bool exclusive) const;

  int descriptor() const { return descriptor_; }

 private:
  void Seek(uint64_t offset) const;

  int descriptor_ = -1;
  std::string name_;
};

struct FileStatus {
  bool is_folder = false;
  uint64_t size = 0;
  uint64_t inode = 0;
  // Differs whenever the content may: size, inode, and both modification and change times.
  std::string identity;
  int64_t modified = 0;  // Milliseconds since 1970.
};

// Nothing when there is no such file.
std::optional<FileStatus> StatFile(const std::string& path);
// That of its status; empty when there is none.
std::string FileIdentity(const std::string& path);

std::string ReadFile(const std::string& path, size_t limit = SIZE_MAX);
// Also makes the folders above it.
void WriteFile(const std::string& path, std::string_view bytes);

// A name that nobody else has, in `folder` or else in the system's temporary one.
std::string NewTemporaryPath(const std::string& folder = {});

void MakeFolders(const std::string& path);
std::vector<std::string> ListFolder(const std::string& path);
void RemoveTree(const std::string& path);
// Atomically puts a file in the place of a file, or a folder in that of a folder, if there is one.
void Replace(const std::string& from, const std::string& to);
// The same where `to` exists, and either may be a file or a folder.
void ReplaceAny(const std::string& from, const std::string& to);
// Gives a file a second name, or copies it where the file system has no hard links.
void LinkOrCopy(const std::string& from, const std::string& to);

// Also makes the folders above `to`. It heeds an interrupt, as WaitToRead does.
void CopyFile(const std::string& from, const std::string& to);
// As CopyFile, for a commit, which goes on after an interrupt.
void CopyFileAtOnce(const std::string& from, const std::string& to);
// Gives `to` the permissions of `from`, if that is a file.
void CopyPermissions(const std::string& from, const std::string& to);

// Makes files and folders of one file system durable; many of them cost one call.
void Sync(const std::vector<std::string>& paths);
// Has the disk take a file in the background, so that a later sync finds little to do.
void StartSync(const std::string& path);
// Frees the memory in which the system caches a file, if it can.
void Uncache(const std::string& path);

// `path` itself when it is absolute.
std::string JoinPath(std::string_view folder, std::string_view path);
std::string NormalPath(std::string_view path);
std::string FolderOf(std::string_view path);
std::string NameOf(std::string_view path);
// Lower case, without the dot.
std::string ExtensionOf(std::string_view path);
// Whether a relative path names something outside the folder that it starts in.
bool LeavesFolder(std::string_view path);
// An absolute path as seen from a folder, by their names alone.
std::string RelativePath(std::string_view folder, std::string_view path);
// Whether an absolute path is the folder, or in it.
bool IsWithin(std::string_view folder, std::string_view path);
// The folder of a project that holds what cannot be computed again.
constexpr const char* kDataFolder = "weir-data";
// Whether a relative path, or a glob, stays in its folder and names nothing hidden, nor
// kDataFolder.
bool IsPlainPath(std::string_view path);

// The files that a DuckDB glob (`*`, `?`, `[…]`, `**`) names from `folder`, sorted and spelt as the
// pattern spells them.
std::vector<std::string> Glob(const std::string& folder, const std::string& pattern);
// As Glob, and as DuckDB's readers take a name: `~/` is the home folder, and a folder means all of
// the files in it.
std::vector<std::string> FindFiles(const std::string& folder, std::string pattern);
// A pattern that matches only `path`.
std::string EscapeGlob(std::string_view path);

bool IsUrl(std::string_view path);
// An http(s) URL without the user, password and query that may be secret. Others are unchanged.
std::string PublicUrl(std::string_view url);

}  // namespace weir
