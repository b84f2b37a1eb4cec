#include "ide/markdown.h"

#include <fmt/core.h>

#include <algorithm>

namespace weir::ide {
namespace {

// More backticks than the text has in a row.
std::string Fence(std::string_view text, size_t length) {
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    length = std::max(length, run + 1);
  }
  std::string fence(length, '`');
  return fence;
}

}  // namespace

std::string CodeSpan(std::string_view text) {
  std::string line(text.empty() ? " " : text);
  std::ranges::replace_if(
      line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  const std::string fence = Fence(line, 1);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", line);
}

std::string Prose(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view(R"(\`*_[]<>#|~&)").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string CodeBlock(std::string_view text, std::string_view language) {
  return fmt::format("{0}{1}\n{2}\n{0}", Fence(text, 3), language, text);
}

}  // namespace weir::ide
