#include "sql/boundary/bigquery.h"

#include "base/text.h"

namespace weir::sql {
namespace {

using Kind = Lexeme::Kind;

constexpr std::string_view kReserved =
    "all and any array as asc assert_rows_modified at between by case cast collate contains create "
    "cross cube current default define desc distinct else end enum escape except exclude exists "
    "extract false fetch following for from full group grouping groups hash having if ignore in "
    "inner intersect interval into is join lateral left like limit lookup merge natural new no not "
    "null nulls of on or order outer over partition preceding proto qualify range recursive "
    "respect "
    "right rollup rows select set some struct tablesample then to treat true unbounded union "
    "unnest "
    "using when where window with within";

// A number takes the dot beside it, as in shop-12.sales.
bool ContinuesPath(const LexedStatement& statement, size_t index) {
  if (statement.Is(index - 1, "- . :") || statement.Is(index, "- . :")) return true;
  if (statement.Is(index, Kind::kNumber)) return statement[index].text.starts_with('.');
  if (!statement.Is(index - 1, Kind::kNumber)) return false;
  const Lexeme& number = statement[index - 1];
  return number.text.ends_with('.') ||
         (number.end() == statement[index].offset && statement.Is(index, Kind::kWord));
}

}  // namespace

bool IsBigQueryReserved(std::string_view word) {
  return IsOneOf(word, kReserved);
}

bool IsBigQueryName(const LexedStatement& statement, size_t index) {
  return statement.Is(index, Kind::kQuotedName) ||
         (statement.Is(index, Kind::kWord) && !IsBigQueryReserved(statement[index].text));
}

bool IntroducesBigQueryTable(const LexedStatement& statement, size_t index) {
  if (!statement.Is(index, "table model") || !IsBigQueryName(statement, index + 1)) return false;
  // Otherwise it is a column with an alias.
  return statement.Is(index + 2, ". - :") || statement.Is(index - 1, "(") ||
         statement[index + 1].text.find_first_of(".\\") != std::string_view::npos;
}

std::string BigQueryPath(const LexedStatement& statement, size_t first) {
  std::string path = statement.Unquoted(first);
  for (size_t i = first + 1; i < statement.size() && ContinuesPath(statement, i); ++i) {
    path += statement.Unquoted(i);
  }
  return path;
}

bool IsInOtherProject(std::string_view path, std::string_view project) {
  if (Contains(path, '\\')) return true;  // An escape may spell a dot.
  if (path.starts_with(std::string(project) + ".")) path.remove_prefix(project.size() + 1);
  const std::vector<std::string> parts = Split(Lower(path), '.');
  const bool is_metadata = parts.size() > 1 && parts[parts.size() - 2] == "information_schema";
  return Contains(path, ':') || parts.size() > (is_metadata ? 3 : 2);
}

}  // namespace weir::sql
