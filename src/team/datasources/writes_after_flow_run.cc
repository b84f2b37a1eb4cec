#include "team/datasources/writes_after_flow_run.h"

#include <fmt/core.h>

#include <map>

#include "base/cancellation.h"
#include "base/text.h"
#include "team/contracts/contract_checks.h"
#include "team/datasources/datasource_writes.h"

namespace weir::team {
namespace {

struct OutputTarget {
  Item datasource;
  bool may_write = false;
};

// Notes in the run how many come from other environments.
std::vector<OutputTarget> OutputTargets(const Caller& caller, ActiveRun& run) {
  const AuthorizedSession session(caller);
  std::vector<OutputTarget> targets;
  std::map<std::string, uint64_t> elsewhere;
  for (const auto& [datasource, record] : DatasourcesFrom(session.records(), run.item)) {
    if (record.origin.scope == run.environment) {
      targets.push_back({datasource, session.access().In(datasource.folder).level >= Level::kRun});
    } else {
      ++elsewhere[record.origin.scope];
    }
  }
  for (const auto& [environment, count] : elsewhere) {
    run.notes.push_back(
        fmt::format("It ran in {}, so it did not write {} that only a run in {} writes.",
                    run.environment, Counted(count, "datasource"), environment));
  }
  return targets;
}

}  // namespace

void WriteOutputDatasources(const Caller& caller, ActiveRun& run, const std::string& except) {
  std::vector<std::string> failures;
  bool is_breach = false;
  for (const OutputTarget& target : OutputTargets(caller, run)) {
    if (target.datasource.id == except) continue;
    ActiveRun write = NewRun(
        caller, {.item = target.datasource.id, .cause = ItemRun::Cause::kFlow, .parent = run.id});
    RecordOutcomeOf(caller.team, write, [&] {
      if (!target.may_write)
        throw Error::Refused(run.user + " ran its origin, but lacks Run on it");
      try {
        PerformWrite(caller, write);
      } catch (const Error& error) {
        is_breach |= error.Is(kBreach);
        throw;
      }
    });
    std::ranges::move(write.trace.outputs, std::back_inserter(run.trace.outputs));
    if (!target.may_write)
      run.notes.emplace_back("A datasource that comes from it was not written.");
    if (!target.may_write || write.status == ItemRun::Status::kOk) continue;
    failures.push_back(fmt::format("the datasource '{}' was not written: {}",
                                   target.datasource.name, write.error));
    run.log.text += failures.back() + "\n";
    run.sources.push_back(target.datasource.id);
    run.sources.insert(run.sources.end(), write.sources.begin(), write.sources.end());
  }
  ThrowIfCancelled();
  if (failures.empty()) return;
  throw Error(Error::Kind::kFailed, {Diagnose(is_breach ? kBreach : "failed", {},
                                              "it ran, but " + Join(failures, "; "))});
}

}  // namespace weir::team
