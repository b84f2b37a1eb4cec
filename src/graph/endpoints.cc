#include "graph/endpoints.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "base/files.h"
#include "base/percent.h"
#include "base/text.h"
#include "graph/connections.h"
#include "sql/boundary/bigquery.h"
#include "sql/dialect_traits.h"

namespace weir::graph {
namespace {

// Removes what follows the first `separator` from `text`, and returns it.
std::string_view CutTail(std::string_view& text, char separator, size_t from = 0) {
  const size_t at = text.find(separator, from);
  const std::string_view tail = at == std::string_view::npos ? "" : text.substr(at + 1);
  text = text.substr(0, at);
  return tail;
}

// The problem with a `tls` or `sslmode`; empty when there is none.
std::string SetTls(std::string_view mode, sql::Endpoint& endpoint) {
  constexpr std::array<std::string_view, 4> kModes = {"disable", "prefer allow", "require",
                                                      "verify verify-ca verify-full"};
  const auto* found =
      std::ranges::find_if(kModes, [&](auto names) { return IsOneOf(mode, names); });
  if (found == kModes.end()) return "tls is disable, prefer, require or verify";
  endpoint.tls = static_cast<sql::Tls>(found - kModes.begin());
  endpoint.tls_is_default = false;
  endpoint.tls_checks_host =
      !sql::TraitsOf(endpoint.dialect).connection.has_verify_ca || !SameWord(mode, "verify-ca");
  return {};
}

std::string SetOption(const std::string& name, const std::string& value, sql::Endpoint& endpoint) {
  if (IsOneOf(name, "tls sslmode")) return SetTls(value, endpoint);
  if (IsOneOf(name, "tls_ca sslrootcert")) {
    endpoint.tls_ca = value;
  } else if (IsOneOf(name, "user password database")) {
    (SameWord(name, "user")       ? endpoint.user
     : SameWord(name, "password") ? endpoint.password
                                  : endpoint.database) = value;
  } else if (!name.empty()) {
    endpoint.options.push_back({name, value});
  }
  return {};
}

// SCHEME://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE&…, where the login ends at the last @. So an
// unescaped password is never taken for a host, and then named in the server's message.
std::string ParseUrl(std::string_view url, sql::Endpoint& endpoint) {
  const sql::ConnectionTraits& traits = sql::TraitsOf(endpoint.dialect).connection;
  const std::string_view schemes = traits.url_schemes;
  std::string form = fmt::format("the URL has the form {}://USER:PASSWORD@HOST:PORT/DATABASE",
                                 schemes.substr(0, schemes.find(' ')));
  const size_t start = url.find("://");
  if (start == std::string_view::npos || !IsOneOf(url.substr(0, start), schemes)) return form;
  if (SameWord(url.substr(0, start), "https")) SetTls("verify", endpoint);
  url.remove_prefix(start + 3);
  if (const size_t at = url.rfind('@'); at != std::string_view::npos) {
    std::string_view login = url.substr(0, at);
    if (login.find('?') < login.find('=') && login.find('/') < login.find('?') &&
        login.find('=') != std::string_view::npos) {
      return "write @ as %40 in the URL's options, and ? as %3F in its password";
    }
    endpoint.password = PercentDecode(CutTail(login, ':'));
    endpoint.user = PercentDecode(login);
    url.remove_prefix(at + 1);
  }
  const std::string_view query = CutTail(url, '?');
  endpoint.database = PercentDecode(CutTail(url, '/'));
  const std::string_view port = CutTail(url, ':', url.starts_with('[') ? url.find(']') : 0);
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), endpoint.port);
  if (!port.empty() && (error != std::errc() || end != port.data() + port.size())) return form;
  endpoint.host = PercentDecode(url.starts_with('[') ? url.substr(1, url.size() - 2) : url);
  if (endpoint.host.find(';') != std::string::npos || (url.empty() && !traits.may_omit_host))
    return form;
  for (const std::string& option : Split(query, '&')) {
    std::string_view name = option;
    const std::string value = PercentDecode(CutTail(name, '='));
    if (std::string flaw = SetOption(PercentDecode(name), value, endpoint); !flaw.empty())
      return flaw;
  }
  return {};
}

// PROJECT or PROJECT/DATASET; empty for what is not such a URL. A project may start with `domain:`.
std::string BigQueryDatabase(std::string_view url) {
  constexpr std::string_view kScheme = "bigquery://";
  if (!url.starts_with(kScheme) || url.find_first_of("?@") != std::string_view::npos) return {};
  url.remove_prefix(kScheme.size());
  const std::string dataset(CutTail(url, '/'));
  if (url.empty() || Contains(dataset, '/')) return {};
  return std::string(url) + (dataset.empty() ? "" : "/" + dataset);
}

