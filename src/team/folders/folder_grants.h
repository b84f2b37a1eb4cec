#pragma once

#include <optional>
#include <string>
#include <vector>

#include "team/auth/authorized_session.h"

// Who may use a folder.

namespace weir::team {

struct Subject {
  std::string id;
  bool is_group = false;
  std::string name;
  std::string display_name;
};

struct ShownGrant {
  Subject subject;
  Rights rights;
  std::optional<std::string> inherited_from;
};

std::vector<Subject> ListPeople(const Caller& caller);
std::vector<ShownGrant> ListGrants(const Caller& caller, const std::string& folder);
// Returns the grants, which the user may no longer list.
std::vector<ShownGrant> SetGrant(const Caller& caller, const std::string& folder,
                                 const Grant& grant);

}  // namespace weir::team
