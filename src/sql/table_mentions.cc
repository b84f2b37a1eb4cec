#include "sql/table_mentions.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "sql/boundary/statement.h"
#include "sql/dialect_traits.h"

namespace weir::sql {
namespace {

constexpr std::string_view kAfterFrom =
    "where group having window qualify order limit offset fetch union intersect except minus "
    "select values prewhere settings connect start option for";

class TableMentionFinder {
 public:
  TableMentionFinder(Dialect dialect, std::vector<Lexeme> lexemes)
      : names_(TraitsOf(dialect).names),
        name_escapes_(TraitsOf(dialect).spelling.name.escapes),
        statement_(std::move(lexemes)) {}

  // `is_table` when brackets stand where a table can, and so may hold a join.
  void Scan(size_t first, size_t end, std::set<std::string> ctes, bool is_table) {
    bool is_query = false;
    bool is_in_from = is_table;
    for (size_t i = first; i < end; ++i) {
      if (statement_.Is(i, "(")) {
        Scan(i + 1, statement_.Closer(i), ctes, std::exchange(is_table, false));
        i = statement_.Closer(i);
        if (const std::string name = std::exchange(defining_[i], ""); !name.empty())
          ctes.insert(name);
      } else if (const size_t body = BodyOfCte(i)) {
        // Only where it may be recursive does its own body see it.
        may_recurse_ |= statement_.Is(i - 1, "recursive");
        if (may_recurse_) ctes.insert(Lower(statement_.Unquoted(i)));
        defining_[statement_.Closer(body)] = Lower(statement_.Unquoted(i));
      } else if (IsKeyword(i, kAfterFrom) || IsKeyword(i, "with")) {
        is_query |= statement_.Is(i, "select");
        is_in_from &= statement_.Is(i, "with for");  // A hint, or a time to read at.
        is_table = false;
      } else if (StartsTable(i, is_query, is_in_from)) {
        is_table = is_in_from = true;
      } else if (is_table && !IsKeyword(i, "lateral only")) {
        is_table = false;
        i = Take(i, ctes);
      }
    }
  }

  size_t size() const { return statement_.size(); }
  const std::vector<TableMention>& tables() const { return tables_; }

 private:
  bool IsName(size_t i) const {
    return statement_.Is(i, Lexeme::Kind::kWord) || statement_.Is(i, Lexeme::Kind::kQuotedName);
  }

  bool IsKeyword(size_t i, std::string_view words) const {
    return statement_.Is(i, words) &&
           (names_.is_reserved == nullptr ||
            (names_.is_reserved(statement_[i].text) && !statement_.Is(i - 1, ".")));
  }

  bool StartsTable(size_t i, bool is_query, bool is_in_from) const {
    if (names_.introduces_table != nullptr && names_.introduces_table(statement_, i)) return true;
    if (IsKeyword(i, "from"))
      return is_query && !statement_.Reads(i - 2, "is distinct") &&
             !statement_.Reads(i - 2, "not distinct");
    if (IsKeyword(i, "join straight_join apply"))
      return is_in_from && !statement_.Is(i - 1, "array");
    return is_in_from && statement_.Is(i, ",");
  }

  // Where its query's bracket opens, if a common table expression is named at `i`.
  size_t BodyOfCte(size_t i) const {
    if (!IsName(i) || !statement_.Is(i - 1, "with recursive ,")) return 0;
    size_t at = statement_.Is(i + 1, "(") ? statement_.Closer(i + 1) + 1 : i + 1;
    if (!statement_.Is(at++, "as")) return 0;
    while (statement_.Is(at, "not materialized")) ++at;
    return statement_.Is(at, "(") ? at : 0;
  }

  std::string Part(size_t i) const {
    std::string part = statement_.Unquoted(i);
    if (name_escapes_ == Quoting::Escapes::kByBackslash)
      part = ReplaceAll(ReplaceAll(part, "\\`", "`"), "\\\\", "\\");
    const bool is_bare = statement_.Is(i, Lexeme::Kind::kWord);
    switch (names_.folding) {
      case NameTraits::Folding::kNone:
        break;
      case NameTraits::Folding::kBareToLower:
        return is_bare ? Lower(part) : part;
      case NameTraits::Folding::kBareToUpper:
        return is_bare ? Upper(part) : part;
      case NameTraits::Folding::kAllToLower:
        return Lower(part);
    }
    return part;
  }

  // Returns the name's last lexeme.
  size_t Take(size_t i, const std::set<std::string>& ctes) {
    if (!IsName(i) && !statement_.Is(i, Lexeme::Kind::kString)) return i;
    const size_t offset = statement_[i].offset;
    std::vector<std::string> name = {Part(i)};
    for (; statement_.Is(i + 1, ".") && IsName(i + 2); i += 2) name.push_back(Part(i + 2));
    const bool is_cte = name.size() == 1 && ctes.contains(Lower(name[0]));
    if (is_cte && !statement_.Is(i + 1, "(")) return i;
    tables_.push_back({name, offset, statement_[i].end() - offset,
                       !statement_.Is(i, Lexeme::Kind::kWord), statement_.Is(i + 1, "(")});
    return i;
  }

  const NameTraits& names_;
  Quoting::Escapes name_escapes_;
  LexedStatement statement_;
  bool may_recurse_ = names_.ctes_see_themselves;
  std::map<size_t, std::string> defining_;  // By the bracket that ends each.
  std::vector<TableMention> tables_;
};

}  // namespace

std::vector<std::vector<std::string>> TablesOf(Dialect dialect, std::string_view sql) {
  std::vector<std::vector<std::string>> names;
  for (const TableMention& table : FindTables(dialect, sql)) {
    if (!table.is_call && !Contains(names, table.parts)) names.push_back(table.parts);
  }
  return names;
}

std::vector<TableMention> FindTables(Dialect dialect, std::string_view sql) {
  std::vector<Lexeme> lexemes = Lex(dialect, sql);
  if (lexemes.empty()) return {};
  try {
    TableMentionFinder finder(dialect, std::move(lexemes));
    finder.Scan(0, finder.size(), {}, false);
    return finder.tables();
  } catch (const Refusal&) {
    return {};
  }
}

}  // namespace weir::sql
