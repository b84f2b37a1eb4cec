#include "team/auth/sign_in_throttle.h"

#include <array>

#include "base/diagnostic.h"
#include "base/text.h"

namespace weir::team {
namespace {

constexpr int64_t kWindow = int64_t{15} * 60'000;

// Each with the failures that it may have.
std::array<std::pair<std::string, int>, 3> KeysOf(const std::string& name,
                                                  const std::string& address) {
  const std::string who = Lower(Head(name, 200));
  return {{{address + "\n" + who, 5}, {"address " + address, 100}, {"\n" + who, 50}}};
}

}  // namespace

void SignInThrottle::Attempt(const std::string& name, const std::string& address, int64_t now) {
  const std::lock_guard lock(mutex_);
  std::erase_if(failures_, [&](const auto& entry) { return now - entry.second.since >= kWindow; });
  const auto keys = KeysOf(name, address);
  for (const auto& [key, most] : keys) {
    const auto known = failures_.find(key);
    if (known == failures_.end() || known->second.count < most) continue;
    const auto minutes = static_cast<uint64_t>((known->second.since + kWindow - now) / 60'000 + 1);
    throw Error::Coded(kBusy,
                       "too many wrong passwords; try again in " + Counted(minutes, "minute"));
  }
  for (const auto& [key, most] : keys)
    ++failures_.try_emplace(key, Failures{.since = now}).first->second.count;
}

void SignInThrottle::Forget(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const std::string from_anywhere = KeysOf(name, "")[0].first;
  std::erase_if(failures_, [&](const auto& entry) { return entry.first.ends_with(from_anywhere); });
}

void SignInThrottle::Succeeded(const std::string& name, const std::string& address) {
  const std::lock_guard lock(mutex_);
  const auto keys = KeysOf(name, address);
  for (const auto& [key, most] : keys) {
    if (const auto known = failures_.find(key); known != failures_.end()) --known->second.count;
  }
  failures_.erase(keys[0].first);
}

}  // namespace weir::team
