#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/flow.h"
#include "store/result.h"

namespace weir::plan {

// One thing that a result depends on.
struct Ingredient {
  // In the order in which a recipe has them.
  enum class Kind {
    kSql,
    kCode,
    kMacro,
    kInterpreter,
    kSetting,  // Of the node or its kind, under the name that users know it by.
    kParameter,
    kFile,
    kDatasource,
    kInput,
    kEngine,
    kTimezone,
    kSources,  // Who may see a result goes by these, so it is never reused for others.
    kFilter,   // Its readers', which its database applies. The result then lacks the other rows.
    // Of a table in an extract's file.
    kTableQuery,
    kTableSource,
    kTableKey,
  };

  Kind kind = Kind::kSql;
  std::string name;  // Where a recipe may have several of the kind.
  std::string state;

  auto operator<=>(const Ingredient&) const = default;
};

// Everything that decides a result. The digest of its text is the result's key, and the ingredients
// that differ between two recipes say why a result is stale.
class Recipe {
 public:
  static Recipe Parse(std::string_view text);

  void Add(Ingredient::Kind kind, std::string name, std::string state);
  // Empty when it has none.
  std::string StateOf(Ingredient::Kind kind, std::string_view name = {}) const;
  Recipe Without(Ingredient::Kind kind, std::string_view name) const;

  // As it is stored: a `key name<TAB>state` line for each ingredient.
  std::string Text() const;
  // As in "parameter status changed".
  std::string ExplainChangeFrom(const Recipe& before) const;

  bool operator==(const Recipe&) const = default;

 private:
  std::vector<Ingredient> ingredients_;
};

// Empty unless it is the recipe of an accumulated table.
std::string TableSettingsIn(const Recipe& recipe);

// What the node itself decides: its code and macros, its settings, parameters and datasources.
Recipe RecipeOfCode(const graph::Flow& flow, const graph::Node& node);

// A new result of this recipe, as yet without outputs.
store::Result ResultOf(const Recipe& recipe);
// With outputs that are fused. Their versions come from the recipe alone.
store::Result FusedResultOf(const Recipe& recipe, const graph::Node& node);

}  // namespace weir::plan
