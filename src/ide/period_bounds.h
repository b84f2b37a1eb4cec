#pragma once

#include <string>
#include <vector>

#include "ide/context.h"
#include "ide/outline.h"

namespace weir::ide {

struct PeriodBound {
  std::string name;         // Without `$` or braces.
  std::string description;  // Markdown.
};

// As this kind of text names them. None unless its node has periods.
std::vector<PeriodBound> PeriodBounds(const Outline& outline, const NodeContext& context);

}  // namespace weir::ide
