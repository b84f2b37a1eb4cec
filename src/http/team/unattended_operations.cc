#include "base/text.h"
#include "http/team/encoding.h"
#include "team/datasources/contracts.h"
#include "team/folders/folders_and_items.h"
#include "team/lineage/item_lineage.h"
#include "team/notify/page_notices.h"
#include "team/notify/webhooks.h"
#include "team/runs/run_history.h"
#include "team/runs/run_launcher.h"
#include "team/schedules/flow_groups.h"
#include "team/schedules/schedules.h"

namespace weir {
namespace {

Json EncodeListed(const ListedRun& listed) {
  return {{"run", Encode(listed.run)}, {"item", Encode(listed.shown)}};
}

Json EncodeFirings(const Firings& firings) {
  return {{"reading", firings.reading}, {"next", EncodeEach(firings.next, UtcText)}};
}

Json EncodeSchedule(const ShownSchedule& shown) {
  const Schedule& schedule = shown.schedule;
  Json json = {{"item", Encode(shown.shown)},
               {"cron", schedule.cron},
               {"timezone", schedule.timezone},
               {"enabled", schedule.next != 0},
               {"by", shown.by},
               {"firings", EncodeFirings(shown.firings)}};
  PutText(json, "environment", schedule.environment);
  PutText(json, "switched_off", schedule.switched_off);
  if (shown.changed) json["changed"] = Encode(*shown.changed);
  if (schedule.is_paused) json["paused"] = true;
  if (shown.unwritten > 0) json["unwritten"] = shown.unwritten;
  if (shown.last_run) json["last_run"] = Encode(*shown.last_run);
  return json;
}

Json EncodeAtStake(const SchedulesAtStake& at_stake) {
  return {{"schedules", EncodeEach(at_stake.shown, EncodeSchedule)}, {"hidden", at_stake.hidden}};
}

Json EncodeDelivery(const WebhookDelivery& delivery) {
  Json json = {{"at", UtcText(delivery.at)}, {"event", delivery.event}};
  PutText(json, "problem", delivery.problem);
  return json;
}

GroupPlan DecodePlan(const Json& body) {
  const Json& json = body.at("plan");
  GroupPlan plan{.version = body.value("version", int64_t{0})};
  plan.retry_seconds = json.value("retry_seconds", plan.retry_seconds);
  for (const auto& step : json.at("steps").get<std::vector<std::vector<Json>>>()) {
    plan.steps.emplace_back();
    for (const Json& cell : step) {
      plan.steps.back().push_back(
          {cell.at("item"), cell.value("environment", ""), cell.value("retries", int64_t{0})});
    }
  }
  return plan;
}

Json EncodeFlowGroup(const FlowGroup& group) {
  const auto encode_step = [](const std::vector<Cell>& step) {
    return EncodeEach(step, [](const Cell& cell) {
      Json json = {{"item", cell.item}, {"retries", cell.retries}};
      PutText(json, "environment", cell.environment);
      return json;
    });
  };
  Json json = {{"item", Encode(group.shown)},
               {"version", group.plan.version},
               {"plan",
                {{"steps", EncodeEach(group.plan.steps, encode_step)},
                 {"retry_seconds", group.plan.retry_seconds}}},
               {"items", EncodeAll(group.items)}};
  if (group.last_run) json["last_run"] = Encode(*group.last_run);
  return json;
}

Answer OnStartWork(const Caller& caller, const Call& call) {
  return Encode(StartWork(caller, call["id"], call["env"]));
}

Answer OnGetWork(const Caller& caller, const Call& call) {
  return Encode(GetWork(caller, call["id"]));
}

Answer OnStopWork(const Caller& caller, const Call& call) {
  StopWork(caller, call["id"]);
  return {};
}

Answer OnListWork(const Caller& caller, const Call& call) {
  constexpr int64_t kAllHours = 1'000'000;
  const RunFilter filter{
      call.Number("before", INT64_MAX),
      caller.team.now() - std::min(call.Number("since", kAllHours), kAllHours) * 3'600'000,
      call["item"],
      call["kind"],
      call["status"],
      call["cause"],
      call["user"],
      call["text"]};
  return Json{{"runs", EncodeEach(ListWork(caller, filter), EncodeListed)}};
}

Answer OnGetWorkDetails(const Caller& caller, const Call& call) {
  const RunDetails details = GetWorkDetails(caller, call["id"]);
  std::vector<std::string> lines = Split(details.log.text, '\n');
  std::erase(lines, "");
  Json json = EncodeListed(details.listed);
  json["log"] = lines;
  json["findings"] = ParseJson(details.log.findings.empty() ? "[]" : details.log.findings);
  json["cells"] = EncodeEach(details.cells, [](const auto& entry) {
    Json cell = entry.second ? EncodeListed({entry.first, *entry.second}) : Json::object();
    cell.update({{"step", entry.first.step}, {"status", entry.first.status}});
    return cell;
  });
  return json;
}

Answer OnListSchedules(const Caller& caller, const Call& /*call*/) {
  return Json{{"schedules", EncodeEach(ListSchedules(caller), EncodeSchedule)}};
}

Answer OnGetSchedule(const Caller& caller, const Call& call) {
  const Automation automation = GetAutomation(caller, call["id"]);
  Json json = {{"may_set_webhook", automation.may_set_webhook},
               {"group_schedules", EncodeEach(automation.of_groups, EncodeSchedule)},
               {"at_stake", EncodeAtStake(automation.at_stake)},
               {"datasources", automation.datasources}};
  if (automation.last_delivery.at != 0)
    json["last_delivery"] = EncodeDelivery(automation.last_delivery);
  if (automation.schedule) json["schedule"] = EncodeSchedule(*automation.schedule);
  PutText(json, "webhook", automation.webhook_host);
  return json;
}

Answer OnSetSchedule(const Caller& caller, const Call& call) {
  const Json& body = call.body;
  SetSchedule(caller,
              {call["id"], body.at("cron"), body.at("timezone"), body.value("environment", "")},
              body.value("enabled", true));
  return OnGetSchedule(caller, call);
}

Answer OnDeleteSchedule(const Caller& caller, const Call& call) {
  DeleteSchedule(caller, call["id"]);
  return {};
}

Answer OnPreviewSchedule(const Caller& caller, const Call& call) {
  return EncodeFirings(PreviewSchedule(caller, call["cron"], call["timezone"]));
}

Answer OnSetWebhook(const Caller& caller, const Call& call) {
  SetWebhook(caller, call["id"], call.body.at("url"));
  return OnGetSchedule(caller, call);
}

Answer OnTestWebhook(const Caller& caller, const Call& call) {
  return EncodeDelivery(TestWebhook(caller, call["id"]));
}

Answer OnPreviewMove(const Caller& caller, const Call& call) {
  return EncodeAtStake(PreviewMove(caller, call["id"]));
}

Answer OnResumeSchedules(const Caller& caller, const Call& /*call*/) {
  ResumeSchedules(caller);
  return {};
}

Answer OnGetNotices(const Caller& caller, const Call& /*call*/) {
  const Notices notices = NoticesFor(caller);
  Json json = {{"paused", notices.paused},
               {"switched_off", EncodeEach(notices.switched_off, EncodeSchedule)},
               {"hidden", notices.hidden}};
  PutTime(json, "latest", notices.latest);
  PutText(json, "trouble", notices.trouble);
  return json;
}

Answer OnCreateFlowGroup(const Caller& caller, const Call& call) {
  return EncodeFlowGroup(CreateFlowGroup(caller, DecodeWanted(call.body), DecodePlan(call.body)));
}

Answer OnGetFlowGroup(const Caller& caller, const Call& call) {
  return EncodeFlowGroup(GetFlowGroup(caller, call["id"]));
}

Answer OnSaveFlowGroup(const Caller& caller, const Call& call) {
  return EncodeFlowGroup(SaveFlowGroup(caller, call["id"], DecodePlan(call.body)));
}

Answer OnGetContract(const Caller& caller, const Call& call) {
  return ParseJson(WriteContract(GetContract(caller, call["id"])));
}

Answer OnSetContract(const Caller& caller, const Call& call) {
  SetContract(caller, call["id"], ReadContract(Dump(call.body)));
  return OnGetContract(caller, call);
}

Answer OnProposeContract(const Caller& caller, const Call& call) {
  return ParseJson(WriteContract(ProposeContract(caller, call["id"])));
}

Answer OnCheckContract(const Caller& caller, const Call& call) {
  const std::vector<Rule> rules = ReadContract(Dump(call.body));
  return Json{{"findings", ParseJson(ToJson(TryContract(caller, call["id"], rules)))}};
}

Answer OnGetLineage(const Caller& caller, const Call& call) {
  const Lineage lineage = GetLineage(caller, call["id"], call["direction"]);
  const auto encode_node = [](const LineageNode& node) {
    Json json = {{"item", Encode(node.shown)},
                 {"has_contract", node.has_contract},
                 {"is_scheduled", node.is_scheduled}};
    PutText(json, "freshness", node.freshness);
    PutTime(json, "succeeded", node.succeeded);
    if (const std::optional<FailedRun>& failure = node.failure)
      json["failure"] = {
          {"item", failure->item}, {"run", failure->run}, {"ended", UtcText(failure->ended)}};
    return json;
  };
  const auto encode_edge = [](const LineageEdge& edge) {
    return Json{{"from", edge.from}, {"to", edge.to}, {"kind", edge.is_data ? "data" : "runs"}};
  };
  return Json{{"nodes", EncodeEach(lineage.nodes, encode_node)},
              {"edges", EncodeEach(lineage.edges, encode_edge)},
              {"total", lineage.total}};
}

}  // namespace

TeamOperations UnattendedOperations() {
  return {{"startWork", OnStartWork},
          {"getWork", OnGetWork},
          {"stopWork", OnStopWork},
          {"listWork", OnListWork},
          {"getWorkDetails", OnGetWorkDetails},
          {"listSchedules", OnListSchedules},
          {"getSchedule", OnGetSchedule},
          {"setSchedule", OnSetSchedule},
          {"deleteSchedule", OnDeleteSchedule},
          {"previewSchedule", OnPreviewSchedule},
          {"setWebhook", OnSetWebhook},
          {"testWebhook", OnTestWebhook},
          {"previewMove", OnPreviewMove},
          {"resumeSchedules", OnResumeSchedules},
          {"getNotices", OnGetNotices},
          {"createFlowGroup", OnCreateFlowGroup},
          {"getFlowGroup", OnGetFlowGroup},
          {"saveFlowGroup", OnSaveFlowGroup},
          {"getContract", OnGetContract},
          {"setContract", OnSetContract},
          {"proposeContract", OnProposeContract},
          {"checkContract", OnCheckContract},
          {"getLineage", OnGetLineage}};
}

}  // namespace weir
