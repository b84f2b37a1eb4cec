#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/boundary/statement.h"

namespace weir::sql {

// Recognises exactly one T-SQL query. Statements need no semicolons, so only the grammar can tell
// where the first ends. It never backtracks, and builds no tree, so operators have no precedence
// here. It leaves to the server what cannot hide a statement, such as a condition used as a value.
class TsqlParser {
 public:
  // Without a `database`, a name may be in any.
  TsqlParser(const LexedStatement& statement, std::optional<std::string_view> database)
      : statement_(statement), database_(database) {}

  // Throws a Refusal.
  TsqlParts Parse();

 private:
  // The tables of one SELECT, and the names in it that are in another database unless they start
  // with one of those: a.b.c() may be a function, or a method of a column.
  struct Tables {
    std::vector<std::string> names;
    std::vector<DottedName> doubts;
  };

  // tsql_parser.cc: words and names.
  bool At(std::string_view words) const { return statement_.Is(at_, words); }
  bool At(Lexeme::Kind kind) const { return statement_.Is(at_, kind); }
  bool AtPhrase(std::string_view phrase) const { return statement_.Reads(at_, phrase); }
  bool Take(std::string_view words);
  bool Take(Lexeme::Kind kind);
  bool TakePhrase(std::string_view phrase);
  void Expect(std::string_view phrase);
  void ExpectOneOf(std::string_view words, std::string_view what);
  [[noreturn]] void Unexpected(std::string_view expected) const;
  [[noreturn]] void RefuseRest() const;
  void RefuseForbiddenWord() const;
  bool IsName(size_t index) const;
  bool IsVariable(size_t index) const;
  bool AtAlias() const;
  bool AtSubquery() const;
  std::string Name();
  void NameList();
  DottedName Dotted();
  void SkipBrackets();
  bool IsLocal(const DottedName& name) const;
  void CloseTables();

  // tsql_query.cc
  void With();
  size_t Query();
  void Subquery();
  bool QueryTerm();
  bool Select();
  bool Top();
  void SelectItem();
  void GroupBy();
  void GroupingItem();
  void OrderBy();
  bool Offset();
  bool ForClause();

  // tsql_tables.cc
  void TableSource();
  bool TakeJoin();
  void TablePrimary();
  void NamedTable();
  void TableName();
  bool RowsetFunction();
  void RowsetSchema();
  void Values();
  void SystemTime();
  bool TableAlias();
  bool AtBareHints() const;
  void TableHints();
  void Pivot();

  // tsql_expression.cc
  void Expression();
  void ExpressionList();
  bool TakeOperator();
  bool TakePredicateEnd();
  void Operand();
  void Primary();
  void Bracketed();
  void Case();
  void OdbcEscape();
  void Conversion();
  void Type();
  void ColumnOrCall();
  void JudgeLongName(DottedName name, bool is_call);
  void Arguments();
  void Argument();
  void CallClauses();
  void Window();
  void FrameBound();

  const LexedStatement& statement_;
  std::optional<std::string_view> database_;
  size_t at_ = 0;
  size_t open_cases_ = 0;       // The only recursion that the limit on brackets does not bound.
  std::vector<Tables> tables_;  // Of each SELECT around `at_`, the innermost last.
};

}  // namespace weir::sql
