#include "http/admission.h"

#include <fmt/core.h>

#include "base/text.h"
#include "team/auth/secrets.h"

namespace weir::http {

void RefuseOtherSites(const Call& call, const std::string& origin, bool is_api) {
  const std::string given = call.header("Origin");
  if ((!given.empty() && given != origin) ||
      (is_api && IsOneOf(call.header("Sec-Fetch-Site"), "cross-site same-site"))) {
    throw Error::Coded(kForbidden, "this server answers no other site");
  }
}

TokenAdmission::TokenAdmission(int port)
    : token_(team::NewSecret()), cookie_name_(fmt::format("weir_{}", port)) {}

// In a time that does not tell how much of it was right.
bool TokenAdmission::IsToken(const std::string& given) const {
  return team::Fingerprint(given) == team::Fingerprint(token_);
}

std::optional<Answer> TokenAdmission::Admit(Call& call, bool is_api) {
  // Another name for this address is how a site gets around the browser's rules. Any port will do,
  // for a tunnel's sake.
  const std::string host = call.header("Host");
  const std::string name =
      host.substr(0, host.find(':', host.starts_with('[') ? host.find(']') : 0));
  if (!IsOneOf(name, "127.0.0.1 localhost [::1]"))
    throw Error::Coded(kForbidden, "this server answers only as localhost or 127.0.0.1");
  RefuseOtherSites(call, "http://" + host, is_api);
  if (!is_api && call.Find("token")) {
    // The token leaves the address bar, and so the history.
    Answer answer = Answer::Redirect("/");
    if (IsToken(call["token"]))
      answer.cookies = {
          fmt::format("{}={}; Path=/api; HttpOnly; SameSite=Strict", cookie_name_, token_)};
    return answer;
  }
  const bool is_open = call.route != nullptr ? call.route->is_public : !is_api;
  if (is_open || IsToken(call.BearerToken()) || IsToken(call.Cookie(cookie_name_)))
    return std::nullopt;
  throw Error::Coded(kSignedOut, "open the link that weir serve printed");
}

}  // namespace weir::http
