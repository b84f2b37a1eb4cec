#pragma once

#include <optional>

#include "worker/readers/layout/head.h"
#include "worker/readers/vocabulary.h"

namespace weir::worker {

// A row that has the form of a total: numbers with such a label, or with none.
struct TotalCandidate {
  TotalLabel::Kind kind = TotalLabel::Kind::kNone;
  size_t field = 0;
  bool ends_with_total = false;
  bool may_be_firm = false;  // By its label; it is the rest of the row that makes it plain.
  bool is_sparse = false;
  bool has_own_values = false;  // It has text or dates that the row above it lacks, as data does.
};

// `above` has, for each field, the last value that it held.
std::optional<TotalCandidate> AsTotalCandidate(const FileRow& row,
                                               const std::vector<std::string>& above,
                                               const TableHead& head);

struct Addend {
  double value = 0;
  int scale = 0;
};

std::optional<Addend> ReadAddend(std::string_view text, char mark);

}  // namespace weir::worker
