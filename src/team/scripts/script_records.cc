#include "team/scripts/script_records.h"

#include <nlohmann/json.hpp>

#include "team/records/item_records.h"

namespace weir::team {
namespace {

ScriptVersion ReadVersion(const Cursor& row) {
  ScriptVersion version{
      row.Integer(1), row.Integer(2), row.Text(3),
      ScriptContent{{row.Text(4), row.Text(5), row.Text(6)}, row.Text(7), row.Text(8)}};
  for (const nlohmann::json& table : nlohmann::json::parse(row.Text(9))) {
    version.tables.push_back({.name = table.at("name"), .is_quoted = table.at("is_quoted")});
    if (table.contains("folder")) version.tables.back().folder = table["folder"];
  }
  return version;
}

std::string TablesText(const std::vector<DatasourceName>& tables) {
  nlohmann::json list = nlohmann::json::array();
  for (const DatasourceName& table : tables) {
    list.push_back({{"name", table.name}, {"is_quoted", table.is_quoted}});
    if (table.folder) list.back()["folder"] = *table.folder;
  }
  return list.dump();
}

}  // namespace

std::vector<ScriptVersion> ListVersions(SqliteDatabase& records, const std::string& script) {
  return records
      .Query("SELECT version, saved, saved_by FROM script_versions WHERE item = ? ORDER BY 1 DESC",
             script)
      .All([](const Cursor& row) {
        return ScriptVersion{row.Integer(0), row.Integer(1), row.Text(2)};
      });
}

std::optional<ScriptVersion> FindVersion(SqliteDatabase& records, const std::string& script,
                                         int64_t number) {
  return records
      .Query("SELECT * FROM script_versions WHERE item = ? AND version = ?", script, number)
      .First(ReadVersion);
}

ScriptVersion CurrentVersion(SqliteDatabase& records, const std::string& script) {
  return records.Query("SELECT * FROM script_versions WHERE item = ? ORDER BY version DESC", script)
      .First(ReadVersion)
      .value_or(ScriptVersion());
}

void AddVersion(SqliteDatabase& records, const std::string& script, const ScriptVersion& version,
                int64_t kept) {
  const ScriptContent& content = version.content;
  records.Run("DELETE FROM script_versions WHERE item = ? AND version <= ?", script,
              version.number - kept);
  records.Run("INSERT INTO script_versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", script,
              version.number, version.saved, version.saved_by, content.sql.text, content.sql.engine,
              content.sql.connection, content.target_folder, content.target_name,
              TablesText(version.tables));
  SetUses(records, script, {content.sql.connection, content.target_folder});
}

}  // namespace weir::team
