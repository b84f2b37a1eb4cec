#include "lang/upserts.h"

namespace weir::lang {
namespace {

// A join can also be ON a column, a table or a macro that is called conflict.
bool IsConflictClause(sql::Tokens tokens, size_t on) {
  if (!tokens[on].Is("on") || !sql::At(tokens, on + 1).Is("conflict")) return false;
  size_t next = on + 2;
  if (sql::At(tokens, next).Is("on")) return sql::At(tokens, next + 1).Is("constraint");
  if (sql::At(tokens, next).Is('(')) next = sql::FindClose(tokens, next) + 1;
  // The condition of a partial index comes first.
  if (sql::At(tokens, next).Is("where")) {
    while (next < tokens.size() && !tokens[next].Is("do")) ++next;
  }
  return sql::At(tokens, next).Is("do") && sql::At(tokens, next + 1).Is("update nothing");
}

}  // namespace

std::optional<Upsert> FindUpsert(sql::Tokens statement) {
  for (size_t i = 0; i < statement.size(); ++i) {
    const auto is = [&](size_t ahead, std::string_view words) {
      return sql::At(statement, i + ahead).Is(words);
    };
    const bool may_start = i == 0 || statement[i - 1].Is(')');
    if (IsConflictClause(statement, i)) return Upsert{i, "ON CONFLICT"};
    if (is(0, "on") && is(1, "duplicate") && is(2, "key")) return Upsert{i, "ON DUPLICATE KEY"};
    if (is(0, "insert") && is(1, "or") && is(2, "replace") && is(3, "into"))
      return Upsert{i, "INSERT OR REPLACE"};
    if (is(0, "merge") && (i == 0 || (may_start && is(1, "into")))) return Upsert{i, "MERGE"};
    if (i == 0 && is(0, "replace") && is(1, "into")) return Upsert{i, "REPLACE INTO"};
  }
  return std::nullopt;
}

}  // namespace weir::lang
