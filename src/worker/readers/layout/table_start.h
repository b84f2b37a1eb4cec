#pragma once

#include <span>

#include "worker/readers/layout/file_row.h"

// Where a table starts among the first rows of a file, none of which is blank.

namespace weir::worker {

// Up to this many rows decide where a table starts and what its columns hold.
constexpr size_t kHeadRows = 200;

enum class RowRole : uint8_t {
  kNames,
  kData,
  kUnclear,  // It has signs of both.
  kAny,      // Text over text, which has signs of neither.
};

// What the first of `rows` is, by how it compares with those below it.
RowRole RoleOfFirst(std::span<const FileRow> rows);

struct TableStart {
  size_t row = 0;
  // The rows above it are a table too, so the file does not say which one is meant.
  bool has_rival = false;
};

// Passes over titles, details and comments. A row is passed over only on evidence, so that none is
// dropped to make a layout fit.
TableStart FindTableStart(std::span<const FileRow> rows, bool is_sheet);

}  // namespace weir::worker
