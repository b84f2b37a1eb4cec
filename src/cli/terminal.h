#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/duration.h"

namespace weir::cli {

enum class Style { kPlain, kBold, kDim, kRed, kGreen, kYellow, kCyan };

// Standard output or standard error. It is coloured on a terminal, unless NO_COLOR is set.
class Terminal {
 public:
  static const Terminal& Out();
  static const Terminal& Err();

  void Write(std::string_view text) const;
  // Throws when what was written did not arrive.
  void Flush() const;
  std::string Paint(Style style, std::string_view text) const;

  // Whether a line can be redrawn.
  bool is_live() const { return live_; }
  size_t Width() const;

 private:
  explicit Terminal(std::FILE* stream);

  std::FILE* stream_;
  bool live_;
  bool coloured_;
};

// On standard output.
void PrintLine(const std::string& line);

// Users' text with its control characters spelt out, so that it cannot steer the terminal.
std::string Printable(std::string_view text);
// The same for text of several lines, with `indent` before each line after the first.
std::string Indented(std::string_view text, std::string_view indent);
std::string PadRight(std::string_view text, size_t width);

// As a compiler prints it: position and message, the source line, and the hint.
std::string FormatDiagnostic(const Diagnostic& problem, const Terminal& terminal);
void PrintDiagnostics(const std::vector<Diagnostic>& problems);

}  // namespace weir::cli
