#pragma once

#include <string>
#include <vector>

#include "team/auth/authorized_session.h"

// The shared connections that are granted to a hosted flow or extract.

namespace weir::team {

// Each with whether the user has Connect on it.
std::vector<std::pair<Item, bool>> ListFlowConnections(const Caller& caller, const std::string& id);
void SetFlowConnections(const Caller& caller, const std::string& id,
                        const std::vector<std::string>& connections);

// The files of the flows and extracts that a connection is granted to follow its new name. What
// they do stays the same, so this needs no right to them, and switches no schedule off.
void FollowRenamedConnection(const Caller& caller, const Item& connection, const std::string& was);

}  // namespace weir::team
