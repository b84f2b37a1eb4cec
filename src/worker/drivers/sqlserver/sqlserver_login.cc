#include "worker/drivers/sqlserver/sqlserver_login.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "base/files.h"
#include "base/text.h"
#include "sql/dialect_traits.h"
#include "worker/drivers/odbc/odbc_login.h"

namespace weir::worker {
namespace {

constexpr const char* kSqlServerInstallAdvice =
    "install FreeTDS's ODBC driver (tdsodbc on Debian and Ubuntu, freetds on Fedora), or name "
    "another with the URL's option driver";
constexpr std::string_view kReservedOptions =
    "dsn server servername address addr port uid pwd database encrypt encryption "
    "trustservercertificate tds_version clientcharset client_charset textsize";
// FreeTDS's number for a server that answered, but with which no session was agreed.
constexpr int kSessionFailed = 20002;

bool Mentions(const std::string& text, std::string_view word) {
  return Lower(text).find(word) != std::string::npos;
}

// The two drivers ignore each other's settings for TLS, so an unknown one cannot be trusted with
// any.
bool IsFreeTds(const std::string& driver) {
  std::string library = driver;
  for (const InstalledDriver& each : InstalledDrivers()) {
    if (SameWord(each.name, driver)) library = each.library;
  }
  if (Mentions(NameOf(library), "tds")) return true;
  if (Mentions(library, "msodbcsql") || Mentions(library, "for sql server")) return false;
  FailForMissingDriver(fmt::format("'{}' is neither FreeTDS nor Microsoft's ODBC driver", driver),
                       "for any other, use a connection of type odbc");
}

// FreeTDS reads a value up to a semicolon. One in braces ends at "};" in 1.3, which takes all else
// as it is, while later versions want a "}" doubled. Those reject kOnlyPlainBraces before they
// connect.
constexpr const char* kOnlyPlainBraces = "Braces={}plain};";

bool NeedsBraces(const std::string& value) {
  return value.starts_with('{') || Contains(value, ';');
}

std::string PlainAttribute(std::string_view name, const std::string& value) {
  if (!NeedsBraces(value)) return fmt::format("{}={};", name, value);
  if (value.find("};") != std::string::npos) {
    throw JobError("FreeTDS cannot take a user, password or database that has '};' in it",
                   "change it, or name Microsoft's driver with the URL's option driver");
  }
  return fmt::format("{}{}={{{}}};", Contains(value, '}') ? kOnlyPlainBraces : "", name, value);
}

std::string PathOf(const File& file) {
  return fmt::format("/proc/self/fd/{}", file.descriptor());
}

// FreeTDS 1.3 takes a certificate authority only from a section of its configuration, which one
// variable names for the whole process. It also tells the server the section's name, which must
// therefore be the host's. So such logins take turns at one file: the user's own, and that section.
std::unique_lock<std::mutex> ConfigureFreeTds(const std::string& folder,
                                              const std::string& section) {
  static std::mutex mutex;
  std::unique_lock turn(mutex);
  static const std::string users_own = [] {
    const char* path = std::getenv("FREETDSCONF");
    return path != nullptr && StatFile(path) ? ReadFile(path) : "";
  }();
  const std::string path = fmt::format("{}/freetds-{}.conf", folder, getpid());
  WriteFile(path + ".new", users_own + "\n" + section);
  Replace(path + ".new", path);
  const char* in_use = std::getenv("FREETDSCONF");
  if (in_use == nullptr || path != in_use) SetVariable("FREETDSCONF", path);
  return turn;
}

class SqlServerLogin {
 public:
  explicit SqlServerLogin(const Session& session)
      : endpoint_(session.endpoint),
        timeout_secs_(session.timeout_secs),
        scratch_folder_(FolderOf(session.scratch)),
        driver_(OptionOf(endpoint_, "driver")),
        instance_(OptionOf(endpoint_, "instance")),
        port_(endpoint_.port == 0 ? sql::TraitsOf(sql::Dialect::kSqlServer).connection.default_port
                                  : endpoint_.port) {
    RequirePlain(endpoint_.host, ".-_:", "the host");
    RequirePlain(instance_, "_$", "the instance");
    if (endpoint_.port != 0) instance_.clear();  // Its name only serves to find the port.
    if (driver_.empty()) driver_ = "FreeTDS";
    is_freetds_ = IsFreeTds(driver_);
  }

  std::unique_ptr<OdbcConnection> Open() const {
    try {
      return Attempt(endpoint_.tls);
    } catch (const OdbcError& error) {
      ExplainMissingDriver(error, kSqlServerInstallAdvice);
      if (!MayBeAboutTls(error)) throw;
      if (endpoint_.tls == sql::Tls::kPrefer) return Attempt(sql::Tls::kDisable);
      throw JobError(error.what(),
                     endpoint_.tls == sql::Tls::kVerify
                         ? "the server may have no TLS, or a certificate that does not name the "
                           "host or is not from a trusted authority; tls_ca names one"
                         : "the server may have no TLS");
    }
  }

