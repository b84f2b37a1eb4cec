#include "team/folders/folder_grants.h"

#include <algorithm>

#include "base/diagnostic.h"

namespace weir::team {
namespace {

std::vector<Subject> AllSubjects(const AuthorizedSession& session) {
  std::vector<Subject> subjects = {{kEveryone, true, "Everyone"}};
  for (const Group& group : AllGroups(session.records()))
    subjects.push_back({group.id, true, group.name});
  for (const User& user : AllUsers(session.records()))
    subjects.push_back({user.id, false, user.name, user.display_name});
  return subjects;
}

std::vector<ShownGrant> GrantsOf(const AuthorizedSession& session, const std::string& folder) {
  const std::vector<Subject> subjects = AllSubjects(session);
  std::vector<ShownGrant> shown;
  for (const std::string& id : session.access().Ancestry(folder)) {
    const std::vector<Grant> grants = GrantsOn(session.records(), id);
    for (const Subject& subject : subjects) {
      const auto grant = std::ranges::find(grants, subject.id, &Grant::subject);
      if (grant == grants.end()) continue;
      shown.push_back({subject, grant->rights});
      if (id != folder) shown.back().inherited_from = session.access().folders().at(id).name;
    }
  }
  return shown;
}

}  // namespace

std::vector<Subject> ListPeople(const Caller& caller) {
  return AllSubjects(AuthorizedSession(caller));
}

std::vector<ShownGrant> ListGrants(const Caller& caller, const std::string& folder) {
  const AuthorizedSession session(caller);
  session.Require(folder, ItemKind::kFolder, Level::kManage);
  return GrantsOf(session, folder);
}

std::vector<ShownGrant> SetGrant(const Caller& caller, const std::string& folder,
                                 const Grant& grant) {
  AuthorizedSession session(caller, kToChange);
  const Item item = session.Require(folder, ItemKind::kFolder, Level::kManage);
  const std::vector<Subject> subjects = AllSubjects(session);
  const auto subject = std::ranges::find(subjects, grant.subject, &Subject::id);
  if (subject == subjects.end()) throw Error::Refused("there is no such user or group");
  const bool had_connect = std::ranges::any_of(
      GrantsOn(session.records(), folder),
      [&](const Grant& old) { return old.subject == grant.subject && old.rights.connect; });
  if (grant.rights.connect && !had_connect) session.RequireConnect(item);
  PutGrant(session.records(), folder, grant);
  session.Audit("folder.grant", &item,
                {{subject->is_group ? "group" : "user", subject->name},
                 {"level", std::string(NameOf(grant.rights.level))},
                 {"connect", grant.rights.connect ? "true" : "false"}});
  session.Commit();
  return GrantsOf(session, folder);
}

}  // namespace weir::team
