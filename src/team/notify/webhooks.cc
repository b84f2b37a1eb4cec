#include "team/notify/webhooks.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "base/text.h"
#include "team/runs/run_launcher.h"

namespace weir {
namespace {

std::string UrlOf(Team& team, const std::string& item, const Webhook& webhook) {
  return team.workspace.vault().Open("webhook " + item, webhook.sealed_url).value();
}

using WebhookJson = nlohmann::ordered_json;

// What an item's webhook may be told: no more than whoever gave it may see now.
class WebhookNews {
 public:
  WebhookNews(Team& team, SqliteDatabase& records, Item item, Webhook webhook)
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
    return {{"id", item.id}, {"kind", item.kind}, {"name", MaySee(item) ? item.name : ""}};
  }

  Outbox::Letter Write(const char* event, const std::string& text,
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
  Access access_;
};

Outbox::Letter LetterOfRun(const WebhookNews& news, const Item& item, const WorkspaceRun& run) {
  const bool has_failed = run.status == "failed";
  const std::string error = news.MaySee(item) || !has_failed
                                ? run.error
                                : "whoever gave this webhook may no longer see it";
  return news.Write(
      has_failed ? "failure" : "recovery",
      fmt::format("The {} {}", news.Name(item), has_failed ? "failed: " + error : "works again"),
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
    webhook.sealed_url = caller.team.workspace.vault().Seal("webhook " + id, url);
  }
  PutWebhook(session.records(), id, webhook);
  session.Audit(item.kind + ".webhook", &item, {{"host", HostOfWebUrl(url)}});
  session.Commit();
}

std::string WebhookHostOf(const AuthorizedSession& session, const Item& item) {
  const std::optional<Webhook> webhook = FindWebhook(session.records(), item.id);
  return webhook ? HostOfWebUrl(UrlOf(session.team(), item.id, *webhook)) : "";
}

WebhookDelivery TestWebhook(const Caller& caller, const std::string& id) {
  Outbox::Letter letter;
  {
    const AuthorizedSession session(caller);
    const Item item = session.Require(id, kRunnableKinds, Level::kEdit);
    const std::optional<Webhook> webhook = FindWebhook(session.records(), id);
    if (!webhook) throw Error::Refused("it has no webhook");
    const WebhookNews news(caller.team, session.records(), item, *webhook);
    letter = news.Write("test", fmt::format("{} is testing the webhook of the {}",
                                            session.user().name, news.Name(item)));
    session.Audit(item.kind + ".webhook_test", &item, {{"host", HostOfWebUrl(letter.url)}});
  }
  const std::string problem = caller.team.webhooks.Deliver(letter).problem;
  return {caller.team.now(), "test", problem};
}

void TellWebhook(Team& team, const WorkspaceRun& run) {
  const std::shared_ptr<SqliteDatabase> records = team.workspace.Connect();
  const std::optional<Webhook> webhook = FindWebhook(*records, run.item);
  const std::optional<Item> item = FindItem(*records, run.item);
  if (run.status == "skipped" || !item || !webhook) return;
  const bool has_failed = run.status == "failed";
  const bool is_unattended = run.cause == "schedule" || item->kind == "flow_group";
  if (has_failed ? !is_unattended : !run.node.empty()) return;
  const WebhookNews news(team, *records, *item, *webhook);
  const Outbox::Letter letter = LetterOfRun(news, *item, AsSeenBy(*records, news.giver(), run));
  // A failure is told even while nothing can be recorded.
  if (has_failed) team.webhooks.Post(letter);
  team.deferred.Make([&team, id = run.item, has_failed, letter](SqliteDatabase& later) {
    Transaction transaction(later, Transaction::Kind::kWrite);
    if (FindWebhook(later, id).value_or(Webhook()).is_failing == has_failed) return;
    NoteFailing(later, id, has_failed);
    transaction.Commit();
    if (!has_failed) team.webhooks.Post(letter);
  });
}

void TellWebhooksOfSwitchOffs(Team& team) {
  const std::shared_ptr<SqliteDatabase> records = team.workspace.Connect();
  for (const Schedule& schedule : TakeSchedulesThatOweAWebhook(*records)) {
    const std::optional<Webhook> webhook = FindWebhook(*records, schedule.item);
    const std::optional<Item> item = FindItem(*records, schedule.item);
    if (!item || !webhook) continue;
    const WebhookNews news(team, *records, *item, *webhook);
    std::string text = fmt::format("The schedule of the {} was switched off, because {}",
                                   news.Name(*item), schedule.switched_off);
    WebhookJson details = {{"by", FindUser(*records, schedule.user).value().name},
                           {"why", schedule.switched_off}};
    const std::optional<Item> changed = FindItem(*records, schedule.changed);
    if (changed && news.MaySee(*changed)) {
      details["changed"] = news.Describe(*changed);
      if (changed->id != item->id) text += " (the " + news.Name(*changed) + ")";
    }
    team.webhooks.Post(news.Write("switched_off", text, {{"schedule", details}}));
  }
}

}  // namespace weir
