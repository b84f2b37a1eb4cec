#include "http/team/team_operations.h"

#include <algorithm>

#include "base/text.h"
#include "editor/edits/layout.h"
#include "http/editor.h"
#include "http/team/encoding.h"
#include "team/auth/audited_reads.h"
#include "team/flows/hosted_flows.h"
#include "team/flows/hosted_runs.h"
#include "team/records/record_versions.h"

namespace weir {
namespace {

Caller CallerOf(Team& team, const Call& call) {
  return {team, call.signed_in.value().user, call.address};
}

// The route says which right it takes, and the workspace checks it.
class TeamEditor : public Editor {
 public:
  explicit TeamEditor(Team& team) : Editor(*team.pool, *team.views, team.stoppers), team_(team) {}

  FlowOptions FlowOf(const Call& call) override { return Open(call).options; }
  LiveRun& RunOf(const Call& call) override { return team_.WorktreeOf(Open(call).item.id).run; }

  void StartRun(const Call& call, const RunRequest& request) override {
    StartHostedRun(CallerOf(team_, call), call["flow"], call["env"], request);
  }

  Answer InTurn(const Call& call, const std::function<Answer()>& work) override {
    return weir::InTurn(team_.queries, CallerOf(team_, call), work);
  }

  // Each stream holds one of the server's threads.
  std::function<bool()> Welcome(const Call& call) override {
    constexpr long kMostStreams = 128;
    if (streams_.use_count() > kMostStreams)
      throw Error::Coded(kBusy, "too many canvases are open");
    return
        [&team = team_, secret = Sessions::SecretOf(call), flow = call["flow"], held = streams_] {
          const std::optional<SignedIn> who = Recognize(team, secret);
          if (team.is_stopping || !who) return false;
          const Caller caller{team, who->user};
          return AuthorizedSession(caller).FindVisible(flow).has_value();
        };
  }

  std::function<RunState(RunState)> RunViewOf(const Call& call) override {
    return [caller = CallerOf(team_, call)](RunState state) {
      if (state.problems.empty() || AuthorizedSession(caller).MayReadAll(state.sources))
        return state;
      state.problems.clear();
      if (state.status == "failed") state.problems = {Diagnose(kForbidden, {}, kReasonWithheld)};
      return state;
    };
  }

 private:
  HostedFlow Open(const Call& call) {
    if (!call["branch"].empty()) throw Error::Refused("a team server's flows have no branches");
    return OpenHostedFlow(CallerOf(team_, call), call["flow"], LevelNamed(call.route->needs),
                          call["env"]);
  }

