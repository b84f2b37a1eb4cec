#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exec/deliver/staged_exports.h"
#include "exec/node_preparer.h"
#include "exec/run_services.h"
#include "store/node_report.h"

namespace weir::exec {

struct Generation;

// A prepared node, and all that there is to compute it with.
struct NodeWork {
  RunServices& services;
  const NodePreparer& preparer;
  size_t index;
  const store::Results& results;  // Of its ancestors. If it has one itself, that is fused.
  bool is_forced = false;
  Generation* generation = nullptr;                      // In a refresh.
  std::span<const std::optional<StagedExport>> exports;  // In a run, by node.

  const graph::Node& node() const { return preparer.nodes()[index]; }
  const plan::SqlTraits& traits() const { return preparer.traits()[index]; }
  const std::optional<store::Result>& last() const { return services.last()[index]; }
};

// One try at a node: its loads and then its own job, and what is needed to understand the replies.
struct Attempt {
  size_t node = 0;
  plan::Recipe recipe;
  std::vector<protocol::LoadJob> loads;
  std::vector<size_t> reads;  // For each load, which of the node's database reads it is.
  std::vector<protocol::Transferred> loaded;  // For the loads that are done.
  std::optional<protocol::Job> job;           // Nothing when the loads are all that it does.
  std::vector<Message> notes;       // On the rows that crossed to or from a cluster for it.
  std::vector<Message> load_notes;  // For when the loads are done.
  size_t first_query = 0;           // The query behind the job's first task.
  std::vector<size_t> inlined;      // The fused ancestors whose SQL is in the job.
  // The files that the job reads, each with the identity that it had before.
  std::vector<std::pair<plan::FileRead, std::string>> files;
  std::optional<StagedFile> staged_file;  // Of its export.
  Effort effort;                          // If it is known before the job runs.
  bool alone = false;                     // Nothing else may run beside it.
  // A node with periods has an attempt at the output of each, and a last one for its checks.
  std::optional<graph::Period> period;
  bool is_last_of_periods = false;
  std::string batch_origin;  // Of a node that appends.

  bool IsLoading() const { return loaded.size() < loads.size(); }
  protocol::Job NextJob() const {
    return IsLoading() ? protocol::Job(loads[loaded.size()]) : job.value();
  }
  // Null unless its own job is for DuckDB or an interpreter on this machine.
  protocol::NodeJob* local_job() { return job ? std::get_if<protocol::NodeJob>(&*job) : nullptr; }
  // For a preview or a unit test, which change what it reads. Throws for any other job.
  protocol::NodeJob& RequireLocalJob();
};

// Has the node's kind plan the jobs. That of a `fused` node only runs its checks.
Attempt PlanAttempt(const NodeWork& work, plan::Recipe recipe, bool fused = false);
// The same for one that says already what it is for.
Attempt PlanAttempt(const NodeWork& work, Attempt attempt);

// The first query that could not be run, as opposed to a check that found something.
const protocol::Failure* FindFailure(const protocol::Reply& reply);

// The node's tests, messages and errors, given the last reply that it gets. Its status is kFailed
// or kRan.
store::NodeReport ReadReply(const NodeWork& work, const Attempt& attempt,
                            const protocol::Reply& reply);

}  // namespace weir::exec
