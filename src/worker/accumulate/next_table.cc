#include "worker/accumulate/next_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/files.h"
#include "base/hash.h"
#include "base/hex.h"
#include "base/text.h"
#include "protocol/schema.h"
#include "worker/accumulate/table_columns.h"
#include "worker/duck/in_parallel.h"
#include "worker/tables/increments.h"

namespace weir::worker {
namespace {

// A part is written from one query, and a long one takes longer to plan than to run.
constexpr size_t kMostQueriesInPart = 400;

ParquetFormat FormatFor(Connection& connection, const protocol::Accumulation& job,
                        std::vector<Column> columns, const std::vector<protocol::Relation>& batch) {
  std::string schemas = job.replaces_all ? "" : job.schema;
  for (const protocol::Relation& rows : batch) schemas += rows.schema;
  const bool as_text = HasHugeAsText(schemas);
  if (batch.empty() || schemas.find(" COLLATE ") == std::string::npos)
    return ParquetFormat(std::move(columns), {}, as_text);
  return {connection,
          InColumns(ReadParquet(batch[0]), protocol::StoredColumns(batch[0].schema), columns), true,
          as_text};
}

}  // namespace

NextTable::NextTable(Connection& connection, const protocol::Accumulation& job,
                     std::vector<Column> columns, const std::vector<protocol::Relation>& batch)
    : connection_(connection),
      job_(job),
      earlier_columns_(job.parts.empty() ? std::vector<Column>()
                                         : protocol::StoredColumns(job.schema)),
      format_(FormatFor(connection, job, std::move(columns), batch)) {}

NextTable::~NextTable() {
  try {
    for (const std::string& table : held_) connection_.Define("DROP TABLE " + table);
    for (const std::string& file : scratch_files_) RemoveTree(file);
  } catch (const std::exception&) {
    // They go with the worker.
  }
}

// By default, two of DuckDB's groups of rows. A change rewrites a part, and a query pays for each.
uint64_t NextTable::part_rows() const {
  return job_.part_rows * 12'288 / 1000;
}

uint64_t NextTable::CountEarlier(Versions versions) const {
  uint64_t rows = 0;
  for (const protocol::TablePart& part : job_.parts)
    rows += part.is_closed == (versions == Versions::kClosed) ? part.file.rows : 0;
  return rows;
}

std::string NextTable::RowsOf(const protocol::Relation& stored) const {
  return InColumns(ReadParquet(stored), protocol::StoredColumns(stored.schema), columns());
}

std::string NextTable::RowsOfPart(const protocol::StoredPart& part, const std::string& schema,
                                  uint64_t begin, uint64_t end) const {
  const std::string rows = ReadParquetRange(part, schema, begin, end);
  return schema == format_.schema() ? rows
                                    : InColumns(rows, protocol::StoredColumns(schema), columns());
}

std::string NextTable::EarlierRows(uint64_t begin, uint64_t end) const {
  std::vector<std::string> queries = {NoRowsOf(columns())};
  uint64_t first = 0;
  for (const protocol::TablePart& part : job_.parts) {
    const uint64_t last = first + part.file.rows;
    if (std::max(begin, first) < std::min(end, last)) {
      queries.push_back("(" +
                        RowsOfPart(part.file, job_.schema, std::max(begin, first) - first,
                                   std::min(end, last) - first) +
                        ")");
    }
    first = last;
  }
  return Join(queries, " UNION ALL ");
}

// Its number is among the parts of the same versions.
std::string NextTable::Earlier(Versions versions) const {
  std::vector<protocol::StoredPart> files;
  for (const protocol::TablePart& part : job_.parts) {
    if (part.is_closed == (versions == Versions::kClosed)) files.push_back(part.file);
  }
  if (files.empty())
    return fmt::format("SELECT *, 0 AS {} FROM ({})", kPartColumn, NoRowsOf(columns()));
  return InColumns(ReadParquetWithFileNumbers(files, job_.schema, kPartColumn), earlier_columns_,
                   columns(), std::string(", ") + kPartColumn);
}

// It is no temporary table, since the parts are written on several connections.
std::string NextTable::Hold(const std::string& query) {
  const std::string table = "memory.main.weir_" + RandomHex(16);
  connection_.Define(fmt::format("CREATE TABLE {} AS FROM ({}) LIMIT 0", table, query));
  held_.push_back(table);
  connection_.Execute(fmt::format("INSERT INTO {} FROM ({})", table, query));
  return table;
}

void NextTable::KeepPart(const protocol::TablePart& part) {
  Add({part.file.rows,
       part.is_closed,
       {RowsOfPart(part.file, job_.schema, 0, part.file.rows)},
       HasEarlierFormat() ? std::optional(part) : std::nullopt});
}

void NextTable::Keep(uint64_t begin, uint64_t end) {
  uint64_t first = 0;
  for (const protocol::TablePart& part : job_.parts) {
    const uint64_t last = first + part.file.rows;
    const uint64_t from = std::max(begin, first);
    const uint64_t to = std::min(end, last);
    if (from == first && to == last) {
      KeepPart(part);
    } else if (from < to) {
      Add({to - from, false, {RowsOfPart(part.file, job_.schema, from - first, to - first)}});
    }
    first = last;
  }
}

void NextTable::KeepAllBut(Versions versions, const std::string& removed,
                           const std::vector<std::string>& names) {
  std::map<size_t, uint64_t> lost;
  if (!removed.empty()) {
    for (const Row& row : connection_.Fetch(fmt::format(
             "SELECT {0}::VARCHAR, count(*)::VARCHAR FROM {1} WHERE {0} IS NOT NULL GROUP BY {0}",
             kPartColumn, removed))) {
      lost[std::stoull(row[0].value())] = std::stoull(row[1].value());
    }
  }
  size_t number = 0;
  for (const protocol::TablePart& part : job_.parts) {
    if (part.is_closed != (versions == Versions::kClosed)) continue;
    const uint64_t rows = part.file.rows;
    if (const auto loses = lost.find(number++); loses == lost.end()) {
      KeepPart(part);
    } else {
      // The count only guides how parts are joined, so the query has the last word.
      Add({rows - std::min(loses->second, rows - 1),
           part.is_closed,
           {fmt::format("SELECT a.* FROM ({}) a ANTI JOIN (FROM {} WHERE {} = {}) b ON {}",
                        RowsOfPart(part.file, job_.schema, 0, rows), removed, kPartColumn,
                        loses->first, Agree(names))}});
    }
  }
}

void NextTable::AddFile(const protocol::StoredPart& file, const std::string& schema, bool is_closed,
                        const Shape& shape) {
  for (uint64_t begin = 0; begin < file.rows; begin += part_rows()) {
    const uint64_t end = std::min(file.rows, begin + part_rows());
    const std::string rows = RowsOfPart(file, schema, begin, end);
    Add({end - begin, is_closed, {shape ? shape(rows) : rows}});
  }
}

// Small files are read together, since there may be thousands.
void NextTable::AddStored(const protocol::Relation& stored, const Shape& shape) {
  for (auto file = stored.parts.begin(); file != stored.parts.end();) {
    protocol::Relation together{.schema = stored.schema};
    uint64_t rows = 0;
    for (; file != stored.parts.end() && rows + file->rows <= part_rows(); ++file)
      rows += together.parts.emplace_back(*file).rows;
    if (together.parts.empty()) {
      AddFile(*file++, stored.schema, false, shape);
    } else {
      Add({rows, false, {shape ? shape(RowsOf(together)) : RowsOf(together)}});
    }
  }
}

void NextTable::AddRows(const std::string& query, Versions versions) {
  protocol::StoredPart file{.path =
                                scratch_files_.emplace_back(connection_.engine().NewScratchPath())};
  file.rows = format_.Write(connection_, query, file.path);
  AddFile(file, format_.schema(), versions == Versions::kClosed, {});
}

// Sizes that double keep the small parts few, and a row is written again only a few times.
bool NextTable::ShouldJoin(const Piece& earlier, const Piece& later) const {
  if (earlier.is_closed != later.is_closed || (earlier.part && later.part) ||
      earlier.rows + later.rows > part_rows() + part_rows() / 4 ||
      earlier.queries.size() + later.queries.size() > kMostQueriesInPart) {
    return false;
  }
  if (!earlier.part && !later.part) return true;
  const uint64_t kept = earlier.part ? earlier.rows : later.rows;
  return kept < job_.part_rows || kept <= 2 * (earlier.part ? later.rows : earlier.rows);
}

void NextTable::Add(Piece piece) {
  if (piece.rows == 0) return;
  for (; !pieces_.empty() && ShouldJoin(pieces_.back(), piece); pieces_.pop_back()) {
    Piece& earlier = pieces_.back();
    std::ranges::move(piece.queries, std::back_inserter(earlier.queries));
    piece = {earlier.rows + piece.rows, piece.is_closed, std::move(earlier.queries)};
  }
  pieces_.push_back(std::move(piece));
}

protocol::Accumulated NextTable::Write() {
  if (pieces_.empty()) pieces_.push_back({.queries = {NoRowsOf(columns())}});
  protocol::Accumulated table{format_.schema(), std::vector<protocol::TablePart>(pieces_.size())};
  ForEachInParallel(connection_, pieces_.size(), [&](Connection& own, size_t i) {
    const Piece& piece = pieces_[i];
    protocol::TablePart& part = table.parts[i] = piece.part.value_or(
        protocol::TablePart{{.path = job_.PartPath(i + 1)}, piece.is_closed, i + 1});
    if (piece.part) return;
    part.file.rows =
        format_.Write(own, "(" + Join(piece.queries, ") UNION ALL (") + ")", part.file.path);
    part.file.object = DigestFile(part.file.path);
    StartSync(part.file.path);
  });
  const protocol::TablePart any = table.parts[0];
  std::erase_if(table.parts, [](const protocol::TablePart& part) { return part.file.rows == 0; });
  if (table.parts.empty()) table.parts = {any};
  return table;
}

}  // namespace weir::worker
