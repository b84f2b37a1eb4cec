#include "worker/drivers/sqlserver/sqlserver_merge.h"

#include <fmt/core.h>

namespace weir::worker {
namespace {

class SqlServerMerge : public StagedMerge {
 public:
  SqlServerMerge(const TableWrite& write, MergeSession session)
      : StagedMerge(sql::Dialect::kSqlServer, write, "[#" + NewStageName() + "]",
                    std::move(session)) {}

 private:
  // A UNION keeps the stage from inheriting IDENTITY.
  void CreateStage() override {
    Run(fmt::format(
        "SELECT {0} INTO {1} FROM {2} WHERE 1 = 0 UNION ALL SELECT {0} FROM {2} WHERE 1 = 0",
        Names(), stage(), table()));
  }

  // These locks last until the commit, and cover the keys that are not there yet.
  std::string OldRows() const override {
    return StagedMerge::OldRows() + " WITH (UPDLOCK, HOLDLOCK)";
  }

  std::string SameKey(const KeyColumn& key) const override {
    return fmt::format(
        fmt::runtime(key.has_null ? "{0} = {1} OR ({0} IS NULL AND {1} IS NULL)" : "{0} = {1}"),
        Old(key.index), New(key.index));
  }

  // EXCEPT takes NULL to equal NULL. It ignores spaces and zero bytes at the end, but not a length.
  std::string Differs(size_t column) const override {
    const auto exactly = [&](const std::string& value) {
      const bool is_text = write().columns[column].type == "VARCHAR";
      if (!is_text && !HoldsBytes(column)) return value;
      const std::string whole = is_text ? "CAST(" + value + " AS nvarchar(max))" : value;
      return fmt::format("CAST({0} AS varbinary(max)), DATALENGTH({0})", whole);
    };
    return fmt::format("EXISTS (SELECT {} EXCEPT SELECT {})", exactly(Old(column)),
                       exactly(New(column)));
  }

  std::string Shown(size_t column) const override {
    return fmt::format(fmt::runtime(HoldsBytes(column) ? "CONVERT(varchar(400), {}, 2)"
                                                       : "CAST({} AS nvarchar(400))"),
                       New(column));
  }

  std::string OnlyOneRow() const override {
    return " ORDER BY 1 OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY";
  }

  std::string Update() const override {
    return fmt::format("UPDATE weir_old SET {} FROM {} WHERE {}", Assignments(), MatchedRows(),
                       HasOtherValues());
  }
};

}  // namespace

std::unique_ptr<StagedMerge> StartSqlServerMerge(const TableWrite& write, MergeSession session) {
  return std::make_unique<SqlServerMerge>(write, std::move(session));
}

}  // namespace weir::worker