  Team& team_;
  std::shared_ptr<int> streams_ = std::make_shared<int>();
};

bool OnlyMovesNodes(const Call& call) {
  if (call.route->operation == "upload") return false;
  const bool is_edit = call.route->operation == "editFlow";
  return std::ranges::all_of(call.body.at(is_edit ? "edits" : "files"), [&](const Json& change) {
    return is_edit ? change.at("op") == "move" : change.at("path") == kLayoutFile;
  });
}

// An upload names its datasource by folder and name.
std::string VersionAskedAbout(SqliteDatabase& records, const Call& call) {
  const std::string id =
      call.route->operation == "uploadDatasource"
          ? FindItem(records, call["folder"], "datasource", std::string(Trim(call["name"])))
                .value_or(Item())
                .id
          : call["id"];
  return RecordVersion(records, call.route->record, id);
}

// Gives the answer about a record its version, and lets a change commit only on the one that it
// saw.
Answer WithVersion(Team& team, const Call& call, TeamOperations::mapped_type operation) {
  Caller caller = CallerOf(team, call);
  if (call.route->record.empty()) return operation(caller, call);
  const auto read = [&call](SqliteDatabase& records) { return VersionAskedAbout(records, call); };
  // Taken first: a change made on what is read later than this is then at worst refused.
  const auto condition = std::make_shared<Precondition>(
      Precondition{read, call.Find("seen"), read(*team.workspace.Connect())});
  if (call.route->method != "get") caller.precondition = condition;
  Answer answer = operation(caller, call);
  if (answer.body.empty()) return answer;
  Json json = Json::parse(answer.body);
  if (!json.contains("version")) json["version"] = condition->committed;
  return json;
}

Answer ChangeFlow(Team& team, const Call& call, const Operations::mapped_type& change) {
  const Caller caller = CallerOf(team, call);
  if (!OnlyMovesNodes(call)) AnnounceFlowChange(caller, call["flow"]);
  Answer answer = change(call);
  std::vector<std::string> files;
  if (!call.route->takes_json) files.push_back("data/" + call["name"]);
  const Json saved = Json::parse(answer.body);
  for (const Json& file : saved.value("undo", Json::array())) files.push_back(file.at("path"));
  std::vector<std::pair<std::string, std::string>> renamed;
  for (const Json& node : saved.value("renamed", Json::array()))
    renamed.emplace_back(node.at("from"), node.at("to"));
  FollowRenamedNodes(caller, call["flow"], renamed);
  NoteFlowChange(caller, call["flow"], files);
  return answer;
}

Answer ReadFlowData(Team& team, const Call& call, const char* what,
                    const Operations::mapped_type& read) {
  Answer answer;
  const Caller caller = CallerOf(team, call);
  const Item flow = AuthorizedSession(caller).Require(call["flow"], "flow extract", Level::kView);
  AuditRead(caller, flow,
            {{"what", what},
             {"environment", call["env"]},
             {"node", call["node"]},
             {"run", call["run"]},
             {"sql", call.body.is_object() ? call.body.value("text", "") : ""}},
            [&] { answer = read(call); });
  return answer;
}

void AddEditorOperations(Team& team, Operations& operations) {
  const auto editor = std::make_shared<TeamEditor>(team);
  for (const auto& group : {CanvasOperations(), CodeOperations()}) {
    for (const auto& entry : group) {
      operations[entry.first] = [&team, editor, entry](const Call& call) {
        const Caller caller = CallerOf(team, call);
        AuthorizedSession(caller).Require(call["flow"], "flow extract",
                                          LevelNamed(call.route->needs));
        return InTurn(team.questions, caller, [&] { return entry.second(*editor, call); });
      };
    }
  }
  for (const auto& group :
       {ProjectOperations(), RunOperations(), ResultOperations(), InsightOperations()}) {
    for (const auto& entry : group) {
      operations[entry.first] = [editor, entry](const Call& call) {
        return entry.second(*editor, call);
      };
    }
  }
  for (const char* name : {"editFlow", "saveFiles", "upload"}) {
    operations[name] = [&team, change = operations[name]](const Call& call) {
      return ChangeFlow(team, call, change);
    };
  }
  const std::map<std::string, const char*> reads = {
      {"getRows", "rows"}, {"getProfile", "profile"},    {"getChart", "chart"},
      {"getDiff", "diff"}, {"preview", "preview"},       {"getLog", "log"},
      {"getRun", "log"},   {"downloadExport", "export"}, {"downloadPublished", "published file"}};
  for (const auto& entry : reads) {
    operations[entry.first] = [&team, what = entry.second,
                               read = operations[entry.first]](const Call& call) {
      return ReadFlowData(team, call, what, read);
    };
  }
}

}  // namespace

Operations OperationsOf(Team& team, Sessions& sessions, const Metrics& metrics) {
  Operations operations = sessions.operations();
  operations["metrics"] = [&](const Call& call) {
    return Answer::Text(metrics.Text(CallerOf(team, call)));
  };
  for (const auto& group : {AccountOperations(), ExploreOperations(), DatasourceOperations(),
                            ExtractOperations(), ScriptOperations(), UnattendedOperations()}) {
    for (const auto& entry : group) {
      operations[entry.first] = [&team, entry](const Call& call) {
        return WithVersion(team, call, entry.second);
      };
    }
  }
  AddEditorOperations(team, operations);
  return operations;
}

}  // namespace weir
