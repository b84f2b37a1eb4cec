#include "worker/macros.h"

#include <string>

#include "base/text.h"
#include "lang/literal.h"

namespace weir::worker {

void Macros::Create(Connection& connection) {
  std::call_once(once_, [&] {
    for (const protocol::MacroStep& step : steps_) {
      try {
        connection.Execute(step.statement);
      } catch (const JobError& error) {
        failures_.push_back({step.name, error.failure().message});
      }
    }
  });
}

// A macro would take the place of the function in Weir's own SQL too.
Rows Macros::Check(Connection& connection) {
  std::vector<std::string> names;
  for (const protocol::MacroStep& step : steps_) names.push_back(lang::QuoteText(Lower(step.name)));
  Rows flaws{.rows = connection.Fetch(
                 "SELECT DISTINCT function_name, 'DuckDB has a function of this name already' FROM "
                 "duckdb_functions() WHERE database_name = 'system' AND function_type <> 'pragma' "
                 "AND lower(function_name) IN (" +
                 Join(names, ", ") + ")")};
  if (!flaws.rows.empty()) return flaws;
  Create(connection);
  return {.rows = failures_};
}

}  // namespace weir::worker
