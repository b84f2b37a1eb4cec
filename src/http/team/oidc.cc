#include "http/team/oidc.h"

#include <fmt/core.h>

#include "base/percent.h"
#include "base/text.h"
#include "http/json.h"
#include "team/notify/web_request.h"

namespace weir::http {
namespace {

void RequirePrivate(const std::string& url) {
  const std::string rest = url.substr(std::min(url.size(), std::string_view("http://").size()));
  const std::string authority = rest.substr(0, rest.find_first_of("/?#"));
  const bool is_local = url.starts_with("http://") && authority.find('@') == std::string::npos &&
                        IsOneOf(authority.substr(0, authority.find(':')), "127.0.0.1 localhost");
  if (!url.starts_with("https://") && !is_local)
    throw Error::Refused("the identity provider's address must start with https://");
}

Json Ask(const team::WebRequest& request) {
  RequirePrivate(request.url);
  const team::WebReply reply = team::SendWebRequest(request);
  Json json = Json::parse(reply.body, nullptr, false);
  if (reply.status == 200 && json.is_object()) return json;
  throw Error::Failed(fmt::format("the identity provider answered with status {} {}", reply.status,
                                  json.is_object() ? json.value("error", "") : ""));
}

Json Discover(const std::string& issuer) {
  Json provider = Ask(
      {issuer.substr(0, issuer.find_last_not_of('/') + 1) + "/.well-known/openid-configuration"});
  if (provider.value("issuer", "") != issuer) {
    throw Error::Failed(fmt::format(
        "the identity provider calls itself '{}', which --oidc-issuer must match exactly",
        provider.value("issuer", "")));
  }
  return provider;
}

std::string Derived(const char* purpose, const std::string& seed) {
  return team::Fingerprint(purpose + seed);
}

std::string Form(const std::vector<std::pair<const char*, std::string>>& fields) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : fields) parts.push_back(name + ("=" + PercentEncode(value)));
  return Join(parts, "&");
}

}  // namespace

OidcClient::OidcClient(const commands::HostingOptions& hosting, std::string client_secret)
    : issuer_(hosting.oidc_issuer),
      client_id_(hosting.oidc_client_id),
      client_secret_(std::move(client_secret)),
      domains_(hosting.oidc_domains),
      groups_(hosting.oidc_groups) {
  RequirePrivate(issuer_);
}

std::string OidcClient::AuthorizationUrl(const std::string& seed,
                                         const std::string& callback) const {
  const Json provider = Discover(issuer_);
  const std::string endpoint = provider.at("authorization_endpoint");
  // A provider may refuse a scope that it does not know.
  const bool asks_for_groups =
      !groups_.empty() && Contains(provider.value("scopes_supported", Json::array()), "groups");
  RequirePrivate(endpoint);
  return endpoint + (endpoint.find('?') == std::string::npos ? "?" : "&") +
         Form({{"response_type", "code"},
               {"client_id", client_id_},
               {"redirect_uri", callback},
               {"scope", asks_for_groups ? "openid profile email groups" : "openid profile email"},
               {"state", Derived("state", seed)},
               {"nonce", Derived("nonce", seed)},
               {"code_challenge", team::Fingerprint(Derived("verifier", seed))},
               {"code_challenge_method", "S256"}});
}

team::Identity OidcClient::Redeem(const std::string& seed, const std::string& callback,
                                  const std::string& state, const std::string& code,
                                  int64_t now) const {
  if (seed.empty() || state != Derived("state", seed))
    throw Error::Refused("this sign-in was not started in this browser, or took too long");
  const Json provider = Discover(issuer_);
  team::WebRequest request{provider.at("token_endpoint"),
                           {"Content-Type: application/x-www-form-urlencoded"},
                           Form({{"grant_type", "authorization_code"},
                                 {"code", code},
                                 {"redirect_uri", callback},
                                 {"code_verifier", Derived("verifier", seed)}})};
  const Json methods =
      provider.value("token_endpoint_auth_methods_supported", Json::array({"client_secret_basic"}));
  if (!client_secret_.empty() && Contains(methods, "client_secret_basic")) {
    request.login = PercentEncode(client_id_) + ":" + PercentEncode(client_secret_);
  } else {
    request.body += "&" + Form({{"client_id", client_id_}});
    if (!client_secret_.empty()) request.body += "&" + Form({{"client_secret", client_secret_}});
  }
  const Json tokens = Ask(request);
  const std::vector<std::string> parts = Split(tokens.value("id_token", ""), '.');
  Json claims = Json::parse(team::FromBase64Url(parts.size() == 3 ? parts[1] : "").value_or(""),
                            nullptr, false);
  if (!claims.is_object()) throw Error::Failed("the identity provider sent no ID token");
  const Json audience = claims["aud"].is_array() ? claims["aud"] : Json::array({claims["aud"]});
  const bool is_ours = Contains(audience, client_id_) &&
                       claims.value("azp", audience.size() == 1 ? client_id_ : "") == client_id_;
  const std::string subject = claims.value("sub", "");
  if (claims["iss"] != issuer_ || !is_ours || claims["nonce"] != Derived("nonce", seed) ||
      subject.empty() || claims.value("exp", 0.0) * 1000 < static_cast<double>(now)) {
    throw Error::Failed("the ID token is not for this sign-in, or has expired");
  }
  const bool lacks_claims =
      !claims.contains("email") || (!groups_.empty() && !claims.contains("groups"));
  if (lacks_claims && provider.contains("userinfo_endpoint")) {
    const Json more = Ask({provider["userinfo_endpoint"],
                           {"Authorization: Bearer " + tokens.value("access_token", "")}});
    if (more.value("sub", "") == subject) {
      if (more.contains("email")) claims.erase("email_verified");  // It was of another address.
      claims.update(more);
    }
  }
  return IdentityOf(claims);
}

// Some providers let a user type any address, and put it into other claims too.
team::Identity OidcClient::IdentityOf(const Json& claims) const {
  const auto text = [&](const char* name) {
    const Json value = claims.value(name, Json());
    return value.is_string() ? value.get<std::string>() : "";
  };
  const auto unless_address = [&](const char* name) {
    return text(name).find('@') == std::string::npos ? text(name) : "";
  };
  const bool is_verified =
      claims.value("email_verified", Json()) == true || text("email_verified") == "true";
  const std::string email = is_verified ? text("email") : "";
  team::Identity identity{
      .issuer = issuer_, .subject = text("sub"), .display_name = unless_address("name")};
  for (const std::string& name :
       {unless_address("preferred_username"), email, identity.display_name, identity.subject}) {
    if (identity.name.empty()) identity.name = name;
  }
  const Json groups = claims.value("groups", Json::array());
  identity.is_expected =
      std::ranges::any_of(
          domains_,
          [&](const std::string& domain) { return Lower(email).ends_with("@" + Lower(domain)); }) ||
      std::ranges::any_of(groups_,
                          [&](const std::string& group) { return Contains(groups, group); });
  return identity;
}

}  // namespace weir::http
