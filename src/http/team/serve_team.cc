#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <functional>

#include "base/cancellation.h"
#include "base/log.h"
#include "base/process.h"
#include "base/text.h"
#include "http/http_server.h"
#include "http/serve.h"
#include "http/team/metrics.h"
#include "http/team/session_admission.h"
#include "http/team/team_editor.h"
#include "http/team/team_operations.h"
#include "sql/endpoint.h"
#include "team/periodic_work.h"
#include "team/startup.h"

namespace weir::http {
namespace {

std::atomic<int> stop_signals = 0;

// So that no child, and no ${NAME} in a file, can have it.
std::string TakeVariable(const char* name) {
  const char* value = std::getenv(name);
  std::string taken = value != nullptr ? value : "";
  unsetenv(name);
  return taken;
}

// The usual limit of 1,024 is less than the connections alone may need.
void AllowManyOpenFiles() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 16'384));
  setrlimit(RLIMIT_NOFILE, &files);
}

commands::HostingOptions Checked(commands::HostingOptions hosting) {
  if (hosting.url.ends_with('/')) hosting.url.pop_back();
  hosting.url = Lower(hosting.url);
  const size_t host = hosting.url.find("://") + 3;
  const bool is_web = hosting.url.starts_with("http://") || hosting.url.starts_with("https://");
  if (!hosting.url.empty() &&
      (!is_web || hosting.url.find_first_of("/?#@ ", host) != std::string::npos))
    throw Error::Refused("--url is an address without a path, as in https://weir.example.com");
  if ((hosting.host.empty() || !sql::IsOnThisMachine(hosting.host)) &&
      hosting.tls_certificate.empty() && hosting.url.empty()) {
    throw Error::Refused(
        "on this host, passwords and data would cross the network unencrypted",
        "give --tls-cert; or --url with the address that browsers use, which is https:// behind a "
        "proxy, and http:// only on a network that you trust");
  }
  return hosting;
}

// After the first signal, what runs may end by itself for a while. A second one stops it at once.
void Supervise(team::Team& team, int64_t grace_seconds, const std::stop_token& ended) {
  std::optional<Stopwatch> stopping;
  while (!ended.stop_requested()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (stop_signals > 0 && !stopping) {
      stopping.emplace();
      team.is_stopping = true;
      Log("info", "stopping");
    }
    if (stop_signals > 1 || (stopping && stopping->Milliseconds() >= grace_seconds * 1000))
      CancelAll();
  }
}

void CountAndLogRequest(Metrics& metrics, const Call& call, const std::string& method, int status,
                        int64_t milliseconds) {
  if (call.route == nullptr) return;
  metrics.Count(call.route->operation, status, milliseconds);
  if (!call.operation->is_logged) return;
  Log(status >= 500 ? "error" : "info", "request",
      {{"method", method},
       {"path", call.route->path},
       {"status", status},
       {"milliseconds", milliseconds},
       {"user", call.signed_in ? call.signed_in->user.name : ""},
       {"address", call.address}});
}

Operations OperationsOf(team::Team& team, SessionAdmission& sessions, const Metrics& metrics) {
  const auto report_health = [&](const Call& /*call*/) {
    const std::string problem = team.HealthProblem();
    if (!problem.empty()) throw Error::Coded(kUnhealthy, problem);
    return Answer::Text("ok\n");
  };
  const auto report_metrics = [&](const Call& call) {
    return Answer::Text(metrics.Text(CallerOf(team, call)));
  };
  Operations operations = sessions.operations();
  operations["health"] = {.serve = report_health, .is_logged = false};
  operations["metrics"] = {.serve = report_metrics,
                           .token_scope = team::Credential::Kind::kMetrics};
  AddTeamOperations(team, operations);
  AddEditorOperations(team, operations);
  return operations;
}

}  // namespace

void ServeTeam(const commands::ServeOptions& options, const TeamServerEvents& events) {
  mallopt(M_ARENA_MAX, 4);  // Each would keep the most that its threads ever held.
  AllowManyOpenFiles();
  const commands::HostingOptions hosting = Checked(options.hosting);
  const std::string password = TakeVariable("WEIR_ADMIN_PASSWORD");
  commands::TeamSettings settings = options.team;
  settings.lineage_token = TakeVariable("WEIR_OPENLINEAGE_KEY");
  team::Team team(settings, TakeVariable("WEIR_SECRET_KEY"));
  SessionAdmission sessions(team, hosting, TakeVariable("WEIR_OIDC_CLIENT_SECRET"));
  setenv("TMPDIR", team.data_folder.TemporaryFolder().c_str(), 1);
  Metrics metrics;
  const auto on_answer = std::bind_front(CountAndLogRequest, std::ref(metrics));
  HttpServer server({"team", hosting.host, options.port, hosting.tls_certificate, hosting.tls_key,
                     1024, on_answer});
  team::PrepareTeam(team, hosting, password, events.on_first_admin);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { ++stop_signals; });
  const std::string host =
      hosting.host.find(':') == std::string::npos ? hosting.host : "[" + hosting.host + "]";
  const std::string address = fmt::format(
      "http{}://{}:{}/", hosting.tls_certificate.empty() ? "" : "s", host, server.port());
  Log("info", "started",
      {{"address", address}, {"sandbox", HasLandlock() ? "landlock" : "trusted"}});
  events.on_listening(address);
  team::StartUnattendedWork(team);
  const std::jthread timer([&](const std::stop_token& ended) { team::RunTimer(team, ended); });
  const std::jthread watcher(
      [&](const std::stop_token& ended) { Supervise(team, hosting.grace_seconds, ended); });
  server.Run(sessions, OperationsOf(team, sessions, metrics), [] { return stop_signals > 0; });
  while (!team.IsIdle()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  team.deferred.CatchUp();
  Log("info", "stopped");
}

}  // namespace weir::http
