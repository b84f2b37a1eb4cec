#pragma once

#include <string>
#include <vector>

#include "worker/drivers/source_column.h"

namespace weir::worker {

// The statements with which a database runs a flow's nodes. Tables and columns come quoted, and
// every query gives text that is never NULL.
class ClusterSql {
 public:
  virtual ~ClusterSql() = default;

  virtual std::string CreateSchema(const std::string& name) const = 0;
  virtual std::string CreateTable(const std::string& table, const std::string& query) const = 0;
  // Whether such a table may get less precise types than its query has.
  virtual bool MayRoundColumns() const { return false; }
  virtual std::string DropTable(const std::string& table) const {
    return "DROP TABLE IF EXISTS " + table;
  }
  virtual std::string ReplaceView(const std::string& view, const std::string& table,
                                  const std::string& comment) const = 0;

  // `value`, or `if_null`.
  virtual std::string Text(const std::string& value, const std::string& if_null) const = 0;
  // One row: how many rows the table has, and a sum of their hashes.
  virtual std::string Checksum(const std::string& table,
                               const std::vector<SourceColumn>& columns) const = 0;
  // The name and the comment of each table and view of a schema.
  virtual std::string Comments(const std::string& schema) const = 0;
  // The definition of each view that has `text` in it.
  virtual std::string ViewsWith(const std::string& text) const = 0;
};

}  // namespace weir::worker
