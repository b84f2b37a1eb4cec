#include "exec/deliver/published_layout.h"

#include <algorithm>
#include <nlohmann/json.hpp>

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

TableChange ChangeOf(const WantedTable& wanted, const TableLayout* before) {
  const store::Output& output = *wanted.output;
  TableChange anew{{.name = wanted.name, .rows = static_cast<uint64_t>(output.rows)}};
  if (output.parts() != nullptr) anew.added = *output.parts();
  if (before == nullptr) return anew;
  TableChange change{anew.table};
  change.table.is_kept = true;
  if (before->version == output.version) return {change.table, before->parts};

  if (before->parts.empty()) return anew;
  change.kept = before->parts;
  change.added = anew.added;
  for (const store::Part& part : before->parts) {
    const auto same = std::ranges::find(change.added, part);
    if (same == change.added.end() || (wanted.keeps_order && same != change.added.begin()))
      return anew;
    change.added.erase(same);
  }
  return change;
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

// The bytes of what is dropped from a DuckDB file stay in it, for whoever is given the file to
// find. So a file that would lose a table, a column or a row is written anew.
bool IsWorthCopying(const std::vector<WantedTable>& tables,
                    const std::vector<TableLayout>& earlier) {
  for (const TableLayout& before : earlier) {
    const auto now = std::ranges::find(tables, before.name, &WantedTable::name);
    if (now == tables.end() || now->output->schema != before.schema ||
        !ChangeOf(*now, &before).table.is_kept)
      return false;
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
