#include "team/notify/webhook_records.h"

namespace weir::team {

std::optional<Webhook> FindWebhook(SqliteDatabase& records, const std::string& item) {
  return records.Query("SELECT * FROM webhooks WHERE item = ?", item).First([](const Cursor& row) {
    return Webhook{
        row.Text(1), row.Text(2), row.Integer(3) != 0, {row.Integer(4), row.Text(5), row.Text(6)}};
  });
}

void PutWebhook(SqliteDatabase& records, const std::string& item, const Webhook& webhook) {
  if (webhook.sealed_url.empty()) return records.Run("DELETE FROM webhooks WHERE item = ?", item);
  records.Run("REPLACE INTO webhooks VALUES (?, ?, ?, ?, ?, ?, ?)", item, webhook.sealed_url,
              webhook.user, webhook.is_failing, webhook.last.at, webhook.last.event,
              webhook.last.problem);
}

void NoteDelivery(SqliteDatabase& records, const std::string& item, const std::string& sealed_url,
                  const WebhookDelivery& delivery) {
  records.Run(
      "UPDATE webhooks SET attempted = ?, attempted_event = ?, attempt_problem = ? "
      "WHERE item = ? AND url = ?",
      delivery.at, delivery.event, delivery.problem, item, sealed_url);
}

void NoteFailing(SqliteDatabase& records, const std::string& item, bool is_failing) {
  records.Run("UPDATE webhooks SET is_failing = ? WHERE item = ?", is_failing, item);
}

}  // namespace weir::team
