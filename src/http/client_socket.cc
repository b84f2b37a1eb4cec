#include "http/client_socket.h"

#include <fcntl.h>
#include <netdb.h>
#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>

#include "base/cancellation.h"
#include "base/clock.h"

namespace weir::http {
namespace {

// In milliseconds.
constexpr int kSocketTick = 100;
constexpr int64_t kSlowAfter = 1000;
constexpr int64_t kLongestHead = 10'000;
constexpr int64_t kLongestStall = 60'000;

void ReadAddress(int (*ask)(int, sockaddr*, socklen_t*), int socket, std::string& ip, int& port) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> service{};
  if (ask(socket, address, &size) != 0 ||
      getnameinfo(address, size, host.data(), host.size(), service.data(), service.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0)
    return;
  ip = host.data();
  port = std::stoi(service.data());
}

}  // namespace

ClientSocket::ClientSocket(int descriptor, SSL_CTX* tls, SlotLimiter& slow_requests,
                           std::function<bool()> is_stopping)
    : file_(descriptor, "a client's socket"),
      tls_(tls != nullptr ? SSL_new(tls) : nullptr, SSL_free),
      slow_requests_(slow_requests),
      is_stopping_(std::move(is_stopping)) {
  fcntl(descriptor, F_SETFL, O_NONBLOCK);
  has_failed_ = tls != nullptr && (!tls_ || SSL_set_fd(tls_.get(), descriptor) != 1);
  if (tls_) SSL_set_accept_state(tls_.get());  // The first read makes the handshake.
}

ClientSocket::~ClientSocket() {
  if (tls_ && !has_failed_) SSL_shutdown(tls_.get());
  shutdown(file_.descriptor(), SHUT_WR);
  if (!request_.keeps_alive && !request_.is_in_head) Drain();
}

// Closing a socket with unread bytes resets it, and the client may then lose its answer.
void ClientSocket::Drain() const {
  constexpr int64_t kLongest = 2000;
  constexpr int kLongestPause = 300;
  std::array<char, 16'384> unused{};
  for (const Stopwatch since; since.Milliseconds() < kLongest;) {
    if (Poll(POLLIN, kLongestPause) == 0 ||
        recv(file_.descriptor(), unused.data(), unused.size(), 0) <= 0)
      return;
  }
}

void ClientSocket::BeginRequest() {
  request_ = {};
  int port = 0;
  get_remote_ip_and_port(request_.holder, port);
}

void ClientSocket::ChargeTo(std::string holder) {
  request_.holder = std::move(holder);
  request_.slow_place.reset();
}

short ClientSocket::Poll(short events, int milliseconds) const {
  pollfd wanted{.fd = file_.descriptor(), .events = events, .revents = 0};
  poll(&wanted, 1, milliseconds);
  return wanted.revents;
}

bool ClientSocket::HasLeft() const {
  return Poll(POLLRDHUP, 0) != 0;
}

bool ClientSocket::AwaitNextRequest(int milliseconds) {
  request_.slow_place.reset();
  if (!request_.keeps_alive) return false;
  for (int waited = 0; waited < milliseconds && !is_stopping_(); waited += kSocketTick) {
    if (!unread_.empty() || (tls_ && SSL_has_pending(tls_.get()) == 1) ||
        Poll(POLLIN, kSocketTick) != 0)
      return !is_stopping_();
  }
  return false;
}

bool ClientSocket::MayWait(int64_t stalled) {
  if (IsCancelled() || (request_.is_in_head && is_stopping_())) return false;
  const int64_t allowed = request_.is_in_head ? kLongestHead : kLongestStall + request_.bytes;
  if (stalled > kLongestStall || request_.waited > allowed) return false;
  if (request_.waited < kSlowAfter || request_.slow_place) return true;
  request_.slow_place = slow_requests_.Take(request_.holder);
  request_.was_turned_away = !request_.slow_place;
  return !request_.was_turned_away;
}

bool ClientSocket::Wait(short event) {
  const int64_t before = request_.waited;
  for (const Stopwatch stall; MayWait(stall.Milliseconds());) {
    const bool is_ready = Poll(event, kSocketTick) != 0;
    request_.waited = before + stall.Milliseconds();
    if (is_ready) return true;
  }
  return false;
}

ssize_t ClientSocket::Transfer(short direction, char* bytes, size_t size) {
  const bool reads = direction == POLLIN;
  while (!has_failed_) {
    short awaited = direction;
    if (tls_) {
      size_t count = 0;
      ERR_clear_error();
      const int result = reads ? SSL_read_ex(tls_.get(), bytes, size, &count)
                               : SSL_write_ex(tls_.get(), bytes, size, &count);
      const int error = SSL_get_error(tls_.get(), result);
      if (result == 1 || error == SSL_ERROR_ZERO_RETURN) return static_cast<ssize_t>(count);
      has_failed_ = error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE;
      awaited = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else {
      const ssize_t count =
          reads ? recv(socket(), bytes, size, 0) : send(socket(), bytes, size, MSG_NOSIGNAL);
      if (count >= 0) return count;
      has_failed_ = errno != EAGAIN && errno != EINTR;
    }
    if (has_failed_ || Wait(awaited)) continue;
    // A body that is too slow still gets its answer.
    has_failed_ = !reads || request_.is_in_head;
    break;
  }
  return -1;
}

ssize_t ClientSocket::read(char* bytes, size_t size) {
  constexpr int64_t kLargestHead = 1 << 20;
  if (request_.is_in_head && request_.bytes > kLargestHead) return -1;
  if (unread_.empty()) {
    const ssize_t count = Transfer(POLLIN, buffer_.data(), buffer_.size());
    if (count <= 0) return count;
    unread_ = {buffer_.data(), static_cast<size_t>(count)};
  }
  const size_t count = unread_.copy(bytes, size);
  unread_.remove_prefix(count);
  request_.bytes += static_cast<int64_t>(count);
  return static_cast<ssize_t>(count);
}

ssize_t ClientSocket::write(const char* bytes, size_t size) {
  for (size_t sent = 0; sent < size;) {
    const ssize_t count = Transfer(POLLOUT, const_cast<char*>(bytes + sent), size - sent);
    if (count <= 0) return -1;
    sent += static_cast<size_t>(count);
    request_.bytes += count;
  }
  return static_cast<ssize_t>(size);
}

void ClientSocket::get_remote_ip_and_port(std::string& ip, int& port) const {
  ReadAddress(getpeername, socket(), ip, port);
}

void ClientSocket::get_local_ip_and_port(std::string& ip, int& port) const {
  ReadAddress(getsockname, socket(), ip, port);
}

}  // namespace weir::http
