#include "base/text.h"
#include "sql/boundary/tsql_parser.h"

// The values and conditions of a T-SQL query.

namespace weir::sql {
namespace {

using Kind = Lexeme::Kind;

constexpr std::string_view kKeywordValues =
    "null current_date current_time current_timestamp current_user session_user system_user user";

constexpr std::string_view kKeywordFunctions =
    "coalesce contains freetext identity left nullif right tsequal";

}  // namespace

void TsqlParser::Expression() {
  do {
    Operand();
    while (TakePredicateEnd()) continue;
  } while (TakeOperator());
}

void TsqlParser::ExpressionList() {
  do {
    Expression();
  } while (Take(","));
}

// An operator that an operand follows.
bool TsqlParser::TakeOperator() {
  if (Take("<")) {
    Take("= > <");
  } else if (Take(">")) {
    Take("= >");
  } else if (Take("!")) {
    ExpectOneOf("= < >", "=");
  } else if (Take("|")) {
    Take("|");
  } else if (Take("is")) {
    Take("not");
    if (!TakePhrase("distinct from")) Unexpected("NULL or DISTINCT FROM");
  } else if (Take("not")) {
    ExpectOneOf("like between", "IN, LIKE or BETWEEN");
  } else {
    return Take("+ - * / % & ^ = and or like escape between") || TakePhrase("at time zone");
  }
  return true;
}

bool TsqlParser::TakePredicateEnd() {
  if (Take("in") || TakePhrase("not in")) {
    Bracketed();
  } else if (AtPhrase("{ escape")) {
    OdbcEscape();
  } else {
    return TakePhrase("is null") || TakePhrase("is not null");
  }
  return true;
}

void TsqlParser::Operand() {
  while (Take("+ - ~ not")) continue;
  Primary();
  while (true) {
    if (Take("collate")) {
      Name();
    } else if (Take(".")) {
      Name();
      if (At("(")) Arguments();
    } else {
      return;
    }
  }
}

void TsqlParser::Primary() {
  if (Take(Kind::kNumber) || Take(Kind::kString) || Take(kKeywordValues)) return;
  const bool is_call = statement_.Is(at_ + 1, "(");
  if (IsVariable(at_)) {
    ++at_;
  } else if (At("(")) {
    Bracketed();
  } else if (At("{")) {
    OdbcEscape();
  } else if (At("case")) {
    Case();
  } else if (Take("exists") || (is_call && Take("all any some"))) {
    Subquery();
  } else if (AtPhrase("next value for")) {
    statement_.Refuse(Breach::kSequence, DottedName{{}, at_, at_ + 3});
  } else if (is_call && At("cast try_cast convert try_convert parse try_parse")) {
    Conversion();
  } else if (is_call && Take("match")) {
    SkipBrackets();
  } else if (is_call && Take(kKeywordFunctions)) {
    Arguments();
  } else if (IsName(at_) || AtPhrase("% %")) {
    ColumnOrCall();
  } else {
    Unexpected("a value");
  }
}

// A subquery, or one or more values.
void TsqlParser::Bracketed() {
  if (AtSubquery()) {
    Subquery();
    return;
  }
  Expect("(");
  ExpressionList();
  Expect(")");
}

void TsqlParser::Case() {
  if (++open_cases_ > kMaxQueryNesting) statement_.Refuse(Breach::kTooDeep, at_);
  Expect("case");
  if (!At("when")) Expression();
  do {
    Expect("when");
    Expression();
    Expect("then");
    Expression();
  } while (At("when"));
  if (Take("else")) Expression();
  Expect("end");
  --open_cases_;
}

void TsqlParser::OdbcEscape() {
  Expect("{");
  if (Take("fn")) {
    if (!Take(Kind::kWord)) Unexpected("a function");
    if (At("(")) Arguments();
  } else {
    ExpectOneOf("d t ts guid escape", "fn, d, t, ts or guid");
    if (!Take(Kind::kString)) Unexpected("a string");
  }
  Expect("}");
}

void TsqlParser::Conversion() {
  const bool is_type_first = At("convert try_convert");
  at_ += 2;
  if (is_type_first) {
    Type();
    Expect(",");
    ExpressionList();
  } else {
    Expression();
    Expect("as");
    Type();
    if (Take("using")) Expression();
  }
  Expect(")");
}

void TsqlParser::Type() {
  if (!TakePhrase("double precision")) {
    Take("national");
    if (!IsName(at_)) Unexpected("a type");
    Dotted();
    Take("varying");
  }
  if (!Take("(")) return;
  if (IsName(at_ + 1)) Take("content document");
  do {
    if (!Take(Kind::kNumber)) Dotted();
  } while (Take(","));
  Expect(")");
}

void TsqlParser::ColumnOrCall() {
  DottedName name = Dotted();
  if (TakePhrase(". *")) return;
  if (TakePhrase(": :")) {
    if (!IsLocal(name)) statement_.Refuse(Breach::kOtherDatabase, name);
    Name();
    if (At("(")) Arguments();
    return;
  }
  const bool is_call = At("(");
  // With the schema, a function has two parts and a column three.
  if (name.parts.size() > (is_call ? 2 : 3)) JudgeLongName(std::move(name), is_call);
  if (!is_call) return;
  Arguments();
  CallClauses();
}

// It starts with a database, or else goes on from a column to its members.
void TsqlParser::JudgeLongName(DottedName name, bool is_call) {
  if (!database_) return;
  if (SameWord(name.parts[0], *database_)) {
    if (name.parts.size() == (is_call ? 3 : 4)) return;
    if (name.parts.size() > 4) name.parts.erase(name.parts.begin());
  }
  tables_.back().doubts.push_back(std::move(name));
}

void TsqlParser::Arguments() {
  if (AtPhrase("( select") && statement_.Closer(at_) + 1 == statement_.size()) {
    statement_.Refuse(at_, "a second statement starts here",
                      "write exactly one query; a subquery as an argument needs its own brackets");
  }
  const bool is_trim = statement_.Is(at_ - 1, "trim");
  Expect("(");
  if (is_trim && !statement_.Is(at_ + 1, ") . +")) Take("leading trailing both");
  Take("all distinct");
  Take("from");
  if (!At(")") && !AtPhrase("null on") && !AtPhrase("absent on")) {
    do {
      Argument();
    } while (Take(", : from"));
  }
  // The rest is for the JSON functions.
  if (At("order")) OrderBy();
  if (!TakePhrase("null on null")) TakePhrase("absent on null");
  TakePhrase("with array wrapper");
  if (Take("returning")) Type();
  Expect(")");
}

void TsqlParser::Argument() {
  if (Take("* default") || TakePhrase("( * )")) return;
  const bool has_language = statement_.Is(at_ + 1, Kind::kString) ||
                            statement_.Is(at_ + 1, Kind::kNumber) || IsVariable(at_ + 1);
  if (has_language) Take("language");
  Expression();
}

void TsqlParser::CallClauses() {
  if (AtPhrase("within group (")) {
    at_ += 3;
    if (!TakePhrase("graph path")) OrderBy();
    Expect(")");
  }
  if (!TakePhrase("ignore nulls")) TakePhrase("respect nulls");
  if (!Take("over")) return;
  if (At("(")) {
    Window();
  } else {
    Name();
  }
}

void TsqlParser::Window() {
  Expect("(");
  if (IsName(at_) && !AtPhrase("partition by") && !At("rows range")) Name();
  if (TakePhrase("partition by")) ExpressionList();
  if (At("order")) OrderBy();
  if (Take("rows range")) {
    if (Take("between")) {
      FrameBound();
      Expect("and");
    }
    FrameBound();
  }
  Expect(")");
}

void TsqlParser::FrameBound() {
  if (TakePhrase("current row")) return;
  if (!Take("unbounded")) Operand();
  ExpectOneOf("preceding following", "PRECEDING or FOLLOWING");
}

}  // namespace weir::sql
