#pragma once

#include "editor/browsing.h"

namespace weir::editor {

struct Bin {
  std::string label;
  uint64_t count = 0;
};

struct ColumnSummary {
  uint64_t rows = 0;
  uint64_t nulls = 0;
  uint64_t distinct = 0;
  bool distinct_is_exact = true;
  std::optional<std::string> min;
  std::optional<std::string> max;
  std::optional<std::string> mean;
  bool is_histogram = false;  // Otherwise the bins are the most common values.
  std::vector<Bin> bins;
};

ColumnSummary ProfileColumn(Browser& browser, const std::string& name);

// The columns x and y: an aggregate of `y`, which to count may be empty, for each value of `x`.
Page Chart(Browser& browser, const std::string& x, const std::string& y,
           const std::string& aggregate);

}  // namespace weir::editor
