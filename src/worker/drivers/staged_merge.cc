#include "worker/drivers/staged_merge.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/hex.h"
#include "base/text.h"
#include "sql/dialect_traits.h"

namespace weir::worker {

std::string NewStageName() {
  return "weir_" + RandomHex(16);
}

StagedMerge::StagedMerge(sql::Dialect dialect, const TableWrite& write, std::string stage,
                         MergeSession session)
    : dialect_(dialect),
      write_(write),
      table_(sql::QuoteTable(dialect, write.schema, write.table)),
      stage_(std::move(stage)),
      session_(std::move(session)) {
  for (size_t i = 0; i < write.columns.size(); ++i) {
    if (std::ranges::find(write.key, i, &KeyColumn::index) == write.key.end()) values_.push_back(i);
  }
}

void StagedMerge::Stage(const std::function<void(const std::string&)>& fill) {
  CreateStage();
  fill(stage_);
  AnalyzeStage();
  RefuseRepeatedKey();
}

MergeCounts StagedMerge::Apply() {
  LockTarget();
  FindMatches();
  MergeCounts counts;
  if (!values_.empty()) counts.updated = Count(MatchedRows() + " WHERE " + HasOtherValues());
  counts.added = Count(NewRows());
  Change(counts);
  return counts;
}

// Some databases refuse an INSERT that leaves out a NOT NULL column even if it has no rows.
void StagedMerge::Change(const MergeCounts& counts) {
  if (counts.updated > 0) Run(Update());
  if (counts.added == 0) return;
  Run(Insert());
  if (!KeyHasNull()) return;
  FindMatches();
  if (Count(NewRows()) == 0) return;
  throw JobError(fmt::format("'{}' puts a value of its own in the place of a NULL in the key, so "
                             "each merge would add that row again",
                             write_.table),
                 "give every row a key, or append the rows that have none");
}

void StagedMerge::RefuseRepeatedKey() const {
  std::vector<std::string> shown;
  std::vector<std::string> grouped;
  for (const KeyColumn& key : write_.key) {
    shown.push_back(Shown(key.index));
    grouped.push_back(Grouped(key.index));
  }
  const Row repeated = session_.fetch_row(
      fmt::format("SELECT {}, {} FROM {} AS weir_new GROUP BY {} HAVING COUNT(*) > 1{}",
                  Join(shown, ", "), CountAsText(), stage_, Join(grouped, ", "), OnlyOneRow()));
  if (repeated.empty()) return;
  std::vector<std::string> parts;
  for (const KeyColumn& key : write_.key) {
    const std::optional<std::string>& value = repeated[parts.size()];
    const bool is_number = KindOf(write_.types[key.index]) == sql::ConstantKind::kNumber;
    parts.push_back(fmt::format("{} = {}", write_.columns[key.index].name,
                                !value      ? "NULL"
                                : is_number ? *value
                                            : fmt::format("'{}'", Head(*value, 80))));
  }
  throw JobError(
      fmt::format("{} to merge have the same key, {}",
                  Counted(std::stoull(repeated.back().value()), "row"), Join(parts, ", ")),
      "keep one row of each key, or add a column to the key. Keys are compared by the "
      "types and collations of the table's columns");
}

std::string StagedMerge::MatchedRows() const {
  return fmt::format("{} JOIN {} AS weir_new ON {}", OldRows(), stage_, HasSameKey());
}

std::string StagedMerge::NewRows() const {
  return fmt::format("{} AS weir_new WHERE NOT EXISTS (SELECT 1 FROM {} WHERE {})", stage_,
                     OldRows(), HasSameKey());
}

std::string StagedMerge::Update() const {
  return fmt::format("UPDATE {} SET {} FROM {} AS weir_new WHERE {} AND {}", OldRows(),
                     Assignments(), stage_, HasSameKey(), HasOtherValues());
}

std::string StagedMerge::Insert() const {
  return fmt::format("INSERT INTO {} ({}) SELECT {} FROM {}", table_, Names(), Names("weir_new."),
                     NewRows());
}

std::string StagedMerge::Name(size_t column) const {
  return sql::QuoteName(dialect_, write_.columns[column].name);
}

bool StagedMerge::HoldsBytes(size_t column) const {
  return KindOf(write_.types[column]) == sql::ConstantKind::kBytes;
}

std::string StagedMerge::Names(const std::string& prefix) const {
  std::vector<std::string> names;
  for (size_t i = 0; i < write_.columns.size(); ++i) names.push_back(prefix + Name(i));
  return Join(names, ", ");
}

std::string StagedMerge::Assignments(const std::string& prefix) const {
  std::vector<std::string> parts;
  for (const size_t i : values_) parts.push_back(fmt::format("{}{} = {}", prefix, Name(i), New(i)));
  return Join(parts, ", ");
}

std::string StagedMerge::HasSameKey() const {
  std::vector<std::string> parts;
  for (const KeyColumn& key : write_.key) parts.push_back("(" + SameKey(key) + ")");
  return Join(parts, " AND ");
}

// As a balanced tree, since databases limit the depth of an expression.
std::string StagedMerge::HasOtherValues() const {
  std::vector<std::string> parts;
  for (const size_t i : values_) parts.push_back("(" + Differs(i) + ")");
  while (parts.size() > 1) {
    std::vector<std::string> pairs;
    for (size_t i = 0; i < parts.size(); i += 2) {
      pairs.push_back(i + 1 < parts.size() ? fmt::format("({} OR {})", parts[i], parts[i + 1])
                                           : parts[i]);
    }
    parts = std::move(pairs);
  }
  return parts.at(0);
}

bool StagedMerge::KeyHasNull() const {
  return std::ranges::any_of(write_.key, &KeyColumn::has_null);
}

std::string StagedMerge::NamesAsTexts() const {
  std::vector<std::string> texts;
  for (const SourceColumn& column : write_.columns) texts.push_back(QuoteText(column.name));
  return Join(texts, ", ");
}

std::string StagedMerge::KeyAsTexts() const {
  std::vector<std::string> texts;
  for (const KeyColumn& key : write_.key)
    texts.push_back(QuoteText(write_.columns[key.index].name));
  return Join(texts, ", ");
}

std::optional<std::string> StagedMerge::FetchValue(const std::string& query) const {
  const Row row = session_.fetch_row(query);
  return row.empty() ? std::nullopt : row[0];
}

std::string StagedMerge::CountAsText() const {
  return fmt::format("CAST(COUNT(*) AS {})", sql::TraitsOf(dialect_).spelling.count_text_type);
}

uint64_t StagedMerge::Count(const std::string& rows) const {
  return std::stoull(FetchValue(fmt::format("SELECT {} FROM {}", CountAsText(), rows)).value());
}

}  // namespace weir::worker
