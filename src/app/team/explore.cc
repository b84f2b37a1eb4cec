#include "app/team/explore.h"

#include <fmt/core.h>

#include "app/editor/served_project.h"
#include "app/team/flow_groups.h"
#include "app/team/scripts.h"
#include "app/team/shared_connections.h"
#include "base/text.h"
#include "workspace/datasources.h"

namespace weir {
namespace {

constexpr size_t kPageSize = 200;
constexpr size_t kDeepest = 32;

Listing PageOf(const Desk& desk, std::vector<Item> items, size_t offset) {
  Listing listing{.total = items.size()};
  for (size_t i = offset; i < items.size() && i - offset < kPageSize; ++i)
    listing.items.push_back(desk.Show(std::move(items[i])));
  return listing;
}

// What changing or deleting an item takes.
Item RequireOwner(const Desk& desk, const std::string& id) {
  Item item = desk.Require(id, "", Level::kNone);
  desk.Require(item, IsOneOf(item.kind, "folder connection") ? Level::kManage : Level::kEdit);
  if (item.kind == "connection") desk.RequireConnect(item);
  if (id == kTopFolder) throw Error::Refused("the top folder stays as it is");
  return item;
}

void CheckDepth(size_t depth) {
  if (depth > kDeepest) throw Error::Refused("folders nest at most 32 deep");
}

// A move must not bring a connection under someone's Connect that the mover does not have.
void CheckMove(const Desk& desk, const Item& item, const std::string& to) {
  desk.Require(to, "folder", Level::kEdit);
  if (item.kind != "folder") return;
  const Access& access = desk.access();
  const std::vector<std::string> above = access.Ancestry(to);
  if (Contains(above, item.id)) throw Error::Refused("a folder cannot be moved into itself");
  for (const auto& [id, folder] : access.folders()) {
    const std::vector<std::string> line = access.Ancestry(id);
    const auto moved = std::ranges::find(line, item.id);
    if (moved != line.end()) CheckDepth(above.size() + static_cast<size_t>(moved - line.begin()));
  }
  SearchItems(desk.records(), "connection", "", [&](const Item& connection, bool) {
    if (Contains(access.Ancestry(connection.folder), item.id)) desk.RequireConnect(connection);
  });
}

// Each item that a move changes, with what the move does to it.
using MoveEffects = std::vector<std::pair<Item, const char*>>;

void AddMoveEffects(const Desk& desk, const Item& moved, const char* verb, MoveEffects& effects) {
  if (moved.kind != "folder") {
    effects.emplace_back(moved, verb);
    return;
  }
  for (const Item& item : ItemsIn(desk.records(), moved.id))
    AddMoveEffects(desk, item, "moved a folder that holds", effects);
  for (const Item& script : UsersOf(desk.records(), moved.id))
    effects.emplace_back(script, "moved the datasource of");
}

MoveEffects EffectsOfMoving(const Desk& desk, const Item& moved) {
  MoveEffects effects;
  AddMoveEffects(desk, moved, "moved", effects);
  return effects;
}

void SwitchOffMoved(const Desk& desk, const Item& moved) {
  for (const auto& [item, verb] : EffectsOfMoving(desk, moved))
    SwitchOffSchedules(desk, item, verb, moved.kind == "folder" ? &moved : nullptr);
}

void CheckUnused(const Desk& desk, const Item& item) {
  if (item.kind == "folder" && !ItemsIn(desk.records(), item.id).empty())
    throw Error::Conflict("the folder is not empty", "move or delete what it holds first");
  const std::optional<Item> writer = WriterOf(desk.records(), item);
  std::vector<Item> users = writer ? GroupsOf(desk, writer->id) : std::vector<Item>();
  std::ranges::move(UsersOf(desk.records(), item.id), std::back_inserter(users));
  if (users.empty()) return;
  std::vector<std::string> names;
  for (const Item& user : users) {
    if (names.size() < 5 && desk.access().CanSee(user))
      names.push_back(
          fmt::format("the {} '{}'", KindInWords(user.kind), desk.access().PathOf(user)));
  }
  if (const size_t others = users.size() - names.size())
    names.push_back(Counted(others, "other item"));
  throw Error::Conflict(fmt::format("'{}' is used by {}", item.name, Join(names, ", ")));
}

std::vector<Subject> AllSubjects(const Desk& desk) {
  std::vector<Subject> subjects = {{kEveryone, true, "Everyone"}};
  for (const Group& group : AllGroups(desk.records()))
    subjects.push_back({group.id, true, group.name});
  for (const User& user : AllUsers(desk.records()))
    subjects.push_back({user.id, false, user.name, user.display_name});
  return subjects;
}

std::vector<ShownGrant> GrantsOf(const Desk& desk, const std::string& folder) {
  const std::vector<Subject> subjects = AllSubjects(desk);
  std::vector<ShownGrant> shown;
  for (const std::string& id : desk.access().Ancestry(folder)) {
    const std::vector<Grant> grants = GrantsOn(desk.records(), id);
    for (const Subject& subject : subjects) {
      const auto grant = std::ranges::find(grants, subject.id, &Grant::subject);
      if (grant == grants.end()) continue;
      shown.push_back({subject, grant->rights});
      if (id != folder) shown.back().inherited_from = desk.access().folders().at(id).name;
    }
  }
  return shown;
}

}  // namespace

std::vector<ShownFolder> ListFolders(const Caller& caller) {
  const Desk desk(caller);
  const Access& access = desk.access();
  std::vector<ShownFolder> folders;
  for (const auto& [id, folder] : access.folders()) {
    if (access.CanSeeFolder(id))
      folders.push_back({id, folder.parent, folder.name, access.PathOf(id), access.In(id)});
  }
  std::ranges::sort(folders, {}, [](const ShownFolder& folder) { return Lower(folder.path); });
  return folders;
}

Shown CreateFolder(const Caller& caller, const std::string& parent, const std::string& name,
                   const std::string& description) {
  Desk desk(caller, kToChange);
  const Item folder = desk.Create("folder", parent, name, description);
  CheckDepth(desk.access().Ancestry(parent).size());
  desk.Commit();
  return desk.Show(folder);
}

Listing ListItems(const Caller& caller, const std::string& folder, size_t offset) {
  const Desk desk(caller);
  desk.Require(folder, "folder", Level::kNone);
  std::vector<Item> items = ItemsIn(desk.records(), folder);
  std::erase_if(items, [&](const Item& item) { return !desk.access().CanSee(item); });
  return PageOf(desk, std::move(items), offset);
}

Listing Search(const Caller& caller, const std::string& kind, const std::string& words,
               bool only_cells) {
  const Desk desk(caller);
  std::vector<Item> named;
  std::vector<Item> described;
  SearchItems(desk.records(), kind, words, [&](Item item, bool is_in_name) {
    if (desk.access().CanSee(item) && (!only_cells || CanBeCell(desk, item)))
      (is_in_name ? named : described).push_back(std::move(item));
  });
  std::ranges::stable_partition(named,
                                [&](const Item& item) { return SameWord(item.name, Trim(words)); });
  std::ranges::move(described, std::back_inserter(named));
  return PageOf(desk, std::move(named), 0);
}

Shown GetItem(const Caller& caller, const std::string& id) {
  const Desk desk(caller);
  return desk.Show(desk.Require(id, "", Level::kNone));
}

Shown UpdateItem(const Caller& caller, const std::string& id, const ItemChange& change) {
  Desk desk(caller, kToChange);
  const Item before = RequireOwner(desk, id);
  Item item = before;
  item.name = CheckedName(change.name.value_or(item.name));
  item.description = change.description.value_or(item.description);
  item.folder = change.folder.value_or(item.folder);
  const bool moves = item.folder != before.folder;
  if (moves) CheckMove(desk, before, item.folder);
  if ((moves || Folded(item.name) != Folded(before.name)) && WriterOf(desk.records(), before)) {
    throw Error::Conflict(
        "a script writes it by this name, and would make another in its place",
        "first clear the name in that script, and give it the new one afterwards");
  }
  if (moves) SwitchOffMoved(desk, before);
  desk.Touch(item);
  if (item.kind == "connection") {
    for (const Item& user : UsersOf(desk.records(), id)) CheckConnectionNames(desk, user.id);
  }
  desk.Audit(item.kind + (moves ? ".move" : ".update"), &item,
             {{"was", moves || item.name != before.name ? desk.access().PathOf(before) : ""}});
  desk.Commit();
  return Desk(caller).Show(item);
}

SchedulesAtStake PreviewMove(const Caller& caller, const std::string& id) {
  const Desk desk(caller);
  std::vector<Item> changed;
  for (auto& [item, verb] : EffectsOfMoving(desk, RequireOwner(desk, id)))
    changed.push_back(std::move(item));
  return AtStakeIn(desk, changed);
}

void DeleteItem(const Caller& caller, const std::string& id) {
  Workspace& workspace = caller.team.workspace;
  Desk desk(caller, kToChange);
  const Item item = RequireOwner(desk, id);
  CheckUnused(desk, item);
  const bool is_flow = IsOneOf(item.kind, "flow extract");
  if (!UnfinishedRunsOf(desk.records(), id).empty() ||
      (is_flow && caller.team.WorktreeOf(id).run.state().IsActive()))
    throw Error::Conflict("it is running", "stop the run first");
  const std::string file = FindDatasource(desk.records(), id).value_or(DatasourceRecord()).file;
  desk.Audit(item.kind + ".delete", &item);
  RemoveItem(desk.records(), id);
  desk.Commit();
  if (is_flow) workspace.Retire(workspace.FlowFolder(id));
  if (!file.empty()) workspace.Retire(workspace.DataPath(file));
}

std::vector<Subject> ListPeople(const Caller& caller) {
  return AllSubjects(Desk(caller));
}

std::vector<ShownGrant> ListGrants(const Caller& caller, const std::string& folder) {
  const Desk desk(caller);
  desk.Require(folder, "folder", Level::kManage);
  return GrantsOf(desk, folder);
}

std::vector<ShownGrant> SetGrant(const Caller& caller, const std::string& folder,
                                 const Grant& grant) {
  Desk desk(caller, kToChange);
  const Item item = desk.Require(folder, "folder", Level::kManage);
  const std::vector<Subject> subjects = AllSubjects(desk);
  const auto subject = std::ranges::find(subjects, grant.subject, &Subject::id);
  if (subject == subjects.end()) throw Error::Refused("there is no such user or group");
  const bool had_connect = std::ranges::any_of(
      GrantsOn(desk.records(), folder),
      [&](const Grant& old) { return old.subject == grant.subject && old.rights.connect; });
  if (grant.rights.connect && !had_connect) desk.RequireConnect(item);
  PutGrant(desk.records(), folder, grant);
  desk.Audit("folder.grant", &item,
             {{subject->is_group ? "group" : "user", subject->name},
              {"level", std::string(NameOf(grant.rights.level))},
              {"connect", grant.rights.connect ? "true" : "false"}});
  desk.Commit();
  return GrantsOf(desk, folder);
}

}  // namespace weir
