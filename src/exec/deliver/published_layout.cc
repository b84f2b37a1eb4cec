#include "exec/deliver/published_layout.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "protocol/schema.h"

namespace weir::exec {
namespace {

struct TableChange {
  protocol::TableToPublish table;
  std::vector<store::Part> kept;
  std::vector<store::Part> added;
};

uint64_t RowsIn(const std::vector<store::Part>& parts) {
  uint64_t rows = 0;
  for (const store::Part& part : parts) rows += static_cast<uint64_t>(part.rows);
  return rows;
}

void AddRange(uint64_t first, uint64_t count, std::vector<protocol::RowRange>& ranges) {
  if (!ranges.empty() && ranges.back().first + ranges.back().count == first) {
    ranges.back().count += count;
  } else if (count > 0) {
    ranges.push_back({first, count});
  }
}

bool HidesRowIds(const std::string& schema) {
  return std::ranges::any_of(protocol::StoredColumns(schema),
                             [](const Column& column) { return SameWord(column.name, "rowid"); });
}

TableChange ChangeOf(const WantedTable& wanted, const TableLayout* before) {
  const store::Output& output = *wanted.output;
  TableChange anew{{.name = wanted.name, .rows = static_cast<uint64_t>(output.rows)}};
  if (output.parts() != nullptr) anew.added = *output.parts();
  if (before == nullptr) return anew;
  TableChange change{anew.table};
  change.table.is_kept = true;
  if (before->version == output.version) return {change.table, before->parts};

  change.added = anew.added;
  uint64_t position = 0;
  for (const store::Part& part : before->parts) {
    const auto same = std::ranges::find(change.added, part);
    if (same != change.added.end() && (!wanted.keeps_order || same == change.added.begin())) {
      change.kept.push_back(part);
      change.added.erase(same);
    } else {
      AddRange(position, static_cast<uint64_t>(part.rows), change.table.removed);
    }
    position += static_cast<uint64_t>(part.rows);
  }
  // Each range takes a pass over the table to find.
  constexpr size_t kMostRanges = 20;
  const bool is_worth_it =
      4 * RowsIn(change.kept) > position && change.table.removed.size() <= kMostRanges;
  return is_worth_it && (change.table.removed.empty() || !HidesRowIds(output.schema)) ? change
                                                                                      : anew;
}

std::vector<TableChange> ChangesOf(const std::vector<WantedTable>& tables,
                                   const std::vector<TableLayout>& earlier) {
  std::vector<TableChange> changes;
  for (const WantedTable& table : tables) {
    const auto before = std::ranges::find(earlier, table.name, &TableLayout::name);
    changes.push_back(ChangeOf(table, before == earlier.end() ? nullptr : &*before));
  }
  return changes;
}

// What is dropped from a DuckDB file stays in its free blocks for a while. A table or a column that
// its owner has taken out must not, so then the file is written anew.
bool IsWorthCopying(const std::vector<WantedTable>& tables,
                    const std::vector<TableLayout>& earlier) {
  for (const TableLayout& before : earlier) {
    const auto now = std::ranges::find(tables, before.name, &WantedTable::name);
    if (now == tables.end() || now->output->schema != before.schema) return false;
  }
  uint64_t kept = 0;
  uint64_t all = 0;
  for (const TableChange& change : ChangesOf(tables, earlier)) {
    kept += change.table.is_kept ? change.table.rows - RowsIn(change.added) : 0;
    all += change.table.rows;
  }
  return kept >= LeastRowsForParts() && 10 * kept >= all;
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
                      {"parts", std::move(parts)}});
  }
  return stored.dump();
}

std::vector<TableLayout> DecodeLayout(const std::string& text) {
  std::vector<TableLayout> tables;
  for (const nlohmann::json& stored : nlohmann::json::parse(text)) {
    TableLayout& table = tables.emplace_back(
        TableLayout{stored.at("name"), stored.at("schema"), stored.at("version")});
    for (const nlohmann::json& part : stored.at("parts"))
      table.parts.push_back({part.at(0), part.at(1)});
  }
  return tables;
}

std::vector<TableLayout> PlanTables(const std::vector<WantedTable>& tables,
                                    const std::vector<TableLayout>& earlier, RunServices& services,
                                    protocol::PublishJob& job) {
  std::vector<TableChange> changes =
      ChangesOf(tables, IsWorthCopying(tables, earlier) ? earlier : std::vector<TableLayout>());
  std::vector<TableLayout> layout;
  for (size_t i = 0; i < tables.size(); ++i) {
    TableChange& change = changes[i];
    store::Output added = *tables[i].output;
    if (change.table.is_kept) added.place = store::StoredParts{change.added};
    if (!change.table.is_kept || !change.added.empty()) {
      change.table.added = job.relations.size();
      job.relations.push_back(services.RowsOf(added));
    }
    job.tables.push_back(std::move(change.table));
    change.kept.insert(change.kept.end(), change.added.begin(), change.added.end());
    layout.push_back({tables[i].name, added.schema, added.version, std::move(change.kept)});
  }
  return layout;
}

}  // namespace weir::exec
