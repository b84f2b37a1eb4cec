#include "commands/flow_status.h"

#include <fmt/core.h>

#include <map>

#include "commands/compiled_sql.h"
#include "graph/graph.h"
#include "store/history.h"
#include "store/outbox.h"

namespace weir::commands {
namespace {

// For a node that has a last result. `known` has its parents.
std::string WhyStale(const plan::FreshnessVerdict& verdict, const store::Result& last,
                     const std::vector<Freshness>& known) {
  if (verdict.staleness == plan::Staleness::kNone) return verdict.why_always;
  if (verdict.error) return verdict.error->what();
  if (verdict.staleness != plan::Staleness::kUpstream)
    return plan::ExplainStaleness(verdict, &last);
  const Freshness& parent = known[verdict.parent];
  return fmt::format("'{}' upstream {}", parent.id,
                     parent.state == Freshness::State::kNew ? "has not run" : "is stale");
}

std::vector<store::Delivery> Undelivered(FlowSession& session) {
  std::vector<store::Delivery> deliveries =
      store::ListDeliveries(session.services.store(), session.services.flow_id());
  std::erase_if(deliveries, [&](const store::Delivery& it) {
    return !store::IsUndelivered(session.services.store(), it);
  });
  return deliveries;
}

}  // namespace

std::vector<Freshness> Assess(FlowSession& session, std::vector<bool> wanted,
                              Volatile volatile_is) {
  using State = Freshness::State;
  using Purpose = plan::FreshnessWalk::Purpose;
  graph::MarkAncestors(session.flow, wanted);
  const plan::FreshnessWalk walk(
      session.checked, session.evidence,
      volatile_is == Volatile::kValid ? Purpose::kDisplay : Purpose::kStatus);
  store::Results valid;
  const std::vector<plan::FreshnessVerdict> verdicts = walk.JudgeAll(wanted, valid);
  std::map<std::string, std::string> undelivered;
  for (const store::Delivery& delivery : Undelivered(session)) {
    undelivered[delivery.node] =
        fmt::format("run {} has not delivered {} yet", delivery.run, delivery.destination);
  }
  std::vector<Freshness> known(wanted.size());
  for (const size_t node : session.flow.order) {
    if (!wanted[node]) continue;
    const std::string& id = session.flow.nodes[node].id;
    const std::optional<store::Result>& last = session.services.last()[node];
    if (!last) {
      known[node] = {id, State::kNew,
                     session.services.IsWithheld(node)
                         ? std::string("its result is withheld: ") + store::kWithheld
                         : plan::ExplainStaleness(verdicts[node], nullptr)};
    } else if (const auto due = undelivered.find(id); due != undelivered.end()) {
      known[node] = {id, State::kStale, due->second};
    } else {
      known[node] = {id, verdicts[node].is_valid ? State::kValid : State::kStale,
                     WhyStale(verdicts[node], *last, known)};
    }
  }
  return known;
}

FlowFreshness FlowStatus(const graph::FlowOptions& options) {
  FlowSession session({.flow = options});
  RequireFlow(session.flow);
  session.checked.RequireValid();
  std::vector<Freshness> known =
      Assess(session, std::vector<bool>(session.flow.nodes.size(), true));
  FlowFreshness status;
  for (const size_t node : session.flow.order) status.nodes.push_back(std::move(known[node]));
  for (const store::Delivery& delivery : Undelivered(session))
    status.undelivered.push_back(delivery.destination);
  return status;
}

std::vector<Diagnostic> StandingErrors(FlowSession& session, size_t node) {
  const graph::Node& owner = session.preparer.nodes()[node];
  const std::optional<store::RunRecord> run =
      store::FindLastAttempt(session.services.store(), session.services.flow_id(), owner.id);
  if (!run || run->outcome == store::RunOutcome::kOk || !session.checked.faults().IsUsable(node))
    return {};
  const store::RunNodeRecord& record = run->nodes[0];
  if (record.sql != CompiledSql(owner)) return {};
  std::vector<Diagnostic> errors = record.report.errors;
  if (errors.empty()) return {};
  // Its inputs may be back to what they were before it failed, and its result is then reused.
  const Freshness known = Assess(session, graph::Only(session.flow, node), Volatile::kValid)[node];
  if (known.state == Freshness::State::kValid && known.reason.empty()) errors.clear();
  return errors;
}

}  // namespace weir::commands
