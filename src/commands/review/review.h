#pragma once

#include <string>

#include "commands/diff.h"
#include "exec/progress.h"

// How the rows that a flow would give now differ from those of a Git commit, or of a published
// file. It computes what it needs of either, and changes nothing.

namespace weir::commands {

// Whether `against` is `git:REF` or a file, and not an environment.
bool IsReview(const std::string& against);

// The error has the code kNotFound when either side lacks the output.
DataDiff ReviewOutput(FlowSession& session, const DiffRequest& request, exec::Progress& progress);
// Of every output, each by the column that its rules say is unique, if there is one.
FlowDiff ReviewFlow(FlowSession& session, const DiffRequest& request, exec::Progress& progress);

}  // namespace weir::commands
