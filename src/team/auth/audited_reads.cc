#include "team/auth/audited_reads.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "exec/worker_pool.h"

namespace weir::team {
namespace {

void NoteRead(const Caller& caller, const Item& item, const Details& details) {
  constexpr int64_t kOneLook = 600'000;
  std::string look = fmt::format("{} {} {}", caller.user.id, item.id, caller.team.now() / kOneLook);
  for (const auto& [name, value] : details) look += fmt::format("\n{}={}", name, value);
  const std::string key = "read " + Digest(look);
  if (caller.team.pool->Recall(key)) return;
  AuthorizedSession(caller).AuditAction(item, "read", details);
  caller.team.pool->Remember(key, "");
}

}  // namespace

void AuditRead(const Caller& caller, const Item& item, Details details,
               const std::function<void()>& read) {
  try {
    read();
  } catch (const Error& error) {
    if (!error.Is(kForbidden)) throw;
    details["refused"] = error.what();
    NoteRead(caller, item, details);
    throw;
  }
  NoteRead(caller, item, details);
}

}  // namespace weir::team
