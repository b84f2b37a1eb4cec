#include "worker/formats/collations.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "lang/types.h"
#include "sql/tokens.h"

namespace weir::worker {
namespace {

// Appends an expression for each VARCHAR inside `value`.
void CollectStrings(const lang::Type& type, const std::string& value,
                    std::vector<std::string>& strings) {
  if (type.name == "varchar") strings.push_back(value);
  for (size_t i = 0; i < type.children.size(); ++i) {
    std::string member = fmt::format("({})[{}]", value, i + 1);
    if (type.name == "map")
      member = fmt::format("map_{}({})[1]", i == 0 ? "keys" : "values", value);
    if (!type.fields.empty()) {
      member = fmt::format("{}_extract({}, {})", type.name, value, lang::QuoteText(type.fields[i]));
    }
    CollectStrings(type.children[i], member, strings);
  }
}

// Only the definition of a table shows the collations of its columns.
std::vector<std::string> CollationsOf(Connection& connection, const Statement& query,
                                      std::vector<std::string> strings) {
  for (size_t i = 0; i < strings.size(); ++i) strings[i] += fmt::format(" AS c{}", i);
  connection.Execute(query.Within(
      "CREATE OR REPLACE TEMP TABLE weir_collations AS SELECT " + Join(strings, ", ") + " FROM ",
      " LIMIT 0"));
  const std::string definition = connection.FetchValue(
      "SELECT sql FROM duckdb_tables() WHERE temporary AND table_name = 'weir_collations'");
  const std::vector<sql::Token> tokens =
      sql::Lex(std::string_view(definition).substr(definition.find('(')));
  std::vector<std::string> collations;
  for (const sql::Tokens column :
       sql::SplitAtCommas(sql::Tokens(tokens).subspan(1, sql::FindClose(tokens, 0) - 1))) {
    collations.emplace_back(sql::At(column, 2).Is("collate") ? sql::TextOf(column.subspan(3)) : "");
  }
  return collations;
}

// Takes one of `collations` for each VARCHAR, in the order of CollectStrings.
std::string Constant(const lang::Type& type, std::span<const std::string>& collations) {
  if (type.name == "varchar") {
    const std::string& collation = collations.front();
    collations = collations.subspan(1);
    return collation.empty() ? "" : "CAST('' AS VARCHAR) COLLATE " + collation;
  }
  bool collated = false;
  std::vector<std::string> members;
  for (size_t i = 0; i < type.children.size(); ++i) {
    std::string member = Constant(type.children[i], collations);
    collated |= !member.empty();
    if (member.empty()) member = "CAST(NULL AS " + type.children[i].text + ")";
    members.push_back(type.fields.empty() ? member
                                          : lang::QuoteName(type.fields[i]) + " := " + member);
  }
  if (!collated) return {};
  if (type.name == "union") {
    throw JobError("a collation inside a UNION cannot be stored", "apply COLLATE where it is read");
  }
  if (type.name == "map") return fmt::format("map([{}], [{}])", members[0], members[1]);
  if (type.name == "array") members.resize(type.size, members[0]);
  const std::string maker = type.name == "struct"  ? "struct_pack"
                            : type.name == "tuple" ? "row"
                                                   : type.name + "_value";
  return maker + "(" + Join(members, ", ") + ")";
}

}  // namespace

std::vector<std::string> CollatedConstants(Connection& connection, const Statement& query,
                                           const std::vector<Column>& columns) {
  std::vector<lang::Type> types;
  std::vector<std::string> strings;
  for (const Column& column : columns) {
    CollectStrings(types.emplace_back(lang::ParseType(column.type)), lang::QuoteName(column.name),
                   strings);
  }
  std::vector<std::string> constants(columns.size());
  if (strings.empty()) return constants;
  const std::vector<std::string> collations = CollationsOf(connection, query, std::move(strings));
  std::span<const std::string> rest = collations;
  for (size_t i = 0; i < types.size(); ++i) constants[i] = Constant(types[i], rest);
  return constants;
}

}  // namespace weir::worker
