#pragma once

#include "ide/completion.h"
#include "ide/cursor.h"

namespace weir::ide {

// The columns, tables, functions, options, types or keywords that fit a name in a statement.
Completions CompleteSql(std::string_view text, const TextCursor& cursor, const NodeContext& context,
                        const Vocabulary& vocabulary);

}  // namespace weir::ide
