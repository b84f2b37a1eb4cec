#include "worker/drivers/mysql/mysql_merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.h"

namespace weir::worker {
namespace {

// InnoDB's limits on an index. The bytes leave room for the lengths of its parts.
constexpr size_t kMostIndexParts = 16;
constexpr size_t kMostIndexBytes = 2800;

// MariaDB joins by an index or else by a nested loop, and so does MySQL in an UPDATE. The target
// may have no index, so the stage gets one, and no step has to look a key up in the target.
class MySqlMerge : public StagedMerge {
 public:
  MySqlMerge(sql::Dialect dialect, const TableWrite& write, MergeSession session)
      : StagedMerge(dialect, write, sql::QuoteTable(dialect, write.schema, NewStageName()),
                    std::move(session)),
        found_(sql::QuoteTable(dialect, write.schema, NewStageName())),
        row_(NewStageName()) {}

 private:
  void CreateStage() override {
    std::vector<std::string> parts;
    for (const KeyColumn& key : write().key) {
      const std::optional<std::string> prefix = IndexPrefix(key.index);
      if (prefix && parts.size() < kMostIndexParts) parts.push_back(Name(key.index) + *prefix);
    }
    Run(fmt::format(
        "CREATE TEMPORARY TABLE {} ({} bigint AUTO_INCREMENT PRIMARY KEY{}{}) ENGINE = InnoDB "
        "ROW_FORMAT = DYNAMIC SELECT {} FROM {} LIMIT 0",
        stage(), row_, WithoutComputedDefaults(),
        parts.empty() ? "" : ", INDEX (" + Join(parts, ", ") + ")", Names(), table()));
    Run(fmt::format("CREATE TEMPORARY TABLE {} (number bigint PRIMARY KEY) ENGINE = InnoDB",
                    found_));
    has_index_ = HasIndexOnKey();
  }

  // ", name type" for each column whose default is an expression. MySQL would copy that to the
  // stage, which may lack a column that it names.
  std::string WithoutComputedDefaults() const {
    return FetchValue(
               fmt::format(
                   "SELECT GROUP_CONCAT(', `', REPLACE(column_name, '`', '``'), '` ', column_type, "
                   "IFNULL(CONCAT(' COLLATE ', collation_name), ''), ' NULL' SEPARATOR '') FROM "
                   "information_schema.columns WHERE table_schema = {} AND table_name = {} AND "
                   "column_name IN ({}) AND extra LIKE '%DEFAULT_GENERATED%'",
                   Schema(), QuoteText(write().table), NamesAsTexts()))
        .value_or("");
  }

  // Whether a key leads straight to its rows in the target.
  bool HasIndexOnKey() const {
    return FetchValue(
               fmt::format(
                   "SELECT index_name FROM information_schema.statistics WHERE table_schema = {0} "
                   "AND table_name = {1} AND index_type = 'BTREE' "
                   "GROUP BY index_name HAVING SUM(column_name IN ({2}) AND sub_part IS NULL AND "
                   "seq_in_index <= {3}) = IF(index_name = 'PRIMARY', LEAST(COUNT(*), {3}), {3})",
                   Schema(), QuoteText(write().table), KeyAsTexts(), write().key.size()))
        .has_value();
  }

  // As in "(100)", or empty for all of the column. Nothing for a type that no index takes.
  std::optional<std::string> IndexPrefix(size_t column) const {
    return FetchValue(fmt::format(
        "SELECT IF(data_type REGEXP 'text|blob' OR data_type REGEXP 'char|binary' AND "
        "character_octet_length > {0}, CONCAT('(', LEAST(character_octet_length, {0}) DIV 4, ')'), "
        "'') FROM information_schema.columns WHERE table_schema = {1} AND table_name = {2} AND "
        "column_name = {3} AND data_type NOT REGEXP 'json|geom|point|line|polygon|vector'",
        kMostIndexBytes / std::min(write().key.size(), kMostIndexParts), Schema(),
        QuoteText(write().table), QuoteText(write().columns[column].name)));
  }

  std::string Schema() const {
    return write().schema.empty() ? "DATABASE()" : QuoteText(write().schema);
  }

  void AnalyzeStage() override { FetchValue("ANALYZE LOCAL TABLE " + stage()); }

  // Two merges of one new key would both lock its gap, and then wait for each other to insert.
  void LockTarget() override {
    try {
      FetchValue(fmt::format("SELECT GET_LOCK(LEFT(CONCAT('weir ', {}, '.', {}), 48), 3600)",
                             Schema(), QuoteText(write().table)));
    } catch (const JobError&) {
      // A Galera cluster has no such locks. One of two merges then fails, and changes nothing.
    }
  }

  // It locks what it reads, before any other step takes the transaction's snapshot.
  void FindMatches() override {
    Run(fmt::format("INSERT IGNORE INTO {} SELECT weir_new.{} FROM {} FOR UPDATE", found_, row_,
                    MatchedRows()));
  }

  // The statistics of a table that was just filled can make an index on a part of the key look
  // unique. So unless the whole key has one, the target is read once.
  std::string MatchedRows() const override {
    if (has_index_) return StagedMerge::MatchedRows();
    return fmt::format("{} STRAIGHT_JOIN {} AS weir_new ON {}", OldRows(), stage(), HasSameKey());
  }

  std::string SameKey(const KeyColumn& key) const override {
    return Old(key.index) + (key.has_null ? " <=> " : " = ") + New(key.index);
  }

  std::string Differs(size_t column) const override {
    return fmt::format("NOT ({0} <=> {1} AND CAST({0} AS BINARY) <=> CAST({1} AS BINARY))",
                       Old(column), New(column));
  }

  std::string Shown(size_t column) const override {
    if (write().columns[column].source_type.starts_with("bit")) return New(column) + " + 0";
    return HoldsBytes(column) ? "HEX(" + New(column) + ")" : New(column);
  }

  std::string NewRows() const override {
    return fmt::format("{} AS weir_new WHERE weir_new.{} NOT IN (SELECT number FROM {})", stage(),
                       row_, found_);
  }

  std::string Update() const override {
    return fmt::format("UPDATE {} SET {} WHERE {}", MatchedRows(), Assignments("weir_old."),
                       HasOtherValues());
  }

  std::string found_;  // A table of the staged rows whose key the target has.
  std::string row_;    // The column that numbers the staged rows.
  bool has_index_ = false;
};

}  // namespace

std::unique_ptr<StagedMerge> StartMySqlMerge(sql::Dialect dialect, const TableWrite& write,
                                             MergeSession session) {
  return std::make_unique<MySqlMerge>(dialect, write, std::move(session));
}

}  // namespace weir::worker
