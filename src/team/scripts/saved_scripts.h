#pragma once

#include <optional>
#include <string>
#include <vector>

#include "team/auth/authorized_session.h"
#include "team/runs/run_records.h"
#include "team/scripts/script_records.h"

// Saved scripts, and their versions.

namespace weir::team {

struct Script {
  ShownItem shown;
  ScriptVersion current;
  std::vector<ScriptVersion> versions;
  // Of its connection and its datasource's folder, where the user may see them.
  std::optional<std::string> connection_name;
  std::optional<std::string> target_path;
  std::optional<ItemRun> last_run;
};

Script CreateScript(const Caller& caller, const Item& wanted, const ScriptContent& content);
Script GetScript(const Caller& caller, const std::string& id);
// Throws a conflict unless `version` is the current one.
Script SaveScript(const Caller& caller, const std::string& id, int64_t version,
                  const ScriptContent& content);
ScriptContent GetScriptVersion(const Caller& caller, const std::string& id, int64_t version);
// With `keep_target` the script goes on writing the datasource that it writes now, or none.
Script RestoreScript(const Caller& caller, const std::string& id, int64_t version,
                     bool keep_target);

// The script that last wrote a datasource, while it still names it.
std::optional<Item> WriterOf(SqliteDatabase& records, const Item& datasource);
// The datasource that a script would overwrite, if there is one. Refuses one that only a file, a
// database or an extract may write, and a user who may not edit the folder.
std::optional<Item> FindTarget(const AuthorizedSession& session, const ScriptContent& content);

}  // namespace weir::team
