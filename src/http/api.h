#pragma once

#include <string>
#include <vector>

#include "http/json.h"

namespace weir::http {

// What api/openapi.yaml says of one operation. The server has no route but these.
struct Route {
  std::string method;
  std::string path;
  std::string operation;
  bool is_public = false;
  bool takes_json = false;
  std::string writes;                 // How it avoids a lost update; empty for a GET.
  std::string needs;                  // The right to the flow that it takes on a team server.
  std::string record;                 // What it shows or changes, where that has a version.
  std::vector<std::string> required;  // Parameters of the query.
};

// With only the routes of a `personal` or a `team` server.
Json ApiDescription(const std::string& server);
std::vector<Route> ApiRoutes(const Json& description);

}  // namespace weir::http
