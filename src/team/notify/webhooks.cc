#include "team/notify/webhooks.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "base/text.h"
#include "team/runs/run_launcher.h"
#include "team/schedules/schedule_records.h"

namespace weir::team {
namespace {

std::string UrlOf(Team& team, const std::string& item, const Webhook& webhook) {
  return team.data_folder.vault().Open("webhook " + item, webhook.sealed_url).value();
}

using WebhookJson = nlohmann::ordered_json;

// What an item's webhook may be told: no more than whoever gave it may see now.
class WebhookComposer {
 public:
  WebhookComposer(Team& team, SqliteDatabase& records, Item item, Webhook webhook)
      : team_(team),
        item_(std::move(item)),
        webhook_(std::move(webhook)),
        giver_(FindUser(records, webhook_.user).value()),
        access_(records, giver_) {}

  const User& giver() const { return giver_; }
  bool MaySee(const Item& item) const { return access_.CanSee(item); }

  // As in "script 'Totals'".
  std::string Name(const Item& item) const {
    return MaySee(item) ? fmt::format("{} '{}'", KindInWords(item.kind), item.name)
                        : fmt::format("{} with the id {}", KindInWords(item.kind), item.id);
  }

  WebhookJson Describe(const Item& item) const {
    return {{"id", item.id}, {"kind", NameOf(item.kind)}, {"name", MaySee(item) ? item.name : ""}};
  }

