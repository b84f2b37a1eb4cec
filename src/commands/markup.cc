#include "commands/markup.h"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include "base/text.h"

namespace weir::commands {

std::string EscapeMarkup(std::string_view text) {
  std::string escaped;
  for (const char c : utf8::replace_invalid(text)) {
    if (c == '&' || c == '<' || c == '>') {
      escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;";
    } else if (c == '"' || c == '\'') {
      escaped += c == '"' ? "&quot;" : "&#39;";
    } else if (static_cast<unsigned char>(c) < 0x20 && c != '\n' && c != '\t' && c != '\r') {
      escaped += fmt::format("\\x{:02x}", c);
    } else {
      escaped += c;
    }
  }
  return ReplaceAll(ReplaceAll(escaped, "\uFFFE", "\uFFFD"), "\uFFFF", "\uFFFD");
}

}  // namespace weir::commands
