#include "ide/tables.h"

#include <set>

namespace weir::ide {
namespace {

using Columns = std::vector<KnownColumn>;

constexpr int kDeepestQuery = 40;
constexpr std::string_view kClauses = "from where group having qualify window order limit offset";

bool IsAlias(const sql::Token& token) {
  return token.IsName() && !token.Is(kClauses) &&
         !token.Is(
             "select on using join inner left right full cross natural semi anti asof "
             "positional pivot unpivot tablesample with end null true false");
}

bool NamesTable(const sql::Token& token) {
  return token.IsName() || token.kind == sql::Token::Kind::kReference;
}

sql::Tokens Inside(sql::Tokens tokens, size_t open) {
  return tokens.subspan(open + 1, sql::FindClose(tokens, open) - open - 1);
}

// The first of these keywords outside brackets; `tokens.size()` when there is none.
size_t FindKeyword(sql::Tokens tokens, std::string_view keywords) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].Opens()) {
      i = sql::FindClose(tokens, i);
    } else if (tokens[i].Is(keywords)) {
      return i;
    }
  }
  return tokens.size();
}

// Applies a list such as `(a, b)`, which names the first columns.
void Rename(sql::Tokens names, Columns& columns) {
  size_t index = 0;
  for (const sql::Token& name : names) {
    if (!name.IsName()) continue;
    if (index == columns.size()) columns.emplace_back();
    columns[index++].name = name.Name();
  }
}

// Adds the columns that one item of a select list gives, as far as its spelling shows them.
void AddSelected(sql::Tokens item, const std::vector<NamedTable>& from, Columns& columns) {
  if (item.empty()) return;
  const size_t first = sql::At(item, 1).Is('.') ? 2 : 0;
  const bool is_star = sql::At(item, first).Is('*');
  if (is_star || (item.size() == first + 1 && item.back().IsName())) {
    const size_t count = columns.size();
    const sql::Tokens excluded =
        sql::At(item, first + 1).Is("exclude") ? item.subspan(first + 2) : sql::Tokens();
    for (const NamedTable& table : from) {
      if (first > 0 && !SameWord(table.name, item[0].Name())) continue;
      for (const KnownColumn& column : table.columns) {
        const auto names_it = [&](const sql::Token& name) {
          return SameWord(name.Name(), column.name);
        };
        if (is_star ? std::ranges::none_of(excluded, names_it) : names_it(item.back())) {
          columns.push_back(column);
        }
      }
    }
    if (!is_star && columns.size() == count) columns.push_back({item.back().Name(), ""});
  } else if (item[0].IsName() && sql::At(item, 1).Is(':') && !sql::At(item, 2).Is(':')) {
    columns.push_back({item[0].Name(), ""});
  } else if (const sql::Token& before = sql::At(item, item.size() - 2);
             IsAlias(item.back()) &&
             (before.kind != sql::Token::Kind::kSymbol || before.Closes())) {
    columns.push_back({item.back().Name(), ""});
  }
}

Columns SelectedColumns(sql::Tokens query, const std::vector<NamedTable>& from) {
  static constexpr sql::Token kStar{sql::Token::Kind::kSymbol, "*", 0};
  sql::Tokens list(&kStar, 1);
  if (size_t start = FindKeyword(query, "select"); start++ < query.size()) {
    if (sql::At(query, start).Is("distinct all")) ++start;
    if (sql::At(query, start).Is("on")) start = sql::FindClose(query, start) + 1;
    list = query.subspan(std::min(start, query.size()));
    list = list.first(FindKeyword(list, kClauses));
  }
  Columns columns;
  for (const sql::Tokens item : sql::SplitAtCommas(list)) AddSelected(item, from, columns);
  std::set<std::string> seen;
  Columns distinct;
  for (KnownColumn& column : columns) {
    if (seen.insert(Lower(column.name)).second) distinct.push_back(std::move(column));
  }
  return distinct;
}

class TableFinder {
 public:
  TableFinder(const Outline& outline, const sql::Token& cursor, const NodeContext& context,
              TablesInReach& tables)
      : context_(context), outline_(outline), cursor_(cursor), tables_(tables) {}

  // Returns the columns of the query, which are those of its first SELECT.
  Columns ReadQuery(sql::Tokens query, int depth) {
    Columns columns;
    for (bool is_first = true; !query.empty() && depth < kDeepestQuery; is_first = false) {
      const size_t end = FindKeyword(query, "union except intersect");
      const std::vector<NamedTable> from = ReadFrom(query.first(end), depth);
      if (is_first) columns = SelectedColumns(query.first(end), from);
      if (&cursor_ >= query.data() && &cursor_ < query.data() + end) {
        tables_.read.insert(tables_.read.end(), from.begin(), from.end());
      }
      query = query.subspan(std::min(end + 1, query.size()));
    }
    return columns;
  }

