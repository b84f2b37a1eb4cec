#include "base/table_mode.h"

#include <vector>

#include "base/text.h"

namespace weir {

std::string TableChanges::Text() const {
  std::vector<std::string> parts;
  for (const auto& [verb, rows] : {std::pair("added ", added), std::pair("changed ", changed),
                                   std::pair("closed ", closed), std::pair("removed ", removed)}) {
    if (rows > 0)
      parts.push_back(verb + (parts.empty() ? Counted(rows, "row") : WithSeparators(rows)));
  }
  return parts.empty() ? "no row changed" : Join(parts, ", ");
}

}  // namespace weir
