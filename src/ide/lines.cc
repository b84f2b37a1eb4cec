#include "ide/lines.h"

#include <algorithm>

#include "base/text.h"

namespace weir::ide {
namespace {

// The units of the character that this byte starts; 0 when it continues one.
size_t UnitsOf(char c) {
  const auto byte = static_cast<unsigned char>(c);
  if ((byte & 0xC0U) == 0x80U) return 0;
  return byte >= 0xF0U ? 2 : 1;
}

size_t LineEnd(std::string_view text, size_t offset) {
  return std::min(text.find_first_of("\r\n", offset), text.size());
}

}  // namespace

Lines::Lines(std::string_view text) : text_(text), starts_{0} {
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"))) {
      starts_.push_back(i + 1);
    }
  }
}

size_t Lines::OffsetOf(TextPosition position) const {
  if (position.line >= starts_.size()) return text_.size();
  size_t offset = starts_[position.line];
  const size_t end = LineEnd(text_, offset);
  for (size_t units = 0; offset < end; ++offset) {
    units += UnitsOf(text_[offset]);
    if (units > position.character) break;
  }
  return offset;
}

TextPosition Lines::PositionOf(size_t offset) const {
  const auto start = std::ranges::upper_bound(starts_, offset) - 1;
  return {static_cast<size_t>(start - starts_.begin()),
          CountUtf16(text_.substr(*start, offset - *start))};
}

TextRange Lines::LineAt(size_t offset) const {
  const size_t start = *(std::ranges::upper_bound(starts_, offset) - 1);
  return {start, LineEnd(text_, start)};
}

size_t CountUtf16(std::string_view utf8) {
  size_t units = 0;
  for (const char byte : utf8) units += UnitsOf(byte);
  return units;
}

TextRange RangeOf(const Diagnostic& problem, std::string_view text) {
  size_t start = 0;
  for (int line = 1; line < problem.line && start < text.size(); ++line) {
    start = std::min(text.find('\n', start), text.size() - 1) + 1;
  }
  const std::string_view line = text.substr(start, text.find('\n', start) - start);
  start += Head(line, static_cast<size_t>(std::max(problem.column - 1, 0))).size();
  const size_t length = Head(text.substr(start), static_cast<size_t>(problem.width)).size();
  return {start, std::min(start + length, LineEnd(text, start))};
}

}  // namespace weir::ide
