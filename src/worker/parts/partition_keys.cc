#include "worker/parts/partition_keys.h"

#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/duck/in_parallel.h"
#include "worker/duck/row_digest.h"
#include "worker/formats/exact_parquet.h"
#include "worker/parts/partitioned_input.h"

namespace weir::worker {
namespace {

constexpr size_t kMostPartitions = 10'000;

}  // namespace

PartitionKeys::PartitionKeys(Connection& connection, const protocol::NodeJob& job, PartCache& cache,
                             const Sight& sight)
    : connection_(connection), cache_(cache) {
  constexpr uint64_t kPartsInBatch = 10;
  inputs_.Add(PartitionedInput(connection, job, cache));
  may_collate_ = inputs_[0].schema.find(" COLLATE ") != std::string::npos;
  FindKey(job.partitioning.value());
  batches_ = BatchesOf(0, inputs_,
                       sight.sees_order ? UINT64_MAX : kPartsInBatch * cache.reuse().part_rows);
  std::vector<Column> digested = inputs_[0].columns;
  std::erase_if(digested, [&](const Column& column) {
    return sight.columns && column.name != key_.name &&
           !Contains(*sight.columns, Lower(column.name));
  });
  keys_ = connection_.Materialize(fmt::format(
      "SELECT (row_number() OVER (ORDER BY k NULLS LAST) - 1)::SMALLINT AS place, k, sum(n) AS n, "
      "sum(digest) AS digest, string_agg(batch, ' ') AS batches FROM ({}) GROUP BY k "
      "QUALIFY row_number() OVER (ORDER BY k NULLS LAST) <= {}",
      Summaries(digested, sight.sees_order), kMostPartitions + 1));
  const std::vector<Row> rows = connection_.Fetch(fmt::format(
      "SELECT k::VARCHAR, n::VARCHAR, digest::VARCHAR, batches {} ORDER BY place", keys_));
  if (rows.size() > kMostPartitions)
    throw JobError("a node has at most 10,000 partitions", "partition it by a coarser column");
  std::multimap<std::string, size_t> by_name;
  for (size_t i = 0; i < batches_.size(); ++i)
    by_name.emplace(cache.KeyOf({batches_[i].version}), i);
  for (const Row& row : rows) {
    Partition& partition = partitions_.emplace_back(Partition{
        job.partitioning->column + " = " + row[0].value_or("NULL"),
        cache.KeyOf({job.partitioning->rest, inputs_[0].schema, row[1].value(), row[2].value()}),
        CountIn(row[1])});
    for (const std::string& name : Split(row[3].value(), ' ')) {
      for (auto [found, end] = by_name.equal_range(name); found != end; ++found)
        partition.batches.push_back(found->second);
    }
  }
}

void PartitionKeys::FindKey(const protocol::Partitioning& partitioning) {
  std::vector<std::string> names;
  for (const Column& column : inputs_[0].columns) {
    if (SameWord(column.name, partitioning.column)) key_ = column;
    names.push_back(column.name);
  }
  if (!key_.name.empty()) return;
  throw JobError(fmt::format("its input '{}' has no column '{}' to partition by", partitioning.slot,
                             partitioning.column),
                 Suggest(partitioning.column, names));
}

// A query for each batch's keys, with the number and the digest of their rows.
std::string PartitionKeys::Summaries(std::vector<Column> digested, bool with_order) {
  if (with_order) digested.push_back({"weir place", "BIGINT"});
  const auto rows_of = [&](const Batch& batch) {
    const std::string rows = batch.RowsOf(0, inputs_);
    return !with_order
               ? rows
               : fmt::format(
                     R"(SELECT *, row_number() OVER (PARTITION BY {} ORDER BY "weir row") AS "weir place" )"
                     R"(FROM (SELECT *, row_number() OVER () AS "weir row" FROM ({})))",
                     lang::QuoteName(key_.name), rows);
  };
  std::vector<const protocol::KeptPart*> summaries(batches_.size());
  const std::string digest = RowDigestSql(digested);
  ForEachInParallel(connection_, batches_.size(), [&](Connection& own, size_t i) {
    const std::string key =
        cache_.KeyOf({"summary", key_.name, digest, inputs_[0].schema, batches_[i].version});
    const auto write = [&](const std::string& path, std::string& note) {
      WrittenParquet written = WriteParquet(
          own,
          fmt::format("SELECT {} AS k, count(*) AS n, sum({})::DECIMAL(38,0) AS digest, '{}' AS "
                      "batch FROM ({}) "
                      "GROUP BY 1",
                      lang::QuoteName(key_.name), digest, cache_.KeyOf({batches_[i].version}),
                      rows_of(batches_[i])),
          may_collate_, path);
      note = std::move(written.schema);
      return written.rows;
    };
    const protocol::KeptPart* known = cache_.Find(key);
    summaries[i] = known != nullptr ? known : &cache_.KeepFile(key, write);
  });
  std::map<std::string, std::vector<protocol::StoredPart>> by_schema;
  for (const protocol::KeptPart* summary : summaries)
    by_schema[summary->note].push_back(summary->file);
  std::vector<std::string> queries;
  for (const auto& [schema, files] : by_schema) queries.push_back(ReadParquet(files, schema));
  return Join(queries, " UNION ALL ");
}

std::string PartitionKeys::BatchesWith(const std::vector<size_t>& wanted) const {
  std::set<size_t> batches;
  for (const size_t i : wanted)
    batches.insert(partitions_[i].batches.begin(), partitions_[i].batches.end());
  std::vector<size_t> slices;
  for (const size_t batch : batches)
    std::ranges::copy(batches_[batch].selections[0].slices, std::back_inserter(slices));
  return slices.empty() ? inputs_[0].no_rows : inputs_[0].rows(slices);
}

std::string PartitionKeys::Only(const std::vector<size_t>& wanted, const std::string& rows) const {
  if (wanted.size() == partitions_.size()) return rows;
  return fmt::format(
      "SELECT t.* FROM ({}) t SEMI JOIN ({} WHERE place IN ({})) w ON t.{} IS NOT DISTINCT FROM "
      "w.k",
      rows, keys_, fmt::join(wanted, ", "), lang::QuoteName(key_.name));
}

std::string PartitionKeys::RowsOf(const std::vector<size_t>& wanted) const {
  return Only(wanted, BatchesWith(wanted));
}

std::string PartitionKeys::NumberedRowsOf(const std::vector<size_t>& wanted,
                                          const std::string& column) const {
  return Only(wanted, fmt::format("SELECT *, row_number() OVER () AS {} FROM ({})", column,
                                  BatchesWith(wanted)));
}

Statement PartitionKeys::ForEach(
    const std::vector<size_t>& wanted,
    const std::function<Statement(const std::string& rows)>& query) const {
  const std::string rows = fmt::format(R"(FROM ({}) WHERE {} IS NOT DISTINCT FROM "weir key")",
                                       BatchesWith(wanted), lang::QuoteName(key_.name));
  return query(rows).Within(
      fmt::format(
          R"(SELECT t.*, {0} FROM (SELECT place AS {0}, k AS "weir key" {1} WHERE place IN ({2})), LATERAL )",
          kPartitionColumn, keys_, fmt::join(wanted, ", ")),
      " t");
}

Statement PartitionKeys::WithPartition(const Statement& query, const std::string& column) const {
  return query.Within(fmt::format("SELECT t.*, w.place AS {} FROM ", kPartitionColumn),
                      fmt::format(" t JOIN ({}) w ON t.{} IS NOT DISTINCT FROM w.k", keys_,
                                  lang::QuoteName(column)));
}

}  // namespace weir::worker
