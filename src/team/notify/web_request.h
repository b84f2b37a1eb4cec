#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/cancellation.h"

namespace weir::team {

// A small request of the server's own. It is a POST if it has a body, and follows no redirect.
struct WebRequest {
  std::string url;
  std::vector<std::string> headers;
  std::string body;
  std::string login;  // USER:PASSWORD
  std::function<bool()> is_over = IsCancelled;
};

struct WebReply {
  long status = 0;
  std::string body;
};

// Throws when no whole reply of up to 1 MB comes within 10 seconds. No message has the URL.
WebReply SendWebRequest(const WebRequest& request);

// Empty unless it is an http or https URL.
std::string HostOfWebUrl(const std::string& url);

}  // namespace weir::team
