#pragma once

#include <string>
#include <string_view>

namespace weir::commands {

// Any bytes as text of HTML or XML, between tags or in a quoted attribute. What XML cannot hold is
// spelt out or replaced.
std::string EscapeMarkup(std::string_view text);

}  // namespace weir::commands
