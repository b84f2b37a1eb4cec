#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/run_services.h"
#include "plan/checked_flow.h"
#include "plan/recipe.h"

namespace weir {

// The step that comes once a node's inputs exist, and before it is reused or computed: it gets the
// variables that are computed from them, and its recipe is written.
class NodePreparer {
 public:
  NodePreparer(const CheckedFlow& checked, RunServices& services);

  // `inputs` has the results of its parents. Throws when a variable or a file cannot be had.
  Recipe Prepare(size_t node, const Results& inputs);

  const CheckedFlow& checked() const { return checked_; }
  // These are the checked flow's, but for the nodes that have been given computed variables.
  const std::vector<Node>& nodes() const { return copy_ ? copy_->nodes : checked_.flow().nodes; }
  const std::vector<SqlTraits>& traits() const { return copy_ ? copy_->traits : checked_.traits(); }
  const Variables& variables() const {
    return copy_ ? copy_->variables : checked_.flow().variables;
  }

 private:
  struct Copy {
    std::vector<Node> nodes;
    std::vector<SqlTraits> traits;
    Variables variables;
  };

  void ApplyComputedVariables(size_t node, const Results& inputs);
  std::string ReadVariable(const ComputedVariable& variable, const Output& output);

  const CheckedFlow& checked_;
  RunServices& services_;
  std::string engine_;
  std::string timezone_;
  std::optional<Copy> copy_;  // Only of a flow that has computed variables.
};

}  // namespace weir
