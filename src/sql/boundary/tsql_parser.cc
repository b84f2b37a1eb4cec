#include "sql/boundary/tsql_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.h"

namespace weir::sql {
namespace {

using Kind = Lexeme::Kind;

constexpr std::string_view kStatementWords =
    "add alter backup begin break bulk checkpoint close commit continue create dbcc deallocate "
    "declare delete deny drop end exec execute fetch goto grant if insert kill lineno merge open "
    "print raiserror readtext reconfigure restore return revert revoke rollback save select set "
    "setuser shutdown truncate update updatetext use waitfor while with writetext";

// These start a statement too, but right after a column or a table they are its alias.
constexpr std::string_view kUnreservedStatementWords =
    "copy disable dump enable get go load move receive rename send throw";

// Microsoft's list also has DISK, DUMP, LOAD, PRECISION, SECURITYAUDIT and WITHIN, which the server
// takes as names.
constexpr std::string_view kOtherReservedWords =
    "all and any as asc authorization between browse by cascade case check clustered coalesce "
    "collate column compute constraint contains containstable convert cross current current_date "
    "current_time current_timestamp current_user cursor database default desc distinct distributed "
    "double else errlvl escape except exists exit external file fillfactor for foreign freetext "
    "freetexttable from full function group having holdlock identity identity_insert identitycol "
    "in index inner intersect into is join key left like national nocheck nonclustered not null "
    "nullif of off offsets on opendatasource openquery openrowset openxml option or order outer "
    "over percent pivot plan primary proc procedure public read references replication restrict "
    "right rowcount rowguidcol rule schema semantickeyphrasetable semanticsimilaritydetailstable "
    "semanticsimilaritytable session_user some statistics system_user table tablesample textsize "
    "then to top tran transaction trigger try_convert tsequal union unique unpivot user values "
    "varying view when where";

constexpr std::string_view kPseudoColumns =
    "identitycol rowguidcol $identity $rowguid $partition $node_id $edge_id $from_id $to_id";

bool IsReserved(std::string_view word) {
  static const std::unordered_set<std::string> reserved = [] {
    const auto words = Split(fmt::format("{} {}", kStatementWords, kOtherReservedWords), ' ');
    return std::unordered_set<std::string>(words.begin(), words.end());
  }();
  return reserved.contains(Lower(word));
}

// Whether `name` reads as table.column.member or as schema.table.column.member.
bool StartsWithTable(const DottedName& name, const std::vector<std::string>& tables) {
  const auto is_table = [&](size_t part) {
    const std::string& column = name.parts[part + 1];
    return Contains(tables, Lower(name.parts[part])) && !column.empty() &&
           !IsOneOf(column, "dbo sys $partition");
  };
  return is_table(0) || (name.parts.size() > 3 && is_table(1));
}

}  // namespace

bool TsqlParser::Take(std::string_view words) {
  if (!At(words)) return false;
  ++at_;
  return true;
}

bool TsqlParser::Take(Kind kind) {
  if (!At(kind)) return false;
  ++at_;
  return true;
}

bool TsqlParser::TakePhrase(std::string_view phrase) {
  if (!AtPhrase(phrase)) return false;
  at_ += 1 + static_cast<size_t>(std::ranges::count(phrase, ' '));
  return true;
}

void TsqlParser::Expect(std::string_view phrase) {
  if (!TakePhrase(phrase)) Unexpected(Upper(phrase));
}

void TsqlParser::ExpectOneOf(std::string_view words, std::string_view what) {
  if (!Take(words)) Unexpected(what);
}

void TsqlParser::RefuseForbiddenWord() const {
  if (At("into")) statement_.Refuse(Breach::kInto, at_);
  if (At("openquery openrowset opendatasource")) statement_.Refuse(Breach::kOutside, at_);
  if (At("insert update delete merge exec execute") && statement_.Is(at_ - 1, "(")) {
    statement_.Refuse(Breach::kWritingCte, at_);
  }
}

void TsqlParser::Unexpected(std::string_view expected) const {
  if (at_ == statement_.size()) {
    statement_.Refuse(at_, fmt::format("expected {}, but the query ends", expected), "");
  }
  RefuseForbiddenWord();
  const std::string_view found = Head(statement_[at_].text, 40);
  const bool is_reserved = At(Kind::kWord) && IsReserved(found);
  statement_.Refuse(at_, fmt::format("expected {}, but found {}", expected, found),
                    is_reserved ? fmt::format("if it is a name, write [{}]", found) : "");
}

// The query is complete, and something follows it.
void TsqlParser::RefuseRest() const {
  if (At("compute")) {
    statement_.Refuse(at_, "COMPUTE returns more than one result set", "use GROUP BY ROLLUP");
  }
  const bool took_as_alias =
      statement_.Is(at_ - 1, kUnreservedStatementWords) && !statement_.Is(at_ - 2, "as . from");
  if (took_as_alias || At(":")) statement_.Refuse(Breach::kSecondStatement, at_ - 1);
  if (At(kStatementWords) || At(kUnreservedStatementWords) || AtSubquery() ||
      statement_.Is(at_ + 1, ":")) {
    statement_.Refuse(Breach::kSecondStatement, at_);
  }
  Unexpected("the end of the query");
}

bool TsqlParser::IsName(size_t index) const {
  if (!statement_.Is(index, Kind::kWord)) return statement_.Is(index, Kind::kQuotedName);
  const std::string_view word = statement_[index].text;
  if (statement_.Is(index, kPseudoColumns)) return true;
  return !word.starts_with('@') && !word.starts_with('$') && !IsReserved(word);
}

bool TsqlParser::IsVariable(size_t index) const {
  return statement_.Is(index, Kind::kWord) && statement_[index].text.starts_with('@');
}

bool TsqlParser::AtAlias() const {
  return IsName(at_) && !(At("window") && IsName(at_ + 1) && statement_.Reads(at_ + 2, "as ("));
}

// Tells ((SELECT 1) UNION SELECT 2) from ((SELECT 1) + 2) and from ((SELECT 1) a JOIN b ON …).
bool TsqlParser::AtSubquery() const {
  size_t open = at_;
  if (!At("(")) return false;
  while (statement_.Is(open + 1, "(")) {
    ++open;
    if (!statement_.Is(statement_.Closer(open) + 1, ") union except intersect order for")) {
      return false;
    }
  }
  return statement_.Is(open + 1, "select with");
}

std::string TsqlParser::Name() {
  if (TakePhrase("% % physloc % %") || TakePhrase("% % lockres % %")) return "%%";
  if (!IsName(at_)) Unexpected("a name");
  return statement_.Unquoted(at_++);
}

void TsqlParser::NameList() {
  if (AtSubquery() && tables_.size() == 1) statement_.Refuse(Breach::kSecondStatement, at_);
  Expect("(");
  do {
    Name();
  } while (Take(","));
  Expect(")");
}

// Stops before a final `.*`.
DottedName TsqlParser::Dotted() {
  DottedName name;
  name.first = at_;
  do {
    name.parts.push_back(At(".") ? "" : Name());
  } while (!AtPhrase(". *") && Take("."));
  name.end = at_;
  return name;
}

// For hints and graph patterns, which read nothing, and to which every release adds.
void TsqlParser::SkipBrackets() {
  Expect("(");
  const size_t close = statement_.Closer(at_ - 1);
  for (; at_ < close; ++at_) {
    if (At("merge use")) continue;
    RefuseForbiddenWord();
    if (At(kStatementWords)) Unexpected("a hint");
  }
  ++at_;
}

// Whether the table or function `name` is in the connection's database.
bool TsqlParser::IsLocal(const DottedName& name) const {
  if (name.parts.size() < 3 || !database_) return true;
  return name.parts.size() == 3 && (name.parts[0].empty() || SameWord(name.parts[0], *database_));
}

void TsqlParser::CloseTables() {
  Tables closed = std::move(tables_.back());
  tables_.pop_back();
  for (DottedName& name : closed.doubts) {
    if (StartsWithTable(name, closed.names)) continue;
    if (tables_.empty()) statement_.Refuse(Breach::kOtherDatabase, name);
    tables_.back().doubts.push_back(std::move(name));
  }
}

TsqlParts SplitTsql(std::string_view query) {
  try {
    return TsqlParser(LexedStatement(ReadLexemes(Dialect::kSqlServer, query)), std::nullopt)
        .Parse();
  } catch (const Refusal&) {
    return {{}, query, {}};
  }
}

}  // namespace weir::sql
