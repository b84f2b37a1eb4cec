#include "team/folders/folders_and_items.h"

#include <fmt/core.h>

#include "base/text.h"
#include "editor/served_project.h"
#include "team/connections/shared_connections.h"
#include "team/datasources/datasource_records.h"
#include "team/flow_groups/flow_groups.h"
#include "team/flows/flow_connections.h"
#include "team/scripts/saved_scripts.h"

namespace weir::team {
namespace {

constexpr size_t kPageSize = 200;
constexpr size_t kDeepest = 32;

Listing PageOf(const AuthorizedSession& session, std::vector<Item> items, size_t offset) {
  Listing listing{.total = items.size()};
  for (size_t i = offset; i < items.size() && i - offset < kPageSize; ++i)
    listing.items.push_back(session.Show(std::move(items[i])));
  return listing;
}

// What changing or deleting an item takes.
Item RequireOwner(const AuthorizedSession& session, const std::string& id) {
  Item item = session.Require(id, kAllKinds, Level::kNone);
  const bool takes_manage = item.kind == ItemKind::kFolder || item.kind == ItemKind::kConnection;
  session.Require(item, takes_manage ? Level::kManage : Level::kEdit);
  if (item.kind == ItemKind::kConnection) session.RequireConnect(item);
  if (id == kTopFolder) throw Error::Refused("the top folder stays as it is");
  return item;
}

void CheckDepth(size_t depth) {
  if (depth > kDeepest) throw Error::Refused("folders nest at most 32 deep");
}

// A move must not bring a connection under someone's Connect that the mover does not have.
void CheckMove(const AuthorizedSession& session, const Item& item, const std::string& to) {
  session.Require(to, ItemKind::kFolder, Level::kEdit);
  if (item.kind != ItemKind::kFolder) return;
  const FolderRights& access = session.access();
  const std::vector<std::string> above = access.Ancestry(to);
  if (Contains(above, item.id)) throw Error::Refused("a folder cannot be moved into itself");
  for (const auto& [id, folder] : access.folders()) {
    const std::vector<std::string> line = access.Ancestry(id);
    const auto moved = std::ranges::find(line, item.id);
    if (moved != line.end()) CheckDepth(above.size() + static_cast<size_t>(moved - line.begin()));
  }
  SearchItems(session.records(), ItemKind::kConnection, "", [&](const Item& connection, bool) {
    if (Contains(access.Ancestry(connection.folder), item.id)) session.RequireConnect(connection);
  });
}

// Each item that a move changes, with what the move does to it.
using MoveEffects = std::vector<std::pair<Item, const char*>>;

void AddMoveEffects(const AuthorizedSession& session, const Item& moved, const char* verb,
                    MoveEffects& effects) {
  if (moved.kind != ItemKind::kFolder) {
    effects.emplace_back(moved, verb);
    return;
  }
  for (const Item& item : ItemsIn(session.records(), moved.id))
    AddMoveEffects(session, item, "moved a folder that holds", effects);
  for (const Item& script : UsersOf(session.records(), moved.id))
    effects.emplace_back(script, "moved the datasource of");
}

MoveEffects EffectsOfMoving(const AuthorizedSession& session, const Item& moved) {
  MoveEffects effects;
  AddMoveEffects(session, moved, "moved", effects);
  return effects;
}

void SwitchOffMoved(const AuthorizedSession& session, const Item& moved) {
  for (const auto& [item, verb] : EffectsOfMoving(session, moved))
    SwitchOffSchedules(session, item, verb, moved.kind == ItemKind::kFolder ? &moved : nullptr);
}

void CheckUnused(const AuthorizedSession& session, const Item& item) {
  if (item.kind == ItemKind::kFolder && !ItemsIn(session.records(), item.id).empty())
    throw Error::Conflict("the folder is not empty", "move or delete what it holds first");
  const std::optional<Item> writer = WriterOf(session.records(), item);
  std::vector<Item> users = writer ? GroupsOf(session, writer->id) : std::vector<Item>();
  std::ranges::move(UsersOf(session.records(), item.id), std::back_inserter(users));
  if (users.empty()) return;
  std::vector<std::string> names;
  for (const Item& user : users) {
    if (names.size() < 5 && session.access().CanSee(user))
      names.push_back(
          fmt::format("the {} '{}'", KindInWords(user.kind), session.access().PathOf(user)));
  }
  if (const size_t others = users.size() - names.size())
    names.push_back(Counted(others, "other item"));
  throw Error::Conflict(fmt::format("'{}' is used by {}", item.name, Join(names, ", ")));
}

}  // namespace

std::vector<ShownFolder> ListFolders(const Caller& caller) {
  const AuthorizedSession session(caller);
  const FolderRights& access = session.access();
  std::vector<ShownFolder> folders;
  for (const auto& [id, folder] : access.folders()) {
    if (access.CanSeeFolder(id))
      folders.push_back({id, folder.parent, folder.name, access.PathOf(id), access.In(id)});
  }
  std::ranges::sort(folders, {}, [](const ShownFolder& folder) { return Lower(folder.path); });
  return folders;
}

ShownItem CreateFolder(const Caller& caller, const std::string& parent, const std::string& name,
                       const std::string& description) {
  AuthorizedSession session(caller, kToChange);
  const Item folder = session.Create(ItemKind::kFolder, parent, name, description);
  CheckDepth(session.access().Ancestry(parent).size());
  session.Commit();
  return session.Show(folder);
}

Listing ListItems(const Caller& caller, const std::string& folder, size_t offset) {
  const AuthorizedSession session(caller);
  session.Require(folder, ItemKind::kFolder, Level::kNone);
  std::vector<Item> items = ItemsIn(session.records(), folder);
  std::erase_if(items, [&](const Item& item) { return !session.access().CanSee(item); });
  return PageOf(session, std::move(items), offset);
}

Listing Search(const Caller& caller, std::optional<ItemKind> kind, const std::string& words,
               bool only_cells) {
  const AuthorizedSession session(caller);
  std::vector<Item> named;
  std::vector<Item> described;
  SearchItems(session.records(), kind, words, [&](Item item, bool is_in_name) {
    if (session.access().CanSee(item) && (!only_cells || CanBeCell(session, item)))
      (is_in_name ? named : described).push_back(std::move(item));
  });
  std::ranges::stable_partition(named,
                                [&](const Item& item) { return SameWord(item.name, Trim(words)); });
  std::ranges::move(described, std::back_inserter(named));
  return PageOf(session, std::move(named), 0);
}

ShownItem GetItem(const Caller& caller, const std::string& id) {
  const AuthorizedSession session(caller);
  return session.Show(session.Require(id, kAllKinds, Level::kNone));
}

ShownItem UpdateItem(const Caller& caller, const std::string& id, const ItemChange& change) {
  AuthorizedSession session(caller, kToChange);
  const Item before = RequireOwner(session, id);
  Item item = before;
  item.name = CheckedName(change.name.value_or(item.name));
  item.description = change.description.value_or(item.description);
  item.folder = change.folder.value_or(item.folder);
  const bool moves = item.folder != before.folder;
  if (moves) CheckMove(session, before, item.folder);
  if ((moves || Folded(item.name) != Folded(before.name)) && WriterOf(session.records(), before)) {
    throw Error::Conflict(
        "a script writes it by this name, and would make another in its place",
        "first clear the name in that script, and give it the new one afterwards");
  }
  if (moves) SwitchOffMoved(session, before);
  session.Touch(item);
  if (item.kind == ItemKind::kConnection) {
    for (const Item& user : UsersOf(session.records(), id)) CheckConnectionNames(session, user.id);
  }
  session.AuditAction(
      item, moves ? "move" : "update",
      {{"was", moves || item.name != before.name ? session.access().PathOf(before) : ""}});
  session.Commit();
  ShownItem shown = AuthorizedSession(caller).Show(item);
  if (item.kind == ItemKind::kConnection && item.name != before.name)
    FollowRenamedConnection(caller, item, before.name);
  return shown;
}

SchedulesAtStake PreviewMove(const Caller& caller, const std::string& id) {
  const AuthorizedSession session(caller);
  std::vector<Item> changed;
  for (auto& [item, verb] : EffectsOfMoving(session, RequireOwner(session, id)))
    changed.push_back(std::move(item));
  return AtStakeIn(session, changed);
}

void DeleteItem(const Caller& caller, const std::string& id) {
  DataFolder& data_folder = caller.team.data_folder;
  AuthorizedSession session(caller, kToChange);
  const Item item = RequireOwner(session, id);
  CheckUnused(session, item);
  const bool is_flow = kFlowKinds.Has(item.kind);
  if (!UnfinishedRunsOf(session.records(), id).empty() ||
      (is_flow && caller.team.WorktreeOf(id).run.state().IsActive()))
    throw Error::Conflict("it is running", "stop the run first");
  const std::string file = FindDatasource(session.records(), id).value_or(DatasourceRecord()).file;
  session.AuditAction(item, "delete");
  RemoveItem(session.records(), id);
  session.Commit();
  if (is_flow) data_folder.Retire(data_folder.FlowFolder(id));
  if (!file.empty()) data_folder.Retire(data_folder.DataPath(file));
}

}  // namespace weir::team
