#include "team/flows/old_result_sweeper.h"

#include <utility>

#include "base/log.h"
#include "exec/cluster_tables.h"
#include "store/collect.h"
#include "store/history.h"
#include "team/auth/secrets.h"
#include "team/runs/run_records.h"
#include "team/server_state.h"

namespace weir::team {
namespace {

int64_t OldestKept(const Team& team) {
  return team.now() - team.settings.history_days * 86'400'000;
}

// False if the flow is in use.
bool SweepFlow(const std::string& folder, int64_t before) {
  if (!StatFile(folder + "/.weir/state.db")) return true;
  const auto give_up = [](const std::string& /*holder*/) { throw Error::Conflict("it is in use"); };
  try {
    store::Store store(folder, store::Store::Access::kWrite, give_up);
    store.EndSnapshot();
    store::ForgetRunsBefore(store, before);
    store::CollectGarbage(store, give_up);
    exec::AskForSweep(folder);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kFailed) Log("warning", "tidy", {{"message", error.what()}});
    return !error.Is(kConflict);
  }
  return true;
}

}  // namespace

void OldResultSweeper::Tick(Team& team) {
  const bool is_due = team.now() >= next_;
  {
    const std::lock_guard lock(mutex_);
    if (is_due) {
      next_ = team.now() + 3'600'000;
      for (std::string& flow : ListFolder(JoinPath(team.data_folder.folder(), kFlowFolders)))
        flows_.insert(std::move(flow));
    } else if (flows_.empty()) {
      return;
    }
  }
  team.background.Start(NewId(), [this, &team, is_due] {
    if (is_due) ForgetRunsBefore(*team.data_folder.Connect(), OldestKept(team));
    SweepFlows(team);
  });
}

void OldResultSweeper::SweepFlows(Team& team) {
  std::unique_lock lock(mutex_);
  std::set<std::string> flows = std::exchange(flows_, {});
  lock.unlock();
  std::erase_if(flows, [&](const std::string& flow) {
    return team.is_stopping || SweepFlow(team.data_folder.FlowFolder(flow), OldestKept(team));
  });
  lock.lock();
  flows_.merge(flows);
}

}  // namespace weir::team
