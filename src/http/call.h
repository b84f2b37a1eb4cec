#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "http/api.h"
#include "team/auth/sign_in.h"

namespace weir::http {

constexpr const char* kTooLarge = "too-large";
constexpr const char* kUnhealthy = "unhealthy";

struct Operation;

// A request to one operation of the API.
struct Call {
  const Route* route = nullptr;          // Null for a page, and for a route that does not exist.
  const Operation* operation = nullptr;  // Null if the route is.
  std::multimap<std::string, std::string> query;
  std::function<std::string(const char* name)> header;
  std::string address;
  std::optional<team::SignedIn> signed_in;  // On a team server.
  Json body;                                // An object, where the operation takes JSON.
  // Otherwise this reads the body, and refuses one of more than `limit` bytes.
  std::function<void(uint64_t limit, const std::function<void(std::string_view)>& take)> read;

  std::optional<std::string> Find(const std::string& name) const;
  // Empty when it is absent. One that the operation requires is there.
  std::string operator[](const std::string& name) const { return Find(name).value_or(""); }
  // Refuses what is not a whole number from 0.
  int64_t Number(const std::string& name, int64_t fallback = 0) const;
  std::string Cookie(const std::string& name) const;
  std::string BearerToken() const;
  // Copies a body of up to 10 GB.
  void ReadInto(const File& file) const;
};

struct Answer {
  // Sends a piece, and says whether the client is still there.
  using Sender = std::function<bool(std::string_view)>;

  Answer() = default;  // Without content.
  // NOLINTNEXTLINE(google-explicit-constructor)
  Answer(const Json& json) : type("application/json"), body(Dump(json)) {}

  static Answer Text(std::string text);
  static Answer Redirect(std::string location);
  // To be saved under `name`. `start` is sent before the file's own bytes.
  static Answer Download(const std::string& path, std::string name, std::string start = {});

  std::string type;
  std::string body;
  std::function<void(const Sender&)> stream;  // In place of a body.
  std::string file_name;
  std::string location;
  std::vector<std::string> cookies;
};

// What serves a route, and how the server treats requests for it.
struct Operation {
  // Throws an Error for what it refuses. Its thread is interrupted when its client leaves, unless
  // it saves JSON.
  std::function<Answer(const Call&)> serve;
  // These matter on a team server.
  bool is_logged = true;
  bool admits_other_sites = false;
  team::Credential::Kind token_scope =
      team::Credential::Kind::kAll;  // The narrowest that opens it.
};

// By the operationId of the API's description.
using Operations = std::map<std::string, Operation>;

}  // namespace weir::http
