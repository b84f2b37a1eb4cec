#pragma once

#include <string>

#include "sql/endpoint.h"
#include "worker/remote/http.h"

namespace weir::worker {

// The key of a Google service account. No message has any part of it but the account's address.
class ServiceAccount {
 public:
  // The key is `api`'s password. Throws JobError when it is not one.
  explicit ServiceAccount(const sql::Endpoint& api);

  const std::string& email() const { return email_; }
  // The server that the key names, and the request that it answers with an access token.
  const sql::Endpoint& token_server() const { return token_server_; }
  DatabaseHttp::Request TokenRequest() const;

 private:
  std::string email_;
  std::string key_id_;
  std::string private_key_;
  std::string token_uri_;
  std::string token_path_;
  sql::Endpoint token_server_;
};

}  // namespace weir::worker