sql::Endpoint ReadProject(sql::Dialect dialect, const Fields& fields, const std::string& folder,
                          Problems& problems) {
  const auto text = [&](const Value* value) {
    return std::string(Trim(ExpandSecrets(value, problems)));
  };
  sql::Endpoint endpoint{.dialect = dialect};
  const size_t errors_before = problems.error_count();
  const Value* url = fields.RequiredScalar("url");
  const Value* root = fields.Scalar("endpoint");
  const std::string database = BigQueryDatabase(text(url));
  const std::string flaw =
      ParseUrl(root != nullptr ? text(root) : "https://bigquery.googleapis.com", endpoint);
  if (url == nullptr || problems.error_count() > errors_before) return endpoint;
  if (database.empty()) {
    problems.AddError("invalid-connection", url->location,
                      "the URL has the form bigquery://PROJECT/DATASET");
  }
  const bool has_more =
      !endpoint.options.empty() || !(endpoint.user + endpoint.password + endpoint.database).empty();
  if (root != nullptr && (!flaw.empty() || has_more)) {
    problems.AddError("invalid-connection", root->location,
                      "'endpoint' has the form https://HOST:PORT");
  }
  endpoint.database = database;
  endpoint.password = text(fields.RequiredScalar("credentials"));
  endpoint.options = {{sql::kBigQueryLocation, text(fields.Scalar("location"))}};
  if (const std::string file = text(fields.Scalar("tls_ca")); !file.empty())
    endpoint.tls_ca = JoinPath(folder, file);
  return endpoint;
}

// A password goes to another machine only once that has proved who it is.
sql::Tls DefaultTls(const sql::Endpoint& endpoint, std::string_view url) {
  const bool is_plain_by_choice =
      SameWord(url.substr(0, 7), "http://") && endpoint.password.empty();
  if (!sql::IsOnThisMachine(endpoint.host) && !is_plain_by_choice) return sql::Tls::kVerify;
  return sql::TraitsOf(endpoint.dialect).connection.has_tls_port ? sql::Tls::kDisable
                                                                 : sql::Tls::kPrefer;
}

}  // namespace

std::string_view EndpointKeys(sql::Dialect dialect) {
  switch (sql::TraitsOf(dialect).connection.address) {
    case sql::ConnectionTraits::Address::kUrl:
      break;
    case sql::ConnectionTraits::Address::kFile:
      return "path";
    case sql::ConnectionTraits::Address::kConnectionString:
      return "url user password";
    case sql::ConnectionTraits::Address::kProject:
      return "url credentials location endpoint tls_ca";
  }
  return "url user password tls tls_ca";
}

sql::Endpoint ReadEndpoint(sql::Dialect dialect, const Fields& fields, const std::string& folder,
                           Problems& problems) {
  const sql::DialectTraits& traits = sql::TraitsOf(dialect);
  if (traits.connection.address == sql::ConnectionTraits::Address::kProject)
    return ReadProject(dialect, fields, folder, problems);
  sql::Endpoint endpoint{.dialect = dialect,
                         .tls_is_default = IsOneOf("tls", EndpointKeys(dialect))};
  const size_t errors_before = problems.error_count();
  const Value* address = fields.RequiredScalar(traits.IsFile() ? "path" : "url");
  const std::string text(Trim(ExpandSecrets(address, problems)));
  if (address == nullptr || problems.error_count() > errors_before) return endpoint;
  const auto report = [&](const Value& where, const std::string& flaw) {
    if (!flaw.empty()) problems.AddError("invalid-connection", where.location, flaw);
  };
  if (traits.IsFile() || traits.HasConnectionString()) {
    endpoint.database = traits.IsFile() ? NormalPath(JoinPath(folder, text)) : text;
  } else {
    report(*address, ParseUrl(text, endpoint));
  }
  for (const char* key : {"user", "password", "tls", "tls_ca"}) {
    if (const Value* value = fields.Scalar(key)) {
      report(*value, SetOption(key, ExpandSecrets(value, problems), endpoint));
    }
  }
  if (!endpoint.tls_ca.empty()) {
    endpoint.tls_ca =
        endpoint.tls_ca == "system" ? sql::kSystemAuthorities : JoinPath(folder, endpoint.tls_ca);
    endpoint.tls_is_default = false;
    if (endpoint.tls != sql::Tls::kDisable) endpoint.tls = sql::Tls::kVerify;
  }
  if (endpoint.tls_is_default) endpoint.tls = DefaultTls(endpoint, text);
  return endpoint;
}

}  // namespace weir::graph
