#pragma once

#include <optional>
#include <string>

#include "commands/server_options.h"
#include "http/admission.h"
#include "http/team/oidc.h"

namespace weir::http {

// Who is let into a team server: a session's cookie or a token, and no request from another site.
class SessionAdmission : public Admission {
 public:
  SessionAdmission(team::Team& team, const commands::HostingOptions& hosting,
                   const std::string& oidc_secret);

  std::optional<Answer> Admit(Call& call, bool is_api) override;
  // Those of signing in and out.
  Operations operations();

  static std::string SecretOf(const Call& call);

 private:
  // As the browser sees it.
  std::string OriginOf(const Call& call) const;
  std::string SetCookie(const Call& call, const char* name, const std::string& value,
                        int64_t seconds) const;
  Answer StartOidc(const Call& call) const;
  Answer FinishOidc(const Call& call) const;

  team::Team& team_;
  commands::HostingOptions hosting_;
  std::optional<OidcClient> oidc_;
};

}  // namespace weir::http
