#pragma once

#include <string>
#include <vector>

#include "ide/context.h"
#include "team/datasources/export_downloads.h"

// What the script page does with the SQL in its editor, saved or not.

namespace weir::team {

struct SqlRequest {
  ScriptSql sql;
  std::string script;  // Empty for one that is not created yet,
  std::string draft;   // which this then stands for.
};

struct SqlResult {
  Rows rows;
  bool has_more = false;
  int64_t milliseconds = 0;
  std::string engine;
  std::string connection;  // Its name.
  std::vector<Item> read;
  std::vector<std::string> notes;
};

// The first 200 rows. It stops the same user's earlier run of that script.
SqlResult RunSql(const Caller& caller, const SqlRequest& request);
void StopSql(const Caller& caller, const SqlRequest& request);
// The file is named after the script, or else `name`.
ExportedFile ExportSql(const Caller& caller, const SqlRequest& request, const std::string& format,
                       const std::string& name);

// The tables that the text could name, with the columns of those that it does.
ide::NodeContext ContextOfScript(const Caller& caller, const ScriptSql& sql);

}  // namespace weir::team
