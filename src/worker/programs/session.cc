#include "worker/programs/session.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <future>
#include <map>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/diagnostic.h"
#include "base/text.h"

namespace weir::worker {
namespace {

constexpr std::chrono::milliseconds kMoment(50);

std::vector<std::string> EnvironmentFor(const protocol::Program& program, const std::string& home) {
  std::map<std::string, std::string> variables = {{"PYTHONUNBUFFERED", "1"},
                                                  {"PYTHONDONTWRITEBYTECODE", "1"},
                                                  {"PYTHONUTF8", "1"},
                                                  {"MPLBACKEND", "Agg"}};
  if (!program.timezone.empty()) variables["TZ"] = program.timezone;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    variables.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  }
  variables.insert({{"HOME", home}, {"PATH", "/usr/bin:/bin"}, {"LANG", "C.UTF-8"}});
  variables["TMPDIR"] = home;
  std::vector<std::string> environment;
  for (const auto& [name, value] : variables) environment.push_back(name + "=" + value);
  return environment;
}

pid_t Spawn(std::vector<std::string> arguments, std::vector<std::string> environment, int socket) {
  const auto pointers = [](std::vector<std::string>& texts) {
    std::vector<char*> list;
    for (std::string& text : texts) list.push_back(text.data());
    list.push_back(nullptr);
    return list;
  };
  const std::vector<char*> argv = pointers(arguments);
  const std::vector<char*> envp = pointers(environment);
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid != 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGPIPE, SIG_DFL);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(socket, stream);
  close_range(STDERR_FILENO + 1, ~0U, 0);
  if (getppid() == parent) execve(argv[0], argv.data(), envp.data());
  _exit(127);
}

void KeepEnds(std::string& printed) {
  constexpr size_t kEachEnd = size_t{32} << 10U;
  if (printed.size() > 4 * kEachEnd)
    printed.replace(kEachEnd, printed.size() - 2 * kEachEnd, "\n…\n");
}

}  // namespace

InterpreterSession::InterpreterSession(const protocol::Interpreter& interpreter,
                                       const protocol::Program& first, const std::string& home)
    : fingerprint_(interpreter.fingerprint) {
  const std::string runner = JoinPath(home, interpreter.runner_name);
  WriteFile(runner, interpreter.runner);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error::System("make a socket pair");
  socket_ = File(ends[0], "the interpreter's socket");
  const File theirs(ends[1], "the interpreter's socket");
  std::promise<pid_t> started;
  std::future<pid_t> pid = started.get_future();
  parent_ = std::jthread([&, started = std::move(started)](const std::stop_token& stop) mutable {
    started.set_value(Spawn({interpreter.program, runner}, EnvironmentFor(first, home), ends[1]));
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, stop, [] { return false; });
  });
  pid_ = pid.get();
  if (pid_ < 0) throw Error::Failed("cannot start " + interpreter.program);
}

bool InterpreterSession::CanRun(const protocol::Interpreter& interpreter) const {
  siginfo_t ended{};
  return pid_ > 0 && interpreter.fingerprint == fingerprint_ &&
         waitid(P_PID, static_cast<id_t>(pid_), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         ended.si_pid == 0;
}

std::string InterpreterSession::Stop() {
  parent_ = {};
  int status = 0;
  if (pid_ <= 0 || waitpid(std::exchange(pid_, -1), &status, 0) < 0) return {};
  if (WIFSIGNALED(status)) return sigdescr_np(WTERMSIG(status));
  return "exit code " + std::to_string(WEXITSTATUS(status));
}

InterpreterSession::Outcome InterpreterSession::Run(const std::string& folder, int64_t seconds) {
  const std::string line = folder + "\n";
  const std::string done = folder + "\tdone\n";
  const Stopwatch stopwatch;
  send(socket_.descriptor(), line.data(), line.size(), MSG_NOSIGNAL);
  Outcome outcome;
  std::string buffer(size_t{1} << 16U, '\0');
  for (bool is_open = true; !outcome.failure;) {
    const bool has_text = WaitToRead(is_open ? socket_.descriptor() : -1, kMoment);
    const ssize_t size = has_text ? read(socket_.descriptor(), buffer.data(), buffer.size()) : 0;
    if (size > 0) outcome.printed.append(buffer, 0, static_cast<size_t>(size));
    is_open &= !has_text || size > 0;
    if (const size_t end = outcome.printed.rfind(done); end != std::string::npos) {
      outcome.printed.resize(end);
      break;
    }
    KeepEnds(outcome.printed);
    // A process that it started may keep the socket open.
    if (size <= 0 && !CanRun({.fingerprint = fingerprint_})) {
      outcome.failure = "the interpreter ended (" + Stop() + ")";
    } else if (seconds > 0 && stopwatch.Milliseconds() >= seconds * 1000) {
      Stop();
      outcome.failure =
          "it was stopped at its timeout of " + Counted(static_cast<uint64_t>(seconds), "second");
    }
  }
  return outcome;
}

}  // namespace weir::worker
