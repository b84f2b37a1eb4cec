#pragma once

#include <map>
#include <string>

#include "http/call.h"
#include "team/caller.h"

namespace weir::http {

// An operation that calls a use case of src/team, which checks the caller's rights.
struct TeamOperation {
  Answer (*serve)(const team::Caller&, const Call&);
  bool needs_disk_room = false;
  // The id of its route's `x-record`, where that is not the parameter `id`.
  std::string (*find_record)(SqliteDatabase&, const Call&) = nullptr;
};

using TeamOperations = std::map<std::string, TeamOperation>;

TeamOperations AccountOperations();
TeamOperations ContractOperations();
TeamOperations DatasourceOperations();
TeamOperations ExploreOperations();
TeamOperations ExtractOperations();
TeamOperations FlowGroupOperations();
TeamOperations ItemRunOperations();
TeamOperations LineageOperations();
TeamOperations ScheduleOperations();
TeamOperations ScriptOperations();

// Adds all of those, each with what its registration and its route ask for.
void AddTeamOperations(team::Team& team, Operations& operations);

// For a call that was admitted with a session or a token.
team::Caller CallerOf(team::Team& team, const Call& call);

}  // namespace weir::http