 private:
  bool MayBeAboutTls(const OdbcError& error) const {
    if (endpoint_.tls == sql::Tls::kDisable) return false;
    if (!is_freetds_) return Mentions(error.what(), "encryption not supported");
    const auto is_general = [](const OdbcDiagnostic& each) {
      return each.number == 0 || each.number == kSessionFailed;
    };
    return std::ranges::all_of(error.diagnostics(), is_general);
  }

  std::unique_ptr<OdbcConnection> Attempt(sql::Tls tls) const {
    File authority;
    if (tls == sql::Tls::kVerify && !endpoint_.tls_ca.empty()) {
      authority = File(open(endpoint_.tls_ca.c_str(), O_RDONLY | O_CLOEXEC), endpoint_.tls_ca);
      if (authority.descriptor() < 0) {
        throw JobError(fmt::format("cannot read {}: {}", endpoint_.tls_ca, std::strerror(errno)));
      }
    }
    std::unique_lock<std::mutex> turn;
    if (is_freetds_ && tls == sql::Tls::kVerify)
      turn = ConfigureFreeTds(scratch_folder_, FreeTdsSection(authority));
    std::string text = Attribute("Driver", driver_) +
                       (is_freetds_ ? ForFreeTds(tls) : ForMicrosoft(tls, authority));
    if (OptionOf(endpoint_, "app").empty()) text += "APP=weir;";
    text += OtherAttributes(endpoint_, "driver instance", kReservedOptions);
    try {
      return std::make_unique<OdbcConnection>(text + Identity(is_freetds_), timeout_secs_);
    } catch (const OdbcError& error) {
      if (!is_freetds_ || !Mentions(error.what(), "syntax error in connection string")) throw;
      return std::make_unique<OdbcConnection>(text + Identity(false), timeout_secs_);
    }
  }

  std::string Identity(bool has_plain_braces) const {
    const auto attribute = [&](std::string_view name, const std::string& value) {
      return has_plain_braces ? PlainAttribute(name, value) : Attribute(name, value);
    };
    std::string text;
    if (!endpoint_.database.empty()) text += attribute("Database", endpoint_.database);
    if (endpoint_.user.empty()) return text;
    return text + attribute("UID", endpoint_.user) + attribute("PWD", endpoint_.password);
  }

  std::string ForFreeTds(sql::Tls tls) const {
    // "request" encrypts only the login, unless the server insists. A shorter text size from the
    // user's own configuration would cut long values without a word.
    const std::string settings =
        fmt::format("TDS_Version=7.4;ClientCharset=UTF-8;TextSize=2147483647;Encryption={};",
                    tls == sql::Tls::kDisable ? "request" : "require");
    if (tls == sql::Tls::kVerify) return Attribute("Servername", endpoint_.host) + settings;
    if (!instance_.empty()) return settings + Attribute("Server", InstanceAddress());
    return settings + fmt::format("Server={};Port={};", endpoint_.host, port_);
  }

  // The authority goes by its descriptor, since the configuration cannot spell every path.
  std::string FreeTdsSection(const File& authority) const {
    return fmt::format(
        "[{0}]\nhost = {0}\n{1}\nca file = {2}\ncheck certificate hostname = yes\n", endpoint_.host,
        instance_.empty() ? fmt::format("port = {}", port_) : "instance = " + instance_,
        authority.descriptor() < 0 ? "system" : PathOf(authority));
  }

  std::string ForMicrosoft(sql::Tls tls, const File& authority) const {
    if (authority.descriptor() >= 0) {
      throw JobError("Microsoft's ODBC driver cannot take tls_ca",
                     "add the authority to the system's, or use FreeTDS");
    }
    return fmt::format(
        "Server=tcp:{};Encrypt={};TrustServerCertificate={};",
        instance_.empty() ? fmt::format("{},{}", endpoint_.host, port_) : InstanceAddress(),
        tls == sql::Tls::kDisable ? "no" : "yes", tls == sql::Tls::kVerify ? "no" : "yes");
  }

  std::string InstanceAddress() const { return endpoint_.host + "\\" + instance_; }

  const sql::Endpoint& endpoint_;
  int64_t timeout_secs_;
  std::string scratch_folder_;
  std::string driver_;
  std::string instance_;
  int port_;
  bool is_freetds_ = true;
};

}  // namespace

std::unique_ptr<OdbcConnection> LogInToSqlServer(const Session& session) {
  return SqlServerLogin(session).Open();
}

}  // namespace weir::worker
