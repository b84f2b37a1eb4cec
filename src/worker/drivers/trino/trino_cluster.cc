#include "worker/drivers/trino/trino_cluster.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/dialect.h"

namespace weir::worker {
namespace {

std::string TrinoTextOf(const SourceColumn& column) {
  const std::string name = sql::QuoteName(sql::Dialect::kTrino, column.name);
  const std::string& type = column.source_type;
  if (type == "varbinary") return "to_hex(" + name + ")";
  if (type.starts_with("array") || type.starts_with("map") || type.starts_with("row") ||
      type == "json")
    return "json_format(CAST(" + name + " AS json))";
  return "CAST(" + name + " AS varchar)";
}

class TrinoStatements : public ClusterSql {
 public:
  std::string CreateSchema(const std::string& name) const override {
    return "CREATE SCHEMA IF NOT EXISTS " + sql::QuoteName(sql::Dialect::kTrino, name);
  }

  std::string CreateTable(const std::string& table, const std::string& query) const override {
    return fmt::format("CREATE TABLE {} AS {}", table, query);
  }

  bool MayRoundColumns() const override { return true; }

  std::string ReplaceView(const std::string& view, const std::string& table,
                          const std::string& comment) const override {
    return fmt::format("CREATE OR REPLACE VIEW {} COMMENT {} AS SELECT * FROM {}", view,
                       sql::QuoteText(sql::Dialect::kTrino, comment), table);
  }

  std::string Text(const std::string& value, const std::string& if_null) const override {
    return fmt::format("coalesce(CAST({} AS varchar), {})", value,
                       sql::QuoteText(sql::Dialect::kTrino, if_null));
  }

  std::string Checksum(const std::string& table,
                       const std::vector<SourceColumn>& columns) const override {
    // Each row is hashed whole: the checksum of several columns misses values that change rows.
    std::vector<std::string> values;
    for (const SourceColumn& column : columns) values.push_back(TrinoTextOf(column));
    return fmt::format(
        "SELECT CAST(count(*) AS varchar), coalesce(to_hex(checksum(md5(to_utf8(json_format("
        "CAST(ARRAY[{}] AS json)))))), '') FROM {}",
        Join(values, ", "), table);
  }

  std::string Comments(const std::string& schema) const override {
    return "SELECT table_name, coalesce(comment, '') FROM system.metadata.table_comments "
           "WHERE catalog_name = current_catalog AND schema_name = " +
           sql::QuoteText(sql::Dialect::kTrino, Lower(schema));
  }

  std::string ViewsWith(const std::string& text) const override {
    return fmt::format(
        "SELECT view_definition FROM information_schema.views WHERE strpos(view_definition, {}) > "
        "0",
        sql::QuoteText(sql::Dialect::kTrino, text));
  }
};

}  // namespace

const ClusterSql& TrinoClusterSql() {
  static const TrinoStatements statements;
  return statements;
}

}  // namespace weir::worker
