#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/folders/folders_and_items.h"
#include "team/notify/page_notices.h"
#include "team/notify/webhooks.h"
#include "team/schedules/schedules.h"

namespace weir {
namespace {

Json EncodeFirings(const Firings& firings) {
  return {{"reading", firings.description}, {"next", EncodeEach(firings.next, UtcText)}};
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
  const PageNotices notices = PageNoticesFor(caller);
  Json json = {{"paused", notices.paused},
               {"switched_off", EncodeEach(notices.switched_off, EncodeSchedule)},
               {"hidden", notices.hidden}};
  PutTime(json, "latest", notices.latest);
  PutText(json, "trouble", notices.health_problem);
  return json;
}

}  // namespace

TeamOperations ScheduleOperations() {
  return {{"listSchedules", {OnListSchedules}},     {"getSchedule", {OnGetSchedule}},
          {"setSchedule", {OnSetSchedule}},         {"deleteSchedule", {OnDeleteSchedule}},
          {"previewSchedule", {OnPreviewSchedule}}, {"setWebhook", {OnSetWebhook}},
          {"testWebhook", {OnTestWebhook}},         {"previewMove", {OnPreviewMove}},
          {"resumeSchedules", {OnResumeSchedules}}, {"getNotices", {OnGetNotices}}};
}

}  // namespace weir
