#include "worker/drivers/mysql/mysql_login.h"

#include <sys/socket.h>

#include <algorithm>
#include <string_view>

#include "worker/drivers/driver.h"
#include "worker/drivers/mapping.h"

// The library exports it for plug-ins, and declares it in a header that is not installed.
extern "C" int ma_pvio_register_callback(my_bool adds, void (*callback)(int is_write, MYSQL* handle,
                                                                        const unsigned char* bytes,
                                                                        size_t length));

namespace weir::worker {
namespace {

// Unless it verifies, the library logs in in the clear to a server that offers no TLS. So a login
// that needs TLS has the server's greeting watched, and hangs up before it is answered.
struct Greeting {
  std::string bytes;
  bool lacks_tls = false;
};
thread_local Greeting* watched = nullptr;

void WatchGreeting(int is_write, MYSQL* handle, const unsigned char* bytes, size_t length) {
  if (watched == nullptr || is_write != 0 || static_cast<ssize_t>(length) <= 0) return;
  std::string& seen = watched->bytes.append(reinterpret_cast<const char*>(bytes), length);
  // A header of 4, the protocol's number, the server's version, 13 more, and then its capabilities.
  const size_t version_end = seen.find('\0', 5);
  if (version_end == std::string::npos || seen.size() < version_end + 16) return;
  const bool is_error = static_cast<unsigned char>(seen[4]) == 0xFF;
  const auto high_byte = static_cast<unsigned char>(seen[version_end + 15]);
  watched->lacks_tls = !is_error && (high_byte & (CLIENT_SSL >> 8U)) == 0;
  if (watched->lacks_tls) shutdown(mysql_get_socket(handle), SHUT_RDWR);
  watched = nullptr;
}

MySqlHandle NewHandle(const sql::Endpoint& endpoint) {
  static const bool is_started = mysql_library_init(0, nullptr, nullptr) == 0 &&
                                 ma_pvio_register_callback(1, WatchGreeting) == 0;
  MySqlHandle handle(is_started ? mysql_init(nullptr) : nullptr, mysql_close);
  if (!handle) throw JobError("cannot start the MariaDB client library");
  const auto set = [&](mysql_option option, const void* value) {
    mysql_options(handle.get(), option, value);
  };
  const unsigned seconds = kConnectSeconds;
  const unsigned no = 0;
  const unsigned tcp = MYSQL_PROTOCOL_TCP;
  set(MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
  set(MYSQL_OPT_LOCAL_INFILE, &no);
  set(MYSQL_OPT_PROTOCOL, &tcp);
  set(MYSQL_SET_CHARSET_NAME, "utf8mb4");
  // Both are always given, since the library's own defaults changed in 3.4.
  const my_bool encrypts = endpoint.tls != sql::Tls::kDisable ? 1 : 0;
  const my_bool verifies = endpoint.tls == sql::Tls::kVerify ? 1 : 0;
  set(MYSQL_OPT_SSL_ENFORCE, &encrypts);
  set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
  if (endpoint.tls == sql::Tls::kVerify)
    set(MYSQL_OPT_SSL_CA,
        endpoint.tls_ca.empty() ? sql::kSystemAuthorities : endpoint.tls_ca.c_str());
  return handle;
}

}  // namespace

MySqlHandle LogInToMySql(const sql::Endpoint& endpoint) {
  RefuseOptions(endpoint);
  MySqlHandle handle = NewHandle(endpoint);
  Greeting greeting;
  watched = endpoint.tls >= sql::Tls::kRequire ? &greeting : nullptr;
  const char* database = endpoint.database.empty() ? nullptr : endpoint.database.c_str();
  const bool is_in =
      mysql_real_connect(handle.get(), endpoint.host.c_str(), endpoint.user.c_str(),
                         endpoint.password.c_str(), database, endpoint.port, nullptr, 0) != nullptr;
  watched = nullptr;
  if (greeting.lacks_tls || (is_in && endpoint.tls >= sql::Tls::kRequire &&
                             mysql_get_ssl_cipher(handle.get()) == nullptr)) {
    throw JobError("the server does not offer TLS");
  }
  if (!is_in) throw JobError(mysql_error(handle.get()));
  return handle;
}

}  // namespace weir::worker
