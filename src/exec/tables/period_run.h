#pragma once

#include <optional>
#include <vector>

#include <map>

#include "exec/attempt.h"
#include "exec/progress.h"
#include "exec/tables/due_periods.h"

namespace weir::exec {

// The attempts of a node with periods: one for each period that is due, and a last one that puts
// their rows into the table and tests it. Until then each finished period is a kept part of the
// node, so a run that is stopped leaves the table as it was, and the next one goes on from there.
class PeriodRun {
 public:
  PeriodRun(const NodeWork& work, NodePreparer& preparer, plan::Recipe recipe, Progress& progress);

  // The next attempt that may start now. It may be cut short and called again; see SideJobs.
  std::optional<Attempt> NextAttempt();
  // Of a period's attempt, with its last reply.
  void Take(const Attempt& attempt, const protocol::Reply& reply, store::NodeReport report);
  // The node's report, once a period has failed and no other is at work.
  std::optional<store::NodeReport> TakeFailure();

  // Of the last attempt: adds what the periods had to say.
  void AddTo(store::NodeReport& report);
  void AddTo(RunTables::Next& next, std::vector<std::string> parts_in_use);
  // At the end of the run. Periods that the table has taken, or that its checks have refused, are
  // not kept for another. A backfill stays due until the table has taken it.
  void Close(bool is_interrupted);

 private:
  const graph::Calendar& calendar() const;
  std::string KeyOf(const DuePeriods::Due& due) const;
  Attempt PlanPeriod(const graph::Period& period);
  Attempt PlanLast();
  void Splice(protocol::Accumulation& job);
  void RefuseEmptied(const std::vector<store::HeldPeriod>& replaced);
  void Fail(const graph::Period& period, std::vector<Diagnostic> errors);

  const NodeWork work_;
  NodePreparer& preparer_;
  const plan::Recipe recipe_;
  Progress& progress_;
  NodeParts& parts_;
  DuePeriods periods_;
  std::map<graph::Period, store::KeptPart>
      rows_;  // Of the periods that are done; the note is their schema.
  Stopwatch stopwatch_;
  size_t resumed_ = 0;
  size_t next_ = 0;
  size_t at_work_ = 0;
  bool has_planned_last_ = false;
  bool has_ended_ = false;  // Its periods have been judged, for better or worse.
  store::NodeReport report_;
  std::vector<store::HeldPeriod> held_;  // Those that the table would have.
  std::vector<std::string> parts_in_use_;
  std::vector<std::string> backfills_;  // The keys of the parts that remember them.
};

}  // namespace weir::exec
