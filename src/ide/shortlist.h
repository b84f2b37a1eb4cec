#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ide/completion.h"

namespace weir::ide {

// Keeps the completions that match what is typed. Those that start with it come first, and
// otherwise they stay in the order in which they were added.
class Shortlist {
 public:
  // What is typed runs from the start of `range` to `offset`.
  Shortlist(std::string_view text, TextRange range, size_t offset);

  bool Wants(std::string_view label) const;
  // An item without a text inserts its label.
  void Add(Completion item);

  Completions Finish() &&;

 private:
  Completions result_;
  std::string typed_;
  std::vector<Completion> loose_;  // They have the typed letters, but not as their start.
};

}  // namespace weir::ide
