#include "worker/exact/exact_inputs.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "sql/pivot.h"
#include "worker/exact/exact_types.h"
#include "worker/formats/exact_parquet.h"

namespace weir::worker {
namespace {

// Planning a query once more is not free, and many have no place where two values become one.
bool HasMeeting(const std::string& sql) {
  const std::vector<sql::Token> tokens = sql::Lex(sql);
  return std::ranges::any_of(tokens, [&](const sql::Token& token) {
    if (token.Is("all") && &token != tokens.data() && (&token - 1)->Is("by")) return false;
    const std::string word = token.IsName() ? Lower(token.Name()) : "";
    return token.Is('[') || word.starts_with("list") || word.starts_with("array") ||
           IsOneOf(word,
                   "union except intersect unpivot values recursive using natural in any all some "
                   "case if coalesce ifnull greatest least lag lead map");
  });
}

// The index of the last token of the call or the dotted name that starts at `first`.
size_t EndOfTable(sql::Tokens tokens, size_t first) {
  size_t last = first;
  while (sql::At(tokens, last + 1).Is('.')) last += 2;
  return sql::At(tokens, last + 1).Is('(') ? sql::FindClose(tokens, last + 1) : last;
}

}  // namespace

void ExactInputs::Settle(uint32_t index) {
  const protocol::Relation& relation = relations_.at(index);
  if (relation.sql.empty() || settled_.contains(index)) return;
  for (const protocol::TableBinding& input : relation.tables) Settle(input.relation);
  // Widening one column can bring it to meet another.
  for (bool is_open = HasMeeting(relation.sql); is_open;) {
    const std::vector<LossyCast> casts = CastsIn(relation);
    is_open =
        std::ranges::any_of(casts, [&](const LossyCast& cast) { return Widen(relation, cast); });
    const auto lossy = std::ranges::find_if(casts, &LossyCast::drops_decimals);
    if (!is_open && lossy != casts.end()) throw RoundingError(*lossy);
  }
  settled_.insert(index);
}

Statement ExactInputs::RowsOf(const protocol::TableBinding& input) const {
  const auto widened = widened_.find(&input);
  if (widened == widened_.end()) return queries_.rows(input.relation);
  std::vector<std::string> casts;
  for (const auto& [name, column] : widened->second)
    casts.push_back(column.cast + " AS " + lang::QuoteName(name));
  return queries_.rows(input.relation).Within("SELECT * REPLACE (" + Join(casts, ", ") + ") FROM ");
}

const std::vector<Column>& ExactInputs::ColumnsOf(uint32_t index) {
  if (const auto known = columns_.find(index); known != columns_.end()) return known->second;
  const protocol::Relation& relation = relations_.at(index);
  if (!relation.schema.empty() && !relation.numbered)
    return columns_[index] = protocol::StoredColumns(relation.schema);
  // With stand-ins for its inputs, a chain of queries is not planned again for each of them.
  const bool is_plain = !relation.sql.empty() && relation.files.empty() && !relation.dynamic_pivot;
  std::vector<Column> columns =
      connection_.Describe(is_plain ? WithoutScans(relation, relation.sql).text()
                                    : queries_.inputs.WithNoRows(queries_.rows(index)).text());
  return columns_[index] = std::move(columns);
}

std::vector<Column> ExactInputs::ColumnsOf(const protocol::TableBinding& input) {
  std::vector<Column> columns = ColumnsOf(input.relation);
  const auto widened = widened_.find(&input);
  for (Column& column : columns) {
    if (widened != widened_.end() && widened->second.contains(column.name))
      column.type = widened->second.at(column.name).type;
  }
  return columns;
}

// None unless it is a view, a named input or a call that reads files.
std::vector<Column> ExactInputs::ColumnsOfScan(sql::Tokens scan) {
  if (scan.back().Is(')')) {
    const std::string function = Lower(scan[0].text);
    const bool reads = function.starts_with("read_") || function.ends_with("_scan");
    return reads ? connection_.Describe("FROM " + std::string(sql::TextOf(scan)))
                 : std::vector<Column>();
  }
  if (const NamedInput* input = queries_.inputs.Find(scan.back().Name())) return input->columns;
  const std::string schema = scan.size() > 2 ? scan[scan.size() - 3].Name() : "";
  for (const protocol::View& view : views_) {
    if (SameWord(view.name, scan.back().Name()) && SameWord(view.schema, schema))
      return ColumnsOf(view.relation);
  }
  return {};
}

// DuckDB gives no plan for a query that scans a file, so a row of NULLs stands for each scan.
Statement ExactInputs::WithoutScans(const protocol::Relation& relation, const std::string& sql) {
  std::vector<std::string> tables;
  for (const protocol::TableBinding& input : relation.tables)
    tables.push_back(
        fmt::format("{} AS ({})", lang::QuoteName(input.name), RowOfNulls(ColumnsOf(input))));
  const std::vector<sql::Token> tokens = sql::Lex(sql);
  const std::vector<bool> is_table = sql::TablePositions(tokens);
  std::vector<Statement::Edit> edits;
  std::set<std::string> names;
  for (size_t first = 0; first < tokens.size(); ++first) {
    const size_t last =
        is_table[first] && tokens[first].IsName() ? EndOfTable(tokens, first) : SIZE_MAX;
    if (last >= tokens.size()) continue;
    const std::vector<Column> columns =
        ColumnsOfScan(sql::Tokens(tokens).subspan(first, last + 1 - first));
    if (columns.empty()) continue;
    // It keeps the name by which the query may qualify its columns, unless another scan has that.
    std::string name = Lower(tokens[tokens[last].Is(')') ? first : last].Name());
    if (first != last && !names.insert(name).second) name += std::to_string(first);
    if (first != last || names.insert(name).second)
      tables.push_back(fmt::format("{} AS ({})", lang::QuoteName(name), RowOfNulls(columns)));
    if (first != last)
      edits.push_back({tokens[first].offset, tokens[last].end(), lang::QuoteName(name)});
    first = last;
  }
  const Statement query = Statement::OfUser(sql, std::move(edits));
  return tables.empty() ? query : query.Within("WITH " + Join(tables, ", ") + " SELECT * FROM ");
}

std::vector<LossyCast> ExactInputs::CastsIn(const protocol::Relation& relation) {
  const Statement own = queries_.own(relation);
  const std::string sql =
      relation.dynamic_pivot ? sql::WithOpenPivots(own.text(), "(NULL)") : own.text();
  std::vector<LossyCast> casts;
  try {
    casts = FindLossyCasts(connection_, WithoutScans(relation, sql));
  } catch (const JobError&) {
    return {};  // The query itself will say why it does not bind, and where.
  }
  for (LossyCast& cast : casts)
    cast.offset =
        cast.offset && !relation.dynamic_pivot ? own.UserOffset(*cast.offset) : std::nullopt;
  return casts;
}

bool ExactInputs::Widen(const protocol::Relation& relation, const LossyCast& cast) {
  std::vector<ColumnToUnite> columns;
  std::vector<const protocol::TableBinding*> owners;
  for (const protocol::TableBinding& input : relation.tables) {
    for (const Column& column : ColumnsOf(input)) {
      const auto is_named = [&](const std::string& name) { return SameWord(name, column.name); };
      if (std::ranges::none_of(cast.columns, is_named)) continue;
      columns.push_back(
          {column.name, column.type, queries_.inputs.WithAllRows(RowsOf(input)).Within("").text()});
      owners.push_back(&input);
    }
  }
  const std::optional<std::string> type =
      columns.size() > 1 ? FindExactType(columns, connection_) : std::nullopt;
  bool is_widened = false;
  for (size_t i = 0; type && i < columns.size(); ++i) {
    if (columns[i].type == *type) continue;
    Widened& column = widened_[owners[i]][columns[i].name];
    column = {*type, column.cast.empty() ? ExactCast(columns[i], *type)
                                         : fmt::format("CAST({} AS {})", column.cast, *type)};
    is_widened = true;
  }
  return is_widened;
}

}  // namespace weir::worker
