#include "sql/boundary/tsql_parser.h"

// The clauses of a T-SQL query.

namespace weir::sql {

using Kind = Lexeme::Kind;

TsqlParts TsqlParser::Parse() {
  TsqlParts parts;
  if (Take("with")) {
    With();
    parts.with = statement_.Text(1, at_);
  }
  if (at_ < statement_.size() && !At("select (")) statement_.Refuse(Breach::kNotAQuery, at_);
  const size_t body = at_;
  parts.body = statement_.Text(body, Query());
  const size_t option = at_;
  if (Take("option")) SkipBrackets();
  parts.option = statement_.Text(option, at_);
  if (at_ < statement_.size()) RefuseRest();
  return parts;
}

void TsqlParser::With() {
  do {
    if (TakePhrase("xmlnamespaces (")) {
      do {
        const bool is_default = Take("default");
        if (!Take(Kind::kString)) Unexpected("a namespace");
        if (is_default) continue;
        Expect("as");
        Name();
      } while (Take(","));
      Expect(")");
    } else {
      Name();
      if (At("(")) NameList();
      Expect("as");
      Subquery();
    }
  } while (Take(","));
}

// Returns where the query ends without an ORDER BY that chooses no rows and shapes no value.
size_t TsqlParser::Query() {
  tables_.emplace_back();
  bool needs_order = QueryTerm();
  while (Take("union except intersect")) {
    Take("all");
    CloseTables();
    tables_.emplace_back();
    QueryTerm();
    needs_order = false;
  }
  const size_t unordered_end = at_;
  if (At("order")) {
    OrderBy();
    if (Offset()) needs_order = true;
  }
  if (ForClause()) needs_order = true;
  CloseTables();
  return needs_order ? at_ : unordered_end;
}

void TsqlParser::Subquery() {
  Expect("(");
  if (Take("with")) With();
  Query();
  Expect(")");
}

// Whether it is a SELECT TOP outside brackets.
bool TsqlParser::QueryTerm() {
  if (!At("(")) return Select();
  Subquery();
  return false;
}

bool TsqlParser::Select() {
  Expect("select");
  Take("all distinct");
  const bool has_top = Top();
  do {
    SelectItem();
  } while (Take(","));
  if (At("into")) {
    statement_.Refuse(at_, "SELECT INTO writes a table", "remove INTO; Weir stores the result");
  }
  if (Take("from")) {
    do {
      TableSource();
    } while (Take(","));
  }
  if (Take("where")) Expression();
  if (Take("group")) GroupBy();
  if (Take("having")) Expression();
  if (Take("window")) {
    do {
      Name();
      Expect("as");
      Window();
    } while (Take(","));
  }
  return has_top;
}

bool TsqlParser::Top() {
  if (!Take("top")) return false;
  if (At("(")) {
    Bracketed();
  } else if (!Take(Kind::kNumber)) {
    Unexpected("a number of rows");
  }
  Take("percent");
  TakePhrase("with ties");
  return true;
}

void TsqlParser::SelectItem() {
  if (Take("*")) return;
  const size_t equals = at_ + (statement_.Is(at_ + 1, "+ - * / % & | ^") ? 2 : 1);
  if (IsVariable(at_) && (statement_.Is(equals, "=") || statement_.Reads(at_ + 1, "| | ="))) {
    statement_.Refuse(at_, "this SELECT assigns a variable, and returns no columns",
                      "name a column with AS");
  }
  const bool is_named = (IsName(at_) || At(Kind::kString)) && statement_.Is(at_ + 1, "=");
  if (is_named) at_ += 2;
  Expression();
  if (is_named || statement_.Is(at_ - 1, "*")) return;
  if (Take("as")) {
    if (!Take(Kind::kString)) Name();
  } else if (AtAlias() || At(Kind::kString)) {
    ++at_;
  }
}

void TsqlParser::GroupBy() {
  Expect("by");
  Take("all");
  do {
    GroupingItem();
    if (AtPhrase("with ( distributed_agg )")) at_ += 4;
  } while (Take(","));
  if (!TakePhrase("with rollup")) TakePhrase("with cube");
}

// ROLLUP (…) and CUBE (…) read as calls.
void TsqlParser::GroupingItem() {
  if (TakePhrase("( )")) return;
  if (!TakePhrase("grouping sets (")) {
    Expression();
    return;
  }
  do {
    GroupingItem();
  } while (Take(","));
  Expect(")");
}

void TsqlParser::OrderBy() {
  Expect("order by");
  do {
    Expression();
    Take("asc desc");
  } while (Take(","));
}

bool TsqlParser::Offset() {
  if (!Take("offset")) return false;
  Expression();
  ExpectOneOf("row rows", "ROWS");
  if (Take("fetch")) {
    ExpectOneOf("first next", "FIRST or NEXT");
    Expression();
    ExpectOneOf("row rows", "ROWS");
    Expect("only");
  }
  return true;
}

bool TsqlParser::ForClause() {
  if (!Take("for")) return false;
  if (At("update")) statement_.Refuse(Breach::kLock, at_);
  ExpectOneOf("xml json", "XML or JSON");
  if (!At("raw auto explicit path")) Unexpected("RAW, AUTO, EXPLICIT or PATH");
  do {
    if (Take("raw path root xmlschema")) {
      if (At("(") && statement_.Is(at_ + 1, Kind::kString)) {
        at_ += 2;
        Expect(")");
      }
    } else if (Take("elements")) {
      Take("xsinil absent");
    } else if (!TakePhrase("binary base64")) {
      ExpectOneOf("auto explicit type xmldata include_null_values without_array_wrapper",
                  "an option of FOR XML or FOR JSON");
    }
  } while (Take(","));
  return true;
}

}  // namespace weir::sql
