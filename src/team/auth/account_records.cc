#include "team/auth/account_records.h"

#include "base/enum_names.h"
#include "team/auth/secrets.h"

namespace weir::team {
namespace {

constexpr std::array<std::string_view, 3> kCredentialKindNames = {"session", "all", "metrics"};

User ReadUser(const Cursor& row) {
  return {row.Text(0),         row.Text(1),         row.Text(2),    row.Text(3),        row.Text(4),
          row.Integer(5) != 0, row.Integer(6) != 0, row.Integer(7), row.Integer(8) != 0};
}

Credential ReadCredential(const Cursor& row) {
  return {row.Text(0),   row.Text(1),    FindCredentialKind(row.Text(2)).value(),
          row.Text(3),   row.Integer(4), row.Integer(5),
          row.Integer(6)};
}

}  // namespace

std::string_view NameOf(Credential::Kind kind) {
  return NameIn(kCredentialKindNames, kind);
}

std::optional<Credential::Kind> FindCredentialKind(std::string_view name) {
  return FindNamed<Credential::Kind>(kCredentialKindNames, name);
}

std::optional<User> FindUser(SqliteDatabase& records, const std::string& id) {
  return records.Query("SELECT * FROM users WHERE id = ?", id).First(ReadUser);
}

std::optional<User> FindUserNamed(SqliteDatabase& records, const std::string& name) {
  return records.Query("SELECT * FROM users WHERE name = ?", name).First(ReadUser);
}

std::optional<User> FindUserWithIdentity(SqliteDatabase& records, const std::string& identity) {
  return records.Query("SELECT * FROM users WHERE identity = ? AND identity <> ''", identity)
      .First(ReadUser);
}

std::vector<User> AllUsers(SqliteDatabase& records) {
  return records.Query("SELECT * FROM users ORDER BY name").All(ReadUser);
}

void PutUser(SqliteDatabase& records, const User& user) {
  records.Run(
      "INSERT INTO users VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (id) DO UPDATE "
      "SET "
      "display_name = ?3, password = ?4, is_admin = ?6, disabled = ?7, awaits_approval = ?9",
      user.id, user.name, user.display_name, user.password, user.identity, user.is_admin,
      user.disabled, user.created, user.awaits_approval);
}

std::vector<Group> AllGroups(SqliteDatabase& records) {
  std::vector<Group> groups;
  Cursor row = records.Query(
      "SELECT id, name, user FROM groups LEFT JOIN members ON group_id = id ORDER BY name");
  while (row.Next()) {
    if (groups.empty() || groups.back().id != row.Text(0))
      groups.push_back({row.Text(0), row.Text(1)});
    if (!row.Text(2).empty()) groups.back().members.push_back(row.Text(2));
  }
  return groups;
}

void PutGroup(SqliteDatabase& records, const Group& group) {
  records.Run("INSERT INTO groups VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET name = ?2",
              group.id, group.name);
  records.Run("DELETE FROM members WHERE group_id = ?", group.id);
  for (const std::string& user : group.members)
    records.Run("INSERT OR IGNORE INTO members VALUES (?, ?)", user, group.id);
}

void RemoveGroup(SqliteDatabase& records, const std::string& id) {
  records.Run("DELETE FROM grants WHERE subject = ?", id);
  records.Run("DELETE FROM groups WHERE id = ?", id);
}

std::string AddCredential(SqliteDatabase& records, const Credential& credential) {
  records.Run("DELETE FROM credentials WHERE kind = 'session' AND expires < ?", credential.created);
  std::string secret = "weir_" + NewSecret();
  records.Run("INSERT INTO credentials VALUES (?, ?, ?, ?, ?, ?, 0, ?)", credential.id,
              credential.user, NameOf(credential.kind), credential.name, credential.created,
              credential.expires, Fingerprint(secret));
  return secret;
}

std::optional<Credential> UseCredential(SqliteDatabase& records, const std::string& secret,
                                        int64_t now) {
  constexpr int64_t kNotedEvery = 60'000;
  std::optional<Credential> credential =
      records
          .Query("SELECT * FROM credentials WHERE fingerprint = ? AND (expires = 0 OR expires > ?)",
                 Fingerprint(secret), now)
          .First(ReadCredential);
  if (credential && credential->kind != Credential::Kind::kSession &&
      now - credential->last_used > kNotedEvery)
    records.Run("UPDATE credentials SET last_used = ? WHERE id = ?", now, credential->id);
  return credential;
}

std::vector<Credential> CredentialsOf(SqliteDatabase& records, const std::string& user) {
  return records.Query("SELECT * FROM credentials WHERE user = ? ORDER BY created", user)
      .All(ReadCredential);
}

void RemoveCredential(SqliteDatabase& records, const std::string& id) {
  records.Run("DELETE FROM credentials WHERE id = ?", id);
}

}  // namespace weir::team
