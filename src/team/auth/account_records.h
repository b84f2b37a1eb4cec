#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/sqlite.h"

namespace weir::team {

// The group of all users.
constexpr const char* kEveryone = "everyone";

struct User {
  std::string id;
  std::string name;
  std::string display_name;
  std::string password;  // Its hash; empty for one who has an identity.
  std::string identity;  // An OpenID Connect issuer and subject.
  bool is_admin = false;
  bool disabled = false;
  int64_t created = 0;
  bool awaits_approval = false;  // Disabled only because no administrator has let them in yet.
};

std::optional<User> FindUser(SqliteDatabase& records, const std::string& id);
std::optional<User> FindUserNamed(SqliteDatabase& records, const std::string& name);
std::optional<User> FindUserWithIdentity(SqliteDatabase& records, const std::string& identity);
std::vector<User> AllUsers(SqliteDatabase& records);
void PutUser(SqliteDatabase& records, const User& user);

struct Group {
  std::string id;
  std::string name;
  std::vector<std::string> members;
};

std::vector<Group> AllGroups(SqliteDatabase& records);
void PutGroup(SqliteDatabase& records, const Group& group);
// With its grants.
void RemoveGroup(SqliteDatabase& records, const std::string& id);

// A session or an API token. Only the fingerprint of its secret is stored.
struct Credential {
  // The last two are the scopes of a token.
  enum class Kind { kSession, kAll, kMetrics };

  std::string id;
  std::string user;
  Kind kind = Kind::kSession;
  std::string name;
  int64_t created = 0;
  int64_t expires = 0;
  int64_t last_used = 0;
};

std::string_view NameOf(Credential::Kind kind);
std::optional<Credential::Kind> FindCredentialKind(std::string_view name);

// Returns its secret.
std::string AddCredential(SqliteDatabase& records, const Credential& credential);
// Nothing for one that has expired by `now`.
std::optional<Credential> UseCredential(SqliteDatabase& records, const std::string& secret,
                                        int64_t now);
std::vector<Credential> CredentialsOf(SqliteDatabase& records, const std::string& user);
void RemoveCredential(SqliteDatabase& records, const std::string& id);

}  // namespace weir::team
