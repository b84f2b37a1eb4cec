#pragma once

#include <functional>
#include <memory>
#include <string>

#include "http/admission.h"

namespace weir::http {

struct ServerOptions {
  std::string kind;  // personal or team
  std::string host = "127.0.0.1";
  std::optional<int> port;  // 0 for any.
  std::string tls_certificate;
  std::string tls_key;
  size_t connections = 256;  // That are served at once.
  // Called for each request, once its answer is known.
  std::function<void(const Call&, const std::string& method, int status, int64_t milliseconds)>
      on_answer;
};

// Serves the operations of the API's description, and the web app.
class HttpServer {
 public:
  // It listens from here on.
  explicit HttpServer(const ServerOptions& options);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  int port() const;
  // Once `should_stop` says so it takes no new request, and returns when those that it has are
  // done.
  void Run(Admission& admission, Operations operations, const std::function<bool()>& should_stop);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace weir::http
