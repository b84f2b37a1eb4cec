#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/node_report.h"
#include "store/store.h"

namespace weir::store {

constexpr const char* kWithheld =
    "it is shown only to those who may read all that it was computed from";

enum class RunOutcome { kOk, kFailed, kInterrupted };

std::string_view NameOf(RunOutcome outcome);

struct RunNodeRecord {
  NodeReport report;
  std::string sql;
  std::string node;     // Empty when it was blocked with nothing to say.
  std::string sources;  // As those of a result.
};

struct RunRecord {
  int64_t id = 0;
  FlowId flow_id;
  int64_t started = 0;  // Milliseconds since 1970.
  int64_t milliseconds = 0;
  RunOutcome outcome = RunOutcome::kOk;
  std::string summary;
  std::vector<RunNodeRecord> nodes;      // Those that were not simply reused.
  std::vector<std::string> undelivered;  // With any, it is not ok.
  std::string sources;                   // Of all its nodes, and of where it delivers.
};

// Part of the caller's transaction. Returns the run's id.
int64_t AddRun(Store& store, const RunRecord& run);
// Part of the caller's transaction. Replaces all but its start.
void UpdateRun(Store& store, const RunRecord& run);
// `sources` are those that the cause tells of, besides the run's own.
void MarkRunFailed(Store& store, int64_t id, const std::string& cause,
                   const std::string& sources = {});

// Newest first, in every environment, without their nodes, and without one that is still at work.
std::vector<RunRecord> ListRuns(Store& store, const std::string& flow, int64_t limit);
std::optional<RunRecord> FindRun(Store& store, int64_t id);
// The last run that computed the node or failed at it, with only that node.
std::optional<RunRecord> FindLastAttempt(Store& store, const FlowId& flow_id,
                                         const std::string& node);
// Likewise, of the runs that computed it.
std::optional<RunRecord> FindLastSuccess(Store& store, const FlowId& flow_id,
                                         const std::string& node);
bool HasLaterRun(Store& store, const RunRecord& run);
// Leaves the last run of each flow and environment.
void ForgetRunsBefore(Store& store, int64_t time);

std::vector<std::string> ListEnvironments(Store& store, const std::string& flow);

}  // namespace weir::store
