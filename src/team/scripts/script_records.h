#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/sqlite.h"

namespace weir::team {

// SQL, and where it runs: on the catalog with an engine, or on a connection.
struct ScriptSql {
  std::string text;
  std::string engine;
  std::string connection;

  bool operator==(const ScriptSql&) const = default;
};

struct ScriptContent {
  ScriptSql sql;
  std::string target_folder;  // Of the datasource that it writes; both empty without one.
  std::string target_name;

  bool operator==(const ScriptContent&) const = default;
};

struct DatasourceName {
  std::optional<std::string> folder;
  std::string name;
  bool is_quoted = false;  // Then its own spelling comes before others.
};

struct ScriptVersion {
  int64_t number = 0;
  int64_t saved = 0;
  std::string saved_by;
  ScriptContent content;
  std::vector<DatasourceName> tables;  // That its SQL names, on the catalog.
};

// Newest first, without their content.
std::vector<ScriptVersion> ListVersions(SqliteDatabase& records, const std::string& script);
std::optional<ScriptVersion> FindVersion(SqliteDatabase& records, const std::string& script,
                                         int64_t number);
ScriptVersion CurrentVersion(SqliteDatabase& records, const std::string& script);
// Leaves the newest `kept`, and always this one.
void AddVersion(SqliteDatabase& records, const std::string& script, const ScriptVersion& version,
                int64_t kept);

}  // namespace weir::team
