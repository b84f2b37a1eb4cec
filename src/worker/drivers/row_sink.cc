#include "worker/drivers/row_sink.h"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <deque>

#include "base/text.h"

namespace weir::worker {
namespace {

constexpr size_t kMostChunkBytes = 4U << 20U;
constexpr size_t kChunkRows = 2048;

bool IsUtf8(std::string_view text) {
  unsigned char all = 0;
  for (const char c : text) all |= static_cast<unsigned char>(c);
  return all < 0x80 || utf8::is_valid(text.begin(), text.end());
}

}  // namespace

void RowSink::Begin(std::vector<SourceColumn> columns) {
  if (columns.empty()) throw JobError("the query returns no columns");
  columns_ = std::move(columns);
  NewChunk();
}

void RowSink::NewChunk() {
  std::deque<Owned<duckdb_logical_type, duckdb_destroy_logical_type>> owned;
  std::vector<duckdb_logical_type> types;
  for (const SourceColumn& column : columns_) {
    owned.emplace_back(column.wire == DUCKDB_TYPE_DECIMAL
                           ? duckdb_create_decimal_type(18, static_cast<uint8_t>(column.scale))
                           : duckdb_create_logical_type(column.wire));
    types.push_back(owned.back().handle);
  }
  chunk_ =
      std::make_unique<Chunk::element_type>(duckdb_create_data_chunk(types.data(), types.size()));
  vectors_.clear();
  data_.clear();
  for (size_t i = 0; i < columns_.size(); ++i) {
    vectors_.push_back(duckdb_data_chunk_get_vector(chunk_->handle, i));
    data_.push_back(duckdb_vector_get_data(vectors_.back()));
  }
  row_ = 0;
  bytes_ = 0;
}

void RowSink::Null() {
  duckdb_vector vector = vectors_[column_++];
  duckdb_vector_ensure_validity_writable(vector);
  duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row_);
}

void RowSink::Unheld(const std::string& what) {
  ++unheld_[{column_, what}];
  Null();
}

void RowSink::Text(std::string_view text) {
  const SourceColumn& column = columns_[column_];
  if (column.wire == DUCKDB_TYPE_VARCHAR && !IsUtf8(text)) {
    throw JobError(
        fmt::format("column '{}' holds text that is not UTF-8, in row {}", column.name, rows_ + 1),
        "in the query, convert it or cast it to a binary type");
  }
  if (column.fit) column.fit->See(text);
  duckdb_vector_assign_string_element_len(vectors_[column_++], row_,
                                          text.empty() ? "" : text.data(), text.size());
  bytes_ += text.size();
}

void RowSink::Count(uint64_t rows) {
  rows_ += rows;
  if (max_rows_ < 0 || rows_ <= static_cast<uint64_t>(max_rows_)) return;
  throw JobError(fmt::format("the query returns more than max_rows allows, which is {}",
                             Counted(static_cast<uint64_t>(max_rows_), "row")),
                 "narrow the query, or raise max_rows");
}

void RowSink::EndRow() {
  if (column_ != columns_.size()) throw JobError("a row of the result is incomplete");
  Count(1);
  column_ = 0;
  if (++row_ == kChunkRows || bytes_ > kMostChunkBytes) Flush();
}

void RowSink::AddChunk(Chunk chunk) {
  Count(duckdb_data_chunk_get_size(chunk->handle));
  take_(std::move(chunk), 0);
}

void RowSink::Flush() {
  if (row_ == 0) return;
  duckdb_data_chunk_set_size(chunk_->handle, row_);
  take_(std::move(chunk_), bytes_);
  NewChunk();
}

}  // namespace weir::worker
