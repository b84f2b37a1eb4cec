#include "worker/tables/load_target.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/formats/exact_parquet.h"
#include "worker/formats/published_file.h"
#include "worker/tables/increments.h"

namespace weir::worker {

LoadTarget::LoadTarget(Connection& connection, const protocol::LoadJob& job)
    : connection_(connection),
      job_(job),
      file_(OpenForPublishing(connection, job.path, job.storage_version)),
      table_(InFile(job.table)) {}

std::string LoadTarget::InFile(const std::string& table) const {
  return file_ + ".main." + lang::QuoteName(table);
}

std::string LoadTarget::EarlierParts() const {
  std::vector<std::string> names;
  for (const protocol::LoadedColumn& column : job_.before.value().columns)
    names.push_back(lang::QuoteName(column.name));
  return fmt::format("(SELECT {} FROM ({}))", Join(names, ", "), ReadParquet(job_.before_parts));
}

std::string LoadTarget::Rows() const {
  if (!has_parts_below_) return table_;
  std::string rows = EarlierParts();
  for (const Removed& removed : removed_) {
    rows = fmt::format("(SELECT a.* FROM {} a ANTI JOIN {} b ON {})", rows, InFile(removed.table),
                       Agree(removed.names));
  }
  return fmt::format("(FROM {} UNION ALL FROM {})", rows, table_);
}

void LoadTarget::GoOn() {
  has_parts_below_ = job_.before_parts.IsParquet();
  if (has_parts_below_)
    connection_.Define(
        fmt::format("CREATE OR REPLACE TABLE {} AS FROM {} LIMIT 0", table_, EarlierParts()));
}

void LoadTarget::StartAfresh() {
  has_parts_below_ = false;
  removed_.clear();
}

void LoadTarget::Remove(const std::string& rows, const std::vector<std::string>& names) {
  const std::string distinct = fmt::format("SELECT DISTINCT {} FROM {}", Join(names, ", "), rows);
  if (has_parts_below_) {
    auto same = std::ranges::find(removed_, names, &Removed::names);
    if (same == removed_.end()) {
      same =
          removed_.insert(same, {fmt::format("{} removed {}", job_.table, removed_.size()), names});
      connection_.Define(
          fmt::format("CREATE OR REPLACE TABLE {} AS {} LIMIT 0", InFile(same->table), distinct));
    }
    connection_.Execute(fmt::format("INSERT INTO {} {}", InFile(same->table), distinct));
  }
  connection_.Execute(
      fmt::format("DELETE FROM {} a USING ({}) b WHERE {}", table_, distinct, Agree(names)));
}

void LoadTarget::Describe(protocol::Transferred& result) const {
  result.adds_to_parts = has_parts_below_;
  for (const Removed& removed : removed_) result.removal_tables.push_back(removed.table);
}

}  // namespace weir::worker
