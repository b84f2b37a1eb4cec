#include "worker/formats/published_file.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "lang/types.h"
#include "worker/duck/attachment.h"

namespace weir::worker {
namespace {

constexpr const char* kOldestVersion = "v1.0.0";
constexpr int kFormat = 1;

// One column of a later type makes the whole file unreadable there.
bool IsUnknownToOldestVersion(const lang::Type& type) {
  if (!type.children.empty()) return type.name == "tuple";
  return !IsOneOf(type.name,
                  "boolean tinyint smallint integer bigint hugeint utinyint usmallint uinteger "
                  "ubigint uhugeint float double decimal date time time_with_time_zone timestamp "
                  "timestamp_s timestamp_ms timestamp_ns timestamp_with_time_zone interval uuid "
                  "timetz timestamptz varchar blob bit enum json null");
}

void WriteTables(Connection& connection, const std::string& schema,
                 const std::vector<protocol::LoadedTable>& tables) {
  std::vector<std::string> table_rows;
  std::vector<std::string> column_rows;
  for (const protocol::LoadedTable& table : tables) {
    table_rows.push_back(fmt::format("({}, {}, {}, {}, {})", lang::QuoteText(table.name),
                                     table.rows, lang::QuoteText(table.recipe),
                                     table.watermark ? lang::QuoteText(*table.watermark) : "NULL",
                                     table.keeps_deleted));
    size_t position = 0;
    for (const protocol::LoadedColumn& column : table.columns) {
      column_rows.push_back(fmt::format("({}, {}, {}, {}, {})", lang::QuoteText(table.name),
                                        ++position, lang::QuoteText(column.name),
                                        lang::QuoteText(column.type),
                                        lang::QuoteText(column.source_type)));
    }
  }
  connection.Execute(fmt::format(
      "CREATE TABLE {0}.loaded_tables "
      "(name TEXT, row_count BIGINT, recipe TEXT, watermark TEXT, keeps_deleted BOOLEAN);"
      "CREATE TABLE {0}.loaded_columns "
      "(table_name TEXT, position INTEGER, name TEXT, type TEXT, source_type TEXT);"
      "INSERT INTO {0}.loaded_tables VALUES {1}; INSERT INTO {0}.loaded_columns VALUES {2}",
      schema, Join(table_rows, ", "), Join(column_rows, ", ")));
}

std::vector<protocol::LoadedTable> ReadTables(Connection& connection, const std::string& schema) {
  std::vector<protocol::LoadedTable> tables;
  for (const Row& row : connection.Fetch(fmt::format(
           "SELECT t.name, row_count::TEXT, recipe, watermark, c.name, type, source_type, "
           "keeps_deleted::TEXT FROM (SELECT rowid AS place, * FROM {0}.loaded_tables "
           "UNION ALL BY NAME SELECT false AS keeps_deleted WHERE false) t "
           "JOIN {0}.loaded_columns c ON table_name = t.name ORDER BY place, position",
           schema))) {
    const auto text = [&](size_t i) { return row[i].value_or(""); };
    if (tables.empty() || tables.back().name != text(0)) {
      tables.push_back({text(0), std::stoull(text(1)), {}, text(2), row[3], text(7) == "true"});
    }
    tables.back().columns.push_back({text(4), text(5), text(6)});
  }
  return tables;
}

}  // namespace

std::string OpenForPublishing(Connection& connection, const std::string& path,
                              const std::string& storage_version) {
  return connection.SharedFile(
      path, "STORAGE_VERSION " +
                lang::QuoteText(storage_version.empty() ? kOldestVersion : storage_version));
}

void CheckPublishable(const std::string& table, const std::vector<Column>& columns,
                      const std::string& storage_version) {
  if (!storage_version.empty() && storage_version != kOldestVersion) return;
  std::vector<std::string> refused;
  for (const Column& column : columns) {
    if (lang::FindType(lang::ParseType(column.type), IsUnknownToOldestVersion) == nullptr) continue;
    refused.push_back(fmt::format("column '{}' ({})", column.name, column.type));
  }
  if (refused.empty()) return;
  throw JobError(fmt::format("DuckDB 1.0 could not open a file with {} of table '{}'",
                             Join(refused, ", "), table),
                 "cast it to an older type, or set storage_version beside the file's path");
}

void WriteManifest(Connection& connection, const std::string& path,
                   const protocol::Manifest& manifest) {
  const std::string schema = connection.SharedFile(path) + "._weir";
  connection.Execute(fmt::format(
      "CREATE SCHEMA {0}; CREATE TABLE {0}.publication AS SELECT {1} AS format, {2} AS "
      "environment, "
      "now() AS published_at, {3}::BIGINT AS generation, {4}::BIGINT AS parent, {5} AS flow",
      schema, kFormat, lang::QuoteText(manifest.environment), manifest.generation, manifest.parent,
      lang::QuoteText(manifest.flow)));
  if (!manifest.tables.empty()) WriteTables(connection, schema, manifest.tables);
}

protocol::Manifest ReadManifest(Connection& connection, const std::string& path) {
  const Attachment file(connection, path, "READ_ONLY");
  const std::string schema = file.name() + "._weir";
  if (connection.FetchValue("SELECT max(format)::TEXT FROM " + schema + ".publication") !=
      std::to_string(kFormat)) {
    throw JobError("a later Weir published it", "upgrade Weir");
  }
  const Row row = connection
                      .Fetch(fmt::format(
                          "SELECT environment, strftime(timezone('UTC', published_at), "
                          "'%Y-%m-%dT%H:%M:%SZ'), generation::TEXT, parent::TEXT, flow FROM (FROM "
                          "{}.publication UNION ALL BY NAME SELECT '' AS flow WHERE false)",
                          schema))
                      .at(0);
  protocol::Manifest manifest{row[0].value_or(""), row[1].value_or(""),
                              std::stoll(row[2].value_or("0")), std::stoll(row[3].value_or("0"))};
  manifest.flow = row[4].value_or("");
  if (manifest.generation > 0) manifest.tables = ReadTables(connection, schema);
  return manifest;
}

}  // namespace weir::worker
