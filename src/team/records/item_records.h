#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/sqlite.h"
#include "team/records/item_kinds.h"

namespace weir::team {

constexpr const char* kTopFolder = "root";

// A folder, or anything in one. Its name is unique among those of its kind there, in any case.
struct Item {
  std::string id;
  ItemKind kind = ItemKind::kFolder;
  std::string folder;
  std::string name;
  std::string description;
  int64_t updated = 0;
  std::string updated_by;

  // The folder whose grants apply to it.
  const std::string& scope() const { return kind == ItemKind::kFolder ? id : folder; }
};

// Without the spaces around it. Refuses one that is empty, long, or not one line of UTF-8.
std::string CheckedName(std::string_view name);

// In lower case, in every script.
std::string Folded(const std::string& text);

std::optional<Item> FindItem(SqliteDatabase& records, const std::string& id);
std::optional<Item> FindItem(SqliteDatabase& records, const std::string& folder, ItemKind kind,
                             const std::string& name);
// In every folder.
std::vector<Item> ItemsNamed(SqliteDatabase& records, ItemKind kind, const std::string& name);
// Folders first, and then by name.
std::vector<Item> ItemsIn(SqliteDatabase& records, const std::string& folder);
// By name: those of a kind, or of all, with each word in their name or description, in any case.
// `take` is told whether the name alone has them.
void SearchItems(SqliteDatabase& records, std::optional<ItemKind> kind, const std::string& words,
                 const std::function<void(Item, bool is_in_name)>& take);
std::vector<std::pair<std::string, int64_t>> CountItems(SqliteDatabase& records);

// Adds or changes it. Throws a conflict when its name is taken.
void PutItem(SqliteDatabase& records, const Item& item);
void RemoveItem(SqliteDatabase& records, const std::string& id);

// What an item cannot do without, and so keeps from being deleted. Empty ids are skipped. The
// connections that a flow uses are those that are granted to it.
void SetUses(SqliteDatabase& records, const std::string& item,
             const std::vector<std::string>& used);
std::vector<Item> UsedBy(SqliteDatabase& records, const std::string& item);
std::vector<Item> UsersOf(SqliteDatabase& records, const std::string& used);

// The JSON of a view, a flow group's plan or a datasource's contract, or the sealed JSON of a
// connection. Empty when there is none.
std::string DefinitionOf(SqliteDatabase& records, const std::string& item);
void SetDefinition(SqliteDatabase& records, const std::string& item, const std::string& text);

}  // namespace weir::team
