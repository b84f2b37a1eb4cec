#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "commands/flow_session.h"

namespace weir::commands {

// The last result of each node and the one before it. A fused one has no rows of its own, but can
// be computed again while its code and its inputs' results are the ones that it had.
class KeptResults {
 public:
  explicit KeptResults(FlowSession& session);

  // Null when there is none.
  const store::Result* Last(size_t node) const;
  const store::Result* Previous(size_t node) const;

  // The relations of a job, the last of which has the output's rows. None when they are lost.
  std::vector<protocol::Relation> RowsOf(size_t node, const store::Result& result, size_t output);

 private:
  bool Restore(size_t node, const store::Result& result, store::Results& restored);

  FlowSession& session_;
  std::unordered_map<std::string, store::Result> previous_;
};

}  // namespace weir::commands
