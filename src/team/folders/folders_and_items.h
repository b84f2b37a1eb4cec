#pragma once

#include <optional>
#include <string>
#include <vector>

#include "team/auth/authorized_session.h"
#include "team/schedules/schedules.h"

// Folders, who may use them, and what all items have in common.

namespace weir {

struct Listing {
  std::vector<Shown> items;
  size_t total = 0;
};

struct ShownFolder {
  std::string id;
  std::string parent;
  std::string name;
  std::string path;  // With its own name.
  Rights rights;
};

std::vector<ShownFolder> ListFolders(const Caller& caller);
Shown CreateFolder(const Caller& caller, const std::string& parent, const std::string& name,
                   const std::string& description);
Listing ListItems(const Caller& caller, const std::string& folder, size_t offset);
// With `only_cells`, those that the user could add to a flow group now.
Listing Search(const Caller& caller, const std::string& kind, const std::string& words,
               bool only_cells);

struct ItemChange {
  std::optional<std::string> name;
  std::optional<std::string> description;
  std::optional<std::string> folder;
};

Shown GetItem(const Caller& caller, const std::string& id);
Shown UpdateItem(const Caller& caller, const std::string& id, const ItemChange& change);
// What moving it, to any folder, would switch off.
SchedulesAtStake PreviewMove(const Caller& caller, const std::string& id);
void DeleteItem(const Caller& caller, const std::string& id);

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

}  // namespace weir
