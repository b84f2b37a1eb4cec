#pragma once

#include <string>

#include "commands/diff.h"

namespace weir::commands {

// For a pull request: a table of what differs from `against`, and the first rows of each output.
std::string ToMarkdown(const FlowDiff& diff, const std::string& against);

}  // namespace weir::commands