 private:
  std::vector<NamedTable> ReadFrom(sql::Tokens tokens, int depth) {
    std::vector<NamedTable> from;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const sql::Token& token = tokens[i];
      const bool is_table = outline_.IsTablePosition(token);
      if (is_table && token.Is('(')) {
        // Other brackets only group joins.
        if (!sql::At(tokens, i + 1).Is("select from with values pivot unpivot")) continue;
        from.push_back({.columns = ReadQuery(Inside(tokens, i), depth + 1)});
        i = ReadAlias(tokens, sql::FindClose(tokens, i), from.back());
      } else if (is_table && &token != &cursor_ && !token.Is("select from with values lateral") &&
                 (NamesTable(token) || token.kind == sql::Token::Kind::kString)) {
        from.push_back(ReadName(tokens, i, depth));
        i = ReadAlias(tokens, i, from.back());
      } else if (token.Opens()) {
        Columns columns = ReadQuery(Inside(tokens, i), depth + 1);
        if (sql::At(tokens, i - 1).Is("as materialized")) AddCommon(tokens, i, std::move(columns));
        i = sql::FindClose(tokens, i);
      }
    }
    return from;
  }

  // Leaves `at` on the last token of the name or call.
  NamedTable ReadName(sql::Tokens tokens, size_t& at, int depth) {
    const sql::Token& first = tokens[at];
    while (sql::At(tokens, at + 1).Is('.') && NamesTable(sql::At(tokens, at + 2))) at += 2;
    NamedTable table{.name = tokens[at].Name()};
    if (sql::At(tokens, at + 1).Is('(')) {
      ReadQuery(Inside(tokens, at + 1), depth + 1);
      at = sql::FindClose(tokens, at + 1);
    } else if (&first == &tokens[at]) {
      const NamedTable* known = first.IsName() ? FindNamed(tables_.common, table.name) : nullptr;
      if (known == nullptr) known = FindNamed(tables_.inputs, table.name);
      if (known == nullptr) known = FindNamed(tables_.outputs, table.name);
      if (known != nullptr) return *known;
    }
    for (const CatalogTable& listed : context_.catalog) {
      const bool fits = &first == &tokens[at] || SameWord(listed.qualifier, first.Name());
      if (fits && table.columns.empty() && SameWord(listed.name, table.name))
        table.columns = listed.columns;
    }
    return table;
  }

  // Returns the last token of the alias that follows `last`, or `last` when there is none.
  size_t ReadAlias(sql::Tokens tokens, size_t last, NamedTable& table) const {
    const size_t alias = last + (sql::At(tokens, last + 1).Is("as") ? 2 : 1);
    if (!IsAlias(sql::At(tokens, alias)) || &tokens[alias] == &cursor_) return last;
    table.name = tokens[alias].Name();
    if (!sql::At(tokens, alias + 1).Is('(')) return alias;
    Rename(Inside(tokens, alias + 1), table.columns);
    return sql::FindClose(tokens, alias + 1);
  }

  // Reads backwards over `name (columns) AS NOT MATERIALIZED` from the bracket of its query.
  void AddCommon(sql::Tokens tokens, size_t open, Columns columns) {
    if (tokens[open].offset > cursor_.offset) return;
    size_t name = open - 1;
    while (sql::At(tokens, name).Is("as not materialized")) --name;
    if (sql::At(tokens, name).Is(')')) {
      while (name > 0 && !tokens[name].Is('(')) --name;
      Rename(Inside(tokens, name--), columns);
    }
    if (!sql::At(tokens, name).IsName() || sql::At(tokens, name - 1).Is("window")) return;
    const bool holds_cursor = &cursor_ < tokens.data() + sql::FindClose(tokens, open);
    if (holds_cursor && !sql::At(tokens, name - 1).Is("recursive")) return;
    tables_.common.insert(tables_.common.begin(), {tokens[name].Name(), "", std::move(columns)});
  }

  const NodeContext& context_;
  const Outline& outline_;
  const sql::Token& cursor_;
  TablesInReach& tables_;
};

std::vector<NamedTable> WithColumns(const std::vector<std::string>& names,
                                    const std::vector<KnownTable>& known) {
  std::vector<NamedTable> tables;
  for (const std::string& name : names) {
    const KnownTable* table = FindNamed(known, name);
    tables.push_back({name, name, table != nullptr ? table->columns : Columns()});
  }
  return tables;
}

}  // namespace

const NamedTable* TablesInReach::Find(std::string_view name) const {
  for (const auto* tables : {&read, &common, &inputs, &outputs}) {
    if (const NamedTable* table = FindNamed(*tables, name)) return table;
  }
  return nullptr;
}

TablesInReach FindTables(const Outline& outline, const sql::Token& token,
                         const NodeContext& context) {
  TablesInReach tables;
  tables.inputs = WithColumns(outline.Inputs(context), context.inputs);
  tables.outputs = WithColumns(outline.OutputsBefore(token.offset), context.outputs);
  if (outline.IsInPlainCheck(token.offset) && !context.outputs.empty())
    tables.outputs = WithColumns({context.outputs[0].name}, context.outputs);
  TableFinder(outline, token, context, tables).ReadQuery(outline.StatementOf(token), 0);
  return tables;
}

}  // namespace weir::ide
