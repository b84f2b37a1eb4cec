#pragma once

#include <duckdb.h>

#include <string_view>

namespace weir::worker {

// A VARCHAR column of a chunk, in place. It reads the layouts that duckdb.h documents, since a call
// per value would double the time of a scan.
class StringColumn {
 public:
  StringColumn(duckdb_data_chunk chunk, size_t column)
      : size_(duckdb_data_chunk_get_size(chunk)),
        strings_(static_cast<const duckdb_string_t*>(
            duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, column)))),
        validity_(duckdb_vector_get_validity(duckdb_data_chunk_get_vector(chunk, column))) {}

  size_t size() const { return size_; }

  bool MayHaveNulls() const { return validity_ != nullptr; }

  bool IsNull(size_t row) const {
    return validity_ != nullptr && ((validity_[row / 64] >> (row % 64)) & 1U) == 0;
  }

  // Empty for NULL.
  std::string_view operator[](size_t row) const {
    if (IsNull(row)) return {};
    const auto& value = strings_[row].value;
    const bool inlined = value.inlined.length <= sizeof value.inlined.inlined;
    return {inlined ? value.inlined.inlined : value.pointer.ptr, value.inlined.length};
  }

 private:
  size_t size_;
  const duckdb_string_t* strings_;
  const uint64_t* validity_;
};

}  // namespace weir::worker
