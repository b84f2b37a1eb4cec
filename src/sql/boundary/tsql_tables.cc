#include "base/text.h"
#include "sql/boundary/tsql_parser.h"

// The FROM clause of a T-SQL query.

namespace weir::sql {
namespace {

constexpr std::string_view kHints =
    "fastfirstrow forcescan forceseek holdlock index noexpand nolock nowait paglock readcommitted "
    "readcommittedlock readpast readuncommitted repeatableread rowlock serializable snapshot "
    "tablock tablockx updlock xlock";

// Their first argument is a table.
constexpr std::string_view kSearchFunctions =
    "containstable freetexttable semantickeyphrasetable semanticsimilaritytable "
    "semanticsimilaritydetailstable";

}  // namespace

// Joins nest without brackets, as in a JOIN b JOIN c ON … ON …, so the ONs still due are counted.
void TsqlParser::TableSource() {
  size_t conditions_due = 0;
  TablePrimary();
  while (true) {
    if (TakePhrase("cross join") || TakePhrase("cross apply") || TakePhrase("outer apply")) {
      TablePrimary();
    } else if (TakeJoin()) {
      TablePrimary();
      ++conditions_due;
    } else if (At("pivot unpivot")) {
      Pivot();
    } else if (conditions_due > 0) {
      Expect("on");
      Expression();
      --conditions_due;
    } else {
      return;
    }
  }
}

bool TsqlParser::TakeJoin() {
  if (Take("left right full")) {
    Take("outer");
  } else if (!Take("inner")) {
    return Take("join");
  }
  Take("loop hash merge remote reduce replicate redistribute");
  Expect("join");
  return true;
}

void TsqlParser::TablePrimary() {
  if (AtSubquery()) {
    Subquery();
    TableAlias();
  } else if (AtPhrase("( values")) {
    Values();
    TableAlias();
  } else if (Take("(") || TakePhrase("{ oj")) {
    const bool is_escape = statement_.Is(at_ - 1, "oj");
    TableSource();
    Expect(is_escape ? "}" : ")");
  } else if (RowsetFunction()) {
    TableAlias();
  } else if (IsVariable(at_)) {
    Operand();
    TableAlias();
  } else {
    NamedTable();
  }
}

// A table, a table-valued function, or a column's nodes().
void TsqlParser::NamedTable() {
  TakePhrase(": :");
  if (!IsName(at_) && !At(".")) Unexpected("a table");
  DottedName name = Dotted();
  const bool is_call = At("(") && !AtBareHints();
  const std::string table = Lower(name.parts.back());
  if (!IsLocal(name)) {
    if (!is_call || table != "nodes") statement_.Refuse(Breach::kOtherDatabase, name);
    tables_.back().doubts.push_back(std::move(name));
  }
  if (is_call) Arguments();
  if (TakePhrase("for system_time")) SystemTime();
  if (AtBareHints()) SkipBrackets();
  if (!TableAlias()) tables_.back().names.push_back(table);
  if (Take("tablesample")) {
    Take("system");
    Expect("(");
    Expression();
    Take("percent rows");
    Expect(")");
    if (Take("repeatable")) Bracketed();
  }
  TableHints();
}

void TsqlParser::TableName() {
  const DottedName name = Dotted();
  if (!IsLocal(name)) statement_.Refuse(Breach::kOtherDatabase, name);
}

// The built-in functions whose arguments are not all values.
bool TsqlParser::RowsetFunction() {
  if (!statement_.Is(at_ + 1, "(")) return false;
  if (Take("openjson openxml")) {
    Arguments();
    if (Take("with")) RowsetSchema();
    return true;
  }
  if (Take(kSearchFunctions) || Take("changetable")) {
    const bool is_change_table = statement_.Is(at_ - 1, "changetable");
    Expect("(");
    if (is_change_table) ExpectOneOf("changes version", "CHANGES or VERSION");
    TableName();
    while (Take(",")) Argument();
    Expect(")");
    return true;
  }
  if (!TakePhrase("predict (") && !TakePhrase("vector_search (")) return false;
  do {
    if (TakePhrase("data =") || TakePhrase("table =")) {
      TablePrimary();
    } else {
      TakePhrase("column =");
      Expression();
    }
  } while (Take(","));
  Expect(")");
  if (Take("with")) RowsetSchema();
  return true;
}

void TsqlParser::RowsetSchema() {
  if (!Take("(")) {
    TableName();
    return;
  }
  do {
    Name();
    Type();
    if (Take("collate")) Name();
    Take(Lexeme::Kind::kString);
    TakePhrase("as json");
    if (!TakePhrase("not null")) Take("null");
  } while (Take(","));
  Expect(")");
}

void TsqlParser::Values() {
  Expect("( values");
  do {
    Expect("(");
    ExpressionList();
    Expect(")");
  } while (Take(","));
  Expect(")");
}

void TsqlParser::SystemTime() {
  if (Take("all")) return;
  if (TakePhrase("as of")) {
    Operand();
  } else if (TakePhrase("contained in")) {
    Bracketed();
  } else {
    ExpectOneOf("from between", "AS OF, FROM, BETWEEN, CONTAINED IN or ALL");
    Operand();
    ExpectOneOf("to and", "TO or AND");
    Operand();
  }
}

bool TsqlParser::TableAlias() {
  TakePhrase("for path");
  if (!Take("as") && !AtAlias()) return false;
  tables_.back().names.push_back(Lower(Name()));
  // A derived table may well have a column called snapshot.
  const bool is_hint =
      AtBareHints() && !statement_.Is(at_ - 2, ")") && !statement_.Reads(at_ - 3, ") as");
  if (At("(") && !is_hint) NameList();
  return true;
}

// Hints in the old way, without WITH.
bool TsqlParser::AtBareHints() const {
  return At("(") && statement_.Is(at_ + 1, kHints) && !statement_.Is(at_ + 2, ".");
}

void TsqlParser::TableHints() {
  Take("holdlock");
  if (AtPhrase("with (")) {
    ++at_;
    SkipBrackets();
  } else if (AtBareHints()) {
    SkipBrackets();
  }
}

void TsqlParser::Pivot() {
  ++at_;
  Expect("(");
  Operand();
  Expect("for");
  Dotted();
  Expect("in (");
  do {
    Dotted();
  } while (Take(","));
  Expect(")");
  Expect(")");
  TableAlias();
}

}  // namespace weir::sql
