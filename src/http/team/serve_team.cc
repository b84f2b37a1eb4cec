#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "base/cancellation.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "http/http_server.h"
#include "http/serve.h"
#include "http/team/metrics.h"
#include "http/team/sessions.h"
#include "http/team/team_operations.h"
#include "sql/endpoint.h"
#include "team/auth/administration.h"
#include "team/flows/released_result_sources.h"
#include "team/sample_folder.h"
#include "team/schedules/schedules.h"

namespace weir {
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
  AssumeSourcesOfFormat1(team);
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

// It may wait long for the database, and so has a thread of its own.
void KeepTime(Team& team, const std::stop_token& ended) {
  const auto attempt = [](const char* event, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      Log("error", event, {{"message", error.what()}});
    }
  };
  std::string trouble;
  for (int tick = 0; !ended.stop_requested(); ++tick) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (tick % 10 != 0) continue;
    attempt("tidy", [&] { team.Tidy(); });
    attempt("schedules", [&] { FireSchedules(team); });
    if (const std::string now = team.Trouble(); now != std::exchange(trouble, now))
      Log(now.empty() ? "info" : "error", "health", {{"message", now.empty() ? "ok" : now}});
  }
}

// With the health check, and with uploads that are refused while they would take the last room.
Operations WithHealth(Team& team, Operations operations) {
  operations["health"] = [&team](const Call& /*call*/) {
    const std::string trouble = team.Trouble();
    if (!trouble.empty()) throw Error::Coded(kUnhealthy, trouble);
    return Answer::Text("ok\n");
  };
  for (const char* name : {"upload", "uploadDatasource"}) {
    operations[name] = [&team, upload = operations.at(name)](const Call& call) {
      team.RequireRoom();
      return upload(call);
    };
  }
  return operations;
}

void StartUnattendedWork(Team& team) {
  if (const int64_t paused = CountPausedSchedules(*team.workspace.Connect())) {
    Log("warning", "paused",
        {{"schedules", paused},
         {"message",
          "the schedules of this restored backup wait for an administrator to resume them"}});
  }
  ResumeWork(team);
}

}  // namespace

void ServeTeam(const Invocation& invocation) {
  mallopt(M_ARENA_MAX, 4);  // Each would keep the most that its threads ever held.
  AllowManyOpenFiles();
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
                     hosting.tls_key, 1024, on_answer});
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

  StartUnattendedWork(team);
  const std::jthread timer([&](const std::stop_token& ended) { KeepTime(team, ended); });
  const std::jthread watcher(
      [&](const std::stop_token& ended) { Supervise(team, hosting.grace_seconds, ended); });
  server.Run(sessions, WithHealth(team, OperationsOf(team, sessions, metrics)),
             [] { return stop_signals > 0; });
  while (!team.IsIdle()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  team.deferred.CatchUp();
  Log("info", "stopped");
}

}  // namespace weir
