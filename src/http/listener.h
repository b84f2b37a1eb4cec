#pragma once

#include <httplib.h>

#include <memory>

#include "http/client_socket.h"
#include "http/http_server.h"

namespace weir::http {

// The library's server, with a thread for each connection and a ClientSocket in place of the
// library's own streams. Those neither tell a handler that its client has left, nor limit the time
// that a request may take to arrive.
class Listener : public httplib::Server {
 public:
  explicit Listener(const ServerOptions& options);

  // The client whose request this thread handles.
  static ClientSocket& CurrentClient();

 private:
  bool process_and_close_socket(int socket) override;

  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> tls_{nullptr, SSL_CTX_free};
  SlotLimiter slow_requests_;
};

}  // namespace weir::http
