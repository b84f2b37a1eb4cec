#include "team/records/audit_log.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "base/text.h"
#include "team/records/item_records.h"

namespace weir::team {
namespace {

// A search may read the whole log, most of which is ASCII.
std::string QuicklyFolded(const std::string& text) {
  return IsAscii(text) ? Lower(text) : Folded(text);
}

// `part` is folded already.
bool HasPart(const std::string& text, const std::string& part) {
  return part.empty() || QuicklyFolded(text).find(part) != std::string::npos;
}

}  // namespace

void AddAuditEvent(SqliteDatabase& records, const AuditEvent& event) {
  const std::string details = Dump(event.details);
  records.Run("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", event.at, event.user,
              event.address, event.event, event.item, event.path, details);
}

std::vector<AuditEvent> ListAuditEvents(SqliteDatabase& records, const AuditFilter& filter) {
  const std::string event = Folded(filter.event);
  const std::string user = Folded(filter.user);
  const std::string text = Folded(filter.text);
  // The details are stored as JSON, where a quote or a backslash is escaped.
  const std::string quoted = Dump(text);
  const std::string escaped = quoted.substr(1, quoted.size() - 2);
  const auto passes = [&](const Cursor& row) {
    const bool is_named = filter.is_partial
                              ? HasPart(row.Text(4), event) && HasPart(row.Text(2), user)
                              : row.Text(4).starts_with(event) &&
                                    (user.empty() || QuicklyFolded(row.Text(2)) == user);
    return is_named && (HasPart(row.Text(6) + " " + row.Text(7), text) ||
                        (escaped != text && HasPart(row.Text(7), escaped)));
  };
  std::vector<AuditEvent> events;
  Cursor row = records.Query(
      "SELECT * FROM audit WHERE number < ?1 AND ?2 IN ('', item) ORDER BY number DESC",
      filter.before, filter.item);
  while (std::ssize(events) < filter.limit && row.Next()) {
    if (!passes(row)) continue;
    events.push_back({row.Integer(0), row.Integer(1), row.Text(2), row.Text(3), row.Text(4),
                      row.Text(5), row.Text(6), nlohmann::json::parse(row.Text(7)).get<Details>()});
  }
  return events;
}

}  // namespace weir::team
