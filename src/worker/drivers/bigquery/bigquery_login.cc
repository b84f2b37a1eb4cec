#include "worker/drivers/bigquery/bigquery_login.h"

#include <curl/curl.h>
#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <nlohmann/json.hpp>
#include <vector>

#include "base/clock.h"
#include "base/text.h"
#include "worker/drivers/driver.h"

namespace weir::worker {
namespace {

using Json = nlohmann::json;
using Bytes = std::vector<unsigned char>;

template <class T>
using OpenSslHandle = std::unique_ptr<T, void (*)(T*)>;

[[noreturn]] void RefuseKey(const std::string& flaw) {
  throw JobError("'credentials' " + flaw,
                 "give the whole text of a service account's JSON key file, as in ${NAME}");
}

std::string Base64Url(const Bytes& bytes) {
  Bytes text((bytes.size() + 2) / 3 * 4 + 1);
  const int size = EVP_EncodeBlock(text.data(), bytes.data(), static_cast<int>(bytes.size()));
  std::string encoded(text.begin(), text.begin() + size);
  std::erase(encoded, '=');
  return ReplaceAll(ReplaceAll(encoded, "+", "-"), "/", "_");
}

std::string Segment(const Json& json) {
  const std::string text = json.dump();
  return Base64Url({text.begin(), text.end()});
}

Bytes SignRs256(const std::string& pem, const Bytes& message) {
  const OpenSslHandle<BIO> source(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                  BIO_free_all);
  // Without this, an encrypted key has OpenSSL ask at the terminal.
  const auto no_password = [](char*, int, int, void*) { return -1; };
  const OpenSslHandle<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(source.get(), nullptr, no_password, nullptr), EVP_PKEY_free);
  if (!key || EVP_PKEY_is_a(key.get(), "RSA") != 1) RefuseKey("has no RSA key in private_key");
  const OpenSslHandle<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  Bytes signature(static_cast<size_t>(EVP_PKEY_get_size(key.get())));
  size_t size = signature.size();
  if (!context ||
      EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), signature.data(), &size, message.data(), message.size()) != 1) {
    RefuseKey("has a private_key that cannot sign");
  }
  signature.resize(size);
  return signature;
}

std::string PartOf(const std::string& url, CURLUPart part) {
  const OpenSslHandle<CURLU> parsed(curl_url(), curl_url_cleanup);
  char* text = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      curl_url_get(parsed.get(), part, &text, CURLU_DEFAULT_PORT) != CURLUE_OK) {
    RefuseKey("has a token_uri that is not a URL");
  }
  const OpenSslHandle<void> owner(text, curl_free);
  return text;
}

}  // namespace

ServiceAccount::ServiceAccount(const sql::Endpoint& api) {
  // The parser's own message would quote the key.
  const Json key = Json::parse(api.password, nullptr, false);
  if (!key.is_object()) RefuseKey("is not a JSON object");
  const auto text = [&](const char* name) {
    if (!key.contains(name) || !key[name].is_string()) RefuseKey(fmt::format("has no {}", name));
    return key[name].get<std::string>();
  };
  if (text("type") != "service_account") RefuseKey("is not of the type service_account");
  email_ = text("client_email");
  key_id_ = text("private_key_id");
  private_key_ = text("private_key");
  token_uri_ = text("token_uri");
  const std::string scheme = PartOf(token_uri_, CURLUPART_SCHEME);
  if (scheme != "https" && (scheme != "http" || api.tls == sql::Tls::kVerify)) {
    RefuseKey("has a token_uri that does not start with https://");
  }
  token_path_ = PartOf(token_uri_, CURLUPART_PATH);
  token_server_ = {.host = PartOf(token_uri_, CURLUPART_HOST),
                   .port = static_cast<uint16_t>(std::stoi(PartOf(token_uri_, CURLUPART_PORT))),
                   .tls = scheme == "https" ? sql::Tls::kVerify : sql::Tls::kDisable,
                   .tls_ca = api.tls_ca};
}

DatabaseHttp::Request ServiceAccount::TokenRequest() const {
  const int64_t now = UnixMilliseconds() / 1000;
  const std::string claims = Segment({{"alg", "RS256"}, {"typ", "JWT"}, {"kid", key_id_}}) + "." +
                             Segment({{"iss", email_},
                                      {"scope", "https://www.googleapis.com/auth/bigquery"},
                                      {"aud", token_uri_},
                                      {"iat", now},
                                      {"exp", now + 3600}});
  const std::string signature = Base64Url(SignRs256(private_key_, {claims.begin(), claims.end()}));
  return {
      "POST",
      token_path_,
      fmt::format("grant_type={}&assertion={}.{}",
                  PercentEncode("urn:ietf:params:oauth:grant-type:jwt-bearer"), claims, signature),
      // The empty header keeps libcurl from sending an empty login.
      {"Content-Type: application/x-www-form-urlencoded", "Authorization:"},
      kConnectSeconds};
}

}  // namespace weir::worker
