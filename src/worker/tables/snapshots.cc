#include "worker/tables/snapshots.h"

#include <map>

#include "base/hex.h"

namespace weir::worker {

struct SnapshotSession::Shared {
  std::mutex mutex;
  std::shared_ptr<DriverThread> holder;
  std::string joined_by;  // Empty where other sessions cannot join.
  std::string moment;
};

namespace {

std::mutex all_mutex;
std::map<std::string, std::shared_ptr<SnapshotSession::Shared>> all_snapshots;

std::shared_ptr<SnapshotSession::Shared> Find(const std::string& name) {
  const std::lock_guard lock(all_mutex);
  std::shared_ptr<SnapshotSession::Shared>& shared = all_snapshots[name];
  if (!shared) shared = std::make_shared<SnapshotSession::Shared>();
  return shared;
}

bool StillHolds(DriverThread& driver_thread) try {
  return driver_thread.Ask([](Driver& driver) { return driver.HoldsSnapshot(); });
} catch (const JobError&) {
  return false;  // It was abandoned after a timeout.
}

}  // namespace

SnapshotSession::SnapshotSession(Connection& connection, const protocol::LoadJob& job) {
  const auto new_thread = [&](int64_t timeout_secs, const std::string& snapshot) {
    return std::make_shared<DriverThread>(connection, job.endpoint, DriverThread::Use::kRead,
                                          timeout_secs, snapshot);
  };
  if (job.snapshot.name.empty()) {
    driver_thread_ = new_thread(job.timeout_secs, "");
    return;
  }
  shared_ = Find(job.snapshot.name);
  // One that only waits must not lift the limit on the memory of those that stream.
  connection.engine().governor().Forget(&connection);
  lock_ = std::unique_lock(shared_->mutex);
  connection.engine().governor().AllowAnyQuery(&connection);
  if (!shared_->holder || !StillHolds(*shared_->holder)) {
    std::shared_ptr<DriverThread> holder = new_thread(job.snapshot.timeout_secs, "");
    shared_->joined_by = holder->Ask([](Driver& driver) { return driver.HoldSnapshot(); });
    shared_->holder = std::move(holder);
    shared_->moment = RandomHex(16);
  }
  moment_ = shared_->moment;
  if (shared_->joined_by.empty()) {
    driver_thread_ = shared_->holder;
    driver_thread_->SetTimeout(job.timeout_secs);
  } else {
    driver_thread_ = new_thread(job.timeout_secs, shared_->joined_by);
    lock_.unlock();
  }
}

void EndSnapshot(const std::string& name) {
  const std::lock_guard lock(all_mutex);
  all_snapshots.erase(name);
}

}  // namespace weir::worker
