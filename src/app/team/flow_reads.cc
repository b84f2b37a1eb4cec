#include "app/team/flow_reads.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "run/warm.h"

namespace weir {
namespace {

void NoteRead(const Caller& caller, const Item& flow, const Details& details) {
  constexpr int64_t kOneLook = 600'000;
  std::string look = fmt::format("{} {} {}", caller.user.id, flow.id, caller.team.now() / kOneLook);
  for (const auto& [name, value] : details) look += fmt::format("\n{}={}", name, value);
  const std::string key = "read " + Digest(look);
  if (caller.team.warm->Recall(key)) return;
  Desk(caller).Audit(flow.kind + ".read", &flow, details);
  caller.team.warm->Remember(key, "");
}

}  // namespace

void AuditFlowRead(const Caller& caller, const std::string& flow, Details details,
                   const std::function<void()>& read) {
  const Item item = Desk(caller).Require(flow, "flow extract", Level::kView);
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

}  // namespace weir
