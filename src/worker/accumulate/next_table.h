#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "protocol/accumulation.h"
#include "worker/duck/connection.h"
#include "worker/formats/exact_parquet.h"

namespace weir::worker {

// The column that says which of the earlier parts a row is in.
constexpr const char* kPartColumn = R"("weir part")";

// The table that an accumulation makes, put together from pieces in their order. An earlier part
// that stays whole is not written again, unless it is small and a neighbour is.
class NextTable {
 public:
  enum class Versions { kOpen, kClosed };  // Only a history has closed ones.

  // `batch` has the collations.
  NextTable(Connection& connection, const protocol::Accumulation& job, std::vector<Column> columns,
            const std::vector<protocol::Relation>& batch);
  NextTable(const NextTable&) = delete;
  NextTable& operator=(const NextTable&) = delete;
  ~NextTable();

  const std::vector<Column>& columns() const { return format_.columns(); }
  bool HasEarlierFormat() const { return format_.schema() == job_.schema; }
  // Of the parts that it writes.
  uint64_t part_rows() const;
  uint64_t CountEarlier(Versions versions = Versions::kOpen) const;

  // These are queries with the table's columns.
  std::string RowsOf(const protocol::Relation& stored) const;
  std::string EarlierRows(uint64_t begin, uint64_t end) const;
  // Also with kPartColumn.
  std::string Earlier(Versions versions = Versions::kOpen) const;

  // Computes a query into a table that lasts as long as this, and returns its name.
  std::string Hold(const std::string& query);

  // The earlier rows at these positions.
  void Keep(uint64_t begin, uint64_t end);
  // The earlier parts, without the rows that agree in `names` with a row of `removed`. That is a
  // held table with kPartColumn, or empty.
  void KeepAllBut(Versions versions, const std::string& removed = {},
                  const std::vector<std::string>& names = {});
  // `shape` makes the table's columns from a query of some of the stored rows.
  using Shape = std::function<std::string(const std::string& rows)>;
  void AddStored(const protocol::Relation& stored, const Shape& shape = {});
  void AddRows(const std::string& query, Versions versions = Versions::kOpen);

  // Without its counts.
  protocol::Accumulated Write();

 private:
  struct Piece {
    uint64_t rows = 0;
    bool is_closed = false;
    std::vector<std::string> queries;
    std::optional<protocol::TablePart> part;  // The earlier one that it is, if that stays.
  };

  std::string RowsOfPart(const protocol::StoredPart& part, const std::string& schema,
                         uint64_t begin, uint64_t end) const;
  void KeepPart(const protocol::TablePart& part);
  void AddFile(const protocol::StoredPart& file, const std::string& schema, bool is_closed,
               const Shape& shape);
  void Add(Piece piece);
  bool ShouldJoin(const Piece& earlier, const Piece& later) const;

  Connection& connection_;
  const protocol::Accumulation& job_;
  std::vector<Column> earlier_columns_;
  ParquetFormat format_;
  std::vector<Piece> pieces_;
  std::vector<std::string> held_;
  std::vector<std::string> scratch_files_;
};

}  // namespace weir::worker
