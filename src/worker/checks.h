#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/jobs.h"

// What a node's tests and messages mean, wherever they run.

namespace weir::worker {

constexpr size_t kSampleRows = 5;

// Gathers the rows of a message query. It throws JobError for a query that is none.
class MessageLog {
 public:
  explicit MessageLog(const std::vector<std::string>& columns);

  void Add(std::optional<std::string> level, std::optional<std::string> text);
  protocol::TaskResult Finish() &&;

 private:
  protocol::TaskResult result_;
  bool has_error_ = false;
};

bool Passed(const protocol::TaskResult& result, protocol::Task::Kind kind, bool blocking);

}  // namespace weir::worker
