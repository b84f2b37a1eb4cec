#include "sql/boundary/reach.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/boundary/bigquery.h"

namespace weir::sql {
namespace {

using Kind = Lexeme::Kind;
using Qualifier = ReachTraits::Qualifier;
using NameAfterIn = ReachTraits::NameAfterIn;

}  // namespace

Reach::Reach(Dialect dialect, const LexedStatement& statement, std::string_view database)
    : rules_(TraitsOf(dialect).reach), statement_(statement), database_(database) {
  if (rules_.qualifier == Qualifier::kCatalog || rules_.qualifier == Qualifier::kProject)
    database_ = database.substr(0, database.find('/'));
  if (rules_.name_after_in != NameAfterIn::kTableOrColumn) return;
  for (size_t i = 0; i < statement.size(); ++i) {
    if (IsName(i) && !statement.Is(i + 1, ".")) possible_tables_.insert(statement.Unquoted(i));
  }
}

bool Reach::IsName(size_t index) const {
  return statement_.Is(index, Kind::kWord) || statement_.Is(index, Kind::kQuotedName) ||
         statement_.Is(index, Kind::kString);
}

DottedName Reach::NameAt(size_t index) const {
  DottedName name{{statement_.Unquoted(index)}, index, index + 1};
  while (statement_.Is(name.end, ".")) {
    ++name.end;
    const bool has_part = IsName(name.end) || statement_.Is(name.end, Kind::kNumber);
    name.parts.push_back(has_part ? statement_.Unquoted(name.end++) : "");
  }
  return name;
}

bool Reach::IsElsewhere(const DottedName& name) const {
  const size_t parts = name.parts.size();
  const std::string& first = name.parts.front();
  switch (rules_.qualifier) {
    case Qualifier::kNone:
      break;
    case Qualifier::kDatabase:
      return parts > 1 && !database_.empty() && first != database_;
    case Qualifier::kCatalog:
      return parts > 2 && !database_.empty() && !SameWord(first, database_);
    case Qualifier::kAttachedFile:
      return parts > 1 && !IsOneOf(first, "main temp");
    case Qualifier::kProject: {
      // SAFE. may stand before any function.
      const bool is_safe =
          parts > 1 && statement_.Is(name.first, "safe") && statement_.Is(name.end, "(");
      return !database_.empty() &&
             IsInOtherProject(BigQueryPath(statement_, name.first + (is_safe ? 2 : 0)), database_);
    }
    case Qualifier::kAnyThirdPart:
      return parts > 2;
  }
  return false;
}

bool Reach::MustBeGenerator(const DottedName& function) const {
  if (rules_.restricted_table_functions == ReachTraits::TableFunctions::kInsideTable) {
    return statement_.Reads(function.first - 2, "table (");
  }
  return rules_.restricted_table_functions == ReachTraits::TableFunctions::kAll;
}

void Reach::JudgeTable(const DottedName& name) const {
  if (statement_.Is(name.end, "(")) {
    JudgeCall(name);
    if (MustBeGenerator(name) && !IsOneOf(name.parts.back(), rules_.generators)) {
      statement_.Refuse(name.first,
                        fmt::format("the table function {} may reach outside the database",
                                    Head(statement_.Text(name.first, name.end), 80)),
                        "these are accepted: " + ReplaceAll(rules_.generators, " ", ", "));
    }
  }
  if (IsElsewhere(name)) statement_.Refuse(Breach::kOtherDatabase, name);
}

void Reach::JudgeCall(const DottedName& name) const {
  const std::string& function = name.parts.back();
  if (IsOneOf(function, rules_.outside_functions)) statement_.Refuse(Breach::kOutside, name);
  if (IsOneOf(function, rules_.sequence_functions)) statement_.Refuse(Breach::kSequence, name);
}

// `x IN a.b` reads a table. In ClickHouse so does `x IN (a.b)`, but either may be a column as well.
bool Reach::IsTableAfterIn(const DottedName& name) const {
  if (rules_.name_after_in == NameAfterIn::kTable) return statement_.Is(name.first - 1, "in");
  if (rules_.name_after_in == NameAfterIn::kColumn || name.parts.size() != 2) return false;
  size_t brackets = 0;
  while (statement_.Is(name.first - brackets - 1, "(") && statement_.Is(name.end + brackets, ")")) {
    ++brackets;
  }
  return statement_.Is(name.first - brackets - 1, "in") &&
         !possible_tables_.contains(name.parts.front());
}

void Reach::JudgeValue(const DottedName& name) const {
  if (IsTableAfterIn(name)) JudgeTable(name);
  if (statement_.Is(name.end, "(")) {
    JudgeCall(name);
    if (rules_.qualifies_functions && IsElsewhere(name)) {
      statement_.Refuse(Breach::kOtherDatabase, name);
    }
  }
  if (rules_.has_nextval_column && name.parts.size() > 1 &&
      SameWord(name.parts.back(), "nextval")) {
    statement_.Refuse(Breach::kSequence, name);
  }
}

}  // namespace weir::sql
