#pragma once

#include <functional>
#include <string>

#include "commands/server_options.h"

namespace weir::http {

// What a server has to say to whoever started it.
struct ProjectServerEvents {
  std::function<void(const std::string& path)> on_new_flow;
  std::function<void(const std::string& project, const std::string& link)> on_listening;
};

struct TeamServerEvents {
  std::function<void(const std::string& password)> on_first_admin;  // If it made the password up.
  std::function<void(const std::string& address)> on_listening;
};

// The two kinds of `weir serve`. Each returns once a signal has stopped it.
void ServeProject(const commands::ServeOptions& options, const ProjectServerEvents& events);
void ServeTeam(const commands::ServeOptions& options, const TeamServerEvents& events);

}  // namespace weir::http
