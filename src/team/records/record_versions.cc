#include "team/records/record_versions.h"

#include <algorithm>
#include <map>

#include "base/hash.h"
#include "team/scripts/script_records.h"

namespace weir::team {
namespace {

std::string DigestOfParts(const std::vector<std::string>& parts) {
  constexpr size_t kLength = 16;
  std::string all;
  for (const std::string& part : parts) all += std::to_string(part.size()) + ":" + part;
  return Digest(all).substr(0, kLength);
}

// Each gives one text for each part of the record.
const char* QueryOfParts(const std::string& kind) {
  static const std::map<std::string, const char*> queries = {
      {"grants",
       "SELECT json_array(subject, level, connect) FROM grants WHERE folder = ? ORDER BY 1"},
      {"definition", "SELECT text FROM definitions WHERE item = ? AND text <> ''"},
      {"connections", "SELECT used FROM uses WHERE item = ? ORDER BY 1"},
      {"rows", "SELECT file FROM datasources WHERE item = ?"},
      {"schedule",
       "SELECT json_array(cron, timezone, environment, user, next <> 0) FROM schedules WHERE item "
       "= ?1 "
       "UNION ALL SELECT url FROM webhooks WHERE item = ?1"}};
  return queries.at(kind);
}

}  // namespace

std::string VersionOf(const User& user) {
  return DigestOfParts({user.display_name, user.password, user.is_admin ? "admin" : "",
                        user.disabled ? "disabled" : "", user.awaits_approval ? "waits" : ""});
}

std::string VersionOf(const Group& group) {
  std::vector<std::string> parts = group.members;
  std::ranges::sort(parts);
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  parts.push_back(group.name);
  return DigestOfParts(parts);
}

std::string VersionOf(const Item& item) {
  return DigestOfParts({item.name, item.description, item.folder});
}

std::string RecordVersion(SqliteDatabase& records, const std::string& kind, const std::string& id) {
  if (kind == "user") return VersionOf(FindUser(records, id).value_or(User()));
  if (kind == "item") return VersionOf(FindItem(records, id).value_or(Item()));
  if (kind == "script") return std::to_string(CurrentVersion(records, id).number);
  if (kind == "group") {
    const std::vector<Group> groups = AllGroups(records);
    const auto group = std::ranges::find(groups, id, &Group::id);
    return VersionOf(group != groups.end() ? *group : Group());
  }
  return DigestOfParts(
      records.Query(QueryOfParts(kind), id).All([](const Cursor& row) { return row.Text(0); }));
}

}  // namespace weir::team
