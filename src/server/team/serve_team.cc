#include <fmt/core.h>
#include <malloc.h>

#include <csignal>

#include "app/team/administration.h"
#include "app/team/hosted_flows.h"
#include "app/team/hosted_runs.h"
#include "app/team/sample.h"
#include "app/team/schedules.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "dialect/endpoint.h"
#include "editing/layout.h"
#include "server/editor.h"
#include "server/http_server.h"
#include "server/serve.h"
#include "server/team/encoding.h"
#include "server/team/metrics.h"
#include "server/team/sessions.h"

namespace weir {
namespace {

std::atomic<int> stop_signals = 0;

Caller CallerOf(Team& team, const Call& call) {
  return {team, call.signed_in.value().user, call.address};
}

// The route says which right it takes, and the workspace checks it.
class TeamEditor : public Editor {
 public:
  explicit TeamEditor(Team& team) : Editor(*team.warm, *team.views, team.stoppers), team_(team) {}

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
          if (stop_signals > 0 || !who) return false;
          const Caller caller{team, who->user};
          return Desk(caller).FindVisible(flow).has_value();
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

Operations OperationsOf(Team& team, TeamEditor& editor, Sessions& sessions,
                        const Metrics& metrics) {
  Operations operations = sessions.operations();
  operations["metrics"] = [&](const Call& call) {
    return Answer::Text(metrics.Text(CallerOf(team, call)));
  };
  for (const auto& group : {AccountOperations(), ExploreOperations(), DatasourceOperations(),
                            ScriptOperations(), UnattendedOperations()}) {
    for (const auto& entry : group)
      operations[entry.first] = [&team, entry](const Call& call) {
        return entry.second(CallerOf(team, call), call);
      };
  }
  for (const auto& group : {CanvasOperations(), CodeOperations()}) {
    for (const auto& entry : group) {
      operations[entry.first] = [&team, &editor, entry](const Call& call) {
        const Caller caller = CallerOf(team, call);
        Desk(caller).Require(call["flow"], "flow extract", LevelNamed(call.route->needs));
        return InTurn(team.questions, caller, [&] { return entry.second(editor, call); });
      };
    }
  }
  for (const auto& group :
       {ProjectOperations(), RunOperations(), ResultOperations(), InsightOperations()}) {
    for (const auto& [name, operation] : group)
      operations[name] = std::bind_front(operation, std::ref(editor));
  }
  for (const char* name : {"editFlow", "saveFiles", "upload"}) {
    operations[name] = [&team, change = operations[name]](const Call& call) {
      if (!OnlyMovesNodes(call)) AnnounceFlowChange(CallerOf(team, call), call["flow"]);
      Answer answer = change(call);
      std::vector<std::string> files;
      if (!call.route->takes_json) files.push_back("data/" + call["name"]);
      for (const Json& file : ParseJson(answer.body).value("undo", Json::array()))
        files.push_back(file.at("path"));
      NoteFlowChange(CallerOf(team, call), call["flow"], files);
      return answer;
    };
  }
  return operations;
}

// So that no child, and no ${NAME} in a file, can have it.
std::string TakeVariable(const char* name) {
  const char* value = std::getenv(name);
  std::string taken = value != nullptr ? value : "";
  unsetenv(name);
  return taken;
}

Hosting Checked(Hosting hosting) {
  if (hosting.url.ends_with('/')) hosting.url.pop_back();
  hosting.url = Lower(hosting.url);
  const size_t host = hosting.url.find("://") + 3;
  const bool is_web = hosting.url.starts_with("http://") || hosting.url.starts_with("https://");
  if (!hosting.url.empty() &&
      (!is_web || hosting.url.find_first_of("/?#@ ", host) != std::string::npos))
    throw Error::Refused("--url is an address without a path, as in https://weir.example.com");
  if ((hosting.host.empty() || !IsOnThisMachine(hosting.host)) && hosting.tls_certificate.empty() &&
      hosting.url.empty()) {
    throw Error::Refused(
        "on this host, passwords and data would cross the network unencrypted",
        "give --tls-cert; or --url with the address that browsers use, which is https:// behind a "
        "proxy, and http:// only on a network that you trust");
  }
  return hosting;
}

void Prepare(Team& team, const Hosting& hosting, const std::string& password) {
  if (const std::optional<std::string> made = AddFirstAdmin(team, password)) {
    Terminal::Err().Write("Sign in as admin, with this password. It is not shown again: " + *made +
                          "\n");
  } else if (hosting.reset_admin) {
    if (password.empty())
      throw Error::Refused("--reset-admin takes the new password from WEIR_ADMIN_PASSWORD");
    ResetAdmin(team, password);
  }
  if (hosting.sample) AddSample(team);
}

// After the first signal, what runs may end by itself for a while. A second one stops it at once.
void Supervise(Team& team, int64_t grace_seconds, const std::stop_token& ended) {
  std::optional<Stopwatch> stopping;
  for (int tick = 0; !ended.stop_requested(); ++tick) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (stop_signals > 0 && !stopping) {
      stopping.emplace();
      team.is_stopping = true;
      Log("info", "stopping");
    }
    if (stop_signals > 1 || (stopping && stopping->Milliseconds() >= grace_seconds * 1000))
      InterruptAll();
    try {
      if (tick % 10 != 0) continue;
      FireSchedules(team);
      team.Tidy();
    } catch (const std::exception& error) {
      Log("error", "tidy", {{"message", error.what()}});
    }
  }
}

}  // namespace

void ServeTeam(const Invocation& invocation) {
  mallopt(M_ARENA_MAX, 4);  // Each would keep the most that its threads ever held.
  const Hosting hosting = Checked(invocation.hosting);
  const std::string password = TakeVariable("WEIR_ADMIN_PASSWORD");
  TeamSettings settings = invocation.team;
  settings.lineage_token = TakeVariable("WEIR_OPENLINEAGE_KEY");
  Team team(settings, TakeVariable("WEIR_SECRET_KEY"));
  Sessions sessions(team, hosting, TakeVariable("WEIR_OIDC_CLIENT_SECRET"));
  setenv("TMPDIR", team.workspace.TemporaryFolder().c_str(), 1);
  Metrics metrics;
  const auto on_answer = [&](const Call& call, const std::string& method, int status,
                             int64_t milliseconds) {
    if (call.route == nullptr) return;
    metrics.Count(call.route->operation, status, milliseconds);
    if (call.route->operation == "health") return;
    Log(status >= 500 ? "error" : "info", "request",
        {{"method", method},
         {"path", call.route->path},
         {"status", status},
         {"milliseconds", milliseconds},
         {"user", call.signed_in ? call.signed_in->user.name : ""},
         {"address", call.address}});
  };
  HttpServer server({"team", hosting.host, invocation.port, hosting.tls_certificate,
                     hosting.tls_key, 256, on_answer});
  Prepare(team, hosting, password);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { ++stop_signals; });
  const std::string host =
      hosting.host.find(':') == std::string::npos ? hosting.host : "[" + hosting.host + "]";
  const std::string address = fmt::format(
      "http{}://{}:{}/", hosting.tls_certificate.empty() ? "" : "s", host, server.port());
  Log("info", "started",
      {{"address", address}, {"sandbox", HasLandlock() ? "landlock" : "trusted"}});
  Terminal::Out().Write(address + "\n");
  Terminal::Out().Flush();

  ResumeWork(team);
  const std::jthread watcher(
      [&](const std::stop_token& ended) { Supervise(team, hosting.grace_seconds, ended); });
  TeamEditor editor(team);
  server.Run(sessions, OperationsOf(team, editor, sessions, metrics),
             [] { return stop_signals > 0; });
  while (!team.IsIdle()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  Log("info", "stopped");
}

}  // namespace weir
