#include "team/auth/authorized_session.h"

#include <fmt/core.h>
#include <algorithm>

namespace weir::team {
namespace {

User Current(SqliteDatabase& records, const User& user) {
  std::optional<User> current = FindUser(records, user.id);
  if (!current || current->disabled)
    throw Error::Coded(kSignedOut, fmt::format("the user '{}' is disabled", user.name));
  return std::move(*current);
}

[[noreturn]] void Forbid(const FolderRights& access, std::string right, const std::string& folder) {
  right[0] = static_cast<char>(std::toupper(right[0]));
  throw Error::Coded(kForbidden, fmt::format("that needs {} on the folder '{}'", right,
                                             access.folders().at(folder).name));
}

}  // namespace

AuthorizedSession::AuthorizedSession(const Caller& caller, Purpose purpose)
    : caller_(caller),
      records_(caller.team.data_folder.Connect()),
      transaction_(purpose == kToChange ? std::optional<Transaction>(std::in_place, *records_,
                                                                     Transaction::Kind::kWrite)
                                        : std::optional<Transaction>()),
      user_(Current(*records_, caller.user)),
      access_(*records_, user_) {
  if (transaction_ && caller.precondition)
    version_before_ = caller.precondition->read_version(*records_);
}

void AuthorizedSession::RequireUnchanged() const {
  const Precondition* condition = caller_.precondition.get();
  if (condition != nullptr && condition->seen.value_or(version_before_) != version_before_)
    throw Error::Conflict("someone else has changed it meanwhile, so your change was not saved");
}

void AuthorizedSession::Commit() {
  RequireUnchanged();
  if (Precondition* condition = caller_.precondition.get())
    condition->committed = condition->read_version(*records_);
  transaction_.value().Commit();
}

std::optional<Item> AuthorizedSession::FindVisible(const std::string& id) const {
  std::optional<Item> item = FindItem(*records_, id);
  return item && access_.CanSee(*item) ? item : std::nullopt;
}

Item AuthorizedSession::Require(const std::string& id, ItemKinds kinds, Level level) const {
  std::optional<Item> item = FindVisible(id);
  if (!item || !kinds.Has(item->kind)) {
    throw Error::NotFound(
        fmt::format("there is no such {}, or you may not see it", kinds.InWords()));
  }
  Require(*item, level);
  return std::move(*item);
}

void AuthorizedSession::Require(const Item& item, Level level) const {
  if (access_.In(item.scope()).level < level)
    Forbid(access_, std::string(NameOf(level)), item.scope());
}

void AuthorizedSession::RequireConnect(const Item& item) const {
  if (!access_.In(item.scope()).connect) Forbid(access_, "connect", item.scope());
}

void AuthorizedSession::RequireAdmin() const {
  if (!user_.is_admin) throw Error::Coded(kForbidden, "that is for administrators");
}

Item AuthorizedSession::Create(ItemKind kind, const std::string& folder, const std::string& name,
                               const std::string& description, Details details) {
  Require(folder, ItemKind::kFolder, Level::kEdit);
  Item item{NewId(), kind, folder, CheckedName(name), description};
  Touch(item);
  if (kind == ItemKind::kFolder) access_ = FolderRights(*records_, user_);
  AuditAction(item, "create", std::move(details));
  return item;
}

void AuthorizedSession::Touch(Item& item) {
  item.updated = team().now();
  item.updated_by = user_.name;
  PutItem(*records_, item);
}

void AuthorizedSession::Audit(const std::string& event, const Item* item, Details details) const {
  std::erase_if(details, [](const auto& detail) { return detail.second.empty(); });
  AddAuditEvent(*records_, {0, team().now(), user_.name, caller_.address,
                            event.starts_with("script.") ? "sql_" + event : event,
                            item != nullptr ? item->id : "",
                            item != nullptr ? access_.PathOf(*item) : "", std::move(details)});
}

void AuthorizedSession::AuditAction(const Item& item, const char* action, Details details) const {
  Audit(fmt::format("{}.{}", NameOf(item.kind), action), &item, std::move(details));
}

ItemRun AsSeenBy(SqliteDatabase& records, const User& user, ItemRun run) {
  if (run.sources.empty() || FolderRights(records, user).MayReadAll(records, run.sources)) {
    run.sources.clear();
    return run;
  }
  run.notes.clear();
  if (!run.error.empty() && !run.interrupted) run.error = kReasonWithheld;
  return run;
}

bool AuthorizedSession::MayReadAll(const std::vector<std::string>& sources) const {
  return access_.MayReadAll(*records_, sources);
}

ItemRun AuthorizedSession::Show(ItemRun run) const {
  return AsSeenBy(*records_, user_, std::move(run));
}

std::optional<ItemRun> AuthorizedSession::LastRun(const std::string& item) const {
  const std::optional<ItemRun> run = LastRunOf(*records_, item);
  return run ? std::optional(Show(*run)) : std::nullopt;
}

ShownItem AuthorizedSession::Show(Item item) const {
  const Rights rights = access_.In(item.scope());
  std::string path = access_.PathOf(item.folder);
  return {std::move(item), std::move(path), rights};
}

}  // namespace weir::team
