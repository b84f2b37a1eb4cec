// Preloaded into `weir` or its server, this spares a test a long wait.
//
//   WEIR_CLOCK              a file of two 64-bit numbers, which the test may change at any time:
//                           the seconds by which the wall clock and the steady clock are ahead
//   WEIR_BUSY_MILLISECONDS  how long SQLite waits for a lock

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace {

using Lead = std::atomic<int64_t>;

const Lead* MapLeads() {
  const char* path = std::getenv("WEIR_CLOCK");
  if (path == nullptr || std::strcmp(program_invocation_short_name, "weir-worker") == 0) {
    return nullptr;
  }
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  void* bytes = mmap(nullptr, 2 * sizeof(Lead), PROT_READ, MAP_SHARED, file, 0);
  if (bytes == MAP_FAILED) std::abort();
  close(file);
  return static_cast<const Lead*>(bytes);
}

const Lead* const kLeads = MapLeads();

}  // namespace

// The labels give these the libraries' names without redeclaring their functions.
int ReadClock(clockid_t clock, timespec* time) asm("clock_gettime");
int SetBusyTimeout(void* database, int milliseconds) asm("sqlite3_busy_timeout");

// It asks the kernel, since the allocator reads the clock before dlsym may allocate.
int ReadClock(clockid_t clock, timespec* time) {
  if (syscall(SYS_clock_gettime, clock, time) != 0) return -1;
  if (kLeads != nullptr && clock == CLOCK_REALTIME) time->tv_sec += kLeads[0];
  if (kLeads != nullptr && clock == CLOCK_MONOTONIC) time->tv_sec += kLeads[1];
  return 0;
}

int SetBusyTimeout(void* database, int milliseconds) {
  if (const char* wanted = std::getenv("WEIR_BUSY_MILLISECONDS")) {
    milliseconds = static_cast<int>(std::strtol(wanted, nullptr, 10));
  }
  void* real = dlsym(RTLD_NEXT, "sqlite3_busy_timeout");
  return reinterpret_cast<int (*)(void*, int)>(real)(database, milliseconds);
}
