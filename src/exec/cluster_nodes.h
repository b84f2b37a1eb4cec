#pragma once

#include <optional>
#include <string>

#include "exec/open_flow.h"

// Nodes that run in a cluster, and the names that a flow publishes there.

namespace weir {

// It first copies the inputs that are elsewhere. With `may_keep_tables`, an output whose rows turn
// out to be those of the last run keeps the table of that run.
ClusterNodeJob ClusterJobOf(OpenFlow& open, const Results& results, size_t node,
                            const std::string& recipe, bool may_keep_tables);
// What the job's task at `position` has stored.
Output ClusterOutput(OpenFlow& open, size_t node, size_t position, const ClusterTask& task,
                     const TaskResult& stored);
// A query that gives an output from the first `rows` of each input, and stores nothing.
std::string PreviewSql(OpenFlow& open, const Results& results, const OutputRef& output,
                       std::optional<uint64_t> rows);

// Refuses the run if a published name is taken by what Weir did not publish in this environment.
void CheckPublishedViews(OpenFlow& open);
// False when each name has these rows already.
bool PublishViews(OpenFlow& open, const Results& results);

}  // namespace weir
