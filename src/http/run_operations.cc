#include <fcntl.h>

#include "base/cancellation.h"
#include "base/files.h"
#include "commands/housekeeping.h"
#include "commands/report_json.h"
#include "commands/watch.h"
#include "editor/node_log.h"
#include "http/editor.h"

namespace weir::http {
namespace {

Json EncodeState(const editor::RunState& state) {
  Json ended = Json::object();
  // Appended, since a search for each key would be quadratic.
  for (const auto& [id, status] : state.ended)
    ended.get_ref<Json::object_t&>().emplace_back(id, store::NameOf(status));
  Json periods = Json::object();
  for (const auto& [id, count] : state.periods)
    periods[id] = {{"done", count.done}, {"total", count.total}};
  return {{"periods", periods},       {"number", state.number},
          {"status", state.status()}, {"environment", state.environment},
          {"done", state.done},       {"total", state.total},
          {"running", state.running}, {"ended", ended},
          {"summary", state.summary}, {"problems", Encode(state.problems)}};
}

Answer GetRunState(Editor& editor, const Call& call) {
  return EncodeState(editor.RunViewOf(call)(editor.RunOf(call).state()));
}

Answer StartRun(Editor& editor, const Call& call) {
  editor.StartRun(call, {call.body.value("node", ""), call.body.value("only_ancestors", false),
                         call.body.value("force", false),
                         call.body.value("full_tables", std::vector<std::string>()),
                         call.body.value("accept_drift", false), call.body.value("resume", false),
                         call.body.value("backfill", "")});
  return GetRunState(editor, call);
}

Answer StartRebuild(Editor& editor, const Call& call) {
  if (call["node"].empty()) throw Error::Refused("a rebuild needs a node");
  editor.StartRun(call, {.node = call["node"], .rebuild = true});
  return GetRunState(editor, call);
}

Answer CancelRun(Editor& editor, const Call& call) {
  editor.RunOf(call).Cancel();
  return {};
}

void SendEvents(const std::function<editor::RunState()>& shown_state, commands::Watch watch,
                const std::function<bool()>& may_go_on, const Answer::Sender& send) {
  constexpr int kTicksPerLook = 6;
  std::string known;
  for (int tick = 0;; ++tick) {
    if (tick % kTicksPerLook == 0 && !may_go_on()) return;
    const editor::RunState state = shown_state();
    const std::string now = Dump(EncodeState(state));
    const bool has_ended = now != known && !state.IsActive();
    std::string events;
    if ((tick % kTicksPerLook == 0 || has_ended) && watch.HasChanged())
      events += "event: changed\ndata: {}\n\n";
    if (now != std::exchange(known, now)) events += "event: run\ndata: " + now + "\n\n";
    // Only a write finds out that the page is gone.
    if (events.empty() && tick % (kTicksPerLook * 4) == 0) events = ":\n\n";
    if (!events.empty() && !send(events)) return;
    try {
      Sleep(std::chrono::milliseconds(50));
    } catch (const Error&) {
      return;
    }
  }
}

Answer Events(Editor& editor, const Call& call) {
  Answer answer;
  answer.type = "text/event-stream";
  answer.stream = [&run = editor.RunOf(call), view = editor.RunViewOf(call),
                   watch = commands::Watch(editor.pool, editor.FlowOf(call)),
                   may_go_on = editor.OpenStream(call)](const Answer::Sender& send) {
    SendEvents([&] { return view(run.state()); }, watch, may_go_on, send);
  };
  return answer;
}

Answer ListTheRuns(Editor& editor, const Call& call) {
  constexpr int64_t kRuns = 100;
  return Json{{"runs", EncodeEach(commands::RunHistory(editor.FlowOf(call), kRuns),
                                  [](const store::RunRecord& run) {
                                    return Json::parse(commands::ToJson(run, false));
                                  })}};
}

Answer GetRun(Editor& editor, const Call& call) {
  return Json::parse(commands::ToJson(commands::ReadRun(editor.FlowOf(call), call["run"]), true));
}

Answer GetLog(Editor& editor, const Call& call) {
  const editor::NodeLog log = editor::ReadNodeLog(editor.pool, editor.FlowOf(call), call["node"]);
  Json json = {{"can_download", log.exported.has_value()}};
  if (log.run) json["run"] = Json::parse(commands::ToJson(*log.run, true));
  if (log.reused) {
    json["reused"] = Json::parse(commands::ToJson(log.reused->report));
    json["reused"]["sql"] = log.reused->sql;
  }
  return json;
}

// A destination needs no extension, but no program opens a workbook that lacks its own.
std::string DownloadNameOf(const std::string& path) {
  std::string start(4, '\0');
  File::Open(path, O_RDONLY).Read(start);
  const bool lacks_extension = start == "PK\x03\x04" && ExtensionOf(path) != "xlsx";
  return NameOf(path) + (lacks_extension ? ".xlsx" : "");
}

Answer DownloadExport(Editor& editor, const Call& call) {
  const std::optional<std::string> path =
      editor::ReadNodeLog(editor.pool, editor.FlowOf(call), call["node"]).exported;
  if (!path)
    throw Error::NotFound("the node's last run left no file in the project's export folder");
  return Answer::Download(*path, DownloadNameOf(*path));
}

}  // namespace

EditorOperations RunOperations() {
  return {{"events", {Events}},
          {"getRunState", {GetRunState}},
          {"startRun", {StartRun}},
          {"rebuildTable", {StartRebuild}},
          {"cancelRun", {CancelRun}},
          {"listRuns", {ListTheRuns}},
          {"getRun", {.serve = GetRun, .audited_as = "log"}},
          {"getLog", {.serve = GetLog, .audited_as = "log"}},
          {"downloadExport", {.serve = DownloadExport, .audited_as = "export"}}};
}

}  // namespace weir::http
