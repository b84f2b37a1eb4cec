#include "team/datasources/datasource_records.h"

#include <nlohmann/json.hpp>

#include "base/enum_names.h"
#include "team/records/item_records.h"

namespace weir::team {
namespace {

constexpr std::array<std::string_view, 6> kOriginKindNames = {"upload", "table",   "query",
                                                              "flow",   "extract", "script"};

}  // namespace

std::string_view NameOf(Origin::Kind kind) {
  return NameIn(kOriginKindNames, kind);
}

std::optional<Origin::Kind> FindOriginKind(std::string_view name) {
  return FindNamed<Origin::Kind>(kOriginKindNames, name);
}

ItemKind Origin::KindOfItem() const {
  if (IsDatabase()) return ItemKind::kConnection;
  if (kind == Kind::kScript) return ItemKind::kScript;
  return kind == Kind::kFlow ? ItemKind::kFlow : ItemKind::kExtract;
}

std::vector<std::pair<std::string, std::string>> DatasourceRecord::Columns() const {
  std::vector<std::pair<std::string, std::string>> columns;
  for (const nlohmann::json& column : nlohmann::json::parse(schema.empty() ? "[]" : schema))
    columns.emplace_back(column.at("name"), column.at("type"));
  return columns;
}

std::map<std::string, std::string> DatasourceRecord::Descriptions() const {
  std::map<std::string, std::string> descriptions;
  for (const nlohmann::json& column : nlohmann::json::parse(schema.empty() ? "[]" : schema)) {
    if (column.contains("description")) descriptions[column.at("name")] = column["description"];
  }
  return descriptions;
}

std::string WithDescriptions(const std::string& schema,
                             const std::map<std::string, std::string>& descriptions) {
  if (descriptions.empty()) return schema;
  nlohmann::json columns = nlohmann::json::parse(schema);
  for (nlohmann::json& column : columns) {
    if (const auto found = descriptions.find(column.at("name")); found != descriptions.end())
      column["description"] = found->second;
  }
  return columns.dump();
}

std::optional<DatasourceRecord> FindDatasource(SqliteDatabase& records, const std::string& item) {
  return records.Query("SELECT * FROM datasources WHERE item = ?", item)
      .First([](const Cursor& row) {
        return DatasourceRecord{
            row.Text(1), row.Text(2), row.Integer(3), row.Integer(4),
            Origin{FindOriginKind(row.Text(5)).value(), row.Text(6), row.Text(7), row.Text(8)}};
      });
}

void PutDatasource(SqliteDatabase& records, const std::string& item,
                   const DatasourceRecord& record) {
  const Origin& origin = record.origin;
  records.Run("REPLACE INTO datasources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", item, record.file,
              record.schema, record.rows, record.written, NameOf(origin.kind), origin.item,
              origin.scope, origin.subject);
  // It outlives a script that wrote it.
  SetUses(records, item, {origin.kind == Origin::Kind::kScript ? "" : origin.item});
}

std::vector<std::pair<Item, DatasourceRecord>> DatasourcesFrom(SqliteDatabase& records,
                                                               const std::string& item) {
  std::vector<std::pair<Item, DatasourceRecord>> datasources;
  for (Item& user : UsersOf(records, item)) {
    if (std::optional<DatasourceRecord> record = FindDatasource(records, user.id))
      datasources.emplace_back(std::move(user), std::move(*record));
  }
  return datasources;
}

bool HasFormat1Description(const Item& datasource) {
  return datasource.description.starts_with("Written by the SQL script '") &&
         datasource.description.ends_with("'.");
}

}  // namespace weir::team
