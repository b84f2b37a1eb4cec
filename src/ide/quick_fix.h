#pragma once

#include <string>
#include <vector>

#include "ide/lines.h"
#include "ide/outline.h"

namespace weir::ide {

struct TextEdit {
  TextRange range;
  std::string text;
};

struct QuickFix {
  std::string title;
  std::vector<TextEdit> edits;  // They do not overlap, and each is of the unchanged text.
};

// For a problem of this text that has a line. The likeliest comes first.
std::vector<QuickFix> FindFixes(const Diagnostic& problem, const Outline& outline);

}  // namespace weir::ide
