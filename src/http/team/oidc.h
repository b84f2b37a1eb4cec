#pragma once

#include <string>

#include "commands/server_options.h"
#include "http/json.h"
#include "team/auth/sign_in.h"

namespace weir::http {

// OpenID Connect's code flow, with PKCE. The ID token comes straight from the provider over TLS,
// which stands in for its signature (OpenID Connect Core 1.0, 3.1.3.7).
class OidcClient {
 public:
  // Refuses an issuer that is neither https nor on this machine. A public client has no secret.
  OidcClient(const commands::HostingOptions& hosting, std::string client_secret);

  // `seed` is a new secret for each sign-in, which only that browser holds.
  std::string AuthorizationUrl(const std::string& seed, const std::string& callback) const;
  team::Identity Redeem(const std::string& seed, const std::string& callback,
                        const std::string& state, const std::string& code, int64_t now) const;

 private:
  team::Identity IdentityOf(const Json& claims) const;

  std::string issuer_;
  std::string client_id_;
  std::string client_secret_;
  std::vector<std::string> domains_;
  std::vector<std::string> groups_;
};

}  // namespace weir::http
