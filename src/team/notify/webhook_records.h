#pragma once

#include <optional>
#include <string>

#include "base/sqlite.h"

namespace weir::team {

struct WebhookDelivery {
  int64_t at = 0;  // 0 if none was attempted.
  std::string event;
  std::string problem;
};

struct Webhook {
  std::string sealed_url;
  std::string user;  // The id of the one who gave it, whose rights say what it is told.
  bool is_failing = false;
  WebhookDelivery last;
};

std::optional<Webhook> FindWebhook(SqliteDatabase& records, const std::string& item);
// One without a URL is removed.
void PutWebhook(SqliteDatabase& records, const std::string& item, const Webhook& webhook);
// Does nothing if the item has been given another webhook meanwhile.
void NoteDelivery(SqliteDatabase& records, const std::string& item, const std::string& sealed_url,
                  const WebhookDelivery& delivery);
void NoteFailing(SqliteDatabase& records, const std::string& item, bool is_failing);

}  // namespace weir::team
