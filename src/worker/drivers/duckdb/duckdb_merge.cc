#include "worker/drivers/duckdb/duckdb_merge.h"

#include <fmt/core.h>

namespace weir::worker {
namespace {

class DuckDbMerge : public StagedMerge {
 public:
  DuckDbMerge(const TableWrite& write, MergeSession session)
      : StagedMerge(sql::Dialect::kDuckDb, write, NewStageName(), std::move(session)) {}

 private:
  void CreateStage() override {
    Run(fmt::format("CREATE TEMP TABLE {} AS SELECT {} FROM {} LIMIT 0", stage(), Names(),
                    table()));
  }

  std::string SameKey(const KeyColumn& key) const override {
    return Old(key.index) + " IS NOT DISTINCT FROM " + New(key.index);
  }

  std::string Differs(size_t column) const override {
    return fmt::format(
        "{0} IS DISTINCT FROM {1} OR encode({0}::VARCHAR) IS DISTINCT FROM encode({1}::VARCHAR)",
        Old(column), New(column));
  }

  std::string Shown(size_t column) const override {
    return fmt::format("any_value({})::VARCHAR", New(column));
  }

  std::string NewRows() const override {
    return fmt::format("{} AS weir_new ANTI JOIN {} ON {}", stage(), OldRows(), HasSameKey());
  }
};

}  // namespace

std::unique_ptr<StagedMerge> StartDuckDbMerge(const TableWrite& write, MergeSession session) {
  return std::make_unique<DuckDbMerge>(write, std::move(session));
}

}  // namespace weir::worker
