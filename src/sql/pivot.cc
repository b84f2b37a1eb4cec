#include "sql/pivot.h"

#include <algorithm>
#include <map>

#include "sql/tokens.h"

namespace weir::sql {
namespace {

// By token index, the text that replaces it.
using Edits = std::map<size_t, std::string_view>;

// The first of `keywords` from `from` on that is outside brackets, or where the query ends.
size_t Find(Tokens tokens, size_t from, std::string_view keywords) {
  size_t i = from;
  for (; i < tokens.size() && !tokens[i].Closes() && !tokens[i].Is(keywords); ++i) {
    if (tokens[i].Opens()) i = FindClose(tokens, i);
  }
  return std::min(i, tokens.size());
}

bool IsDynamic(Tokens column) {
  const size_t in = Find(column, 0, "in");
  return in == column.size() || At(column, in + 2).Is("select from with values");
}

struct DynamicPivot {
  size_t on = 0;
  std::optional<size_t> using_word;
  std::vector<Tokens> columns;
};

std::optional<DynamicPivot> ReadDynamicPivot(Tokens tokens, size_t pivot) {
  if (!tokens[pivot].Is("pivot pivot_wider")) return std::nullopt;
  const bool standard_form =
      At(tokens, pivot + 1).Is('(') && At(tokens, Find(tokens, pivot + 2, "for")).Is("for");
  if (standard_form || At(tokens, pivot - 1).Is('.') || At(tokens, pivot - 1).Is("as"))
    return std::nullopt;

  // An earlier ON belongs to a join in the source.
  const size_t end = Find(tokens, pivot + 1, "group order limit union except intersect");
  size_t on = end;
  for (size_t i = Find(tokens, pivot + 1, "on"); i < end; i = Find(tokens, i + 1, "on")) on = i;
  if (on == end) return std::nullopt;
  const size_t columns_end = std::min(Find(tokens, on, "using"), end);
  const std::vector<Tokens> columns = SplitAtCommas(tokens.subspan(on + 1, columns_end - on - 1));
  if (std::ranges::none_of(columns, IsDynamic)) return std::nullopt;
  return DynamicPivot{on, columns_end < end ? std::optional(columns_end) : std::nullopt, columns};
}

void RewritePivot(Tokens tokens, size_t pivot, Edits& edits) {
  const std::optional<DynamicPivot> found = ReadDynamicPivot(tokens, pivot);
  if (!found) return;
  edits[pivot] = "FROM";
  edits[found->on] = "SELECT";
  if (found->using_word) edits[*found->using_word] = ",";
  for (const Tokens column : found->columns) {
    if (IsDynamic(column)) continue;
    const auto first = static_cast<size_t>(column.data() - tokens.data());
    for (size_t i = Find(column, 0, "in"); i + 1 < column.size(); ++i) {
      if (column[i].Is("as")) edits[first + i] = edits[first + i + 1] = " ";  // IN ('a' AS name)
    }
  }
}

}  // namespace

std::optional<MappedSql> WithoutDynamicPivots(const MappedSql& sql) {
  const std::vector<Token> tokens = Lex(sql.text());
  Edits edits;
  for (size_t i = 0; i < tokens.size(); ++i) RewritePivot(tokens, i, edits);
  if (edits.empty()) return std::nullopt;

  MappedSql rewritten;
  size_t copied = 0;
  for (const auto& [index, text] : edits) {
    rewritten.Append(sql, copied, tokens[index].offset);
    rewritten.Write(text, sql.Locate(tokens[index].offset));
    copied = tokens[index].end();
  }
  rewritten.Append(sql, copied);
  return rewritten;
}

std::string WithOpenPivots(const std::string& sql, const std::string& values) {
  const std::vector<Token> tokens = Lex(sql);
  std::map<size_t, std::pair<size_t, std::string>> edits;  // By offset: the end, and the new text.
  for (size_t i = 0; i < tokens.size(); ++i) {
    const DynamicPivot pivot = ReadDynamicPivot(tokens, i).value_or(DynamicPivot());
    for (const Tokens column : pivot.columns) {
      if (column.empty() || !IsDynamic(column)) continue;
      const size_t in = Find(column, 0, "in");
      const size_t end = column.back().end();
      if (in < column.size()) {
        edits[column[in].offset] = {end, "IN " + (values.empty() ? kQueriedValues : values)};
      } else {
        edits[column[0].offset] = {column[0].offset, " ("};
        edits[end] = {end, ") IN " + (values.empty() ? "found_values" : values) + " "};
      }
    }
  }
  std::string rewritten;
  size_t copied = 0;
  for (const auto& [offset, edit] : edits) {
    if (offset < copied) continue;
    rewritten += sql.substr(copied, offset - copied) + edit.second;
    copied = edit.first;
  }
  return rewritten + sql.substr(copied);
}

}  // namespace weir::sql
