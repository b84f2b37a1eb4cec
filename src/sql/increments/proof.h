#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/increments/division.h"
#include "sql/increments/known_columns.h"

// Follows the divided inputs through a parse tree, and throws Indivisible at the first clause that
// needs rows of several parts at once and is not an aggregate.

namespace weir::sql::increments {

// What is known of the rows at one place in the query.
struct Derivation {
  enum class Kind {
    kFixed,    // They do not come from a divided input.
    kDivided,  // They are the UNION ALL of what each part gives.
    kMerged,   // They come from divided inputs only through aggregates.
  };

  Kind kind = Kind::kFixed;
  KnownColumns columns;
  std::vector<size_t> inputs;
  // Set when a UNION ALL has added fixed rows to divided ones: the inputs that those come from.
  std::optional<std::vector<size_t>> rest_inputs;
  bool is_rest_first = false;
  bool is_ordered = false;
  std::string arbitrary;  // Why two evaluations of fixed rows may differ.
};

// A grouped SELECT over divided rows.
struct Aggregation {
  Json* select = nullptr;
  Derivation from;
  std::vector<const Json*> common_tables;  // The entries that it can see, outermost first.
};

// It points into the tree.
struct Proof {
  Derivation result;
  std::vector<Aggregation> aggregations;
  std::vector<Json*> fixed_branches;  // Of a UNION ALL that also has divided ones.
  bool uses_keys = false;
};

Proof Prove(Json& query, const std::vector<Input>& inputs);

}  // namespace weir::sql::increments
