#pragma once

#include <functional>

#include "team/auth/authorized_session.h"

namespace weir::team {

// Calls `read`, and notes in the audit log that the user has looked at the data of a datasource, a
// flow or an extract, or was refused. Paging and polling would fill the log, so the same look is
// noted once in ten minutes.
void AuditRead(const Caller& caller, const Item& item, Details details,
               const std::function<void()>& read);

}  // namespace weir::team
