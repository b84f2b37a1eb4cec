#pragma once

#include <string>
#include <vector>

#include "sql/dialect.h"
#include "worker/drivers/source_column.h"

// The statements that Trino and ClickHouse spell differently. Tables and columns come quoted, and
// every query gives text that is never NULL.

namespace weir {

class ClusterSql {
 public:
  explicit ClusterSql(Dialect dialect) : dialect_(dialect), is_trino_(dialect == Dialect::kTrino) {}

  std::string CreateSchema(const std::string& name) const;
  std::string CreateTable(const std::string& table, const std::string& query) const;
  std::string DropTable(const std::string& table) const;
  std::string ReplaceView(const std::string& view, const std::string& table,
                          const std::string& comment) const;

  // `value`, or `if_null`.
  std::string Text(const std::string& value, const std::string& if_null) const;
  // One row: how many rows the table has, and a sum of their hashes.
  std::string Checksum(const std::string& table, const std::vector<SourceColumn>& columns) const;
  // The name and the comment of each table and view of a schema.
  std::string Comments(const std::string& schema) const;
  // The definition of each view that has `text` in it.
  std::string ViewsWith(const std::string& text) const;

 private:
  std::string TrinoText(const SourceColumn& column) const;

  Dialect dialect_;
  bool is_trino_;
};

}  // namespace weir
