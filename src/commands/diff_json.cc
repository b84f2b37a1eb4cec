#include <nlohmann/json.hpp>

#include "commands/diff.h"

namespace weir::commands {
namespace {

using Json = nlohmann::ordered_json;

Json TextOrNull(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json Sides(Json before, Json after) {
  return {{"before", std::move(before)}, {"after", std::move(after)}};
}

Json Write(const std::vector<Column>& columns) {
  Json json = Json::array();
  for (const Column& column : columns)
    json.push_back({{"name", column.name}, {"type", column.type}});
  return json;
}

Json Write(const Row& row, const ComparedTable& table) {
  Json json = Json::object();
  for (size_t i = 0; i < row.size(); ++i)
    json[table.columns[i].name] = row[i] ? Json(*row[i]) : Json();
  return json;
}

Json Write(const ColumnChange& change) {
  Json json = {{"column", change.column}, {"change", NameOf(change.kind)}};
  if (!change.from.empty()) json["from"] = change.from;
  if (!change.to.empty()) json["to"] = change.to;
  return json;
}

Json Samples(const DataDiff& diff) {
  Json json = {{"added", Json::array()}, {"removed", Json::array()}, {"changed", Json::array()}};
  for (const Row& row : diff.rows.added_rows) json["added"].push_back(Write(row, diff.after));
  for (const Row& row : diff.rows.removed_rows) json["removed"].push_back(Write(row, diff.before));
  for (const ChangedRow& row : diff.rows.changed_rows) {
    Json change = Sides(Write(row.before, diff.before), Write(row.after, diff.after));
    change["columns"] = Json::array();
    for (const size_t column : row.columns)
      change["columns"].push_back(diff.after.columns[diff.shared[column].after].name);
    json["changed"].push_back(std::move(change));
  }
  return json;
}

}  // namespace

Json ToJson(const DataDiff& diff) {
  const RowChanges& rows = diff.rows;
  Json json = {{"node", diff.node},
               {"output", diff.output},
               {"environment", diff.environment},
               {"against", TextOrNull(diff.against)},
               {"stale", TextOrNull(diff.stale)},
               {"key", Json::array()},
               {"added", rows.added},
               {"removed", rows.removed},
               {"changed", rows.changed},
               {"unchanged", diff.unchanged()},
               {"rows", Sides(diff.before.rows, diff.after.rows)},
               {"duplicate_keys", Sides(rows.duplicate_keys_before, rows.duplicate_keys_after)},
               {"columns", Sides(Write(diff.before.columns), Write(diff.after.columns))},
               {"schema", Json::array()},
               {"changed_columns", Json::array()},
               {"samples", Samples(diff)}};
  for (const ColumnChange& change : diff.schema) json["schema"].push_back(Write(change));
  for (size_t i = 0; i < diff.shared.size(); ++i) {
    const std::string& name = diff.after.columns[diff.shared[i].after].name;
    if (diff.shared[i].is_key) json["key"].push_back(name);
    if (rows.changed_by_column[i] > 0)
      json["changed_columns"].push_back({{"column", name}, {"rows", rows.changed_by_column[i]}});
  }
  return json;
}

Json ToJson(const FlowDiff& diff) {
  Json json = {{"nodes", Json::array()}, {"uncompared", Json::array()}, {"stale", diff.stale}};
  for (const DataDiff& changed : diff.changed) json["nodes"].push_back(ToJson(changed));
  json["added_outputs"] = json["removed_outputs"] = Json::array();
  for (const LoneOutput& lone : diff.lone)
    json[lone.is_new ? "added_outputs" : "removed_outputs"].push_back(
        {{"node", lone.node}, {"output", lone.output}, {"rows", lone.rows}});
  for (const Uncompared& other : diff.uncompared) {
    json["uncompared"].push_back(
        {{"node", other.node}, {"output", other.output}, {"reason", other.reason}});
  }
  return json;
}

}  // namespace weir::commands