  Notification Write(const char* event, const std::string& text,
                     const WebhookJson& more = WebhookJson::object()) const {
    // Chat services read <…> in `text` as markup.
    WebhookJson body = {
        {"event", event},
        {"text", ReplaceAll(ReplaceAll(ReplaceAll(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;")},
        {"item", Describe(item_)}};
    body.update(more);
    const auto note = [&team = team_, item = item_.id, url = webhook_.sealed_url,
                       event](const std::string& problem) {
      team.deferred.Make(
          [item, url, delivery = WebhookDelivery{team.now(), event, problem}](
              SqliteDatabase& records) { NoteDelivery(records, item, url, delivery); });
    };
    return {.url = UrlOf(team_, item_.id, webhook_),
            .body = Dump(body),
            .subject = item_.id,
            .on_attempt = note};
  }

 private:
  Team& team_;
  Item item_;
  Webhook webhook_;
  User giver_;
  FolderRights access_;
};

Notification NotificationOfRun(const WebhookComposer& composer, const Item& item,
                               const ItemRun& run) {
  const bool has_failed = run.status == ItemRun::Status::kFailed;
  const std::string error = composer.MaySee(item) || !has_failed
                                ? run.error
                                : "whoever gave this webhook may no longer see it";
  return composer.Write(has_failed ? "failure" : "recovery",
                        fmt::format("The {} {}", composer.Name(item),
                                    has_failed ? "failed: " + error : "works again"),
                        {{"run",
                          {{"id", run.id},
                           {"started", UtcText(run.started)},
                           {"ended", UtcText(run.ended)},
                           {"interrupted", run.interrupted},
                           {"error", error}}}});
}

}  // namespace

bool MaySetWebhook(const AuthorizedSession& session, const Item& item) {
  return session.access().In(item.folder).level >= Level::kEdit &&
         (session.user().is_admin || session.team().settings.allow_urls);
}

void SetWebhook(const Caller& caller, const std::string& id, const std::string& url) {
  AuthorizedSession session(caller, kToChange);
  const Item item = session.Require(id, kRunnableKinds, Level::kEdit);
  Webhook webhook = FindWebhook(session.records(), id).value_or(Webhook());
  webhook.sealed_url.clear();
  webhook.user = caller.user.id;
  webhook.last = {};
  if (!url.empty()) {
    if (!MaySetWebhook(session, item)) {
      throw Error::Coded(kForbidden, "on this server only an administrator may give a webhook",
                         "--allow-urls lets everyone");
    }
    if (HostOfWebUrl(url).empty()) throw Error::Refused("a webhook is an http or https URL");
    webhook.sealed_url = caller.team.data_folder.vault().Seal("webhook " + id, url);
  }
  PutWebhook(session.records(), id, webhook);
  session.AuditAction(item, "webhook", {{"host", HostOfWebUrl(url)}});
  session.Commit();
}

std::string WebhookHostOf(const AuthorizedSession& session, const Item& item) {
  const std::optional<Webhook> webhook = FindWebhook(session.records(), item.id);
  return webhook ? HostOfWebUrl(UrlOf(session.team(), item.id, *webhook)) : "";
}

WebhookDelivery TestWebhook(const Caller& caller, const std::string& id) {
  Notification notification;
  {
    const AuthorizedSession session(caller);
    const Item item = session.Require(id, kRunnableKinds, Level::kEdit);
    const std::optional<Webhook> webhook = FindWebhook(session.records(), id);
    if (!webhook) throw Error::Refused("it has no webhook");
    const WebhookComposer composer(caller.team, session.records(), item, *webhook);
    notification = composer.Write("test", fmt::format("{} is testing the webhook of the {}",
                                                      session.user().name, composer.Name(item)));
    session.AuditAction(item, "webhook_test", {{"host", HostOfWebUrl(notification.url)}});
  }
  const std::string problem = caller.team.webhooks.Deliver(notification).problem;
  return {caller.team.now(), "test", problem};
}

void NotifyWebhook(Team& team, const ItemRun& run) {
  const std::shared_ptr<SqliteDatabase> records = team.data_folder.Connect();
  const std::optional<Webhook> webhook = FindWebhook(*records, run.item);
  const std::optional<Item> item = FindItem(*records, run.item);
  if (run.status == ItemRun::Status::kSkipped || !item || !webhook) return;
  const bool has_failed = run.status == ItemRun::Status::kFailed;
  const bool is_unattended =
      run.cause == ItemRun::Cause::kSchedule || item->kind == ItemKind::kFlowGroup;
  if (has_failed ? !is_unattended : !run.node.empty()) return;
  const WebhookComposer composer(team, *records, *item, *webhook);
  const Notification notification =
      NotificationOfRun(composer, *item, AsSeenBy(*records, composer.giver(), run));
  // A failure is told even while nothing can be recorded.
  if (has_failed) team.webhooks.Post(notification);
  team.deferred.Make([&team, id = run.item, has_failed, notification](SqliteDatabase& later) {
    Transaction transaction(later, Transaction::Kind::kWrite);
    if (FindWebhook(later, id).value_or(Webhook()).is_failing == has_failed) return;
    NoteFailing(later, id, has_failed);
    transaction.Commit();
    if (!has_failed) team.webhooks.Post(notification);
  });
}

void NotifyWebhooksOfSwitchOffs(Team& team) {
  const std::shared_ptr<SqliteDatabase> records = team.data_folder.Connect();
  for (const Schedule& schedule : TakeSchedulesThatOweAWebhook(*records)) {
    const std::optional<Webhook> webhook = FindWebhook(*records, schedule.item);
    const std::optional<Item> item = FindItem(*records, schedule.item);
    if (!item || !webhook) continue;
    const WebhookComposer composer(team, *records, *item, *webhook);
    std::string text = fmt::format("The schedule of the {} was switched off, because {}",
                                   composer.Name(*item), schedule.switched_off);
    WebhookJson details = {{"by", FindUser(*records, schedule.user).value().name},
                           {"why", schedule.switched_off}};
    const std::optional<Item> changed = FindItem(*records, schedule.changed);
    if (changed && composer.MaySee(*changed)) {
      details["changed"] = composer.Describe(*changed);
      if (changed->id != item->id) text += " (the " + composer.Name(*changed) + ")";
    }
    team.webhooks.Post(composer.Write("switched_off", text, {{"schedule", details}}));
  }
}

}  // namespace weir::team
