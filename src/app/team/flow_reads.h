#pragma once

#include <functional>

#include "app/team/desk.h"

namespace weir {

// Calls `read`, and notes in the audit log that the user has looked at a flow's or an extract's
// data, or was refused. Paging and polling would fill the log, so the same look is noted once in
// ten minutes.
void AuditFlowRead(const Caller& caller, const std::string& flow, Details details,
                   const std::function<void()>& read);

}  // namespace weir
