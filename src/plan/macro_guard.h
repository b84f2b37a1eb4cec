#pragma once

#include <string>
#include <vector>

#include "plan/guard.h"

namespace weir::plan {

// What a macro does by itself, apart from the macros that it calls.
struct MacroTraits {
  std::string volatility;  // As in "calls now()".
  sql::Shape shape = sql::Shape::kRowwise;
  bool is_ordered = false;
  bool is_opaque = false;  // It is more than an expression of one row's values.
};

// Allows each macro that the flow uses only if it reads nothing but its arguments. By index.
std::vector<MacroTraits> GuardMacros(const graph::Flow& flow, const FactsLookup& lookup,
                                     Problems& problems);

// Adds what the macros that the node calls do.
void AddMacroTraits(const graph::Flow& flow, const graph::Node& node,
                    const std::vector<MacroTraits>& macros, SqlTraits& traits);

}  // namespace weir::plan
