#pragma once

#include "analysis/completion.h"
#include "analysis/cursor.h"

namespace weir {

// A directive's name, a parameter's type or default, or a test's severity.
Completions CompleteDirective(const Outline& outline, const TextCursor& cursor,
                              const NodeContext& context);

}  // namespace weir
