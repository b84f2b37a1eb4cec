#pragma once

#include "ide/completion.h"
#include "ide/cursor.h"

namespace weir::ide {

// A directive's name, a parameter's type or default, or a test's severity.
Completions CompleteDirective(const Outline& outline, const TextCursor& cursor,
                              const NodeContext& context);

}  // namespace weir::ide
