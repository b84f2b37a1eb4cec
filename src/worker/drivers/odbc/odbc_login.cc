#include "worker/drivers/odbc/odbc_login.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <deque>

#include "base/text.h"
#include "worker/drivers/odbc/odbc_connection.h"

namespace weir::worker {
namespace {

// Takes a value, which braces may enclose, from the start of `rest`.
std::string TakeValue(std::string_view& rest) {
  const bool is_braced = rest.starts_with('{');
  size_t end = is_braced ? rest.find('}') : rest.find(';');
  while (is_braced && end != std::string_view::npos && rest.substr(end).starts_with("}}")) {
    end = rest.find('}', end + 2);
  }
  const std::string_view value = rest.substr(0, end);
  rest.remove_prefix(value.size());
  return is_braced ? ReplaceAll(value.substr(1), "}}", "}") : std::string(value);
}

}  // namespace

std::string Attribute(std::string_view name, std::string_view value) {
  if (value.find_first_of(";{}") == std::string_view::npos && Trim(value) == value) {
    return fmt::format("{}={};", name, value);
  }
  return fmt::format("{}={{{}}};", name, ReplaceAll(value, "}", "}}"));
}

std::string OtherAttributes(const sql::Endpoint& endpoint, std::string_view own,
                            std::string_view reserved) {
  std::string attributes;
  for (const sql::EndpointOption& option : endpoint.options) {
    const std::string name = Lower(option.name);
    if (IsOneOf(name, own)) continue;
    RequirePlain(name, "_", "the name of an option");
    if (IsOneOf(name, reserved)) {
      throw JobError(
          fmt::format("the URL cannot have the option '{}', which Weir sets", option.name),
          "encryption is chosen with tls, and the login is in the URL itself");
    }
    attributes += Attribute(option.name, option.value);
  }
  return attributes;
}

std::string OptionOf(const sql::Endpoint& endpoint, std::string_view name) {
  for (const sql::EndpointOption& option : endpoint.options) {
    if (SameWord(option.name, name)) return option.value;
  }
  return {};
}

std::vector<std::string> PasswordsIn(std::string_view connection_string) {
  std::vector<std::string> passwords;
  for (std::string_view rest = connection_string; rest.find('=') != std::string_view::npos;) {
    const std::string name = Lower(rest.substr(0, rest.find('=')));
    rest.remove_prefix(name.size() + 1);
    std::string value = TakeValue(rest);
    const auto is_in_name = [&](const char* word) { return name.find(word) != std::string::npos; };
    if (!value.empty() &&
        std::ranges::any_of(std::array{"pwd", "password", "secret", "token"}, is_in_name)) {
      passwords.push_back(std::move(value));
    }
  }
  return passwords;
}

void RequirePlain(const std::string& text, std::string_view punctuation, std::string_view what) {
  for (const char c : text) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || Contains(punctuation, c)) continue;
    throw JobError(fmt::format("{} may have only letters, digits and {}", what, punctuation));
  }
}

std::vector<InstalledDriver> InstalledDrivers() {
  const OdbcHandle environment = OdbcHandle::Environment();
  std::vector<InstalledDriver> drivers;
  for (SQLUSMALLINT direction = SQL_FETCH_FIRST;; direction = SQL_FETCH_NEXT) {
    std::array<SQLCHAR, 256> name{};
    std::array<SQLCHAR, 4096> attributes{};
    SQLSMALLINT length = 0;
    if (!SQL_SUCCEEDED(SQLDrivers(environment.get(), direction, name.data(), name.size(), &length,
                                  attributes.data(), attributes.size(), &length))) {
      return drivers;
    }
    drivers.push_back({reinterpret_cast<const char*>(name.data())});
    for (const std::string& line : Split(std::string(attributes.begin(), attributes.end()), '\0')) {
      if (Lower(line).starts_with("driver=")) drivers.back().library = line.substr(7);
    }
  }
}

void ExplainMissingDriver(const OdbcError& error, const std::string& advice) {
  for (const OdbcDiagnostic& each : error.diagnostics()) {
    // unixODBC has only a general state for a library that it cannot load.
    const bool cannot_load = each.message.find("Can't open lib") != std::string::npos;
    if (cannot_load || IsOneOf(each.state, "IM002 IM003")) {
      FailForMissingDriver(fmt::format("the ODBC driver is not installed: {}", error.what()),
                           advice);
    }
  }
}

void FailForMissingDriver(const std::string& message, const std::string& advice) {
  std::vector<std::string> names;
  for (const InstalledDriver& driver : InstalledDrivers()) names.push_back(driver.name);
  throw JobError(message, fmt::format("{}; odbcinst.ini lists {}", advice,
                                      names.empty() ? "no driver" : Join(names, ", ")));
}

// setenv may free the array that another thread's getenv walks. This puts a new array in its place,
// and frees nothing.
void SetVariable(const std::string& name, const std::string& value) {
  struct Environment {
    std::string entry;
    std::vector<char*> entries;
  };
  static std::mutex mutex;
  static auto* const kept = new std::deque<Environment>();
  const std::scoped_lock lock(mutex);
  Environment& next = kept->emplace_back(Environment{name + "=" + value});
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with(name + "=")) next.entries.push_back(*entry);
  }
  next.entries.insert(next.entries.end(), {next.entry.data(), nullptr});
  std::atomic_ref(environ).store(next.entries.data());
}

}  // namespace weir::worker
