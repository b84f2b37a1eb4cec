#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ide/context.h"
#include "ide/lines.h"

namespace weir::ide {

struct Hover {
  std::string markdown;
  TextRange range;
};

std::optional<Hover> FindHover(std::string_view text, size_t offset, const NodeContext& context,
                               const Vocabulary& vocabulary);

}  // namespace weir::ide
