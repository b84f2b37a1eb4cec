#pragma once

#include <memory>
#include <string>
#include <vector>

#include "exec/rules/rule_evaluation.h"
#include "team/datasources/authorized_query.h"

namespace weir::team {

// A stored result as the table `data`, in a worker that can read nothing else.
class ConfinedTable : public exec::RuleTable {
 public:
  // Without a `path`, the table has those columns and no rows.
  ConfinedTable(const Caller& caller, const std::string& path, const std::string& schema);

  Rows Ask(const std::string& sql) override;
  Rows AskGuarded(const std::string& sql) override;
  // Whether such a query reads no table and gives the same at any time.
  bool IsConstant(const std::string& sql);

  const std::vector<Column>& columns() const override { return columns_; }

 private:
  std::shared_ptr<const std::string> folder_;
  protocol::Relation stored_;
  exec::Worker worker_;
  exec::WorkerPool* pool_;
  std::vector<Column> columns_;
};

}  // namespace weir::team
