#pragma once

#include <optional>
#include <string>
#include <vector>

#include "team/caller.h"
#include "team/records/audit_log.h"

// For administrators alone.

namespace weir::team {

struct UserChange {
  std::optional<std::string> display_name;
  std::optional<std::string> password;
  std::optional<bool> is_admin;
  std::optional<bool> disabled;
};

std::vector<User> ListUsers(const Caller& caller);
User CreateUser(const Caller& caller, const std::string& name, const UserChange& change);
User UpdateUser(const Caller& caller, const std::string& id, const UserChange& change);

std::vector<Group> ListGroups(const Caller& caller);
// A new one has no id.
Group SaveGroup(const Caller& caller, Group group);
void DeleteGroup(const Caller& caller, const std::string& id);

std::vector<AuditEvent> ReadAuditLog(const Caller& caller, const AuditFilter& filter);

struct TeamStatus {
  std::vector<std::pair<std::string, FairQueue::Depth>> queues;
  std::vector<std::pair<std::string, int64_t>> items;  // By kind.
  std::vector<std::pair<std::string, int64_t>> runs;   // By status.
};

TeamStatus StatusOf(const Caller& caller);

// For whoever can run the program on the data folder: gives `admin` a new password and enables it.
void ResetAdmin(Team& team, const std::string& password);

}  // namespace weir::team
