#include "worker/publish/storage_info.h"

#include <fmt/core.h>

#include "lang/literal.h"

namespace weir::worker {
namespace {

// No column of the query may be NULL.
std::vector<std::vector<uint64_t>> FetchNumbers(Connection& connection, const Statement& query) {
  std::vector<std::vector<uint64_t>> rows;
  for (const Row& row : connection.Fetch(query.Within("SELECT COLUMNS(*)::VARCHAR FROM "))) {
    std::vector<uint64_t>& numbers = rows.emplace_back();
    for (const std::optional<std::string>& value : row)
      numbers.push_back(std::stoull(value.value()));
  }
  return rows;
}

}  // namespace

std::vector<std::string> TablesOf(Connection& connection, const std::string& file) {
  std::vector<std::string> tables;
  for (const Row& row : connection.Fetch(
           "SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = " +
           lang::QuoteText(file))) {
    tables.push_back(fmt::format("{}.{}.{}", file, lang::QuoteName(row[0].value()),
                                 lang::QuoteName(row[1].value())));
  }
  return tables;
}

std::vector<uint64_t> RowGroupSizes(Connection& connection, const std::string& table) {
  std::vector<uint64_t> sizes;
  // That path leads to the NULL marks of the first column, which every type has for each row.
  for (const auto& row :
       FetchNumbers(connection, fmt::format("SELECT sum(count) FROM pragma_storage_info({}) WHERE "
                                            "column_path = '[0, 0]' GROUP BY row_group_id "
                                            "ORDER BY row_group_id",
                                            lang::QuoteText(table))))
    sizes.push_back(row[0]);
  return sizes;
}

BlockCounts CountBlocks(Connection& connection, const std::string& file) {
  const std::vector<uint64_t> row =
      FetchNumbers(connection,
                   "SELECT block_size, used_blocks, free_blocks FROM pragma_database_size() "
                   "WHERE database_name = " +
                       lang::QuoteText(file))
          .at(0);
  return {row[0], row[1], row[2]};
}

DataBlocks FindDataBlocks(Connection& connection, const std::string& file) {
  DataBlocks blocks;
  for (const std::string& table : TablesOf(connection, file)) {
    for (const auto& row : FetchNumbers(
             connection,
             fmt::format("SELECT id, block_offset, (place > 1)::INTEGER FROM (SELECT block_offset, "
                         "unnest(ids) AS id, generate_subscripts(ids, 1) AS place FROM (SELECT "
                         "block_offset, list_prepend(block_id, additional_block_ids) AS ids FROM "
                         "pragma_storage_info({}))) WHERE id >= 0",
                         lang::QuoteText(table)))) {
      if (row[2] == 0) {
        blocks.segments[row[0]].insert(row[1]);
      } else {
        blocks.overflow.insert(row[0]);
      }
    }
  }
  return blocks;
}

std::map<uint64_t, std::set<uint64_t>> FindMetadataBlocks(Connection& connection,
                                                          const std::string& file) {
  const std::string info = fmt::format(" FROM pragma_metadata_info({})", lang::QuoteText(file));
  std::map<uint64_t, std::set<uint64_t>> blocks;
  for (const auto& row : FetchNumbers(connection, "SELECT block_id" + info)) blocks[row[0]] = {};
  for (const auto& row : FetchNumbers(connection, "SELECT block_id, unnest(free_list)" + info))
    blocks[row[0]].insert(row[1]);
  return blocks;
}

}  // namespace weir::worker
