#pragma once

#include <optional>
#include <string>

#include "http/call.h"

namespace weir::http {

// Decides who may use a server.
class Admission {
 public:
  Admission() = default;
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;
  virtual ~Admission() = default;

  // Throws kForbidden or kSignedOut, or else notes who calls. It may answer for a page.
  virtual std::optional<Answer> Admit(Call& call, bool is_api) = 0;
};

// Throws unless the request can have come from a page of `origin`, or from a program.
void RefuseOtherSites(const Call& call, const std::string& origin, bool is_api);

// For one person: whoever has the token, and no other site in that person's browser.
class TokenAdmission : public Admission {
 public:
  explicit TokenAdmission(int port);

  std::optional<Answer> Admit(Call& call, bool is_api) override;
  const std::string& token() const { return token_; }

 private:
  bool IsToken(const std::string& given) const;

  std::string token_;
  std::string cookie_name_;  // Browsers do not tell cookies apart by port.
};

}  // namespace weir::http
