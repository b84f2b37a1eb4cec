#include "team/auth/sign_in.h"

#include <fmt/core.h>

#include "base/text.h"
#include "team/auth/authorized_session.h"

namespace weir::team {
namespace {

SignedIn StartSession(Team& team, const User& user, const std::string& address,
                      const char* method) {
  const Caller caller{team, user, address};
  AuthorizedSession session(caller, kToChange);
  // It may have been reset while it was being checked.
  if (session.user().password != user.password) throw Error::Coded(kSignedOut, "sign in again");
  const int64_t now = team.now();
  SignedIn signed_in{
      user, {NewId(), user.id, Credential::Kind::kSession, "", now, now + kSessionSeconds * 1000}};
  signed_in.secret = AddCredential(session.records(), signed_in.credential);
  session.Audit("user.sign_in", nullptr, {{"method", method}});
  session.Commit();
  return signed_in;
}

User NewExternalUser(SqliteDatabase& records, const Identity& identity, const std::string& key,
                     int64_t now) {
  // Anyone may have an account with the provider, and users are never deleted.
  constexpr ptrdiff_t kMostWaiting = 100;
  if (!identity.is_expected &&
      std::ranges::count(AllUsers(records), true, &User::awaits_approval) >= kMostWaiting)
    throw Error::Coded(kBusy, "too many new users wait for an administrator's approval");
  const std::string name = CheckedName(Head(identity.name, 190));
  User user{.id = NewId(),
            .name = name,
            .display_name = std::string(Head(identity.display_name, 200)),
            .identity = key,
            .created = now};
  for (int number = 2; FindUserNamed(records, user.name); ++number)
    user.name = fmt::format("{} ({})", name, number);
  return user;
}

}  // namespace

std::string HashNewPassword(const std::string& password) {
  const size_t length = CountCharacters(password);
  if (length < 10 || length > 1000) throw Error::Refused("a password has 10 to 1,000 characters");
  return HashPassword(password);
}

std::optional<std::string> AddFirstAdmin(Team& team, const std::string& password) {
  const std::shared_ptr<SqliteDatabase> records = team.data_folder.Connect();
  if (!AllUsers(*records).empty()) return std::nullopt;
  const std::string chosen = password.empty() ? NewId() + NewId() : password;
  PutUser(*records, {.id = NewId(),
                     .name = "admin",
                     .password = HashPassword(chosen),
                     .is_admin = true,
                     .created = team.now()});
  return password.empty() ? std::optional(chosen) : std::nullopt;
}

SignedIn SignIn(Team& team, const std::string& name, const std::string& password,
                const std::string& address) {
  const std::string who(Trim(name));
  team.throttle.Attempt(who, address, team.now());
  const User user = FindUserNamed(*team.data_folder.Connect(), who).value_or(User());
  if (!IsPassword(user.password, password) || user.disabled) {
    // An unknown name is not kept, since it may be a password in the wrong field.
    AddAuditEvent(
        *team.data_folder.Connect(),
        {.at = team.now(), .user = user.name, .address = address, .event = "user.sign_in_failed"});
    throw Error::Coded(kSignedOut, "the name or the password is wrong");
  }
  team.throttle.Succeeded(who, address);
  return StartSession(team, user, address, "password");
}

SignedIn SignIn(Team& team, const Identity& identity, const std::string& address) {
  const std::shared_ptr<SqliteDatabase> records = team.data_folder.Connect();
  const std::string key = identity.issuer + " " + identity.subject;
  Transaction transaction(*records, Transaction::Kind::kWrite);
  User user = FindUserWithIdentity(*records, key).value_or(User());
  const auto save = [&](const char* event) {
    user.disabled = user.awaits_approval = !identity.is_expected;
    PutUser(*records, user);
    AddAuditEvent(*records,
                  {.at = team.now(),
                   .user = user.name,
                   .address = address,
                   .event = event,
                   .details = {{"identity", key}, {"disabled", user.disabled ? "true" : "false"}}});
  };
  if (user.id.empty()) {
    user = NewExternalUser(*records, identity, key, team.now());
    save("user.create");
  } else if (user.awaits_approval && identity.is_expected) {
    save("user.update");
  }
  transaction.Commit();
  if (user.awaits_approval) {
    throw Error::Coded(
        kSignedOut,
        fmt::format("an administrator has to approve the new user '{}' first", user.name));
  }
  return StartSession(team, user, address, "oidc");
}

std::optional<SignedIn> Authenticate(Team& team, const std::string& secret) {
  const std::shared_ptr<SqliteDatabase> records = team.data_folder.Connect();
  const std::optional<Credential> credential = UseCredential(*records, secret, team.now());
  if (!credential) return std::nullopt;
  const User user = FindUser(*records, credential->user).value();
  return user.disabled ? std::nullopt : std::optional(SignedIn{user, *credential});
}

void RequireScope(const Credential& credential, Credential::Kind scope) {
  if (credential.kind == Credential::Kind::kMetrics && scope != Credential::Kind::kMetrics)
    throw Error::Coded(kForbidden, "this token opens only /metrics");
}

void SignOut(const Caller& caller, const Credential& credential) {
  if (credential.kind != Credential::Kind::kSession) return;
  AuthorizedSession session(caller, kToChange);
  RemoveCredential(session.records(), credential.id);
  session.Audit("user.sign_out", nullptr);
  session.Commit();
}

void ChangePassword(const Caller& caller, const std::string& current, const std::string& password,
                    const Credential& kept) {
  if (!caller.user.identity.empty())
    throw Error::Refused("your identity provider keeps your password");
  const std::string hash = HashNewPassword(password);
  caller.team.throttle.Attempt(caller.user.name, caller.address, caller.team.now());
  if (!IsPassword(caller.user.password, current))
    throw Error::Refused("the current password is wrong");
  caller.team.throttle.Succeeded(caller.user.name, caller.address);
  AuthorizedSession session(caller, kToChange);
  User user = session.user();
  user.password = hash;
  PutUser(session.records(), user);
  for (const Credential& other : CredentialsOf(session.records(), user.id)) {
    if (other.kind == Credential::Kind::kSession && other.id != kept.id)
      RemoveCredential(session.records(), other.id);
  }
  session.Audit("user.change_password", nullptr);
  session.Commit();
}

std::vector<Credential> ListTokens(const Caller& caller) {
  std::vector<Credential> tokens =
      CredentialsOf(AuthorizedSession(caller).records(), caller.user.id);
  std::erase_if(tokens,
                [](const Credential& one) { return one.kind == Credential::Kind::kSession; });
  return tokens;
}

SignedIn CreateToken(const Caller& caller, const std::string& name, Credential::Kind scope,
                     std::optional<int64_t> days) {
  if (scope == Credential::Kind::kSession)
    throw Error::Refused("a token's scope is all or metrics");
  if (days && (*days < 1 || *days > 3650)) throw Error::Refused("a token lasts 1 to 3,650 days");
  AuthorizedSession session(caller, kToChange);
  if (scope == Credential::Kind::kMetrics) session.RequireAdmin();
  const int64_t now = caller.team.now();
  SignedIn token{caller.user,
                 {NewId(), caller.user.id, scope, CheckedName(name), now,
                  days ? now + *days * 86'400'000 : 0}};
  token.secret = AddCredential(session.records(), token.credential);
  session.Audit("token.create", nullptr,
                {{"name", token.credential.name}, {"scope", std::string(NameOf(scope))}});
  session.Commit();
  return token;
}

void RevokeToken(const Caller& caller, const std::string& id) {
  const std::vector<Credential> tokens = ListTokens(caller);
  const auto token = std::ranges::find(tokens, id, &Credential::id);
  if (token == tokens.end()) throw Error::NotFound("you have no such token");
  AuthorizedSession session(caller, kToChange);
  RemoveCredential(session.records(), id);
  session.Audit("token.revoke", nullptr, {{"name", token->name}});
  session.Commit();
}

}  // namespace weir::team
