#include "team/auth/secrets.h"

#include <sodium.h>

#include <cstring>
#include <semaphore>

#include "base/diagnostic.h"

namespace weir::team {
namespace {

constexpr int kBase64Url = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
constexpr size_t kNonceSize = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
constexpr size_t kTagSize = crypto_aead_xchacha20poly1305_ietf_ABYTES;

[[maybe_unused]] const int kStarted = sodium_init();
std::counting_semaphore<2> hashers(2);

const unsigned char* Bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

unsigned char* Buffer(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

std::string ToBase64Url(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), kBase64Url), '\0');
  sodium_bin2base64(text.data(), text.size(), Bytes(bytes), bytes.size(), kBase64Url);
  text.pop_back();
  return text;
}

}  // namespace

std::string NewId() {
  // It starts with a letter, so that YAML takes it for text.
  constexpr std::string_view kSigns = "abcdefghijkmnpqrstuvwxyz23456789";
  std::string id;
  while (id.size() < 12) id += kSigns[randombytes_uniform(id.empty() ? 24 : kSigns.size())];
  return id;
}

std::string NewSecret() {
  std::string bytes(32, '\0');
  randombytes_buf(bytes.data(), bytes.size());
  return ToBase64Url(bytes);
}

std::string Fingerprint(std::string_view text) {
  std::string digest(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(Buffer(digest), Bytes(text), text.size());
  return ToBase64Url(digest);
}

std::optional<std::string> FromBase64Url(std::string_view text) {
  std::string bytes(text.size(), '\0');
  size_t size = 0;
  if (sodium_base642bin(Buffer(bytes), bytes.size(), text.data(), text.size(), nullptr, &size,
                        nullptr, kBase64Url) != 0) {
    return std::nullopt;
  }
  return bytes.substr(0, size);
}

std::string HashPassword(const std::string& password) {
  std::string hash(crypto_pwhash_STRBYTES, '\0');
  hashers.acquire();
  const int status = crypto_pwhash_str_alg(hash.data(), password.data(), password.size(), 2,
                                           size_t{32} << 20U, crypto_pwhash_ALG_ARGON2ID13);
  hashers.release();
  if (status != 0) throw Error::Failed("there is not enough memory to hash a password");
  return hash.substr(0, hash.find('\0'));
}

bool IsPassword(const std::string& hash, const std::string& password) {
  if (hash.empty()) {
    HashPassword(password);
    return false;
  }
  hashers.acquire();
  const int status = crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size());
  hashers.release();
  return status == 0;
}

Vault::Vault(std::string_view secret) {
  crypto_generichash(key_.data(), key_.size(), Bytes(secret), secret.size(), nullptr, 0);
}

std::string Vault::Seal(std::string_view purpose, std::string_view text) const {
  std::string sealed(kNonceSize + text.size() + kTagSize, '\0');
  randombytes_buf(sealed.data(), kNonceSize);
  crypto_aead_xchacha20poly1305_ietf_encrypt(Buffer(sealed) + kNonceSize, nullptr, Bytes(text),
                                             text.size(), Bytes(purpose), purpose.size(), nullptr,
                                             Bytes(sealed), key_.data());
  return ToBase64Url(sealed);
}

std::optional<std::string> Vault::Open(std::string_view purpose, std::string_view sealed) const {
  const std::string bytes = FromBase64Url(sealed).value_or("");
  if (bytes.size() < kNonceSize + kTagSize) return std::nullopt;
  std::string text(bytes.size() - kNonceSize - kTagSize, '\0');
  const int status = crypto_aead_xchacha20poly1305_ietf_decrypt(
      Buffer(text), nullptr, nullptr, Bytes(bytes) + kNonceSize, bytes.size() - kNonceSize,
      Bytes(purpose), purpose.size(), Bytes(bytes), key_.data());
  return status == 0 ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace weir::team
