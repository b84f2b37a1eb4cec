#pragma once

#include <string>
#include <string_view>

// A user's text enters Markdown only through these, which show it as it is whatever it holds.

namespace weir::ide {

// On one line.
std::string CodeSpan(std::string_view text);
// A user's text, in which nothing is taken for Markdown.
std::string Prose(std::string_view text);
std::string CodeBlock(std::string_view text, std::string_view language);

}  // namespace weir::ide
