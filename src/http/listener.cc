#include "http/listener.h"

#include <fmt/core.h>

#include <future>
#include <list>
#include <thread>

#include "base/diagnostic.h"
#include "base/log.h"

namespace weir::http {
namespace {

constexpr size_t kMostSlowRequestsEach = 16;
constexpr size_t kRequestsPerConnection = 1000;
constexpr int kIdleSeconds = 1;

thread_local ClientSocket* current_client = nullptr;

// Past the most, new connections wait in the system's queue.
class ConnectionThreads : public httplib::TaskQueue {
 public:
  explicit ConnectionThreads(size_t most) : most_(most) {}

  void enqueue(std::function<void()> serve) override {
    while (!TryToStart(serve)) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  void shutdown() override { threads_.clear(); }

 private:
  bool TryToStart(const std::function<void()>& serve) {
    threads_.remove_if([](const std::future<void>& thread) {
      return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    if (threads_.size() >= most_) return false;
    try {
      threads_.push_back(std::async(std::launch::async, serve));
    } catch (const std::system_error&) {
      return false;  // The system has no thread to spare.
    }
    return true;
  }

  size_t most_;
  std::list<std::future<void>> threads_;
};

}  // namespace

Listener::Listener(const ServerOptions& options)
    : slow_requests_(options.connections / 2, kMostSlowRequestsEach) {
  new_task_queue = [most = options.connections] { return new ConnectionThreads(most); };
  set_keep_alive_max_count(kRequestsPerConnection).set_keep_alive_timeout(kIdleSeconds);
  if (options.tls_certificate.empty()) return;
  tls_.reset(SSL_CTX_new(TLS_server_method()));
  if (!tls_ ||
      SSL_CTX_use_certificate_chain_file(tls_.get(), options.tls_certificate.c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(tls_.get(), options.tls_key.c_str(), SSL_FILETYPE_PEM) != 1) {
    throw Error::Refused(fmt::format("cannot use the certificate {} with the key {}",
                                     options.tls_certificate, options.tls_key),
                         "both are PEM files, and the key has no passphrase");
  }
  SSL_CTX_set_min_proto_version(tls_.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(tls_.get(), SSL_OP_NO_COMPRESSION | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(tls_.get(), SSL_MODE_ENABLE_PARTIAL_WRITE);
}

ClientSocket& Listener::CurrentClient() {
  return *current_client;
}

bool Listener::process_and_close_socket(int socket) {
  ClientSocket client(socket, tls_.get(), slow_requests_,
                      [this] { return svr_sock_ == INVALID_SOCKET; });
  current_client = &client;
  try {
    bool is_last = false;
    for (size_t count = 1; !is_last; ++count) {
      client.BeginRequest();
      const bool is_answered = process_request(client, count == kRequestsPerConnection, is_last,
                                               [&](httplib::Request&) { client.EndHead(); });
      is_last = is_last || !is_answered || count == kRequestsPerConnection ||
                !client.AwaitNextRequest(kIdleSeconds * 1000);
    }
  } catch (const std::exception& error) {
    Log("error", "unexpected", {{"message", error.what()}});
  }
  current_client = nullptr;
  return true;
}

}  // namespace weir::http
