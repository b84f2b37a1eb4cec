#include "http/team/team_editor.h"

#include <functional>
#include <memory>

#include "http/editor.h"
#include "http/team/session_admission.h"
#include "http/team/team_operations.h"
#include "team/flows/flow_editor_access.h"
#include "team/flows/hosted_flows.h"
#include "team/flows/hosted_runs.h"
#include "team/flows/hosted_tables.h"
#include "team/runs/queue_slot.h"

namespace weir::http {
namespace {

// The route says which right it takes, and src/team checks it.
class TeamEditor : public Editor {
 public:
  explicit TeamEditor(team::Team& team)
      : Editor(*team.pool, *team.views, team.stoppable_work), team_(team) {}

  graph::FlowOptions FlowOf(const Call& call) override { return Open(call).options; }
  editor::LiveRun& RunOf(const Call& call) override {
    return team_.WorktreeOf(Open(call).item.id).run;
  }

  void StartRun(const Call& call, const editor::RunRequest& request) override {
    team::StartHostedRun(CallerOf(team_, call), call["flow"], call["env"], request);
  }

  void ChangeTable(const Call& call, const editor::TableChange& change) override {
    team::ChangeHostedTable(CallerOf(team_, call), call["flow"], call["env"], change);
  }

  Answer Queued(const Call& call, const std::function<Answer()>& work) override {
    return team::WithQueueSlot(team_.queries, CallerOf(team_, call), work);
  }

  // Each stream holds one of the server's threads.
  std::function<bool()> OpenStream(const Call& call) override {
    constexpr long kMostStreams = 128;
    if (streams_.use_count() > kMostStreams)
      throw Error::Coded(kBusy, "too many canvases are open");
    return [&team = team_, secret = SessionAdmission::SecretOf(call), flow = call["flow"],
            held = streams_] { return team::MayStillWatchFlow(team, secret, flow); };
  }

  std::function<editor::RunState(editor::RunState)> RunViewOf(const Call& call) override {
    return std::bind_front(team::RunStateAsSeenBy, CallerOf(team_, call));
  }

 private:
  team::HostedFlow Open(const Call& call) {
    if (!call["branch"].empty()) throw Error::Refused("a team server's flows have no branches");
    return team::OpenHostedFlow(CallerOf(team_, call), call["flow"],
                                team::LevelNamed(call.route->needs), call["env"]);
  }

  team::Team& team_;
  std::shared_ptr<int> streams_ = std::make_shared<int>();
};

team::FlowChange ChangeMadeBy(const Answer& answer, const AskedChange& asked) {
  team::FlowChange change{asked.files};
  const Json saved = Json::parse(answer.body);
  for (const Json& file : saved.value("undo", Json::array()))
    change.files.push_back(file.at("path"));
  for (const Json& node : saved.value("renamed", Json::array()))
    change.renamed.emplace_back(node.at("from"), node.at("to"));
  return change;
}

team::Details DetailsOfRead(const char* what, const Call& call) {
  return {{"what", what},
          {"environment", call["env"]},
          {"node", call["node"]},
          {"run", call["run"]},
          {"sql", call.body.is_object() ? call.body.value("text", "") : ""}};
}

Answer ServeEditorCall(const team::Caller& caller, Editor& editor, const EditorOperation& operation,
                       const Call& call) {
  const std::string flow = call["flow"];
  Answer answer;
  const auto serve = [&] { answer = operation.serve(editor, call); };
  const auto queue_and_serve = [&] {
    operation.is_question
        ? team::AskAboutFlow(caller, flow, team::LevelNamed(call.route->needs), serve)
        : serve();
  };
  if (operation.needs_disk_room) caller.team.RequireRoom();
  if (operation.changes != nullptr) {
    const AskedChange asked = operation.changes(call);
    team::ChangeHostedFlow(caller, flow, asked.only_moves_nodes, [&] {
      queue_and_serve();
      return ChangeMadeBy(answer, asked);
    });
  } else if (operation.audited_as != nullptr) {
    team::ReadFlowData(
        caller, flow, [&] { return DetailsOfRead(operation.audited_as, call); }, queue_and_serve);
  } else {
    queue_and_serve();
  }
  return answer;
}

}  // namespace

void AddEditorOperations(team::Team& team, Operations& operations) {
  const auto editor = std::make_shared<TeamEditor>(team);
  for (const auto& entry : AllEditorOperations()) {
    operations[entry.first].serve = [&team, editor, operation = entry.second](const Call& call) {
      return ServeEditorCall(CallerOf(team, call), *editor, operation, call);
    };
  }
}

}  // namespace weir::http
