#include "worker/duck/attachment.h"

#include <fmt/core.h>

#include <atomic>

#include "lang/literal.h"

namespace weir::worker {

Attachment::Attachment(Connection& connection, const std::string& path, const std::string& options)
    : connection_(connection) {
  static std::atomic<int> attached = 0;
  name_ = fmt::format("file_{}", ++attached);
  connection.Execute(
      fmt::format("ATTACH {} AS {} (TYPE duckdb, {})", lang::QuoteText(path), name_, options));
}

Attachment::~Attachment() {
  try {
    connection_.Execute("USE memory; DETACH " + name_);
  } catch (const JobError&) {
    // A writer has made its own checkpoint, and saw its errors there.
  }
}

}  // namespace weir::worker
