#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/open_flow.h"
#include "exec/run_report.h"
#include "store/commit.h"

namespace weir {

// One try at a node: its loads and then its own job, and what is needed to understand the replies.
struct Attempt {
  size_t node = 0;
  std::string recipe;
  std::vector<LoadJob> loads;
  std::vector<Transferred> loaded;  // For the loads that are done.
  NodeJob job;
  std::optional<ClusterNodeJob> in_cluster;  // Takes the place of the job.
  std::vector<Message> notes;   // On the rows that crossed to or from a cluster for it.
  size_t first_query = 0;       // The query behind the job's first task.
  std::vector<size_t> inlined;  // The fused ancestors whose SQL is in the job.
  // The files that the job reads, each with the identity that it had before.
  std::vector<std::pair<FileRead, std::string>> files;
  std::optional<StagedFile> staged_file;
  bool alone = false;  // Nothing else may run beside it.

  bool IsLoading() const { return loaded.size() < loads.size(); }
  Job NextJob() const {
    if (in_cluster) return *in_cluster;
    return IsLoading() ? Job(loads[loaded.size()]) : Job(job);
  }
};

// The job of a fused node only runs its checks.
Attempt PrepareAttempt(OpenFlow& open, const Results& results, size_t node, bool fused,
                       std::string recipe, bool force = false);

// Lets a partitioned node copy the parts of its last result whose rows are the same.
void ReuseParts(OpenFlow& open, Attempt& attempt);

// The first query that could not be run, as opposed to a check that found something.
const Failure* FindFailure(const Reply& reply);

// The node's tests, messages and errors, given the last reply that it gets. Its status is kFailed
// or kRan.
NodeReport ReadReply(OpenFlow& open, const Attempt& attempt, const Reply& reply);

}  // namespace weir
