#include "team/flows/flow_editor_access.h"

#include "base/text.h"
#include "editor/edits/layout.h"
#include "team/auth/audited_reads.h"
#include "team/auth/sign_in.h"
#include "team/datasources/datasource_records.h"
#include "team/runs/queue_slot.h"
#include "team/schedules/schedules.h"

namespace weir::team {
namespace {

void AnnounceFlowChange(const Caller& caller, const std::string& id) {
  AuthorizedSession session(caller, kToChange);
  SwitchOffSchedules(session, session.Require(id, kFlowKinds, Level::kEdit), "changed");
  session.Commit();
}

void NoteFlowChange(const Caller& caller, const std::string& id, std::vector<std::string> files) {
  constexpr int64_t kOneSitting = 600'000;  // The editor saves as one types.
  std::erase(files, graph::kLayoutFile);
  if (files.empty()) return;
  AuthorizedSession session(caller, kToChange);
  Item flow = session.Require(id, kFlowKinds, Level::kNone);
  const std::vector<AuditEvent> last = ListAuditEvents(session.records(), {.item = id, .limit = 1});
  const Details details = {{"files", Join(files, ", ")}};
  session.Touch(flow);
  if (last.empty() || last[0].user != flow.updated_by || last[0].details != details ||
      flow.updated - last[0].at > kOneSitting)
    session.AuditAction(flow, "update", details);
  session.Commit();
}

// Datasources follow the nodes that they come from.
void FollowRenamedNodes(const Caller& caller, const std::string& id,
                        const std::vector<std::pair<std::string, std::string>>& renamed) {
  if (renamed.empty()) return;
  AuthorizedSession session(caller, kToChange);
  for (auto& [datasource, record] : DatasourcesFrom(session.records(), id)) {
    std::string& output = record.origin.subject;
    for (const auto& [from, to] : renamed) {
      if (output == from || output.starts_with(from + ".") || output.starts_with(from + "/"))
        output.replace(0, from.size(), to);
    }
    PutDatasource(session.records(), datasource.id, record);
  }
  session.Commit();
}

}  // namespace

void AskAboutFlow(const Caller& caller, const std::string& id, Level level,
                  const std::function<void()>& answer) {
  AuthorizedSession(caller).Require(id, kFlowKinds, level);
  WithQueueSlot(caller.team.questions, caller, answer);
}

void ReadFlowData(const Caller& caller, const std::string& id,
                  const std::function<Details()>& describe, const std::function<void()>& read) {
  const Item flow = AuthorizedSession(caller).Require(id, kFlowKinds, Level::kView);
  AuditRead(caller, flow, describe(), read);
}

void ChangeHostedFlow(const Caller& caller, const std::string& id, bool only_moves_nodes,
                      const std::function<FlowChange()>& change) {
  if (!only_moves_nodes) AnnounceFlowChange(caller, id);
  FlowChange made = change();
  FollowRenamedNodes(caller, id, made.renamed);
  NoteFlowChange(caller, id, std::move(made.files));
}

bool MayStillWatchFlow(Team& team, const std::string& secret, const std::string& id) {
  const std::optional<SignedIn> who = Authenticate(team, secret);
  if (team.is_stopping || !who) return false;
  const Caller caller{team, who->user};
  return AuthorizedSession(caller).FindVisible(id).has_value();
}

editor::RunState RunStateAsSeenBy(const Caller& caller, editor::RunState state) {
  if (state.problems.empty() || AuthorizedSession(caller).MayReadAll(state.sources)) return state;
  state.problems.clear();
  if (state.outcome == store::RunOutcome::kFailed)
    state.problems = {Diagnose(kForbidden, {}, kReasonWithheld)};
  return state;
}

}  // namespace weir::team
