#include "plan/recipe.h"

#include <gtest/gtest.h>

namespace weir::plan {
namespace {

Recipe WithInputs(const std::vector<std::string>& names, const std::string& status = "paid") {
  Recipe recipe;
  recipe.Add(Ingredient::Kind::kEngine, {}, "e");
  for (const std::string& name : names) recipe.Add(Ingredient::Kind::kInput, name, "of " + name);
  recipe.Add(Ingredient::Kind::kParameter, "status", status);
  recipe.Add(Ingredient::Kind::kSql, {}, "s");
  return recipe;
}

TEST(Recipes, AreStoredUnderKeysThatAreNotTheirLabels) {
  const Recipe recipe = WithInputs({"b", "a"});
  EXPECT_EQ(recipe.Text(),
            "sql\ts\nparameter status\tpaid\ninput a\tof a\ninput b\tof b\nengine\te");
  EXPECT_EQ(Recipe::Parse(recipe.Text()), recipe);
  EXPECT_EQ(recipe.ExplainChangeFrom(Recipe::Parse("sql\told\nengine\te")),
            "its SQL, parameter status, input a, input b changed");
}

TEST(Recipes, NameWhatWasOnlyRemoved) {
  EXPECT_EQ(WithInputs({"a"}).ExplainChangeFrom(WithInputs({"a", "b"})), "input b changed");
  EXPECT_EQ(WithInputs({"a"}, "due").ExplainChangeFrom(WithInputs({"a", "b"})),
            "parameter status changed");
}

TEST(Recipes, KeepANameOnItsLine) {
  Recipe recipe;
  recipe.Add(Ingredient::Kind::kFile, "a\tb\nsources", "1");
  const Recipe read = Recipe::Parse(recipe.Text());
  EXPECT_EQ(read.StateOf(Ingredient::Kind::kFile, "a\tb\nsources"), "1");
  EXPECT_EQ(read.StateOf(Ingredient::Kind::kSources), "");
}

}  // namespace
}  // namespace weir::plan
