#include "base/text.h"
#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/runs/run_history.h"
#include "team/runs/run_launcher.h"

namespace weir::http {
namespace {

Json EncodeListed(const team::ListedRun& listed) {
  return {{"run", Encode(listed.run)}, {"item", Encode(listed.shown)}};
}

Answer OnStartWork(const team::Caller& caller, const Call& call) {
  return Encode(team::StartWork(caller, call["id"], call["env"]));
}

Answer OnGetWork(const team::Caller& caller, const Call& call) {
  return Encode(team::GetWork(caller, call["id"]));
}

Answer OnStopWork(const team::Caller& caller, const Call& call) {
  team::StopWork(caller, call["id"]);
  return {};
}

Answer OnListWork(const team::Caller& caller, const Call& call) {
  constexpr int64_t kAllHours = 1'000'000;
  const team::RunFilter filter{
      call.Number("before", INT64_MAX),
      caller.team.now() - std::min(call.Number("since", kAllHours), kAllHours) * 3'600'000,
      call["item"],
      team::FindItemKind(call["kind"]),
      team::FindItemRunStatus(call["status"]),
      team::FindRunCause(call["cause"]),
      call["user"],
      call["text"]};
  const bool names_nothing = (!filter.kind && !call["kind"].empty()) ||
                             (!filter.status && !call["status"].empty()) ||
                             (!filter.cause && !call["cause"].empty());
  if (names_nothing) return Json{{"runs", Json::array()}};
  return Json{{"runs", EncodeEach(team::ListWork(caller, filter), EncodeListed)}};
}

Answer OnGetWorkDetails(const team::Caller& caller, const Call& call) {
  const team::RunDetails details = team::GetWorkDetails(caller, call["id"]);
  std::vector<std::string> lines = Split(details.log.text, '\n');
  std::erase(lines, "");
  Json json = EncodeListed(details.listed);
  json["log"] = lines;
  json["findings"] = ParseJson(details.log.findings.empty() ? "[]" : details.log.findings);
  json["cells"] = EncodeEach(details.cells, [](const auto& entry) {
    Json cell = entry.second ? EncodeListed({entry.first, *entry.second}) : Json::object();
    cell.update({{"step", entry.first.step}, {"status", NameOf(entry.first.status)}});
    return cell;
  });
  return json;
}

}  // namespace

TeamOperations ItemRunOperations() {
  return {{"startWork", {OnStartWork}},
          {"getWork", {OnGetWork}},
          {"stopWork", {OnStopWork}},
          {"listWork", {OnListWork}},
          {"getWorkDetails", {OnGetWorkDetails}}};
}

}  // namespace weir::http
