#include "protocol/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "base/bytes.h"
#include "base/diagnostic.h"

namespace weir::protocol {
namespace {

struct Header {
  uint64_t layout = WEIR_PROTOCOL_LAYOUT;
  uint64_t size = 0;
};

bool SendFrame(const File& socket, std::string bytes) {
  const Header header{.size = bytes.size()};
  bytes.insert(0, reinterpret_cast<const char*>(&header), sizeof header);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(send(socket.descriptor(), rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    rest.remove_prefix(static_cast<size_t>(sent));
  }
  return true;
}

bool ReceiveAll(const File& socket, std::span<char> buffer) {
  while (!buffer.empty()) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(recv(socket.descriptor(), buffer.data(), buffer.size(), 0));
    if (got <= 0) return false;
    buffer = buffer.subspan(static_cast<size_t>(got));
  }
  return true;
}

template <class T>
std::optional<T> ReceiveFrame(const File& socket, uint64_t most_bytes = UINT64_MAX) {
  Header header;
  if (!ReceiveAll(socket, {reinterpret_cast<char*>(&header), sizeof header})) return std::nullopt;
  if (header.layout != Header().layout) {
    throw Error::Failed("weir and weir-worker come from different builds", "install Weir again");
  }
  if (header.size > most_bytes)
    throw Error::Failed("the answer is too large to show", "select fewer or shorter values");
  std::string bytes(header.size, '\0');
  if (!ReceiveAll(socket, bytes)) return std::nullopt;
  return FromBytes<T>(std::move(bytes));
}

}  // namespace

bool Send(const File& socket, const Request& request) {
  return SendFrame(socket, ToBytes(request));
}

bool Send(const File& socket, const Reply& reply) {
  return SendFrame(socket, ToBytes(reply));
}

std::optional<Request> ReceiveRequest(const File& socket) {
  return ReceiveFrame<Request>(socket);
}

std::optional<Reply> ReceiveReply(const File& socket, uint64_t most_bytes) {
  return ReceiveFrame<Reply>(socket, most_bytes);
}

}  // namespace weir::protocol
