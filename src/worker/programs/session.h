#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <thread>

#include "base/files.h"
#include "protocol/jobs.h"

namespace weir::worker {

// An interpreter that runs one of `runners/`, and so one node after another.
//
// It is sent the name of a folder, as a line. There `code` is the node's text, and `request` has
// lines of fields apart by tabs: `file NAME PATH`, and any of `table SLOT FILE`, `params FILE` and
// `output NAME`. It writes `output-0` and so on, or else `error`: a line's number, a line break and
// a message. It may add `notes` and `figure-*.png`. Then it prints the folder, a tab and `done`;
// all that it printed before is the node's.
class InterpreterSession {
 public:
  // `home` is a folder that it may write in.
  InterpreterSession(const protocol::Interpreter& interpreter, const protocol::Program& first,
                     const std::string& home);
  InterpreterSession(const InterpreterSession&) = delete;
  InterpreterSession& operator=(const InterpreterSession&) = delete;
  ~InterpreterSession() { Stop(); }

  struct Outcome {
    std::string printed;                 // Its start and its end, if it is long.
    std::optional<std::string> failure;  // Of the process, which is then gone.
  };

  // 0 seconds is no limit.
  Outcome Run(const std::string& folder, int64_t seconds);

  bool CanRun(const protocol::Interpreter& interpreter) const;

 private:
  // Says how it ended.
  std::string Stop();

  std::string fingerprint_;
  File socket_;
  pid_t pid_ = -1;
  // The process is killed when the thread that started it ends, since a confined worker may send
  // no signal.
  std::jthread parent_;
};

}  // namespace weir::worker
