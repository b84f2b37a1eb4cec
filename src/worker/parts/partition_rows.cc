#include "worker/parts/partition_rows.h"

#include <fmt/format.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "base/hex.h"
#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "worker/duck/in_parallel.h"
#include "worker/formats/exact_parquet.h"

namespace weir::worker {
namespace {

std::string ListedColumns(const std::vector<Column>& columns) {
  std::vector<std::string> described;
  for (const Column& column : columns) described.push_back(column.name + " " + column.type);
  return Join(described, ", ");
}

}  // namespace

PartitionedOutput::PartitionedOutput(Connection& connection, PartCache& cache,
                                     const PartitionKeys& keys, size_t output, bool may_collate)
    : connection_(connection),
      cache_(cache),
      keys_(keys),
      name_(fmt::format("output {}", output)),
      may_collate_(may_collate) {
  std::map<std::string, size_t> by_digest;
  for (const PartitionKeys::Partition& partition : keys.partitions())
    by_digest.emplace(partition.digest, by_digest.size());
  // The newest come last, and so count.
  for (const protocol::KeptPart& part : cache.reuse().known) {
    if (!part.note.starts_with(name_ + "\n")) continue;
    const auto note = nlohmann::json::parse(part.note.substr(name_.size()));
    const std::string& schema = *schemas_.insert(note.at("schema").get<std::string>()).first;
    uint64_t first = 0;
    for (const nlohmann::json& held : note.at("partitions")) {
      const uint64_t rows = held.at(1);
      if (const auto found = by_digest.find(held.at(0)); found != by_digest.end())
        earlier_[found->second] = {&part, &schema, first, rows};
      first += rows;
    }
  }
}

PartitionedOutput::~PartitionedOutput() {
  try {
    if (!table_.empty()) connection_.Define("DROP TABLE IF EXISTS " + table_);
  } catch (const JobError&) {
    // It goes with the worker.
  }
}

// Another language knows a type only by its values: NULLs fit any, and whole numbers a DOUBLE.
bool PartitionedOutput::Fit(const std::vector<Column>& columns, const Statement& rows) {
  if (!std::ranges::equal(columns_, columns, {}, &Column::name, &Column::name)) return false;
  for (size_t i = 0; i < columns.size(); ++i) {
    std::string& type = columns_[i].type;
    const std::string name = lang::QuoteName(columns[i].name);
    const auto holds = [&](const std::string& from, const std::string& to, const std::string& in) {
      return from == to || from == "\"NULL\"" ||
             (from == "BIGINT" && to == "DOUBLE" &&
              connection_.Count(fmt::format("({0}) WHERE {1}::DOUBLE::HUGEINT <> {1}", in, name)) ==
                  0);
    };
    if (holds(columns[i].type, type, rows.text())) continue;
    if (!holds(type, columns[i].type, "FROM " + table_)) return false;
    type = columns[i].type;
    connection_.Define(fmt::format("ALTER TABLE {} ALTER {} TYPE {}", table_, name, type));
  }
  return true;
}

// Only partitions with rows decide the columns.
void PartitionedOutput::Insert(const std::vector<Column>& columns, const Statement& rows,
                               size_t partition, bool is_empty) {
  if (table_.empty() || (first_with_rows_ == SIZE_MAX && !is_empty)) {
    if (table_.empty()) table_ = fmt::format("memory.main.\"weir rows {}\"", RandomHex(8));
    connection_.Define(rows.Within("CREATE OR REPLACE TABLE " + table_ + " AS FROM ", " LIMIT 0"));
    columns_ = columns;
    if (!is_empty) first_with_rows_ = partition;
  }
  if (is_empty) return;
  if (!Fit(columns, rows)) {
    throw JobError(fmt::format("for {} it gives the columns ({}), but for {} ({})",
                               keys_.partitions()[partition].label, ListedColumns(columns),
                               keys_.partitions()[first_with_rows_].label, ListedColumns(columns_)),
                   "give every partition the same columns and types");
  }
  connection_.Execute(rows.Within("INSERT INTO " + table_ + " FROM "));
}

void PartitionedOutput::Add(const std::vector<size_t>& partitions,
                            const std::vector<Column>& columns, const Statement& rows,
                            bool are_ordered) {
  Insert(columns, rows, partitions.at(0), false);
  if (!are_ordered) unordered_.insert(partitions.begin(), partitions.end());
  for (const size_t partition : partitions) {
    earlier_.erase(partition);
    in_table_[partition] = 0;
    unkept_.push_back(partition);
  }
}

void PartitionedOutput::Add(size_t partition, const std::string& path,
                            const protocol::TaskResult& stored) {
  Insert(protocol::StoredColumns(stored.schema),
         fmt::format("SELECT *, row_number() OVER () AS {}, {}::SMALLINT AS {} FROM ({})",
                     kPlaceColumn, partition, kPartitionColumn, ReadParquet(path, stored.schema)),
         partition, stored.rows == 0);
  earlier_.erase(partition);
  in_table_[partition] = 0;
  unkept_.push_back(partition);
}

void PartitionedOutput::CopyEarlier(const std::vector<size_t>& partitions) {
  std::map<std::string, std::vector<size_t>> by_part;
  for (const size_t partition : partitions) {
    if (!in_table_.contains(partition))
      by_part[earlier_.at(partition).part->key].push_back(partition);
  }
  for (const auto& [key, held] : by_part) {
    std::vector<std::string> ranges;
    uint64_t rows = 0;
    for (const size_t partition : held) {
      const Earlier& earlier = earlier_.at(partition);
      ranges.push_back(fmt::format("({}, {}, {})", partition, earlier.first, earlier.rows));
      rows += in_table_[partition] = earlier.rows;
    }
    const Earlier& any = earlier_.at(held[0]);
    Insert(protocol::StoredColumns(*any.schema),
           fmt::format(
               "FROM (SELECT *, row_number() OVER () - 1 AS {0} FROM ({1})) JOIN (SELECT "
               "unnest(range(f, f + n)) AS {0}, p::SMALLINT AS {2} FROM (VALUES {3}) v(p, f, n)) "
               "USING ({0})",
               kPlaceColumn, ReadParquet(any.part->file.path, *any.schema), kPartitionColumn,
               Join(ranges, ", ")),
           held[0], rows == 0);
  }
}

void PartitionedOutput::CountAdded() {
  if (table_.empty()) return;
  for (const Row& row :
       connection_.Fetch(fmt::format("SELECT {0}::VARCHAR, count(*)::VARCHAR FROM {1} GROUP BY {0}",
                                     kPartitionColumn, table_)))
    in_table_[CountIn(row[0])] = CountIn(row[1]);
}

// `partitions` are in order.
std::string PartitionedOutput::RowsOf(const std::vector<size_t>& partitions) const {
  std::string wanted = fmt::format("BETWEEN {} AND {}", partitions.front(), partitions.back());
  if (partitions.back() - partitions.front() >= partitions.size())
    wanted = fmt::format("IN ({})", fmt::join(partitions, ", "));
  std::vector<std::string> order;
  if (partitions.size() > 1) order.emplace_back(kPartitionColumn);
  if (!std::ranges::includes(unordered_, partitions)) order.emplace_back(kPlaceColumn);
  return fmt::format("SELECT * EXCLUDE ({0}, {1}) FROM {2} WHERE {0} {3}{4}", kPartitionColumn,
                     kPlaceColumn, table_, wanted,
                     order.empty() ? "" : " ORDER BY " + Join(order, ", "));
}

std::string PartitionedOutput::KeyOf(const std::vector<size_t>& partitions,
                                     const std::string& schema) const {
  std::string digests;
  for (const size_t partition : partitions) {
    if (partition < keys_.partitions().size()) digests += keys_.partitions()[partition].digest;
  }
  return cache_.KeyOf({name_, schema, digests});
}

std::string PartitionedOutput::NoteOf(const std::vector<size_t>& partitions,
                                      const std::string& schema) const {
  auto held = nlohmann::json::array();
  for (const size_t partition : partitions) {
    if (partition < keys_.partitions().size())
      held.push_back({keys_.partitions()[partition].digest, in_table_.at(partition)});
  }
  return name_ + "\n" + nlohmann::json{{"schema", schema}, {"partitions", held}}.dump();
}

// In the encoding that its own values need.
const protocol::KeptPart& PartitionedOutput::WriteAlone(const std::vector<size_t>& partitions,
                                                        std::string& schema) {
  return cache_.KeepFile(KeyOf(partitions, "alone"),
                         [&](const std::string& path, std::string& note) {
                           const WrittenParquet written =
                               WriteParquet(connection_, RowsOf(partitions), may_collate_, path);
                           note = NoteOf(partitions, schema = written.schema);
                           return written.rows;
                         });
}

void PartitionedOutput::KeepAdded() {
  if (unkept_.empty()) return;
  CountAdded();
  std::string schema;
  cache_.Release(WriteAlone(std::exchange(unkept_, {}), schema).key);
}

// The schema of all the earlier partitions with rows, if the new ones have its columns too.
std::string PartitionedOutput::CommonSchema() {
  std::set<const std::string*> schemas;
  for (const auto& [partition, earlier] : earlier_) {
    if (earlier.rows > 0) schemas.insert(earlier.schema);
  }
  if (schemas.size() != 1) return {};
  const std::string& schema = **schemas.begin();
  const bool fits =
      first_with_rows_ == SIZE_MAX ||
      protocol::SchemaOf(protocol::StoredColumns(schema)) == protocol::SchemaOf(columns_);
  return fits ? schema : "";
}

protocol::TaskResult PartitionedOutput::WriteParts(const std::vector<std::vector<size_t>>& runs) {
  const std::string common = CommonSchema();
  const auto is_known = [&](const std::vector<size_t>& run) {
    return std::ranges::all_of(run, [&](size_t partition) { return Has(partition); }) &&
           cache_.Find(KeyOf(run, common)) != nullptr;
  };
  std::vector<size_t> needed;
  std::vector<const std::vector<size_t>*> stale;
  for (const std::vector<size_t>& run : runs) {
    if (is_known(run)) continue;
    stale.push_back(&run);
    needed.insert(needed.end(), run.begin(), run.end());
  }
  protocol::TaskResult result{.schema = common};
  if (!stale.empty()) {
    CopyEarlier(needed);
    // Stale runs that have no row say nothing of the columns.
    if (first_with_rows_ == SIZE_MAX && stale.size() < runs.size()) return {};
    const ParquetFormat format(connection_, RowsOf(needed), may_collate_);
    if (!format.unproven().empty() || (stale.size() < runs.size() && format.schema() != common))
      return {};
    result.schema = format.schema();
    try {
      ForEachInParallel(connection_, stale.size(), [&](Connection& own, size_t i) {
        cache_.KeepFile(KeyOf(*stale[i], result.schema),
                        [&](const std::string& path, std::string& note) {
                          note = NoteOf(*stale[i], result.schema);
                          return format.Write(own, RowsOf(*stale[i]), path);
                        });
      });
    } catch (const JobError& error) {
      if (format.IsHugeOverflow(error)) return {};
      throw;
    }
  }
  for (const std::vector<size_t>& run : runs)
    result.parts.push_back(cache_.Find(KeyOf(run, result.schema))->file);
  return result;
}

protocol::TaskResult PartitionedOutput::Finish(bool may_have_parts) {
  constexpr uint64_t kUsualParts = 16;  // Writing each takes a pass over the keys of all.
  constexpr uint64_t kLargestPart = 50;
  CountAdded();
  std::vector<Slice> slices;
  uint64_t rows = 0;
  for (size_t i = 0; i < keys_.partitions().size(); ++i) {
    slices.push_back({.name = keys_.partitions()[i].label,
                      .rows = Has(i) ? earlier_.at(i).rows : in_table_.at(i)});
    rows += slices.back().rows;
  }
  // Without a key the node has run once, for its columns.
  const std::vector<size_t> all = IndexesBelow(std::max<size_t>(1, slices.size()));
  std::vector<std::vector<size_t>> runs;
  if (!may_have_parts || rows < cache_.reuse().least_rows) {
    runs = {all};
  } else {
    const uint64_t size = std::clamp(std::bit_ceil(rows / kUsualParts), cache_.reuse().part_rows,
                                     kLargestPart * cache_.reuse().part_rows);
    for (std::vector<size_t>& run : StableRuns(slices, size)) {
      const bool has_rows = std::ranges::any_of(run, [&](size_t i) { return slices[i].rows > 0; });
      if (has_rows || runs.empty()) runs.emplace_back();
      runs.back().insert(runs.back().end(), run.begin(), run.end());
    }
  }
  protocol::TaskResult result = WriteParts(runs);
  if (result.parts.empty()) {
    CopyEarlier(all);
    result.parts = {WriteAlone(all, result.schema).file};
  }
  result.rows = rows;
  return result;
}

}  // namespace weir::worker
