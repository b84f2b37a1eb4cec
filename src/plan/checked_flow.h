#pragma once

#include <vector>

#include "graph/faults.h"
#include "graph/flow.h"
#include "plan/guard.h"

namespace weir::plan {

// Reports the macros that DuckDB cannot create.
using MacroCheck = std::function<void(Problems&)>;

// A loaded flow that has been through the guard, with all that is wrong with it. It does not
// change.
class CheckedFlow {
 public:
  // `problems` are those of loading it.
  CheckedFlow(const graph::Flow& flow, Problems problems, const FactsLookup& lookup,
              const MacroCheck& check_macros);

  // Throws every problem, if any is an error.
  void RequireValid() const;
  // Throws only the errors that keep these nodes from running.
  void RequireUsable(const std::vector<bool>& nodes) const;

  const graph::Flow& flow() const { return flow_; }
  const Problems& problems() const { return problems_; }
  const graph::Faults& faults() const { return faults_; }
  // By node index.
  const std::vector<SqlTraits>& traits() const { return traits_; }

 private:
  const graph::Flow& flow_;
  Problems problems_;
  std::vector<SqlTraits> traits_;
  graph::Faults faults_{flow_, problems_};
};

}  // namespace weir::plan
