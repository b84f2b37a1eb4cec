#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/run_services.h"
#include "plan/checked_flow.h"
#include "plan/recipe.h"
#include "plan/run_plan.h"

namespace weir::exec {

// The step that comes once a node's inputs exist, and before it is reused or computed: it gets the
// variables that are computed from them, and its recipe is written.
class NodePreparer {
 public:
  NodePreparer(const plan::CheckedFlow& checked, RunServices& services);

  // `inputs` has the results of its parents. Throws when a variable or a file cannot be had.
  plan::Recipe Prepare(size_t node, const store::Results& inputs);

  // Compiles a prepared node for one of its periods, until the next call. The recipe has only what
  // that adds: the files that these of its queries read.
  enum class Queries { kOutput, kChecks };
  plan::Recipe PreparePeriod(size_t node, const graph::Period& period, Queries queries);

  // For a run: has a database apply the filters of a table's readers, where nothing else needs that
  // table. Until then a node is prepared as it was for its last result.
  void SendFilters(const plan::RunPlan& plan) { plan_ = &plan; }
  sql::RowFilter SentFilter(size_t node) const;

  const plan::CheckedFlow& checked() const { return checked_; }
  // These are the checked flow's, but for the nodes that have been given computed variables
  // or a period.
  const std::vector<graph::Node>& nodes() const {
    return copy_ ? copy_->nodes : checked_.flow().nodes;
  }
  const std::vector<plan::SqlTraits>& traits() const {
    return copy_ ? copy_->traits : checked_.traits();
  }
  const lang::Variables& variables() const {
    return copy_ ? copy_->variables : checked_.flow().variables;
  }

 private:
  struct Copy {
    std::vector<graph::Node> nodes;
    std::vector<plan::SqlTraits> traits;
    lang::Variables variables;
  };

  void ApplyComputedVariables(size_t node, const store::Results& inputs);
  void Recompile(size_t node, store::Store* cache);
  std::string ReadVariable(const graph::ComputedVariable& variable, const store::Output& output);

  const plan::CheckedFlow& checked_;
  RunServices& services_;
  const plan::RunPlan* plan_ = nullptr;
  std::string engine_;
  std::string timezone_;
  std::optional<Copy> copy_;  // Only of a flow that has computed variables or periods.
};

}  // namespace weir::exec
