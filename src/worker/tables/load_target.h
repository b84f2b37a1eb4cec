#pragma once

#include <string>
#include <vector>

#include "protocol/table_jobs.h"
#include "worker/duck/connection.h"

namespace weir::worker {

// The table that a load fills. An extract's has its earlier rows in it. A flow's earlier rows stay
// in their parts, so its table gets only the new ones, and further tables say which of those go.
class LoadTarget {
 public:
  LoadTarget(Connection& connection, const protocol::LoadJob& job);

  // In SQL: the table that takes new rows, and all the rows that there are now.
  const std::string& table() const { return table_; }
  std::string Rows() const;
  // Of a flow, in the columns of the last load.
  std::string EarlierParts() const;

  // The rows start as the last load left them. Until then, and after StartAfresh, the table is all.
  void GoOn();
  void StartAfresh();
  // Removes the rows that agree with one of `rows` in these columns, whose names are quoted.
  void Remove(const std::string& rows, const std::vector<std::string>& names);

  // For a flow: what the table leaves to be said.
  void Describe(protocol::Transferred& result) const;

 private:
  struct Removed {
    std::string table;
    std::vector<std::string> names;
  };

  std::string InFile(const std::string& table) const;

  Connection& connection_;
  const protocol::LoadJob& job_;
  std::string file_;
  std::string table_;
  bool has_parts_below_ = false;
  std::vector<Removed> removed_;
};

}  // namespace weir::worker
