#pragma once

#include <vector>

#include "ide/lines.h"
#include "ide/outline.h"

namespace weir::ide {

// The problems of one file, if it held this text.
struct CodeProblems {
  std::vector<Diagnostic> in_text;
  // The node's own, but in another file: an input that is not connected, a parameter's value.
  std::vector<Diagnostic> elsewhere;
};

// What is wrong with a text whichever node runs it. The engine is not asked, so its SQL is not
// parsed.
std::vector<Diagnostic> ProblemsOfText(const std::string& text);

// What to underline for a problem that has a line: a whole token where it names only a point.
TextRange UnderlineOf(const Diagnostic& problem, const Outline& outline);

}  // namespace weir::ide
