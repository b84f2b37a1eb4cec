#include "sql/increments/division.h"

#include "base/hash.h"
#include "base/text.h"
#include "sql/increments/partial_aggregate.h"
#include "sql/increments/proof.h"
#include "sql/increments/syntax.h"

namespace weir::sql::increments {
namespace {

// DuckDB prints VALUES inside one more subquery.
void UndoHarmlessChanges(Json& part) {
  if (!part.is_structured()) return;
  for (Json& child : part) UndoHarmlessChanges(child);
  const Json& inner = Field(Field(part, "subquery"), "node");
  if (Text(part, "type") == "SUBQUERY" && !part.contains("class") && SelectsAllUnchanged(inner) &&
      Text(Field(inner, "from_table"), "type") == "EXPRESSION_LIST") {
    Json values = inner["from_table"];
    for (const char* key : {"alias", "column_name_alias"}) {
      if (part.contains(key)) values[key] = part[key];
    }
    part = std::move(values);
  }
}

// A query that stands alone, with the common tables that it saw.
Json Detached(Json node, const Aggregation& aggregation) {
  for (size_t i = aggregation.common_tables.size(); i-- > 0;) {
    node = SelectAllOf(std::move(node));
    node["cte_map"]["map"].push_back(*aggregation.common_tables[i]);
  }
  return node;
}

// A branch keeps its columns, so that the union keeps its types.
void EmptyFixedBranches(const Proof& proof) {
  for (Json* branch : proof.fixed_branches)
    (*branch)["modifiers"].push_back({{"type", "LIMIT_MODIFIER"}, {"limit", IntegerNode(0)}});
}

std::vector<size_t> InputsOfRest(const Derivation& rows) {
  std::vector<size_t> inputs = rows.inputs;
  for (const size_t input : rows.rest_inputs.value()) {
    if (!Contains(inputs, input)) inputs.push_back(input);
  }
  return inputs;
}

Division DivideRows(const std::string& sql, const Json& tree, const Proof& proof,
                    const QueryServices& services) {
  const Derivation& rows = proof.result;
  DividedQuery query{{sql, Digest(tree.dump()), rows.inputs}, {}, rows.is_rest_first};
  if (rows.rest_inputs) {
    query.rest = {sql, query.each.fingerprint, InputsOfRest(rows)};
    EmptyFixedBranches(proof);
    query.each = {PrintQuery(services, tree), Digest(tree.dump()), rows.inputs};
  }
  Division division{.queries = {std::move(query)}, .is_ordered = rows.is_ordered};
  const auto key = std::ranges::find_if(rows.columns, &KnownColumn::is_key);
  if (key != rows.columns.end()) division.key_column = key - rows.columns.begin();
  return division;
}

Division DivideAggregates(const Json& tree, const Proof& proof, const QueryServices& services) {
  Division division;
  std::vector<PartialAggregate> aggregates;
  std::vector<std::vector<Column>> probed;
  const auto partial_sql = [&](size_t i, std::vector<size_t> inputs) {
    const Json partial = Detached(aggregates[i].Partial(), proof.aggregations[i]);
    std::string text = aggregates[i].KeptRows(PrintQuery(services, partial));
    return PartSql{text, Digest(text), std::move(inputs)};
  };
  for (const Aggregation& aggregation : proof.aggregations) {
    const Derivation& from = aggregation.from;
    const Json probe = aggregates.emplace_back(*aggregation.select, from.columns).Probe();
    probed.push_back(services.describe(PrintQuery(services, Detached(probe, aggregation))));
    DividedQuery& query = division.queries.emplace_back();
    if (from.rest_inputs) query.rest = partial_sql(aggregates.size() - 1, InputsOfRest(from));
  }
  EmptyFixedBranches(proof);
  for (size_t i = 0; i < aggregates.size(); ++i)
    division.queries[i].each = partial_sql(i, proof.aggregations[i].from.inputs);
  for (size_t i = 0; i < aggregates.size(); ++i)
    aggregates[i].Merge(PartialsName(i), probed[i], services);
  division.merge = PrintQuery(services, tree);
  return division;
}

}  // namespace

std::string PartialsName(size_t query) {
  return "weir partials " + std::to_string(query);
}

QueryDivider::QueryDivider(std::string sql, QueryServices services)
    : sql_(std::move(sql)),
      services_(std::move(services)),
      tree_(std::make_shared<Json>(ParseQuery(services_, sql_))) {}

Division QueryDivider::Divide(const std::vector<Input>& inputs) {
  Json tree = *tree_;
  const Proof proof = Prove(tree, inputs);
  if (proof.result.kind == Derivation::Kind::kFixed) return {};
  if (proof.result.kind == Derivation::Kind::kDivided && !proof.result.rest_inputs)
    return DivideRows(sql_, tree, proof, services_);
  Division division = proof.result.kind == Derivation::Kind::kDivided
                          ? DivideRows(sql_, tree, proof, services_)
                          : DivideAggregates(tree, proof, services_);
  RequireFaithfulPrinting();
  return division;
}

bool QueryDivider::PassesRows(const std::vector<Input>& inputs) const try {
  return Prove(*tree_, inputs).result.kind == Derivation::Kind::kDivided;
} catch (const Indivisible&) {
  return false;
}

bool QueryDivider::UsesKeys(const std::vector<Input>& inputs) const try {
  return Prove(*tree_, inputs).uses_keys;
} catch (const Indivisible&) {
  return false;
}

// SQL that is printed from a tree is run only if nothing of the query is lost on that way.
void QueryDivider::RequireFaithfulPrinting() {
  if (is_printed_faithfully_) return;
  Json before = *tree_;
  Json after = ParseQuery(services_, PrintQuery(services_, before));
  UndoHarmlessChanges(before);
  UndoHarmlessChanges(after);
  if (before != after) throw Indivisible("SQL that Weir cannot take apart");
  is_printed_faithfully_ = true;
}

}  // namespace weir::sql::increments
