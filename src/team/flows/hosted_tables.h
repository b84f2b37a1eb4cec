#pragma once

#include <string>

#include "editor/table_changes.h"
#include "team/caller.h"

namespace weir::team {

// Needs Edit, and is noted in the audit log. Throws a conflict while the flow has a run.
void ChangeHostedTable(const Caller& caller, const std::string& id, const std::string& environment,
                       const editor::TableChange& change);

}  // namespace weir::team
