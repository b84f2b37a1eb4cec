#include "worker/drivers/clickhouse/clickhouse_cluster.h"

#include <fmt/core.h>

#include "sql/dialect.h"

namespace weir::worker {
namespace {

class ClickHouseStatements : public ClusterSql {
 public:
  std::string CreateSchema(const std::string& name) const override {
    return "CREATE DATABASE IF NOT EXISTS " + sql::QuoteName(sql::Dialect::kClickHouse, name);
  }

  std::string CreateTable(const std::string& table, const std::string& query) const override {
    return fmt::format("CREATE TABLE {} ENGINE = MergeTree ORDER BY tuple() AS {}", table, query);
  }

  std::string ReplaceView(const std::string& view, const std::string& table,
                          const std::string& comment) const override {
    return fmt::format("CREATE OR REPLACE VIEW {} AS (SELECT * FROM {}) COMMENT {}", view, table,
                       sql::QuoteText(sql::Dialect::kClickHouse, comment));
  }

  std::string Text(const std::string& value, const std::string& if_null) const override {
    return fmt::format("CAST(ifNull(toString({}), {}), 'String')", value,
                       sql::QuoteText(sql::Dialect::kClickHouse, if_null));
  }

  std::string Checksum(const std::string& table,
                       const std::vector<SourceColumn>& /*columns*/) const override {
    return "SELECT toString(count()), "
           "toString(sum(reinterpretAsUInt128(sipHash128(toString(tuple(*)))))) FROM " +
           table;
  }

  std::string Comments(const std::string& schema) const override {
    return "SELECT name, comment FROM system.tables WHERE database = " +
           sql::QuoteText(sql::Dialect::kClickHouse, schema);
  }

  std::string ViewsWith(const std::string& text) const override {
    return fmt::format("SELECT as_select FROM system.tables WHERE position(as_select, {}) > 0",
                       sql::QuoteText(sql::Dialect::kClickHouse, text));
  }
};

}  // namespace

const ClusterSql& ClickHouseClusterSql() {
  static const ClickHouseStatements statements;
  return statements;
}

}  // namespace weir::worker
