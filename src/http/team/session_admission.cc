#include "http/team/session_admission.h"

#include <fmt/core.h>

#include "base/log.h"
#include "base/percent.h"
#include "base/text.h"
#include "http/team/encoding.h"

namespace weir::http {
namespace {

constexpr const char* kSessionCookie = "weir_session";
constexpr const char* kOidcCookie = "weir_sign_in";
constexpr const char* kCallback = "/api/auth/oidc/callback";

// A path on this server, and so no way to send a user elsewhere.
std::string LocalPath(const std::string& path) {
  const bool is_local =
      path.starts_with('/') && !path.starts_with("//") && path.size() < 1000 &&
      std::ranges::none_of(path, [](unsigned char c) { return c <= ' ' || c == '\\'; });
  return is_local ? path : "/";
}

Answer OrBackToSignIn(const std::function<Answer()>& step) {
  try {
    return step();
  } catch (const Error& error) {
    Log("warning", "oidc", {{"message", error.what()}});
    return Answer::Redirect("/?sign_in_error=" + PercentEncode(error.what()));
  }
}

}  // namespace

SessionAdmission::SessionAdmission(team::Team& team, const commands::HostingOptions& hosting,
                                   const std::string& oidc_secret)
    : team_(team), hosting_(hosting) {
  if (!hosting.oidc_issuer.empty()) oidc_.emplace(hosting, oidc_secret);
}

std::string SessionAdmission::OriginOf(const Call& call) const {
  if (!hosting_.url.empty()) return hosting_.url;
  return (hosting_.tls_certificate.empty() ? "http://" : "https://") + call.header("Host");
}

std::string SessionAdmission::SetCookie(const Call& call, const char* name,
                                        const std::string& value, int64_t seconds) const {
  return fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}", name, value, seconds,
                     OriginOf(call).starts_with("https") ? "; Secure" : "");
}

std::string SessionAdmission::SecretOf(const Call& call) {
  return call.BearerToken().empty() ? call.Cookie(kSessionCookie) : call.BearerToken();
}

std::optional<Answer> SessionAdmission::Admit(Call& call, bool is_api) {
  if (const std::string forwarded = call.header("X-Forwarded-For");
      hosting_.behind_proxy && !forwarded.empty())
    call.address =
        Trim(forwarded.substr(forwarded.rfind(',') + 1));  // What the proxy itself added.
  const bool is_public = call.route != nullptr ? call.route->is_public : !is_api;
  if (is_public && !is_api) return std::nullopt;
  const Operation unknown;
  const Operation& operation = call.operation != nullptr ? *call.operation : unknown;
  if (!operation.admits_other_sites) RefuseOtherSites(call, OriginOf(call), true);
  if (is_public) return std::nullopt;
  call.signed_in = team::Authenticate(team_, SecretOf(call));
  if (!call.signed_in) throw Error::Coded(kSignedOut, "sign in, or send an API token");
  team::RequireScope(call.signed_in->credential, operation.token_scope);
  return std::nullopt;
}

Answer SessionAdmission::StartOidc(const Call& call) const {
  constexpr int64_t kSeconds = 900;
  if (!oidc_) throw Error::Refused("this server has no identity provider");
  const std::string seed = team::NewSecret();
  Answer answer = Answer::Redirect(oidc_->AuthorizationUrl(seed, OriginOf(call) + kCallback));
  const std::string sealed =
      team_.data_folder.vault().Seal(kOidcCookie, seed + LocalPath(call["next"]));
  answer.cookies = {SetCookie(call, kOidcCookie, sealed, kSeconds)};
  return answer;
}

Answer SessionAdmission::FinishOidc(const Call& call) const {
  if (!oidc_) throw Error::Refused("this server has no identity provider");
  if (call.Find("error"))
    throw Error::Refused("the identity provider refused: " + std::string(Head(call["error"], 60)));
  const std::string kept =
      team_.data_folder.vault().Open(kOidcCookie, call.Cookie(kOidcCookie)).value_or("/");
  const team::Identity identity =
      oidc_->Redeem(kept.substr(0, kept.find('/')), OriginOf(call) + kCallback, call["state"],
                    call["code"], team_.now());
  Answer answer = Answer::Redirect(kept.substr(kept.find('/')));
  answer.cookies = {
      SetCookie(call, kSessionCookie, team::SignIn(team_, identity, call.address).secret,
                team::kSessionSeconds),
      SetCookie(call, kOidcCookie, "", 0)};
  return answer;
}

Operations SessionAdmission::operations() {
  const auto sign_in = [this](const Call& call) {
    const team::SignedIn session =
        team::SignIn(team_, call.body.at("name"), call.body.at("password"), call.address);
    Answer answer = Encode(session.user);
    answer.cookies = {SetCookie(call, kSessionCookie, session.secret, team::kSessionSeconds)};
    return answer;
  };
  const auto sign_out = [this](const Call& call) {
    const team::SignedIn& session = call.signed_in.value();
    team::SignOut({team_, session.user, call.address}, session.credential);
    Answer answer;
    answer.cookies = {SetCookie(call, kSessionCookie, "", 0)};
    return answer;
  };
  const auto get_login = [this](const Call&) {
    return Json{{"server", "team"}, {"oidc", oidc_.has_value()}};
  };
  const auto start_oidc = [this](const Call& call) {
    return OrBackToSignIn([&] { return StartOidc(call); });
  };
  const auto finish_oidc = [this](const Call& call) {
    return OrBackToSignIn([&] { return FinishOidc(call); });
  };
  return {{"getLogin", {get_login}},
          {"signIn", {sign_in}},
          {"signOut", {sign_out}},
          {"startOidc", {start_oidc}},
          // The provider sends the browser back, and the state shows that it started here.
          {"finishOidc", {.serve = finish_oidc, .admits_other_sites = true}}};
}

}  // namespace weir::http
