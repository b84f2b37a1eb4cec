#include "worker/sandbox/sandbox.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <memory>

#include "base/diagnostic.h"
#include "base/process.h"
#include "base/text.h"

namespace weir::worker {
namespace {

// What libraries read: time zones, code pages, and how large the machine is.
constexpr std::string_view kSystemPaths =
    "/usr/lib /lib /usr/share/zoneinfo /etc/localtime /etc/timezone /etc/ld.so.cache /dev/urandom "
    "/sys/fs/cgroup /sys/devices/system/cpu /proc/self/cgroup /proc/meminfo";
constexpr std::string_view kNetworkPaths =
    "/etc/hosts /etc/host.conf /etc/resolv.conf /etc/nsswitch.conf /etc/gai.conf /etc/services "
    "/etc/passwd /etc/ssl/certs /etc/ssl/openssl.cnf /usr/share/ca-certificates /etc/odbc.ini "
    "/etc/odbcinst.ini /etc/freetds";

// None of these reaches another process, or changes a file by a name that Landlock does not check.
constexpr std::string_view kSystemCalls =
    "read write readv writev pread64 pwrite64 preadv pwritev close lseek fstat newfstatat statx "
    "stat lstat statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64 getcwd "
    "mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fallocate fadvise64 "
    "fsync fdatasync sync_file_range flock dup dup2 dup3 pipe pipe2 eventfd2 umask "
    "mmap munmap mremap mprotect madvise brk futex set_robust_list rseq membarrier getcpu "
    "sched_yield sched_getaffinity nanosleep clock_nanosleep clock_gettime clock_getres "
    "gettimeofday time times getpid getppid gettid getuid geteuid getgid getegid uname sysinfo "
    "getrandom getrusage rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigtimedwait "
    "sigaltstack restart_syscall exit exit_group poll ppoll select pselect6 sendto recvfrom "
    "shutdown";
constexpr std::string_view kNetworkCalls =
    "connect bind getsockname getpeername getsockopt setsockopt sendmsg sendmmsg recvmsg";

// What interpreters need besides. None leaves the worker's process group, by which all are killed.
constexpr std::string_view kProgramCalls =
    "execve fork vfork wait4 waitid arch_prctl set_tid_address chdir fchdir close_range getpgrp "
    "getgroups getresuid getresgid capget epoll_create1 epoll_ctl epoll_wait epoll_pwait "
    "getsockname getsockopt setsockopt sendmsg recvmsg sendfile memfd_create rt_sigsuspend "
    "timerfd_create timerfd_settime";
// Their start scripts, settings and fonts.
constexpr std::string_view kProgramPaths =
    "/usr/bin /bin /usr/lib /lib /lib64 /usr/share /etc/R /etc/fonts /etc/alternatives "
    "/etc/ssl/openssl.cnf";

void Check(long result, const char* action) {
  if (result < 0) throw Error::System(action);
}

void RestrictFiles(const protocol::Confinement& confinement) {
  constexpr uint64_t kAllOfAbi2 = (LANDLOCK_ACCESS_FS_REFER << 1U) - 1;
  constexpr uint64_t kOfFiles = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE;
  constexpr uint64_t kRead = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
  // No symbolic links, which the server would follow.
  constexpr uint64_t kWrite = kRead | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG |
                              LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
                              LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REFER;
  const landlock_ruleset_attr handled{.handled_access_fs = kAllOfAbi2};
  const File rules(
      static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)), "rules");
  Check(rules.descriptor(), "use Landlock");
  const auto allow = [&](const std::vector<std::string>& paths, uint64_t access) {
    for (const std::string& path : paths) {
      const File beneath(open(path.c_str(), O_PATH | O_CLOEXEC), path);
      if (beneath.descriptor() < 0) continue;  // Whoever wants it is told that it is missing.
      const landlock_path_beneath_attr rule{
          .allowed_access =
              StatFile(path).value_or(FileStatus()).is_folder ? access : access & kOfFiles,
          .parent_fd = beneath.descriptor()};
      Check(
          syscall(SYS_landlock_add_rule, rules.descriptor(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0),
          "add a rule to the sandbox");
    }
  };
  allow(Split(kSystemPaths, ' '), kRead);
  if (confinement.network) allow(Split(kNetworkPaths, ' '), kRead);
  if (!confinement.programs.empty()) {
    allow(Split(kProgramPaths, ' '), kRead | LANDLOCK_ACCESS_FS_EXECUTE);
    allow(confinement.programs, kRead | LANDLOCK_ACCESS_FS_EXECUTE);
    allow({"/dev/null"}, kOfFiles);
  }
  allow(confinement.listable, LANDLOCK_ACCESS_FS_READ_DIR);
  allow(confinement.readable, kRead);
  allow(confinement.writable, kWrite);
  Check(syscall(SYS_landlock_restrict_self, rules.descriptor(), 0), "enter the sandbox");
}

void RestrictSystemCalls(const protocol::Confinement& confinement) {
  // Libraries fall back to older calls when a new one does not exist.
  const std::unique_ptr<void, void (*)(void*)> filter(seccomp_init(SCMP_ACT_ERRNO(ENOSYS)),
                                                      seccomp_release);
  const auto rule = [&](uint32_t action, const char* name, std::vector<scmp_arg_cmp> tests = {}) {
    errno = -seccomp_rule_add_array(filter.get(), action, seccomp_syscall_resolve_name(name),
                                    static_cast<unsigned>(tests.size()), tests.data());
    Check(-errno, "filter system calls");
  };
  const auto allow_if = [&](const char* name, unsigned argument, uint64_t mask, uint64_t value) {
    rule(SCMP_ACT_ALLOW, name, {{argument, SCMP_CMP_MASKED_EQ, mask, value}});
  };
  for (const std::string& name : Split(kSystemCalls, ' ')) rule(SCMP_ACT_ALLOW, name.c_str());
  // Landlock's ABI 2 would let a file that is opened to read be truncated.
  for (const uint64_t mode : {O_WRONLY, O_RDWR}) allow_if("openat", 2, O_ACCMODE, mode);
  allow_if("openat", 2, O_ACCMODE | O_TRUNC, O_RDONLY);
  allow_if("clone", 0, CLONE_THREAD, CLONE_THREAD);
  allow_if("tgkill", 0, UINT32_MAX, static_cast<uint64_t>(getpid()));
  allow_if("prlimit64", 2, UINT64_MAX, 0);
  // Not F_SETOWN or a lease, which send signals and hold up other processes.
  for (const uint64_t command :
       {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW,
        F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW, F_GETPIPE_SZ, F_SETPIPE_SZ})
    allow_if("fcntl", 1, UINT32_MAX, command);
  if (!confinement.programs.empty()) {
    constexpr uint64_t kNamespaces = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC |
                                     CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET;
    for (const std::string& name : Split(kProgramCalls, ' ')) rule(SCMP_ACT_ALLOW, name.c_str());
    allow_if("clone", 0, kNamespaces | CLONE_PARENT | CLONE_THREAD, 0);
    for (const uint64_t option : {PR_SET_PDEATHSIG, PR_SET_NAME})
      allow_if("prctl", 0, UINT32_MAX, option);
    for (const uint64_t request : {FIOCLEX, FIONCLEX}) allow_if("ioctl", 1, UINT32_MAX, request);
  }
  if (confinement.network || !confinement.programs.empty()) {
    allow_if("socketpair", 1, 0xF, SOCK_STREAM);
    for (const uint64_t request : {FIONBIO, FIONREAD}) allow_if("ioctl", 1, UINT32_MAX, request);
  }
  if (confinement.network) {
    for (const std::string& name : Split(kNetworkCalls, ' ')) rule(SCMP_ACT_ALLOW, name.c_str());
    // FreeTDS lists the interfaces for its login, and aborts on the garbage that a refusal leaves.
    allow_if("ioctl", 1, UINT32_MAX, SIOCGIFCONF);
    // No Unix socket that can connect: a local database would take it for the server's account.
    for (const uint64_t family : {AF_INET, AF_INET6}) allow_if("socket", 0, UINT32_MAX, family);
  }
  errno = -seccomp_load(filter.get());
  Check(-errno, "filter system calls");
}

void LimitResources(const protocol::Confinement& confinement) {
  // DuckDB keeps to its own limit, and spills, for all but what it does not count.
  constexpr rlim_t kUncounted = rlim_t{1} << 30U;
  const rlim_t most = 2 * confinement.memory_bytes + kUncounted;
  const rlimit data{most, most};
  const rlimit no_core{0, 0};
  Check(setrlimit(RLIMIT_DATA, &data), "limit memory");
  Check(setrlimit(RLIMIT_CORE, &no_core), "turn core dumps off");
  // Both are courtesies to the server, which a container may not allow.
  setpriority(PRIO_PROCESS, 0, confinement.is_background ? 10 : 2);
  const File score(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC), "oom_score_adj");
  if (score.descriptor() >= 0) score.Write("1000");
}

}  // namespace

void Confine(const protocol::Confinement& confinement) {
  for (const std::string& folder : confinement.writable) MakeFolders(folder);
  LimitResources(confinement);
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, 2> none{};
  Check(syscall(SYS_capset, &header, none.data()), "drop capabilities");
  Check(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up privileges");
  if (!confinement.is_trusted || HasLandlock()) RestrictFiles(confinement);
  RestrictSystemCalls(confinement);
}

}  // namespace weir::worker
