#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "worker/drivers/driver.h"

namespace weir::worker {

// A driver that works on a thread of its own. So rows are read while earlier ones are stored, and a
// server that never answers cannot hold a job past its time. Errors come without the password.
class DriverThread {
 public:
  enum class Use : uint8_t { kRead, kWrite, kEngine };

  // A `timeout_secs` of 0 is no limit. It applies to each call.
  DriverThread(Connection& connection, const sql::Endpoint& endpoint, Use use, int64_t timeout_secs,
               std::string snapshot = {});

  // For the calls that follow. The server's own limit stays the first.
  void SetTimeout(int64_t seconds) { timeout_secs_ = seconds; }

  // `work` may outlive a call that times out, so it must own what it uses.
  template <class Work>
  auto Ask(const Work& work) {
    auto answer = std::make_shared<std::invoke_result_t<Work, Driver&>>();
    Run([answer, work](Driver& driver) { *answer = work(driver); });
    return std::move(*answer);
  }

  // `take` is called on this thread, when the columns are known, until it returns false. Returns
  // the sink, for what it saw.
  using Taker = std::function<bool(const std::vector<SourceColumn>&, const Chunk&, size_t bytes)>;
  std::shared_ptr<const RowSink> Read(const std::string& query, const std::optional<Since>& since,
                                      int64_t max_rows, std::optional<uint64_t> wanted,
                                      const Taker& take);

  struct State;

 private:
  void Run(std::function<void(Driver&)> work, const RowSink::ChunkTaker& take = {});

  std::shared_ptr<State> state_;
  int64_t timeout_secs_;
};

// Asks every server to stop what it does for this process, and waits briefly for that to be sent.
void CancelAllQueries();

}  // namespace weir::worker
