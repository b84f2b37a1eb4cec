#pragma once

#include <string>

#include "graph/flow.h"

namespace weir::editor {

// Rewrites each reference to a connection in the files of a flow or an extract, and no other byte:
// a node's parameter or its default, the variables that those read, `engine`, `publish`, and a
// query's `source`. A file that does not parse is left alone, and so is a place where the new name
// would mean something else: a variable, or the engine `local`. It uses only `options.path`.
void RenameConnection(const graph::FlowOptions& options, const std::string& from,
                      const std::string& to);

}  // namespace weir::editor
