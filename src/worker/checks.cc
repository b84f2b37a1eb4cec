#include "worker/checks.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "worker/duck/connection.h"

namespace weir::worker {
namespace {

constexpr size_t kMostMessages = 100;

bool IsError(const Message& message) {
  return message.level == MessageLevel::kError;
}

}  // namespace

MessageLog::MessageLog(const std::vector<std::string>& columns) {
  for (const char* wanted : {"level", "message"}) {
    if (std::ranges::none_of(columns,
                             [&](const std::string& name) { return SameWord(name, wanted); }))
      throw JobError("a message query returns the columns level and message");
  }
}

void MessageLog::Add(std::optional<std::string> level, std::optional<std::string> text) {
  const std::string name = Lower(std::move(level).value_or("NULL"));
  const std::optional<MessageLevel> known = FindNamed<MessageLevel>(kMessageLevels, name);
  if (!known || *known > MessageLevel::kError)
    throw JobError(fmt::format("a message's level is info, warning or error, not '{}'", name));
  Message message{*known, std::move(text).value_or("")};
  // The first error is kept however late it comes.
  const bool first_error = IsError(message) && !std::exchange(has_error_, true);
  if (++result_.rows <= kMostMessages || first_error)
    result_.messages.push_back(std::move(message));
}

protocol::TaskResult MessageLog::Finish() && {
  if (const uint64_t hidden = result_.rows - result_.messages.size()) {
    result_.messages.push_back(
        {MessageLevel::kInfo, Counted(hidden, "more message") + " not shown"});
  }
  return std::move(result_);
}

bool Passed(const protocol::TaskResult& result, protocol::Task::Kind kind, bool blocking) {
  const bool test_failed = kind == protocol::Task::Kind::kTest && blocking && result.rows > 0;
  return !result.failure && !test_failed && std::ranges::none_of(result.messages, IsError);
}

}  // namespace weir::worker
