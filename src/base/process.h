#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <vector>

#include "base/files.h"

namespace weir {

// The descriptor on which a child finds its end of the socket.
constexpr int kParentSocket = 3;

// A program that talks to this one over a socket pair. It is in a process group of its own, so
// Ctrl+C reaches only its parent, and it is killed with this object or with the parent.
class ChildProcess {
 public:
  // Without the environment, it also goes without standard input, output and error. kProxies adds
  // only the variables that name proxies, which may hold a password.
  enum class Inherits { kEnvironment, kProxies, kNothing };

  // `variables` are NAME=VALUE, and beat those that it inherits.
  ChildProcess(const std::string& program, Inherits inherits,
               std::vector<std::string> variables = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { Stop(); }

  const File& socket() const { return socket_; }

  // Tells the child that nothing more will come, and gives it this long to end by itself.
  void Dismiss(std::chrono::milliseconds grace) const;
  // Kills the child if it still runs, and says how it ended.
  std::string Stop();

 private:
  pid_t pid_ = -1;
  File socket_;
};

struct ProgramOutput {
  bool succeeded = false;
  std::string out;
  std::string err;
};

// Runs a program from the PATH to its end, without a shell or any input.
ProgramOutput RunProgram(const std::vector<std::string>& arguments);

// The folder that holds the running program.
std::string ProgramFolder();

// Whether the kernel has Landlock, with ABI 2 or later.
bool HasLandlock();

}  // namespace weir
