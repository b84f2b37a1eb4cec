#include "team/contracts/contracts.h"

#include <fmt/core.h>

#include "editor/browsing.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "team/datasources/datasource_names.h"
#include "team/datasources/datasource_records.h"
#include "team/runs/queue_slot.h"

namespace weir::team {
namespace {

template <class Look>
auto LookAtRows(const Caller& caller, const std::string& id, const Look& look) {
  return WithQueueSlot(caller.team.queries, caller, [&] {
    const graph::StoredTable table = [&] {
      const AuthorizedSession session(caller);
      return OpenRows(session, session.Require(id, ItemKind::kDatasource, Level::kView)).table;
    }();
    ConfinedTable data(caller, table.path, table.schema);
    return look(data);
  });
}

void ProposeFor(ConfinedTable& data, const Column& column, int64_t now, std::vector<Rule>& rules) {
  constexpr uint64_t kFewValues = 10;
  constexpr uint64_t kUsesOfEach = 5;
  const std::string name = lang::QuoteName(column.name);
  const Row counts =
      data.Ask(fmt::format("SELECT count(*), count({0}), count(DISTINCT {0}) FROM data", name))
          .rows.at(0);
  const uint64_t rows = std::stoull(counts[0].value());
  const uint64_t values = std::stoull(counts[1].value());
  const uint64_t distinct = std::stoull(counts[2].value());
  if (values == 0) return;
  if (values == rows) rules.push_back({.kind = Rule::Kind::kNotNull, .column = column.name});
  const bool is_text = column.type == "VARCHAR" || column.type.starts_with("ENUM");
  const bool may_be_key = is_text || column.type == "UUID" || column.type.ends_with("INT") ||
                          column.type.ends_with("INTEGER");
  if (may_be_key && distinct == rows && rows > 1 &&
      std::ranges::count(rules, Rule::Kind::kUnique, &Rule::kind) == 0)
    rules.push_back({.kind = Rule::Kind::kUnique, .columns = {column.name}});
  Rule likely{.is_error = false, .column = column.name};
  if (is_text && distinct <= kFewValues && values >= kUsesOfEach * distinct) {
    likely.kind = Rule::Kind::kAcceptedValues;
    for (const Row& row :
         data.Ask(fmt::format("SELECT DISTINCT {0} FROM data WHERE {0} NOTNULL ORDER BY 1", name))
             .rows)
      likely.values.push_back(row[0].value());
  } else if (protocol::IsNumeric(column)) {
    likely.kind = Rule::Kind::kRange;
    likely.min = "0";
  } else if (protocol::IsTemporal(column)) {
    likely.kind = Rule::Kind::kFreshness;
    likely.minutes = int64_t{48} * 60;
  } else {
    return;
  }
  if (CheckRules(data, {likely}, now).empty()) rules.push_back(likely);
}

void JudgeContract(const Caller& caller, const std::string& datasource,
                   const std::vector<Rule>& rules) {
  const std::string schema = [&] {
    const AuthorizedSession session(caller);
    session.Require(datasource, ItemKind::kDatasource, Level::kEdit);
    return FindDatasource(session.records(), datasource).value_or(DatasourceRecord()).schema;
  }();
  WithQueueSlot(caller.team.queries, caller, [&] {
    ConfinedTable data(caller, "", schema);
    RequireKeepable(data, rules, GetContract(caller, datasource));
  });
}

}  // namespace

std::vector<Rule> GetContract(const Caller& caller, const std::string& datasource) {
  const AuthorizedSession session(caller);
  session.Require(datasource, ItemKind::kDatasource, Level::kView);
  return ReadContract(DefinitionOf(session.records(), datasource));
}

void SetContract(const Caller& caller, const std::string& datasource,
                 const std::vector<Rule>& rules) {
  if (!rules.empty()) JudgeContract(caller, datasource, rules);
  AuthorizedSession session(caller, kToChange);
  const Item item = session.Require(datasource, ItemKind::kDatasource, Level::kEdit);
  const std::string text = rules.empty() ? "" : WriteContract(rules);
  SetDefinition(session.records(), datasource, text);
  session.Audit("datasource.contract", &item, {{"contract", text}});
  session.Commit();
}

std::vector<Finding> TryContract(const Caller& caller, const std::string& datasource,
                                 const std::vector<Rule>& rules) {
  return LookAtRows(caller, datasource, [&](ConfinedTable& data) {
    return CheckRules(data, rules, caller.team.now());
  });
}

std::vector<Rule> ProposeContract(const Caller& caller, const std::string& datasource) {
  constexpr size_t kEnough = 300;
  return LookAtRows(caller, datasource, [&](ConfinedTable& data) {
    std::vector<Rule> rules = {{.kind = Rule::Kind::kColumns, .allow_others = true}};
    const Rule has_rows{.kind = Rule::Kind::kRowCount, .min = "1"};
    if (CheckRules(data, {has_rows}, 0).empty()) rules.push_back(has_rows);
    for (const Column& column : data.columns()) {
      // A file's next rows may need more digits.
      const bool is_decimal = protocol::IsNumeric(column) && column.type.starts_with("DECIMAL");
      rules[0].schema.push_back({column.name, is_decimal ? "DECIMAL" : column.type});
      if (rules.size() < kEnough) ProposeFor(data, column, caller.team.now(), rules);
    }
    return rules;
  });
}

}  // namespace weir::team
