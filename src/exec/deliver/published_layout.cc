#include "exec/deliver/published_layout.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "protocol/schema.h"

namespace weir::exec {
namespace {

using Parts = std::vector<store::Part>;

struct Difference {
  std::vector<protocol::RowRange> removed;
  uint64_t kept_rows = 0;
  Parts added;
};

// Goes through the rows of a table, of which each `held` part stays or goes.
Difference Sort(const Parts& held, const std::function<bool(size_t)>& stays) {
  Difference difference;
  uint64_t end = 0;
  for (size_t i = 0; i < held.size(); ++i) {
    const uint64_t begin = std::exchange(end, end + static_cast<uint64_t>(held[i].rows));
    if (stays(i)) {
      difference.kept_rows += end - begin;
    } else if (!difference.removed.empty() && difference.removed.back().end == begin) {
      difference.removed.back().end = end;
    } else if (end > begin) {
      difference.removed.push_back({begin, end});
    }
  }
  return difference;
}

// All that follows the first difference is replaced.
Difference DifferenceInOrder(const Parts& held, const Parts& wanted) {
  const auto first_new = std::ranges::mismatch(held, wanted).in2;
  const auto same = static_cast<size_t>(first_new - wanted.begin());
  Difference difference = Sort(held, [&](size_t i) { return i < same; });
  difference.added.assign(first_new, wanted.end());
  return difference;
}

Difference DifferenceInAnyOrder(const Parts& held, const Parts& wanted) {
  std::map<std::string_view, int64_t> surplus;  // A part can be in an output twice.
  for (const store::Part& part : held) surplus[part.object] += part.rows;
  for (const store::Part& part : wanted) surplus[part.object] -= part.rows;
  Difference difference = Sort(held, [&](size_t i) { return surplus[held[i].object] == 0; });
  std::ranges::copy_if(wanted, std::back_inserter(difference.added),
                       [&](const store::Part& part) { return surplus[part.object] != 0; });
  return difference;
}

// The parts, or pieces of them, that hold these rows.
Parts PartsAt(const Parts& parts, const std::vector<protocol::RowRange>& ranges) {
  Parts found;
  for (const protocol::RowRange& range : ranges) {
    uint64_t end = 0;
    for (const store::Part& part : parts) {
      const uint64_t begin = std::exchange(end, end + static_cast<uint64_t>(part.rows));
      if (end <= range.begin || begin >= range.end) continue;
      const uint64_t rows = std::min(end, range.end) - std::max(begin, range.begin);
      found.push_back({part.object, static_cast<int64_t>(rows)});
    }
  }
  return found;
}

bool HidesRowIds(const std::string& schema) {
  return std::ranges::any_of(protocol::StoredColumns(schema),
                             [](const Column& column) { return SameWord(column.name, "rowid"); });
}

Parts PartsOf(const store::Output& output) {
  return output.parts() == nullptr ? Parts() : *output.parts();
}

// The rows of one part may be those of an ORDER BY.
bool IsOrdered(const WantedTable& table) {
  return table.keeps_order || PartsOf(*table.output).size() == 1;
}

}  // namespace

std::string EncodeLayout(const std::vector<TableLayout>& tables) {
  auto stored = nlohmann::json::array();
  for (const TableLayout& table : tables) {
    auto parts = nlohmann::json::array();
    for (const store::Part& part : table.parts) parts.push_back({part.object, part.rows});
    stored.push_back({{"name", table.name},
                      {"schema", table.schema},
                      {"version", table.version},
                      {"rows", table.rows},
                      {"parts", std::move(parts)}});
  }
  return stored.dump();
}

std::vector<TableLayout> DecodeLayout(const std::string& text) {
  std::vector<TableLayout> tables;
  for (const nlohmann::json& stored : nlohmann::json::parse(text)) {
    TableLayout& table = tables.emplace_back(TableLayout{stored.at("name"), stored.at("schema"),
                                                         stored.at("version"), stored.at("rows")});
    for (const nlohmann::json& part : stored.at("parts"))
      table.parts.push_back({part.at(0), part.at(1)});
  }
  return tables;
}

PublicationPlan::PublicationPlan(const std::vector<WantedTable>& tables,
                                 const std::vector<TableLayout>& earlier) {
  uint64_t spared = 0;
  for (const WantedTable& table : tables) {
    const auto before = std::ranges::find(earlier, table.name, &TableLayout::name);
    changes_.push_back(ChangeOf(table, before == earlier.end() ? nullptr : &*before));
    spared += changes_.back().spared_rows;
    rows_ += static_cast<uint64_t>(table.output->rows);
  }
  uint64_t copied = 0;
  for (const TableLayout& table : earlier) copied += table.rows;
  // The rows that go from a copy leave free space in it.
  if (spared >= LeastRowsForParts() && 3 * spared >= copied && 10 * spared >= rows_) return;
  for (TableChange& change : changes_) change = ChangeOf(change.wanted, nullptr);
}

PublicationPlan::TableChange PublicationPlan::ChangeOf(const WantedTable& wanted,
                                                       const TableLayout* before) {
  const store::Output& output = *wanted.output;
  const Parts parts = PartsOf(output);
  TableChange anew{.wanted = wanted, .added = parts};
  if (before == nullptr || before->schema != output.schema) return anew;
  if (parts.empty() || before->parts.empty()) {
    if (before->version != output.version) return anew;
    return {.wanted = wanted, .is_kept = true, .spared_rows = before->rows};
  }
  Difference difference = IsOrdered(wanted) ? DifferenceInOrder(before->parts, parts)
                                            : DifferenceInAnyOrder(before->parts, parts);
  // The rows around those that go are encoded again, and a row group has about this many.
  const uint64_t moved = difference.removed.size() * LeastRowsForParts();
  if (difference.kept_rows <= moved || (moved > 0 && HidesRowIds(output.schema))) return anew;
  return {.wanted = wanted,
          .is_kept = true,
          .held = before->parts,
          .removed = std::move(difference.removed),
          .added = std::move(difference.added),
          .spared_rows = difference.kept_rows - moved};
}

bool PublicationPlan::StartsFromCopy() const {
  return std::ranges::any_of(changes_, &TableChange::is_kept);
}

void PublicationPlan::Fill(protocol::PublishJob& job, RunServices& services) const {
  job.erases = rows_ >= LeastRowsForParts();  // A smaller file is no copy, and is never copied.
  for (const TableChange& change : changes_) {
    store::Output added = *change.wanted.output;
    protocol::TableToPublish& table =
        job.tables.emplace_back(protocol::TableToPublish{.name = change.wanted.name,
                                                         .is_kept = change.is_kept,
                                                         .removed = change.removed,
                                                         .rows = static_cast<uint64_t>(added.rows),
                                                         .comments = change.wanted.comments});
    if (change.is_kept && change.added.empty()) continue;
    if (change.is_kept) added.place = store::StoredParts{change.added};
    table.added = job.relations.size();
    job.relations.push_back(services.RowsOf(added));
  }
}

std::vector<TableLayout> PublicationPlan::LayoutAfter(const protocol::Published& published) const {
  std::vector<TableLayout> layout;
  if (!published.is_erased) return layout;
  for (size_t i = 0; i < changes_.size(); ++i) {
    const TableChange& change = changes_[i];
    const store::Output& output = *change.wanted.output;
    Parts parts = PartsOf(output);
    if (!IsOrdered(change.wanted)) {
      parts = change.removed.empty() ? change.held : PartsAt(change.held, published.kept_rows[i]);
      parts.insert(parts.end(), change.added.begin(), change.added.end());
    }
    layout.push_back({change.wanted.name, output.schema, output.version,
                      static_cast<uint64_t>(output.rows), std::move(parts)});
  }
  return layout;
}

}  // namespace weir::exec
