#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/duck/connection.h"

// Parquet that gives back exactly the values and types that went in. A plain COPY rounds HUGEINT
// and INTERVAL, and forgets ENUM, UNION, BIT, time offsets, array sizes and collations.

namespace weir::worker {

struct WrittenParquet {
  uint64_t rows = 0;
  // JSON: [{"name": …, "type": …, "read": …}]. `read` restores an encoded column, so a result
  // stays readable however a later release encodes.
  std::string schema;
  std::vector<Column> written_as_text;
};

// `may_collate` says that a collation may be in play; looking costs a query. `options` are COPY's.
WrittenParquet WriteParquet(Connection& connection, Statement query, bool may_collate,
                            const std::string& path, const std::string& options = "FORMAT PARQUET");

// The encoding of one query's columns, for the many files that are read as one table.
class ParquetFormat {
 public:
  ParquetFormat(Connection& connection, const Statement& query, bool may_collate,
                bool huge_as_text = false);
  // `constants` are as CollatedConstants gives them, or none.
  explicit ParquetFormat(std::vector<Column> columns,
                         const std::vector<std::string>& constants = {}, bool huge_as_text = false);

  // `query` has the same columns. Returns its number of rows. Threads may call it together.
  uint64_t Write(Connection& connection, const Statement& query, const std::string& path,
                 const std::string& options = "FORMAT PARQUET") const;

  const std::vector<Column>& columns() const { return columns_; }
  const std::string& schema() const { return schema_; }
  const std::vector<Column>& written_as_text() const { return written_as_text_; }
  // Nothing is known of how Parquet keeps such columns, so only WriteParquet may write them.
  const std::vector<Column>& unproven() const { return unproven_; }
  // Whether the error means that the format needs `huge_as_text`.
  bool IsHugeOverflow(const JobError& error) const;

 private:
  std::vector<Column> columns_;
  std::string select_;
  std::string schema_;
  std::vector<Column> written_as_text_;
  std::vector<Column> unproven_;
  bool has_huge_ = false;
};

// A query for the rows of files that were written with one schema.
std::string ReadParquet(const std::string& path, const std::string& schema);
std::string ReadParquet(std::span<const protocol::StoredPart> parts, const std::string& schema);
// Of a relation that IsParquet.
std::string ReadParquet(const protocol::Relation& relation);
// The rows from position `begin` up to `end`, in order.
std::string ReadParquetRange(const protocol::StoredPart& part, const std::string& schema,
                             uint64_t begin, uint64_t end);
// With a further column of this quoted name, that has each row's index into `parts`.
std::string ReadParquetWithFileNumbers(std::span<const protocol::StoredPart> parts,
                                       const std::string& schema, const std::string& column);
// A constant that has the column's collations; empty when it has none.
std::string CollatedConstantIn(const std::string& schema, const std::string& column);
// Whether files of this schema were written with `huge_as_text`.
bool HasHugeAsText(const std::string& schema);

// A query of one row of NULLs that has these columns, and one of no rows.
std::string RowOfNulls(const std::vector<Column>& columns);
std::string NoRowsOf(const std::vector<Column>& columns);

}  // namespace weir::worker
