#include "team/auth/administration.h"

#include <fmt/core.h>

#include "base/text.h"
#include "team/auth/authorized_session.h"
#include "team/auth/sign_in.h"
#include "team/runs/run_records.h"

namespace weir::team {
namespace {

// Before the records are locked, since it is slow.
std::string HashOf(const Caller& caller, const UserChange& change) {
  AuthorizedSession(caller).RequireAdmin();
  return change.password ? HashNewPassword(*change.password) : "";
}

void EndCredentials(SqliteDatabase& records, const User& user) {
  for (const Credential& credential : CredentialsOf(records, user.id))
    RemoveCredential(records, credential.id);
}

void Apply(AuthorizedSession& session, const char* event, const UserChange& change,
           const std::string& hash, User& user) {
  session.RequireAdmin();
  const auto text = [](std::optional<bool> flag) { return !flag ? "" : *flag ? "true" : "false"; };
  if (change.display_name)
    user.display_name = Trim(*change.display_name).empty() ? "" : CheckedName(*change.display_name);
  user.is_admin = change.is_admin.value_or(user.is_admin);
  user.disabled = change.disabled.value_or(user.disabled);
  user.awaits_approval &= !change.disabled.has_value();  // Either answer ends the wait.
  if (!hash.empty() && !user.identity.empty())
    throw Error::Refused("this user signs in with OpenID Connect, and has no password");
  if (!hash.empty()) user.password = hash;
  if (user.id == session.user().id && (!user.is_admin || user.disabled))
    throw Error::Refused("only another administrator can take your own rights away");
  PutUser(session.records(), user);
  if (!hash.empty() || user.disabled) EndCredentials(session.records(), user);
  session.Audit(event, nullptr,
                {{"name", user.name},
                 {"is_admin", text(change.is_admin)},
                 {"disabled", text(change.disabled)},
                 {"password", hash.empty() ? "" : "set"}});
  session.Commit();
  if (!hash.empty()) session.team().throttle.Forget(user.name);
}

Group RequireGroup(const AuthorizedSession& session, const std::string& id) {
  for (Group& group : AllGroups(session.records())) {
    if (group.id == id) return std::move(group);
  }
  throw Error::NotFound("there is no such group");
}

}  // namespace

std::vector<User> ListUsers(const Caller& caller) {
  const AuthorizedSession session(caller);
  session.RequireAdmin();
  return AllUsers(session.records());
}

User CreateUser(const Caller& caller, const std::string& name, const UserChange& change) {
  const std::string hash = HashOf(caller, change);
  if (hash.empty()) throw Error::Refused("a user needs a password");
  AuthorizedSession session(caller, kToChange);
  User user{.id = NewId(), .name = CheckedName(name), .created = caller.team.now()};
  if (FindUserNamed(session.records(), user.name))
    throw Error::Conflict(fmt::format("there is a user '{}' already", user.name));
  Apply(session, "user.create", change, hash, user);
  return user;
}

User UpdateUser(const Caller& caller, const std::string& id, const UserChange& change) {
  const std::string hash = HashOf(caller, change);
  AuthorizedSession session(caller, kToChange);
  std::optional<User> user = FindUser(session.records(), id);
  if (!user) throw Error::NotFound("there is no such user");
  Apply(session, "user.update", change, hash, *user);
  return *user;
}

std::vector<Group> ListGroups(const Caller& caller) {
  const AuthorizedSession session(caller);
  session.RequireAdmin();
  return AllGroups(session.records());
}

Group SaveGroup(const Caller& caller, Group group) {
  AuthorizedSession session(caller, kToChange);
  session.RequireAdmin();
  const bool is_new = group.id.empty();
  group.id = is_new ? NewId() : RequireGroup(session, group.id).id;
  group.name = CheckedName(group.name);
  const auto is_namesake = [&](const Group& other) {
    return other.id != group.id && SameWord(other.name, group.name);
  };
  if (SameWord(group.name, kEveryone) ||
      std::ranges::any_of(AllGroups(session.records()), is_namesake))
    throw Error::Conflict(fmt::format("there is a group '{}' already", group.name));
  std::vector<std::string> names;
  for (const std::string& id : group.members) {
    const std::optional<User> member = FindUser(session.records(), id);
    if (!member) throw Error::Refused(fmt::format("there is no user with the id '{}'", id));
    names.push_back(member->name);
  }
  PutGroup(session.records(), group);
  session.Audit(is_new ? "group.create" : "group.update", nullptr,
                {{"name", group.name}, {"members", Join(names, ", ")}});
  session.Commit();
  return group;
}

void DeleteGroup(const Caller& caller, const std::string& id) {
  AuthorizedSession session(caller, kToChange);
  session.RequireAdmin();
  session.Audit("group.delete", nullptr, {{"name", RequireGroup(session, id).name}});
  RemoveGroup(session.records(), id);
  session.Commit();
}

std::vector<AuditEvent> ReadAuditLog(const Caller& caller, const AuditFilter& filter) {
  const AuthorizedSession session(caller);
  session.RequireAdmin();
  return ListAuditEvents(session.records(), filter);
}

TeamStatus StatusOf(const Caller& caller) {
  const AuthorizedSession session(caller);
  session.RequireAdmin();
  const Team& team = caller.team;
  return {{{"questions", team.questions.depth()},
           {"queries", team.queries.depth()},
           {"runs", team.runs.depth()}},
          CountItems(session.records()),
          CountRuns(session.records())};
}

void ResetAdmin(Team& team, const std::string& password) {
  const std::shared_ptr<SqliteDatabase> records = team.data_folder.Connect();
  User admin = FindUserNamed(*records, "admin").value();
  admin.password = HashNewPassword(password);
  admin.is_admin = true;
  admin.disabled = false;
  Transaction transaction(*records, Transaction::Kind::kWrite);
  PutUser(*records, admin);
  EndCredentials(*records, admin);
  AddAuditEvent(*records, {.at = team.now(), .user = admin.name, .event = "user.reset_admin"});
  transaction.Commit();
}

}  // namespace weir::team
