#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "exec/worker_process.h"

namespace weir::exec {

// What SideJobs::Get throws in place of waiting. It is no std::exception, so that nothing on its
// way takes it for a failure.
struct NotReady {
  std::string key;
};

// The jobs that preparing a node needs: listings, downloads, copies to and from a cluster, and the
// values of variables. Each is done once. Outside a run, whoever asks waits for the answer. The
// scheduler must not, so there the job starts and the node is prepared again, from the beginning,
// once the answer is in. Whatever comes before a Get must therefore be safe to repeat.
class SideJobs {
 public:
  struct Answer {
    protocol::Job job;
    protocol::Reply::Body reply;
    std::vector<Row> rows;  // Of a query.

    const protocol::Failure* failure() const { return std::get_if<protocol::Failure>(&reply); }
  };

  explicit SideJobs(const WorkerSource& worker) : worker_(worker) {}

  // `make` is called only if no job has this key yet. The answer lasts as long as this object.
  const Answer& Get(const std::string& key, const std::function<protocol::Job()>& make);

  // These are the scheduler's.

  // While it does not, Get throws NotReady for an answer that is not there.
  void SetWaits(bool waits);
  bool IsIdle() const { return running_.empty(); }
  bool Owns(const protocol::Reply& reply) const { return running_.contains(reply.id); }
  // Takes a reply that it owns. After a job's last, returns the key for which to ask again.
  std::optional<std::string> Take(protocol::Reply reply);

 private:
  void StartQueued();

  const WorkerSource& worker_;
  bool waits_ = true;
  std::map<std::string, Answer> answers_;
  std::map<std::string, Answer> unanswered_;
  std::deque<std::string> queued_;
  std::map<uint64_t, std::string> running_;
  std::set<std::string> repeated_;
};

}  // namespace weir::exec
