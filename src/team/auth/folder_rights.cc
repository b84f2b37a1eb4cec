#include "team/auth/folder_rights.h"

#include <algorithm>
#include <array>

#include "base/diagnostic.h"
#include "base/enum_names.h"

namespace weir::team {
namespace {

constexpr std::array<std::string_view, 5> kLevels = {"none", "view", "run", "edit", "manage"};

Grant ReadGrant(const Cursor& row) {
  return {row.Text(0), {static_cast<Level>(row.Integer(1)), row.Integer(2) != 0}};
}

Rights Both(const Rights& a, const Rights& b) {
  return {std::max(a.level, b.level), a.connect || b.connect};
}

}  // namespace

std::string_view NameOf(Level level) {
  return NameIn(kLevels, level);
}

Level LevelNamed(std::string_view name) {
  const std::optional<Level> level = FindNamed<Level>(kLevels, name);
  if (!level) throw Error::Refused("a level is none, view, run, edit or manage");
  return *level;
}

std::vector<Grant> GrantsOn(SqliteDatabase& records, const std::string& folder) {
  return records.Query("SELECT subject, level, connect FROM grants WHERE folder = ?", folder)
      .All(ReadGrant);
}

void PutGrant(SqliteDatabase& records, const std::string& folder, const Grant& grant) {
  records.Run("DELETE FROM grants WHERE subject = ? AND folder = ?", grant.subject, folder);
  if (grant.rights.level == Level::kNone && !grant.rights.connect) return;
  records.Run("INSERT INTO grants VALUES (?, ?, ?, ?)", grant.subject, folder,
              static_cast<int64_t>(grant.rights.level), grant.rights.connect);
}

FolderRights::FolderRights(SqliteDatabase& records, const User& user)
    : user_(user.id), is_admin_(user.is_admin) {
  // One statement, so that the folders and the grants are of one moment.
  Cursor row = records.Query(
      "SELECT id, level, connect, i.folder, name FROM items i LEFT JOIN ("
      "SELECT folder, max(level) AS level, max(connect) AS connect FROM grants WHERE subject IN "
      "(SELECT ?1 UNION SELECT 'everyone' UNION SELECT group_id FROM members WHERE user = ?1) "
      "GROUP BY folder) g ON g.folder = id WHERE kind = 'folder'",
      user.id);
  while (row.Next()) folders_[row.Text(0)] = {row.Text(3), row.Text(4), ReadGrant(row).rights};
  for (const auto& [id, folder] : folders_) {
    if (folder.granted.level == Level::kNone && !folder.granted.connect) continue;
    for (const std::string& above : Ancestry(id)) folders_.at(above).leads_to_grant = true;
  }
}

std::vector<std::string> FolderRights::Ancestry(const std::string& folder) const {
  std::vector<std::string> ids;
  for (auto at = folders_.find(folder); at != folders_.end(); at = folders_.find(at->second.parent))
    ids.push_back(at->first);
  return ids;
}

Rights FolderRights::In(const std::string& folder) const {
  if (is_admin_ && folders_.contains(folder)) return {Level::kManage, true};
  Rights rights;
  for (auto at = folders_.find(folder); at != folders_.end(); at = folders_.find(at->second.parent))
    rights = Both(rights, at->second.granted);
  return rights;
}

bool FolderRights::CanSeeFolder(const std::string& id) const {
  const auto folder = folders_.find(id);
  if (folder == folders_.end()) return false;
  const Rights rights = In(id);
  return id == kTopFolder || folder->second.leads_to_grant || rights.level != Level::kNone ||
         rights.connect;
}

bool FolderRights::CanSee(const Item& item) const {
  if (item.kind == ItemKind::kFolder) return CanSeeFolder(item.id);
  const Rights rights = In(item.folder);
  return rights.level != Level::kNone || (rights.connect && item.kind == ItemKind::kConnection);
}

bool FolderRights::MayReadAll(SqliteDatabase& records,
                              const std::vector<std::string>& sources) const {
  return is_admin_ || std::ranges::all_of(sources, [&](const std::string& id) {
           if (id.empty() || id == user_) return true;
           const std::optional<Item> item = FindItem(records, id);
           return item &&
                  (item->kind == ItemKind::kConnection ? In(item->folder).connect : CanSee(*item));
         });
}

std::string FolderRights::PathOf(const std::string& folder) const {
  std::string path;
  for (const std::string& id : Ancestry(folder)) {
    if (id != kTopFolder) path.insert(0, folders_.at(id).name + (path.empty() ? "" : " / "));
  }
  return path;
}

std::string FolderRights::PathOf(const Item& item) const {
  const std::string above = PathOf(item.folder);
  return above.empty() ? item.name : above + " / " + item.name;
}

}  // namespace weir::team
