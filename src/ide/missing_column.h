#pragma once

#include <string>

#include "base/diagnostic.h"
#include "ide/context.h"

namespace weir::ide {

// The column that DuckDB could not find, if that is the problem; otherwise empty.
std::string MissingColumn(const Diagnostic& problem);

// A hint with the nearest column that the query could read, spelt as SQL needs it. Empty when none
// is near.
std::string SuggestColumn(const Diagnostic& problem, const NodeContext& context,
                          const Vocabulary& vocabulary);

}  // namespace weir::ide
