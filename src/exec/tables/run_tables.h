#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <optional>

#include "base/clock.h"
#include "plan/run_plan.h"
#include "store/tables/accumulated_tables.h"

namespace weir::exec {

// The flow's accumulated tables for the length of one command: what each is, what the run has been
// asked to do with it, and what it would become.
class RunTables {
 public:
  struct Next {
    store::TableState state;
    TableChanges changes;
    bool is_backfill = false;
  };

  RunTables(const graph::Flow& flow, store::Store& store);

  store::AccumulatedTables& stored() { return stored_; }
  int64_t started() const { return started_; }  // Milliseconds since 1970.

  // Makes the last result of each table's node say what its table does, whatever the cache says.
  void ShowIn(store::Results& last, bool hides_unreadable);
  bool IsWithheld(size_t node) const { return withheld_.contains(node); }
  // A warning for each table that no node fills any longer.
  std::vector<Diagnostic> WarnOfOrphans();

  void Follow(const plan::RunPlan& plan) { plan_ = &plan; }
  bool IsRebuilt(size_t node) const { return plan_ != nullptr && plan_->rebuilt[node]; }
  bool AcceptsDrift() const { return plan_ != nullptr && plan_->accept_drift; }
  std::optional<graph::Period> backfill() const;
  // The node was valid as a forced run began, so its batch is not a new one.
  void NoteValid(size_t node) { were_valid_.insert(node); }
  bool WasValid(size_t node) const { return were_valid_.contains(node); }

  // Whoever may not read a table may neither add to it nor replace it.
  void RequireReadable(size_t node);
  // The state that the node's batch goes into. Null for none, and for one that is rebuilt. Throws
  // if the user may not read it.
  const store::TableState* Before(size_t node);
  // Of that state. One that was deleted hides the table, until a run accepts that it is gone.
  graph::SourceSet SourcesOf(size_t node);
  // Whether the node has filled a table that is no longer there.
  bool IsLost(size_t node) const { return lost_.contains(node) && !IsRebuilt(node); }
  // Throws unless the node, as it is now, may go on from what it has.
  void RequireContinuable(size_t node);

  void Propose(size_t node, Next next) { next_[node] = std::move(next); }
  bool HasProposal(size_t node) const { return next_.contains(node); }
  // For the commit: takes the proposals of the nodes that still have a result.
  store::AccumulatedTables* Accept(const store::Results& results);

 private:
  const graph::Flow& flow_;
  store::Store& store_;
  store::AccumulatedTables stored_;
  int64_t started_ = UnixMilliseconds();
  const plan::RunPlan* plan_ = nullptr;
  std::set<size_t> withheld_;
  std::set<size_t> lost_;
  std::set<size_t> were_valid_;
  std::map<size_t, Next> next_;
};

struct Orphan {
  std::string flow;
  std::string node;

  // As commands take it in `in`: NODE, or FLOW:NODE for that of a flow whose file is gone.
  std::string NameIn(const graph::Flow& in) const;
};

// In the flow's environment. A flow that has errors may only seem to lack a node.
std::vector<Orphan> ListOrphans(const graph::Flow& flow, store::Store& store);

// Whether the result is that of a node with a table.
bool IsOfTable(const store::Result& result);

// What stands for a node whose table is in this state.
store::Result ResultOfState(const store::TableState& state, const graph::Node& node);

}  // namespace weir::exec
