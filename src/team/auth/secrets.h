#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace weir::team {

// Random: 12 letters and digits that name a record, and 256 bits that open something.
std::string NewId();
std::string NewSecret();
// SHA-256, in base64url.
std::string Fingerprint(std::string_view text);
std::optional<std::string> FromBase64Url(std::string_view text);

// Argon2id. Only two are computed at once, since each takes 32 MB.
std::string HashPassword(const std::string& password);
// Takes as long for an empty hash, which nothing matches.
bool IsPassword(const std::string& hash, const std::string& password);

// Authenticated encryption. What is sealed for one purpose does not open for another.
class Vault {
 public:
  explicit Vault(std::string_view secret);

  std::string Seal(std::string_view purpose, std::string_view text) const;
  std::optional<std::string> Open(std::string_view purpose, std::string_view sealed) const;

 private:
  std::array<unsigned char, 32> key_{};
};

}  // namespace weir::team
