#pragma once

#include <optional>
#include <string>

#include "team/auth/authorized_session.h"
#include "team/notify/webhook_records.h"
#include "team/runs/run_records.h"

// Where an item tells of a failure of its unattended runs, of the first success after one, and
// that its schedule was switched off.

namespace weir::team {

bool MaySetWebhook(const AuthorizedSession& session, const Item& item);
// An empty URL removes it.
void SetWebhook(const Caller& caller, const std::string& item, const std::string& url);
// Only that, since the rest of a URL is often its secret. Empty without a webhook.
std::string WebhookHostOf(const AuthorizedSession& session, const Item& item);
// Posts a test once, and waits for the answer.
WebhookDelivery TestWebhook(const Caller& caller, const std::string& item);

// For a run that has ended. It does not wait for the receiver.
void NotifyWebhook(Team& team, const ItemRun& run);
// Of each schedule that was switched off since the last call. For a timer, which sees only the
// changes that were committed.
void NotifyWebhooksOfSwitchOffs(Team& team);

}  // namespace weir::team
