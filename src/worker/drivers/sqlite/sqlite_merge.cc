#include "worker/drivers/sqlite/sqlite_merge.h"

#include <fmt/core.h>

#include "base/text.h"

namespace weir::worker {
namespace {

class SqliteMerge : public StagedMerge {
 public:
  SqliteMerge(const TableWrite& write, std::vector<std::string> collations, MergeSession session)
      : StagedMerge(sql::Dialect::kSqlite, write, "weir_stage.weir_rows", std::move(session)),
        collations_(std::move(collations)) {}

 private:
  void CreateStage() override {
    Run(fmt::format("CREATE TABLE {} AS SELECT {} FROM {} LIMIT 0", stage(), Names(), table()));
    std::vector<std::string> parts;
    for (const KeyColumn& key : write().key) parts.push_back(Name(key.index) + Collate(key.index));
    Run(fmt::format("CREATE INDEX weir_stage.weir_key ON weir_rows ({})", Join(parts, ", ")));
    has_index_ = HasIndexOnKey();
  }

  // Whether a key leads straight to its rows in the target.
  bool HasIndexOnKey() const {
    return FetchValue(
               fmt::format("SELECT 1 FROM pragma_table_info({0}) WHERE pk > 0 GROUP BY NULL HAVING "
                           "min(name IN ({1})) UNION ALL SELECT 1 FROM pragma_index_list({0}) l, "
                           "pragma_index_info(l.name) c WHERE NOT l.partial AND c.seqno < {2} "
                           "GROUP BY l.name "
                           "HAVING total(c.name IN ({1})) = {2}",
                           QuoteText(write().table), KeyAsTexts(), write().key.size()))
        .has_value();
  }

  std::string Collate(size_t column) const {
    return " COLLATE " + sql::QuoteName(sql::Dialect::kSqlite, collations_[column]);
  }

  // SQLite expects few rows from any index, even one on the first part of a key. A plus sign keeps
  // it from using that, so it reads the target once and looks each row up in the stage.
  std::string SameKey(const KeyColumn& key) const override {
    return fmt::format("{} IS {}{}", Grouped(key.index), has_index_ ? "" : "+", Old(key.index));
  }

  std::string Differs(size_t column) const override {
    return fmt::format("{0} COLLATE BINARY IS NOT {1} OR typeof({0}) <> typeof({1})", Old(column),
                       New(column));
  }

  std::string Grouped(size_t column) const override { return New(column) + Collate(column); }

  std::string Shown(size_t column) const override {
    return fmt::format("iif(typeof({0}) = 'blob', hex({0}), {0})", New(column));
  }

  std::string NewRows() const override {
    return fmt::format(
        "{} AS weir_new WHERE weir_new._rowid_ NOT IN (SELECT weir_new._rowid_ FROM {})", stage(),
        MatchedRows());
  }

  // A table can say that a conflict replaces or ignores a row, which OR ABORT overrides.
  static std::string OrAbort(std::string statement) {
    return statement.insert(statement.find(' '), " OR ABORT");
  }
  std::string Update() const override { return OrAbort(StagedMerge::Update()); }
  std::string Insert() const override { return OrAbort(StagedMerge::Insert()); }

  std::vector<std::string> collations_;
  bool has_index_ = false;
};

}  // namespace

std::unique_ptr<StagedMerge> StartSqliteMerge(const TableWrite& write,
                                              std::vector<std::string> collations,
                                              MergeSession session) {
  return std::make_unique<SqliteMerge>(write, std::move(collations), std::move(session));
}

}  // namespace weir::worker
