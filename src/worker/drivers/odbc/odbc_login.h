#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sql/endpoint.h"

// Connection strings, and the ODBC drivers that they name.

namespace weir::worker {

class OdbcError;

// "name=value;", with braces where the value needs them.
std::string Attribute(std::string_view name, std::string_view value);
// The options that are not among the space-separated `own`. One that is `reserved` is an error.
std::string OtherAttributes(const sql::Endpoint& endpoint, std::string_view own,
                            std::string_view reserved);
// Empty when the URL has no such option.
std::string OptionOf(const sql::Endpoint& endpoint, std::string_view name);
// The values of the attributes that may be secret.
std::vector<std::string> PasswordsIn(std::string_view connection_string);
// Throws unless `text` has only letters, digits and `punctuation`. `what` names it.
void RequirePlain(const std::string& text, std::string_view punctuation, std::string_view what);

struct InstalledDriver {
  std::string name;
  std::string library;
};

std::vector<InstalledDriver> InstalledDrivers();
// Where `error` says that there is no such driver, throws one that starts its hint with `advice`.
void ExplainMissingDriver(const OdbcError& error, const std::string& advice);
[[noreturn]] void FailForMissingDriver(const std::string& message, const std::string& advice);

// As setenv, but other threads may read the environment meanwhile.
void SetVariable(const std::string& name, const std::string& value);

}  // namespace weir::worker
