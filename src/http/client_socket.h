#pragma once

#include <httplib.h>
#include <openssl/ssl.h>

#include <array>
#include <functional>
#include <memory>
#include <string>

#include "base/files.h"
#include "http/slot_limiter.h"

namespace weir::http {

// One client's connection, with or without TLS. It bounds what a client can cost by being slow:
//
// - A request's head has 10 seconds.
// - Its body and its answer may stall for a minute, and must average 1 kB a second beyond that.
// - Once a request has kept the server waiting for a second, it needs a place among the slow ones.
//
// A read or a write that breaks one of these fails.
class ClientSocket : public httplib::Stream {
 public:
  // It owns `descriptor`. `tls` may be null.
  ClientSocket(int descriptor, SSL_CTX* tls, SlotLimiter& slow_requests,
               std::function<bool()> is_stopping);
  ClientSocket(const ClientSocket&) = delete;
  ClientSocket& operator=(const ClientSocket&) = delete;
  ~ClientSocket() override;

  void BeginRequest();
  // The request's head has come whole.
  void EndHead() { request_.is_in_head = false; }
  // Whose share of the slow places the request takes. Until this is called, that of its address.
  void ChargeTo(std::string holder);
  // Whether the request was slow, and there was no place for it.
  bool was_turned_away() const { return request_.was_turned_away; }
  bool HasLeft() const;

  // Its answer leaves the connection fit for another request.
  void KeepAlive() { request_.keeps_alive = true; }
  // False if the connection is to be closed instead.
  bool AwaitNextRequest(int milliseconds);

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  ssize_t read(char* bytes, size_t size) override;
  ssize_t write(const char* bytes, size_t size) override;
  void get_remote_ip_and_port(std::string& ip, int& port) const override;
  void get_local_ip_and_port(std::string& ip, int& port) const override;
  int socket() const override { return file_.descriptor(); }

 private:
  struct Progress {
    std::string holder;
    std::shared_ptr<void> slow_place;
    int64_t bytes = 0;
    int64_t waited = 0;  // Milliseconds.
    bool is_in_head = true;
    bool was_turned_away = false;
    bool keeps_alive = false;
  };

  // Reads (POLLIN) or writes (POLLOUT) at least one byte. 0 at the end, and -1 for a failure.
  ssize_t Transfer(short direction, char* bytes, size_t size);
  bool Wait(short event);
  bool MayWait(int64_t stalled);
  short Poll(short events, int milliseconds) const;
  void Drain() const;

  File file_;
  std::unique_ptr<SSL, void (*)(SSL*)> tls_;
  SlotLimiter& slow_requests_;
  std::function<bool()> is_stopping_;
  Progress request_;
  std::array<char, 65'536> buffer_{};
  std::string_view unread_;
  bool has_failed_ = false;
};

}  // namespace weir::http
