#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>

#include "team/caller.h"

namespace weir::http {

class Metrics {
 public:
  void Count(const std::string& operation, int status, int64_t milliseconds);
  // In Prometheus' text format. For an administrator.
  std::string Text(const team::Caller& caller) const;

 private:
  static constexpr std::array<int64_t, 8> kBounds = {5,    25,   100,    250,
                                                     1000, 5000, 30'000, INT64_MAX};

  struct Times {
    std::array<uint64_t, kBounds.size()> at_most{};
    int64_t milliseconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::pair<std::string, int>, uint64_t> answers_;
  std::map<std::string, Times> times_;
};

}  // namespace weir::http
