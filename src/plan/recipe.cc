#include "plan/recipe.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "lang/literal.h"

namespace weir::plan {
namespace {

constexpr const char* kTableSetting = "the way it accumulates";

struct IngredientWords {
  std::string_view key;    // Stored and hashed, so it changes only with a migration.
  std::string_view label;  // For people.
};

// By Ingredient::Kind. Published files hold the last three keys.
constexpr std::array<IngredientWords, 16> kIngredients = {{
    {"sql", "its SQL"},
    {"code", "its code"},
    {"macro", "the macro"},
    {"interpreter", "its interpreter, packages or modules"},
    {"setting", ""},
    {"parameter", "parameter"},
    {"file", "file"},
    {"datasource", "the data of"},
    {"input", "input"},
    {"engine", "the engine"},
    {"timezone", "the time zone"},
    {"sources", "the datasources or connections behind it"},
    {store::kFilterKey, "the filter of its readers"},
    {"its query", "its query"},
    {"its source", "its source"},
    {"its cursor or key", "its cursor or key"},
}};

const IngredientWords& WordsFor(const Ingredient& ingredient) {
  return kIngredients.at(static_cast<size_t>(ingredient.kind));
}

std::string OnOneLine(std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return c == '\t' || c == '\n'; }, ' ');
  return name;
}

// Adds the labels of those of `these` that `others` lacks.
void LabelMissing(const std::vector<Ingredient>& these, const std::vector<Ingredient>& others,
                  std::vector<std::string>& labels) {
  const std::set<Ingredient> known(others.begin(), others.end());
  for (const Ingredient& ingredient : these) {
    std::string label(WordsFor(ingredient).label);
    label += (label.empty() || ingredient.name.empty() ? "" : " ") + ingredient.name;
    if (!known.contains(ingredient) && !Contains(labels, label)) labels.push_back(label);
  }
}

}  // namespace

Recipe Recipe::Parse(std::string_view text) {
  Recipe recipe;
  for (const std::string& line : Split(text, '\n')) {
    const size_t tab = line.find('\t');
    for (size_t kind = 0; tab != std::string::npos && kind < kIngredients.size(); ++kind) {
      const size_t end = kIngredients[kind].key.size();
      if (!line.starts_with(kIngredients[kind].key) || (end != tab && line[end] != ' ')) continue;
      recipe.Add(static_cast<Ingredient::Kind>(kind),
                 end == tab ? "" : line.substr(end + 1, tab - end - 1), line.substr(tab + 1));
    }
  }
  return recipe;
}

void Recipe::Add(Ingredient::Kind kind, std::string name, std::string state) {
  Ingredient added{kind, OnOneLine(std::move(name)), std::move(state)};
  // Inputs are known by name, so the order in which they are written is no change.
  const auto is_before = [](const Ingredient& a, const Ingredient& b) {
    return a.kind != b.kind ? a.kind < b.kind : a.kind == Ingredient::Kind::kInput && a < b;
  };
  const auto place = std::upper_bound(ingredients_.begin(), ingredients_.end(), added, is_before);
  ingredients_.insert(place, std::move(added));
}

std::string Recipe::StateOf(Ingredient::Kind kind, std::string_view name) const {
  const std::string wanted = OnOneLine(std::string(name));
  for (const Ingredient& ingredient : ingredients_) {
    if (ingredient.kind == kind && ingredient.name == wanted) return ingredient.state;
  }
  return {};
}

Recipe Recipe::Without(Ingredient::Kind kind, std::string_view name) const {
  const std::string unwanted = OnOneLine(std::string(name));
  Recipe rest = *this;
  std::erase_if(rest.ingredients_,
                [&](const Ingredient& it) { return it.kind == kind && it.name == unwanted; });
  return rest;
}

std::string Recipe::Text() const {
  std::string text;
  for (const Ingredient& ingredient : ingredients_) {
    if (!text.empty()) text += '\n';
    text += WordsFor(ingredient).key;
    if (!ingredient.name.empty()) text.append(1, ' ').append(ingredient.name);
    text.append(1, '\t').append(ingredient.state);
  }
  return text;
}

std::string Recipe::ExplainChangeFrom(const Recipe& before) const {
  std::vector<std::string> changed;
  LabelMissing(ingredients_, before.ingredients_, changed);
  if (changed.empty()) LabelMissing(before.ingredients_, ingredients_, changed);
  return Join(changed, ", ") + " changed";
}

std::string TableSettingsIn(const Recipe& recipe) {
  return recipe.StateOf(Ingredient::Kind::kSetting, kTableSetting);
}

Recipe RecipeOfCode(const graph::Flow& flow, const graph::Node& node) {
  using enum Ingredient::Kind;
  Recipe recipe;
  const bool is_sql = node.kind_traits().code != graph::KindTraits::Code::kOpaque;
  recipe.Add(is_sql ? kSql : kCode, {}, node.definition->fingerprint);
  for (const size_t macro : node.macros)
    recipe.Add(kMacro, flow.macros[macro].name, flow.macros[macro].fingerprint);
  for (const auto& [name, value] : node.arguments.own.each)
    recipe.Add(kSetting, "each." + name, Digest(lang::Literal(value)));
  if (node.partitioned)
    recipe.Add(kSetting, "partition_by",
               Digest(node.partitioned->slot + "." + node.partitioned->column));
  if (node.table) recipe.Add(kSetting, kTableSetting, Digest(node.table->written));
  for (size_t i = 0; i < node.code.bindings.size(); ++i) {
    const lang::Binding& binding = node.code.bindings[i];
    // The position counts, since `?` takes slots in their order.
    recipe.Add(kParameter, binding.name,
               Digest(std::to_string(i) + (binding.is_list ? "[" : " ") + binding.sql.text()));
  }
  for (const auto& [name, table] : node.datasources)
    recipe.Add(kDatasource, name, NameOf(table.path));
  return recipe;
}

store::Result ResultOf(const Recipe& recipe) {
  std::string text = recipe.Text();
  return {.key = Digest(text),
          .recipe = std::move(text),
          .sources = recipe.StateOf(Ingredient::Kind::kSources)};
}

store::Result FusedResultOf(const Recipe& recipe, const graph::Node& node) {
  store::Result result = ResultOf(recipe);
  for (const std::string& name : node.outputs())
    result.outputs.push_back({.name = name, .version = Digest(result.key + name)});
  return result;
}

}  // namespace weir::plan
