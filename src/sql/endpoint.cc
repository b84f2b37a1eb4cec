#include "sql/endpoint.h"

#include <arpa/inet.h>

#include "base/text.h"

namespace weir::sql {

bool IsOnThisMachine(std::string_view host) {
  if (host.empty() || host[0] == '/' || host[0] == '@' || SameWord(host, "localhost")) return true;
  const std::string text(host);
  in_addr v4{};
  if (inet_pton(AF_INET, text.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24U == IN_LOOPBACKNET;
  in6_addr v6{};
  return inet_pton(AF_INET6, text.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

}  // namespace weir::sql
