#include "base/process.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "base/diagnostic.h"
#include "base/observed_files.h"
#include "base/text.h"

namespace weir {

ChildProcess::ChildProcess(const std::string& program, Inherits inherits,
                           std::vector<std::string> variables) {
  FileObserver::GiveUp();
  if (access(program.c_str(), X_OK) != 0) throw Error::System("start " + program);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error::System("make a socket pair");
  }
  socket_ = File(ends[0], "the worker's socket");
  const File theirs(ends[1], "the worker's socket");
  const pid_t parent = getpid();
  const bool is_main_thread = gettid() == parent;
  std::vector<char*> environment;
  for (std::string& variable : variables) environment.push_back(variable.data());
  const bool is_bare = inherits != Inherits::kEnvironment;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    const std::string_view name = text.substr(0, text.find('='));
    if (!is_bare || IsOneOf(name, "TZ LD_LIBRARY_PATH ODBCSYSINI ODBCINI TNS_ADMIN") ||
        (inherits == Inherits::kProxies &&
         IsOneOf(Lower(name), "http_proxy https_proxy all_proxy no_proxy")))
      environment.push_back(*variable);
  }
  environment.push_back(nullptr);
  pid_ = fork();
  if (pid_ < 0) throw Error::System("start " + program);
  if (pid_ > 0) return;

  setpgid(0, 0);
  // The signal comes when the parent's thread ends. A child of another thread than the main one
  // ends by itself, when the socket closes.
  if (is_main_thread) prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() == parent && dup2(ends[1], kParentSocket) >= 0) {
    fcntl(kParentSocket, F_SETFD, 0);
    if (is_bare) {
      const int null = open("/dev/null", O_RDWR);
      for (const int stream : {STDIN_FILENO, STDERR_FILENO}) dup2(null, stream);
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);      // Standard output is for results alone.
    close_range(kParentSocket + 1, ~0U, 0);  // A server's connections stay its own.
    execle(program.c_str(), program.c_str(), nullptr, environment.data());
  }
  _exit(127);
}

void ChildProcess::Dismiss(std::chrono::milliseconds grace) const {
  shutdown(socket_.descriptor(), SHUT_WR);
  pollfd hang_up{.fd = socket_.descriptor(), .events = POLLRDHUP, .revents = 0};
  poll(&hang_up, 1, static_cast<int>(grace.count()));
}

std::string ChildProcess::Stop() {
  if (pid_ <= 0) return {};
  int status = 0;
  kill(-pid_, SIGKILL);  // With all that it has started, once it has its own group.
  kill(pid_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  pid_ = -1;
  if (WIFSIGNALED(status)) return sigdescr_np(WTERMSIG(status));
  return "exit code " + std::to_string(WEXITSTATUS(status));
}

ProgramOutput RunProgram(const std::vector<std::string>& arguments) {
  FileObserver::GiveUp();
  std::vector<char*> words;
  for (const std::string& argument : arguments)
    words.push_back(const_cast<char*>(argument.c_str()));
  words.push_back(nullptr);
  const File out(memfd_create("out", MFD_CLOEXEC), "a program's output");
  const File err(memfd_create("err", MFD_CLOEXEC), "a program's errors");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.descriptor(), STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return {.err = "cannot start " + arguments[0]};
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  const auto text = [](const File& file) {
    return ReadFile("/proc/self/fd/" + std::to_string(file.descriptor()));
  };
  return {status == 0, text(out), text(err)};
}

std::string ProgramFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

bool HasLandlock() {
  return syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) >= 2;
}

}  // namespace weir
