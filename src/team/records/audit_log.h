#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/sqlite.h"

namespace weir::team {

using Details = std::map<std::string, std::string>;

struct AuditEvent {
  int64_t number = 0;
  int64_t at = 0;
  std::string user;
  std::string address;
  std::string event;
  std::string item;
  std::string path;
  Details details;
};

// An empty field passes every event. Letters match in any case, in every script.
struct AuditFilter {
  int64_t before = INT64_MAX;
  std::string event;  // Its start.
  std::string user;
  std::string item;
  std::string text;
  bool is_partial = false;  // Then `event` and `user` may be any part of theirs, as `text` is.
  int64_t limit = 100;
};

void AddAuditEvent(SqliteDatabase& records, const AuditEvent& event);
// Newest first.
std::vector<AuditEvent> ListAuditEvents(SqliteDatabase& records, const AuditFilter& filter);

}  // namespace weir::team
