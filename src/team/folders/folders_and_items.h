#pragma once

#include <optional>
#include <string>
#include <vector>

#include "team/auth/authorized_session.h"
#include "team/schedules/schedules.h"

// Folders, and what all items have in common.

namespace weir::team {

struct Listing {
  std::vector<ShownItem> items;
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
ShownItem CreateFolder(const Caller& caller, const std::string& parent, const std::string& name,
                       const std::string& description);
Listing ListItems(const Caller& caller, const std::string& folder, size_t offset);
// With `only_cells`, those that the user could add to a flow group now.
Listing Search(const Caller& caller, std::optional<ItemKind> kind, const std::string& words,
               bool only_cells);

struct ItemChange {
  std::optional<std::string> name;
  std::optional<std::string> description;
  std::optional<std::string> folder;
};

ShownItem GetItem(const Caller& caller, const std::string& id);
ShownItem UpdateItem(const Caller& caller, const std::string& id, const ItemChange& change);
// What moving it, to any folder, would switch off.
SchedulesAtStake PreviewMove(const Caller& caller, const std::string& id);
void DeleteItem(const Caller& caller, const std::string& id);

}  // namespace weir::team
