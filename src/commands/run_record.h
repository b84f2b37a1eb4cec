#pragma once

#include <vector>

#include "base/clock.h"
#include "commands/flow_session.h"
#include "exec/node_preparer.h"
#include "exec/run_report.h"
#include "store/history.h"

namespace weir::commands {

// Times a run from here on, and gives what history keeps of it.
class RunRecorder {
 public:
  int64_t Milliseconds() const { return stopwatch_.Milliseconds(); }
  // Without nodes or sources.
  store::RunRecord Record(const exec::RunReport& report, const store::FlowId& flow_id) const;
  // `nodes` has the index of each node of the report. Those that were simply reused are left out.
  store::RunRecord Record(const exec::RunReport& report, FlowSession& session,
                          const std::vector<size_t>& nodes) const;

 private:
  Stopwatch stopwatch_;
  int64_t started_ = UnixMilliseconds();
};

}  // namespace weir::commands
