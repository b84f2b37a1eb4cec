#include "worker/drivers/postgres/postgres_login.h"

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <map>

#include "base/files.h"
#include "base/text.h"
#include "worker/drivers/driver.h"

namespace weir::worker {
namespace {

// From the laxest on.
constexpr std::array<std::string_view, 5> kModes = {"disable", "prefer", "require", "verify-ca",
                                                    "verify-full"};
constexpr size_t kRequire = 2;
constexpr size_t kVerifyCa = 3;
constexpr size_t kVerifyFull = 4;

template <class Connect>
PostgresConnection OpenWithOptions(const std::vector<sql::EndpointOption>& options,
                                   const Connect& connect) {
  std::vector<const char*> names(options.size() + 1);
  std::vector<const char*> values(options.size() + 1);
  for (size_t i = 0; i < options.size(); ++i) {
    names[i] = options[i].name.c_str();
    values[i] = options[i].value.c_str();
  }
  return {connect(names.data(), values.data(), 0), PQfinish};
}

// Every setting as libpq completes it from PG… variables and the service file. Only a connection
// shows that, so this starts one with a value that libpq rejects before it reaches any server.
std::map<std::string, std::string> Complete(std::vector<sql::EndpointOption> options) {
  options.push_back({"target_session_attrs", "none at all"});
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> settings(
      PQconninfo(OpenWithOptions(options, PQconnectStartParams).get()), PQconninfoFree);
  std::map<std::string, std::string> completed;
  for (const PQconninfoOption* it = settings.get(); it != nullptr && it->keyword != nullptr; ++it) {
    if (it->val != nullptr) completed[it->keyword] = it->val;
  }
  return completed;
}

size_t ModeOf(const sql::Endpoint& endpoint, const std::string& hosts) {
  if (endpoint.tls_is_default)
    return std::ranges::all_of(Split(hosts, ','), sql::IsOnThisMachine) ? 1 : kVerifyFull;
  if (endpoint.tls != sql::Tls::kVerify) return static_cast<size_t>(endpoint.tls);
  return endpoint.tls_checks_host ? kVerifyFull : kVerifyCa;
}

// Empty leaves it to libpq, which has a file in the home folder.
std::string AuthoritiesOf(const sql::Endpoint& endpoint, const std::string& inherited) {
  if (!endpoint.tls_ca.empty()) return endpoint.tls_ca;
  if (!inherited.empty()) return inherited == "system" ? sql::kSystemAuthorities : inherited;
  const char* home = std::getenv("HOME");
  return home != nullptr && StatFile(JoinPath(home, ".postgresql/root.crt"))
             ? ""
             : sql::kSystemAuthorities;
}

}  // namespace

PostgresConnection LogInToPostgres(const sql::Endpoint& endpoint) {
  std::vector<sql::EndpointOption> options = {
      {"host", endpoint.host},
      {"port", endpoint.port == 0 ? "" : std::to_string(endpoint.port)},
      {"user", endpoint.user},
      {"password", endpoint.password},
      {"dbname", endpoint.database},
      {"application_name", "weir"},
      {"connect_timeout", std::to_string(kConnectSeconds)}};
  options.insert(options.end(), endpoint.options.begin(), endpoint.options.end());
  std::map<std::string, std::string> completed = Complete(options);

  size_t mode = ModeOf(endpoint, completed[completed["hostaddr"].empty() ? "host" : "hostaddr"]);
  const std::string& asked = completed["sslmode"];
  const auto inherited = static_cast<size_t>(std::ranges::find(kModes, asked) - kModes.begin());
  const bool is_raised = inherited >= kRequire && inherited < kModes.size() && inherited > mode;
  if (is_raised) mode = inherited;
  if (completed["sslrootcert"] == "system" && mode > 0) mode = kVerifyFull;
  options.push_back({"sslmode", std::string(kModes.at(mode))});
  if (mode >= kVerifyCa)
    options.push_back({"sslrootcert", AuthoritiesOf(endpoint, completed["sslrootcert"])});
  options.push_back({"client_encoding", "UTF8"});

  PostgresConnection connection = OpenWithOptions(options, PQconnectdbParams);
  if (PQstatus(connection.get()) == CONNECTION_OK) return connection;
  throw JobError(std::string(Trim(PQerrorMessage(connection.get()))),
                 is_raised ? fmt::format("PGSSLMODE or the service file asks for {}", asked) : "");
}

}  // namespace weir::worker
