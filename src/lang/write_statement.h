#pragma once

#include "lang/render.h"

namespace weir::lang {

// Compiles a COPY or an INSERT into the node's last query and its export.
void CompileWrite(const Block& block, const Scope& scope, CompiledNode& node, Problems& problems);

// An export to a table as its INSERT, up to the query.
std::string InsertHead(const Export& exported);

// Whether the block is an INSERT into a table of this connection parameter.
bool InsertsInto(const Block& block, const std::string& parameter);

}  // namespace weir::lang
