#pragma once

#include <map>
#include <mutex>
#include <string>

namespace weir::team {

// Slows the guessing of passwords. An attempt counts before it is judged, so that many at once gain
// nothing.
class SignInThrottle {
 public:
  // Throws kBusy when this name from this address, this address or this name has failed too often
  // in the last quarter of an hour.
  void Attempt(const std::string& name, const std::string& address, int64_t now);
  void Succeeded(const std::string& name, const std::string& address);
  // For a name that has been given a new password.
  void Forget(const std::string& name);

 private:
  struct Failures {
    int count = 0;
    int64_t since = 0;
  };

  std::mutex mutex_;
  std::map<std::string, Failures> failures_;
};

}  // namespace weir::team
