// Preloaded into `weir` or its server, this makes one call that changes the disk go wrong.
//
//   WEIR_FAULT_AT    which call, from 1
//   WEIR_FAULT_KIND  "kill" ends the process before the call; "fail" makes the call fail
//   WEIR_FAULT_LOG   a file that gets the name of the call, so that a test knows it was reached
//   WEIR_FAULT_BRIEF if set, several writes in a row count as one call

#include <dlfcn.h>
#include <sys/types.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace {

bool IsDue(const char* call) {
  static std::atomic<int> calls = 0;
  const char* at = std::getenv("WEIR_FAULT_AT");
  if (at == nullptr || std::strcmp(program_invocation_short_name, "weir-worker") == 0) return false;
  static std::atomic<bool> was_write = false;
  const bool is_write = std::strcmp(call, "pwrite64") == 0;
  if (was_write.exchange(is_write) && is_write && std::getenv("WEIR_FAULT_BRIEF") != nullptr)
    return false;
  if (++calls != std::strtol(at, nullptr, 10)) return false;
  std::ofstream(std::getenv("WEIR_FAULT_LOG")) << call;
  if (std::strcmp(std::getenv("WEIR_FAULT_KIND"), "kill") == 0) std::raise(SIGKILL);
  errno = EIO;
  return true;
}

template <class Result, class... Arguments>
Result Forward(const char* call, Arguments... arguments) {
  if (IsDue(call)) return -1;
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, call))(arguments...);
}

}  // namespace

// The labels give these the C library's names without redeclaring its functions.
int Rename(const char* from, const char* to) asm("rename");
int Link(const char* from, const char* to) asm("link");
int Unlink(const char* path) asm("unlink");
int UnlinkAt(int folder, const char* path, int flags) asm("unlinkat");
int Remove(const char* path) asm("remove");
int Exchange(int from_folder, const char* from, int to_folder, const char* to,
             unsigned flags) asm("renameat2");
int MakeFolder(const char* path, mode_t mode) asm("mkdir");
int SyncFile(int file) asm("fsync");
int SyncData(int file) asm("fdatasync");
int SyncAll(int file) asm("syncfs");
ssize_t WriteAt(int file, const void* bytes, size_t size, off_t offset) asm("pwrite64");

int Rename(const char* from, const char* to) {
  return Forward<int>("rename", from, to);
}

int Link(const char* from, const char* to) {
  return Forward<int>("link", from, to);
}

int Unlink(const char* path) {
  return Forward<int>("unlink", path);
}

int UnlinkAt(int folder, const char* path, int flags) {
  return Forward<int>("unlinkat", folder, path, flags);
}

int Remove(const char* path) {
  return Forward<int>("remove", path);
}

int Exchange(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
  return Forward<int>("renameat2", from_folder, from, to_folder, to, flags);
}

int MakeFolder(const char* path, mode_t mode) {
  return Forward<int>("mkdir", path, mode);
}

int SyncFile(int file) {
  return Forward<int>("fsync", file);
}

int SyncData(int file) {
  return Forward<int>("fdatasync", file);
}

int SyncAll(int file) {
  return Forward<int>("syncfs", file);
}

ssize_t WriteAt(int file, const void* bytes, size_t size, off_t offset) {
  return Forward<ssize_t>("pwrite64", file, bytes, size, offset);
}
