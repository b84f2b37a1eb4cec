#include "ide/tables.h"

#include <set>

namespace weir {
namespace {

using Columns = std::vector<KnownColumn>;

constexpr int kDeepestQuery = 40;
constexpr std::string_view kClauses = "from where group having qualify window order limit offset";

bool IsAlias(const Token& token) {
  return token.IsName() && !token.Is(kClauses) &&
         !token.Is(
             "select on using join inner left right full cross natural semi anti asof "
             "positional pivot unpivot tablesample with end null true false");
}

bool NamesTable(const Token& token) {
  return token.IsName() || token.kind == Token::Kind::kReference;
}

Tokens Inside(Tokens tokens, size_t open) {
  return tokens.subspan(open + 1, FindClose(tokens, open) - open - 1);
}

// The first of these keywords outside brackets; `tokens.size()` when there is none.
size_t FindKeyword(Tokens tokens, std::string_view keywords) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].Opens()) {
      i = FindClose(tokens, i);
    } else if (tokens[i].Is(keywords)) {
      return i;
    }
  }
  return tokens.size();
}

// Applies a list such as `(a, b)`, which names the first columns.
void Rename(Tokens names, Columns& columns) {
  size_t index = 0;
  for (const Token& name : names) {
    if (!name.IsName()) continue;
    if (index == columns.size()) columns.emplace_back();
    columns[index++].name = name.Name();
  }
}

// Adds the columns that one item of a select list gives, as far as its spelling shows them.
void AddSelected(Tokens item, const std::vector<NamedTable>& from, Columns& columns) {
  if (item.empty()) return;
  const size_t first = At(item, 1).Is('.') ? 2 : 0;
  const bool is_star = At(item, first).Is('*');
  if (is_star || (item.size() == first + 1 && item.back().IsName())) {
    const size_t count = columns.size();
    const Tokens excluded = At(item, first + 1).Is("exclude") ? item.subspan(first + 2) : Tokens();
    for (const NamedTable& table : from) {
      if (first > 0 && !SameWord(table.name, item[0].Name())) continue;
      for (const KnownColumn& column : table.columns) {
        const auto names_it = [&](const Token& name) { return SameWord(name.Name(), column.name); };
        if (is_star ? std::ranges::none_of(excluded, names_it) : names_it(item.back())) {
          columns.push_back(column);
        }
      }
    }
    if (!is_star && columns.size() == count) columns.push_back({item.back().Name(), ""});
  } else if (item[0].IsName() && At(item, 1).Is(':') && !At(item, 2).Is(':')) {
    columns.push_back({item[0].Name(), ""});
  } else if (const Token& before = At(item, item.size() - 2);
             IsAlias(item.back()) && (before.kind != Token::Kind::kSymbol || before.Closes())) {
    columns.push_back({item.back().Name(), ""});
  }
}

Columns SelectedColumns(Tokens query, const std::vector<NamedTable>& from) {
  static constexpr Token kStar{Token::Kind::kSymbol, "*", 0};
  Tokens list(&kStar, 1);
  if (size_t start = FindKeyword(query, "select"); start++ < query.size()) {
    if (At(query, start).Is("distinct all")) ++start;
    if (At(query, start).Is("on")) start = FindClose(query, start) + 1;
    list = query.subspan(std::min(start, query.size()));
    list = list.first(FindKeyword(list, kClauses));
  }
  Columns columns;
  for (const Tokens item : SplitAtCommas(list)) AddSelected(item, from, columns);
  std::set<std::string> seen;
  Columns distinct;
  for (KnownColumn& column : columns) {
    if (seen.insert(Lower(column.name)).second) distinct.push_back(std::move(column));
  }
  return distinct;
}

class TableFinder {
 public:
  TableFinder(const Outline& outline, const Token& cursor, const NodeContext& context,
              TablesInReach& tables)
      : context_(context), outline_(outline), cursor_(cursor), tables_(tables) {}

  // Returns the columns of the query, which are those of its first SELECT.
  Columns ReadQuery(Tokens query, int depth) {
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
  std::vector<NamedTable> ReadFrom(Tokens tokens, int depth) {
    std::vector<NamedTable> from;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const Token& token = tokens[i];
      const bool is_table = outline_.IsTablePosition(token);
      if (is_table && token.Is('(')) {
        // Other brackets only group joins.
        if (!At(tokens, i + 1).Is("select from with values pivot unpivot")) continue;
        from.push_back({.columns = ReadQuery(Inside(tokens, i), depth + 1)});
        i = ReadAlias(tokens, FindClose(tokens, i), from.back());
      } else if (is_table && &token != &cursor_ && !token.Is("select from with values lateral") &&
                 (NamesTable(token) || token.kind == Token::Kind::kString)) {
        from.push_back(ReadName(tokens, i, depth));
        i = ReadAlias(tokens, i, from.back());
      } else if (token.Opens()) {
        Columns columns = ReadQuery(Inside(tokens, i), depth + 1);
        if (At(tokens, i - 1).Is("as materialized")) AddCommon(tokens, i, std::move(columns));
        i = FindClose(tokens, i);
      }
    }
    return from;
  }

  // Leaves `at` on the last token of the name or call.
  NamedTable ReadName(Tokens tokens, size_t& at, int depth) {
    const Token& first = tokens[at];
    while (At(tokens, at + 1).Is('.') && NamesTable(At(tokens, at + 2))) at += 2;
    NamedTable table{.name = tokens[at].Name()};
    if (At(tokens, at + 1).Is('(')) {
      ReadQuery(Inside(tokens, at + 1), depth + 1);
      at = FindClose(tokens, at + 1);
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
  size_t ReadAlias(Tokens tokens, size_t last, NamedTable& table) const {
    const size_t alias = last + (At(tokens, last + 1).Is("as") ? 2 : 1);
    if (!IsAlias(At(tokens, alias)) || &tokens[alias] == &cursor_) return last;
    table.name = tokens[alias].Name();
    if (!At(tokens, alias + 1).Is('(')) return alias;
    Rename(Inside(tokens, alias + 1), table.columns);
    return FindClose(tokens, alias + 1);
  }

  // Reads backwards over `name (columns) AS NOT MATERIALIZED` from the bracket of its query.
  void AddCommon(Tokens tokens, size_t open, Columns columns) {
    if (tokens[open].offset > cursor_.offset) return;
    size_t name = open - 1;
    while (At(tokens, name).Is("as not materialized")) --name;
    if (At(tokens, name).Is(')')) {
      while (name > 0 && !tokens[name].Is('(')) --name;
      Rename(Inside(tokens, name--), columns);
    }
    if (!At(tokens, name).IsName() || At(tokens, name - 1).Is("window")) return;
    const bool holds_cursor = &cursor_ < tokens.data() + FindClose(tokens, open);
    if (holds_cursor && !At(tokens, name - 1).Is("recursive")) return;
    tables_.common.insert(tables_.common.begin(), {tokens[name].Name(), "", std::move(columns)});
  }

  const NodeContext& context_;
  const Outline& outline_;
  const Token& cursor_;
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

TablesInReach FindTables(const Outline& outline, const Token& token, const NodeContext& context) {
  TablesInReach tables;
  tables.inputs = WithColumns(outline.Inputs(context), context.inputs);
  tables.outputs = WithColumns(outline.OutputsBefore(token.offset), context.outputs);
  TableFinder(outline, token, context, tables).ReadQuery(outline.StatementOf(token), 0);
  return tables;
}

}  // namespace weir
