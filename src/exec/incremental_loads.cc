#include "exec/incremental_loads.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "exec/database_loads.h"

namespace weir::exec {

protocol::Increment IncrementOf(const graph::Incremental& settings, bool accepts_drift) {
  return {settings.cursor,        settings.key,        settings.overlap, settings.overlap_is_time,
          settings.keeps_deleted, settings.reconciles, accepts_drift};
}

plan::Recipe TableRecipe(const protocol::LoadJob& load) {
  using enum plan::Ingredient::Kind;
  plan::Recipe recipe;
  recipe.Add(
      kTableQuery, {},
      Digest(load.query.empty() ? fmt::format("{}\n{}\n{}\n{}", load.from.schema, load.from.table,
                                              load.all_but, Join(load.columns, "\n"))
                                : ReplaceAll(load.query, "\r\n", "\n")));
  recipe.Add(kTableSource, {}, AddressDigest(load.endpoint));
  recipe.Add(kTableKey, {},
             Digest(Lower(load.increment.cursor + "\n" + Join(load.increment.key, "\n"))));
  return recipe;
}

void GoOnFrom(protocol::LoadedTable before, protocol::LoadJob& load) {
  const plan::Recipe was = plan::Recipe::Parse(before.recipe);
  const plan::Recipe now = TableRecipe(load);
  load.before = std::move(before);
  load.continues = was == now;
  load.has_other_key = was.StateOf(plan::Ingredient::Kind::kTableKey) !=
                       now.StateOf(plan::Ingredient::Kind::kTableKey);
}

bool AddsToTable(const protocol::LoadJob& load) {
  return load.continues && load.before.value().watermark;
}

std::string WhyLoadedInFull(const protocol::LoadJob& load) {
  return load.continues
             ? "the last load left no watermark"
             : TableRecipe(load).ExplainChangeFrom(plan::Recipe::Parse(load.before.value().recipe));
}

}  // namespace weir::exec
