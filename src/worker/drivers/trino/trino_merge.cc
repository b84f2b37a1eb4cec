#include "worker/drivers/trino/trino_merge.h"

#include <fmt/core.h>

#include <optional>

#include "base/text.h"
#include "worker/drivers/trino/trino_types.h"

namespace weir::worker {
namespace {

class TrinoMerge : public StagedMerge {
 public:
  TrinoMerge(const TableWrite& write, std::string stage, MergeSession session)
      : StagedMerge(sql::Dialect::kTrino, write, std::move(stage), std::move(session)) {}

 private:
  void CreateStage() override {
    Run(fmt::format("CREATE TABLE {} AS SELECT {} FROM {} WITH NO DATA", stage(), Names(),
                    table()));
  }

  // Few connectors have transactions, so both steps are one statement.
  void Change(const MergeCounts& counts) override {
    if (counts.added > 0) RequireValues();
    std::string steps;
    if (counts.updated > 0)
      steps +=
          fmt::format(" WHEN MATCHED AND {} THEN UPDATE SET {}", HasOtherValues(), Assignments());
    if (counts.added > 0)
      steps += fmt::format(" WHEN NOT MATCHED THEN INSERT ({}) VALUES ({})", Names(),
                           Names("weir_new."));
    if (steps.empty()) return;
    Run(fmt::format("MERGE INTO {} USING {} AS weir_new ON {}{}", OldRows(), stage(), HasSameKey(),
                    steps));
  }

  // The MERGE of Trino 434 would write NULL to a NOT NULL column that it does not name.
  void RequireValues() const {
    const std::optional<std::string> missing = FetchValue(fmt::format(
        "SELECT column_name FROM information_schema.columns WHERE table_schema = {} AND table_name "
        "= {} AND is_nullable = 'NO' AND column_default IS NULL AND column_name NOT IN ({})",
        write().schema.empty() ? "current_schema" : QuoteText(Lower(write().schema)),
        QuoteText(Lower(write().table)), NamesAsTexts()));
    if (!missing) return;
    throw JobError(
        fmt::format("column '{}' is NOT NULL, and the rows to add have no value for it", *missing));
  }

  // Only = is hashed. So any value stands in for NULL, and a second test tells the two apart.
  std::string SameKey(const KeyColumn& key) const override {
    const SourceColumn& column = write().columns[key.index];
    if (!key.sample) return Old(key.index) + " IS NULL";
    // As text, NaN equals NaN. Adding 0 turns -0 into 0.
    if (IsOneOf(column.source_type, "real double")) {
      return fmt::format(
          "coalesce(CAST({} + 0 AS varchar), '') = coalesce(CAST({} + 0 AS varchar), '')",
          Old(key.index), New(key.index));
    }
    if (!key.has_null) return Old(key.index) + " = " + New(key.index);
    return fmt::format("coalesce({0}, {2}) = coalesce({1}, {2}) AND ({0} IS NULL) = ({1} IS NULL)",
                       Old(key.index), New(key.index), TrinoConstant(column, *key.sample));
  }

  std::string Differs(size_t column) const override {
    return Old(column) + " IS DISTINCT FROM " + New(column);
  }

  std::string Shown(size_t column) const override {
    const std::string& type = write().columns[column].source_type;
    if (type == "varbinary") return "to_hex(" + New(column) + ")";
    const bool is_nested = type == "json" || type.starts_with("array");
    return fmt::format(
        fmt::runtime(is_nested ? "json_format(CAST({} AS json))" : "CAST({} AS varchar)"),
        New(column));
  }

  std::string NewRows() const override {
    return fmt::format(
        "{} AS weir_new LEFT JOIN (SELECT {}, true AS weir_found FROM {}) AS weir_old ON {} "
        "WHERE weir_old.weir_found IS NULL",
        stage(), Names(), table(), HasSameKey());
  }
};

}  // namespace

std::unique_ptr<StagedMerge> StartTrinoMerge(const TableWrite& write, std::string stage,
                                             MergeSession session) {
  return std::make_unique<TrinoMerge>(write, std::move(stage), std::move(session));
}

}  // namespace weir::worker
