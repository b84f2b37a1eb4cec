#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "protocol/jobs.h"
#include "worker/tables/driver_thread.h"

namespace weir::worker {

// A load's way to its database, at the moment of its snapshot if it names one. Where only one
// session can see that moment, loads take turns in it, and the constructor waits.
class SnapshotSession {
 public:
  SnapshotSession(Connection& connection, const protocol::LoadJob& job);

  DriverThread& driver_thread() { return *driver_thread_; }
  // A snapshot that was lost is taken anew, and then has another moment.
  const std::string& moment() const { return moment_; }

  struct Shared;

 private:
  std::shared_ptr<Shared> shared_;
  std::unique_lock<std::mutex> lock_;
  std::shared_ptr<DriverThread> driver_thread_;
  std::string moment_;
};

void EndSnapshot(const std::string& name);

}  // namespace weir::worker
