#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sql/dialect.h"

// The query boundary: what is sent to a database is exactly one query, which only reads, and stays
// in its database. The login's rights remain the barrier.

namespace weir::sql {

struct Refusal {
  std::string message;
  std::string hint;
  size_t offset = 0;
  size_t length = 0;
};

struct Verdict {
  std::optional<Refusal> refusal;
  // The query, without the semicolons and comments around it.
  size_t begin = 0;
  size_t end = 0;
};

// `database` is the endpoint's, and may be empty. DuckDB's dialect is only lexed here, since its
// parser is in the worker.
Verdict JudgeQuery(Dialect dialect, std::string_view sql, std::string_view database);

// An accepted T-SQL query, taken apart so that `body` can be a common table expression.
struct TsqlParts {
  std::string_view with;    // What follows WITH; empty without one.
  std::string_view body;    // It keeps a final ORDER BY only where TOP or OFFSET needs it.
  std::string_view option;  // A final OPTION (…); empty without one.
};

TsqlParts SplitTsql(std::string_view query);

}  // namespace weir::sql
