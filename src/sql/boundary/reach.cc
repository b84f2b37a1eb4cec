#include "sql/boundary/reach.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/boundary/bigquery.h"

namespace weir {
namespace {

using Kind = Lexeme::Kind;

// The table functions that make rows from their arguments alone.
constexpr std::string_view kClickHouseGenerators =
    "format generateRandom generateSeries generate_series null numbers numbers_mt primes values "
    "view zeros zeros_mt";
constexpr std::string_view kTrinoGenerators = "exclude_columns sequence";

// Wherever they are called.
std::string_view OutsideFunctions(Dialect dialect) {
  switch (dialect) {
    case Dialect::kMySql:
    case Dialect::kMariaDb:
      return "load_file";
    case Dialect::kSqlite:
      return "load_extension readfile writefile";
    case Dialect::kClickHouse:
      return "azureBlobStorage cluster clusterAllReplicas executable file gcs hdfs jdbc merge "
             "mongodb mysql odbc postgresql redis remote remoteSecure s3 sqlite url";
    case Dialect::kBigQuery:
      return "external_query external_object_transform";
    case Dialect::kOdbc:
      return "dblink dblink_exec load_file opendatasource openquery openrowset";
    default:
      return "";
  }
}

}  // namespace

Reach::Reach(Dialect dialect, const LexedStatement& statement, std::string_view database)
    : dialect_(dialect), statement_(statement), database_(database) {
  if (dialect == Dialect::kTrino || dialect == Dialect::kBigQuery)
    database_ = database.substr(0, database.find('/'));
  if (dialect != Dialect::kClickHouse) return;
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
  switch (dialect_) {
    case Dialect::kMySql:
    case Dialect::kMariaDb:
    case Dialect::kClickHouse:
      return parts > 1 && !database_.empty() && first != database_;
    case Dialect::kTrino:
      return parts > 2 && !database_.empty() && !SameWord(first, database_);
    case Dialect::kSqlite:
      return parts > 1 && !IsOneOf(first, "main temp");
    case Dialect::kBigQuery: {
      // SAFE. may stand before any function.
      const bool is_safe =
          parts > 1 && statement_.Is(name.first, "safe") && statement_.Is(name.end, "(");
      return !database_.empty() &&
             IsInOtherProject(BigQueryPath(statement_, name.first + (is_safe ? 2 : 0)), database_);
    }
    case Dialect::kOdbc:
      return parts > 2;
    default:
      return false;
  }
}

void Reach::JudgeTable(const DottedName& name) const {
  if (statement_.Is(name.end, "(")) {
    JudgeCall(name);
    const bool is_trino_function =
        dialect_ == Dialect::kTrino && statement_.Reads(name.first - 2, "table (");
    const std::string_view allowed = is_trino_function ? kTrinoGenerators : kClickHouseGenerators;
    if ((is_trino_function || dialect_ == Dialect::kClickHouse) &&
        !IsOneOf(name.parts.back(), allowed)) {
      statement_.Refuse(name.first,
                        fmt::format("the table function {} may reach outside the database",
                                    Head(statement_.Text(name.first, name.end), 80)),
                        "these are accepted: " + ReplaceAll(allowed, " ", ", "));
    }
  }
  if (IsElsewhere(name)) statement_.Refuse(Breach::kOtherDatabase, name);
}

void Reach::JudgeCall(const DottedName& name) const {
  const std::string& function = name.parts.back();
  if (IsOneOf(function, OutsideFunctions(dialect_))) statement_.Refuse(Breach::kOutside, name);
  const bool has_sequences = dialect_ == Dialect::kMariaDb || dialect_ == Dialect::kMySql ||
                             dialect_ == Dialect::kDuckDb || dialect_ == Dialect::kOdbc;
  if (has_sequences && IsOneOf(function, "nextval setval")) {
    statement_.Refuse(Breach::kSequence, name);
  }
}

// `x IN a.b` reads a table. In ClickHouse so does `x IN (a.b)`, but either may be a column as well.
bool Reach::IsTableAfterIn(const DottedName& name) const {
  if (dialect_ == Dialect::kSqlite) return statement_.Is(name.first - 1, "in");
  if (dialect_ != Dialect::kClickHouse || name.parts.size() != 2) return false;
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
    if (dialect_ != Dialect::kClickHouse && IsElsewhere(name)) {
      statement_.Refuse(Breach::kOtherDatabase, name);
    }
  }
  const bool has_pseudo_column = dialect_ == Dialect::kOracle || dialect_ == Dialect::kOdbc;
  if (has_pseudo_column && name.parts.size() > 1 && SameWord(name.parts.back(), "nextval")) {
    statement_.Refuse(Breach::kSequence, name);
  }
}

}  // namespace weir
