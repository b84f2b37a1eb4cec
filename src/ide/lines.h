#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

namespace weir::ide {

// A range of bytes.
struct TextRange {
  size_t start = 0;
  size_t end = 0;
};

// As editors count: from 0, in UTF-16 units, with a line ending at \n, \r\n or \r.
struct TextPosition {
  size_t line = 0;
  size_t character = 0;
};

// Converts between bytes and positions. The text must outlive it.
class Lines {
 public:
  explicit Lines(std::string_view text);

  // A position past the end of its line or of the text is that end.
  size_t OffsetOf(TextPosition position) const;
  TextPosition PositionOf(size_t offset) const;
  // Without its line break.
  TextRange LineAt(size_t offset) const;

 private:
  std::string_view text_;
  std::vector<size_t> starts_;
};

size_t CountUtf16(std::string_view utf8);

// The bytes that a problem of this text names. It must have a line.
TextRange RangeOf(const Diagnostic& problem, std::string_view text);

}  // namespace weir::ide
