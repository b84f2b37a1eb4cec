#include "worker/drivers/postgres/postgres_merge.h"

#include <fmt/core.h>

#include "base/text.h"

namespace weir::worker {
namespace {

class PostgresMerge : public StagedMerge {
 public:
  PostgresMerge(const TableWrite& write, MergeSession session)
      : StagedMerge(sql::Dialect::kPostgres, write, "pg_temp." + NewStageName(),
                    std::move(session)) {}

 private:
  void CreateStage() override {
    Run(fmt::format("CREATE TEMP TABLE {} ON COMMIT DROP AS SELECT {} FROM {} WITH NO DATA",
                    stage(), Names(), table()));
  }

  void AnalyzeStage() override {
    std::vector<std::string> names;
    for (const KeyColumn& key : write().key) names.push_back(Name(key.index));
    Run(fmt::format("ANALYZE {} ({})", stage(), Join(names, ", ")));
    // The planner can only guess how many rows an array matches.
    if (KeyHasNull()) Run("SET LOCAL enable_nestloop = off; SET LOCAL jit = off");
  }

  // This mode lets readers go on. A foreign table cannot be locked.
  void LockTarget() override {
    if (FetchValue(fmt::format("SELECT relkind FROM pg_class WHERE oid = {}::regclass",
                               QuoteText(table()))) != "f") {
      Run(fmt::format("LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE", table()));
    }
  }

  // IS NOT DISTINCT FROM cannot be hashed. Arrays can, and in them NULL equals NULL. But an array
  // of a NULL array is empty, as is one of an empty array.
  std::string SameKey(const KeyColumn& key) const override {
    return fmt::format(
        fmt::runtime(key.has_null ? "ARRAY[{0}] = ARRAY[{1}] AND ({0} IS NULL) = ({1} IS NULL)"
                                  : "{0} = {1}"),
        Old(key.index), New(key.index));
  }

  // As text, since json and some other types have no equality.
  std::string Differs(size_t column) const override {
    return fmt::format(R"({}::text COLLATE "C" IS DISTINCT FROM {}::text COLLATE "C")", Old(column),
                       New(column));
  }

  std::string Shown(size_t column) const override { return New(column) + "::text"; }

  // An identity column takes the rows' values, as it does from an append's COPY.
  std::string Insert() const override {
    return fmt::format("INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE SELECT {} FROM {}", table(),
                       Names(), Names("weir_new."), NewRows());
  }
};

}  // namespace

std::unique_ptr<StagedMerge> StartPostgresMerge(const TableWrite& write, MergeSession session) {
  return std::make_unique<PostgresMerge>(write, std::move(session));
}

}  // namespace weir::worker
