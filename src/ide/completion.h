#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ide/context.h"
#include "ide/lines.h"

namespace weir::ide {

struct Completion {
  enum class Kind {
    kDirective,
    kType,
    kValue,
    kTable,
    kParameter,
    kColumn,
    kFunction,
    kTableFunction,
    kOption,
    kKeyword,
  };

  Kind kind = Kind::kKeyword;
  std::string label;
  std::string detail;
  std::string text;           // What to insert.
  std::string documentation;  // Markdown.
};

struct Completions {
  std::vector<Completion> items;  // Best first.
  TextRange range;                // What each of them replaces.
  std::string lead;               // The quote that the range starts with and the labels lack.
  bool is_incomplete = false;     // More than `kMostCompletions` fit.
};

constexpr size_t kMostCompletions = 200;

Completions Complete(std::string_view text, size_t offset, const NodeContext& context,
                     const Vocabulary& vocabulary);

}  // namespace weir::ide
