#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/folders/folders_and_items.h"
#include "team/notify/page_notices.h"
#include "team/notify/webhooks.h"
#include "team/schedules/schedules.h"

namespace weir::http {
namespace {

Json EncodeFirings(const team::Firings& firings) {
  return {{"reading", firings.description}, {"next", EncodeEach(firings.next, UtcText)}};
}

Json EncodeSchedule(const team::ShownSchedule& shown) {
  const team::Schedule& schedule = shown.schedule;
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

Json EncodeAtStake(const team::SchedulesAtStake& at_stake) {
  return {{"schedules", EncodeEach(at_stake.shown, EncodeSchedule)}, {"hidden", at_stake.hidden}};
}

Json EncodeDelivery(const team::WebhookDelivery& delivery) {
  Json json = {{"at", UtcText(delivery.at)}, {"event", delivery.event}};
  PutText(json, "problem", delivery.problem);
  return json;
}

Answer OnListSchedules(const team::Caller& caller, const Call& /*call*/) {
  return Json{{"schedules", EncodeEach(team::ListSchedules(caller), EncodeSchedule)}};
}

Answer OnGetSchedule(const team::Caller& caller, const Call& call) {
  const team::Automation automation = team::GetAutomation(caller, call["id"]);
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

Answer OnSetSchedule(const team::Caller& caller, const Call& call) {
  const Json& body = call.body;
  team::SetSchedule(
      caller, {call["id"], body.at("cron"), body.at("timezone"), body.value("environment", "")},
      body.value("enabled", true));
  return OnGetSchedule(caller, call);
}

Answer OnDeleteSchedule(const team::Caller& caller, const Call& call) {
  team::DeleteSchedule(caller, call["id"]);
  return {};
}

Answer OnPreviewSchedule(const team::Caller& caller, const Call& call) {
  return EncodeFirings(team::PreviewSchedule(caller, call["cron"], call["timezone"]));
}

Answer OnSetWebhook(const team::Caller& caller, const Call& call) {
  team::SetWebhook(caller, call["id"], call.body.at("url"));
  return OnGetSchedule(caller, call);
}

Answer OnTestWebhook(const team::Caller& caller, const Call& call) {
  return EncodeDelivery(team::TestWebhook(caller, call["id"]));
}

Answer OnPreviewMove(const team::Caller& caller, const Call& call) {
  return EncodeAtStake(team::PreviewMove(caller, call["id"]));
}

Answer OnResumeSchedules(const team::Caller& caller, const Call& /*call*/) {
  team::ResumeSchedules(caller);
  return {};
}

Answer OnGetNotices(const team::Caller& caller, const Call& /*call*/) {
  const team::PageNotices notices = team::PageNoticesFor(caller);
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

}  // namespace weir::http
