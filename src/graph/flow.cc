#include "graph/flow.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"

namespace weir::graph {

std::string IdOfFile(const std::string& path) {
  std::string name = NameOf(path);
  if (ExtensionOf(name) == "gz") name.resize(name.rfind('.'));
  return name.substr(0, name.rfind('.'));
}

bool IsId(std::string_view text) {
  constexpr size_t kLongest = 200;
  return !text.empty() && text.size() <= kLongest && text[0] != '-' &&
         std::ranges::all_of(text, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '_' || c == '-' || c >= 0x80;
         });
}

std::string CheckMemoryLimit(std::string_view limit) {
  const size_t unit = std::min(limit.find_first_not_of("0123456789."), limit.size());
  if (IsNumber(limit.substr(0, unit)) &&
      IsOneOf(Trim(limit.substr(unit)), "MB GB TB MiB GiB TiB")) {
    return {};
  }
  return fmt::format("a memory limit is a size such as 500MB or 4GB, not '{}'", limit);
}

}  // namespace weir::graph
