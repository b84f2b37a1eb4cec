#pragma once

#include <optional>
#include <string>
#include <vector>

#include "team/caller.h"

// How a user comes to be known, and what users do with their own accounts.

namespace weir::team {

constexpr int64_t kSessionSeconds = int64_t{14} * 86'400;

struct SignedIn {
  User user;
  Credential credential;
  std::string secret;  // Only when it is new.
};

// Refuses one that is too short or too long.
std::string HashNewPassword(const std::string& password);

// Adds the user `admin` if there is no user yet, and returns the password if it made one up.
std::optional<std::string> AddFirstAdmin(Team& team, const std::string& password);

SignedIn SignIn(Team& team, const std::string& name, const std::string& password,
                const std::string& address);

// What an identity provider has vouched for.
struct Identity {
  std::string issuer;
  std::string subject;
  std::string name;
  std::string display_name;
  bool is_expected = false;  // In a domain or a group that the server lets in.
};

// The first time adds a user. It is never an existing one, whatever the name. One who is not
// expected is refused until an administrator has enabled them.
SignedIn SignIn(Team& team, const Identity& identity, const std::string& address);

// By a session's or a token's secret.
std::optional<SignedIn> Authenticate(Team& team, const std::string& secret);
// Refuses a token for the metrics alone, unless `scope` is that.
void RequireScope(const Credential& credential, Credential::Kind scope);
void SignOut(const Caller& caller, const Credential& credential);

// Ends every session but `kept`.
void ChangePassword(const Caller& caller, const std::string& current, const std::string& password,
                    const Credential& kept);

std::vector<Credential> ListTokens(const Caller& caller);
SignedIn CreateToken(const Caller& caller, const std::string& name, Credential::Kind scope,
                     std::optional<int64_t> days);
void RevokeToken(const Caller& caller, const std::string& id);

}  // namespace weir::team
