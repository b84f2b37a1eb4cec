#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/flow.h"
#include "plan/guard.h"

namespace weir {

// What a node's result depends on outside the node itself.
struct Ingredients {
  std::string_view engine;
  std::string_view timezone;
  std::string_view interpreter;
  std::vector<std::string> file_identities;      // For each of the traits' files.
  std::vector<std::string_view> input_versions;  // For each of the node's inputs.
  std::string sources;  // Who may see a result goes by these, so it is never reused for others.
};

// Everything that decides a node's result, one `what<TAB>state` line each. Its digest is the
// result's key, and the lines that differ between two recipes say why a result is stale.
std::string WriteRecipe(const Node& node, const Traits& traits, const Ingredients& ingredients);

// Those of the ingredients.
std::string SourcesIn(std::string_view recipe);
// The identity that a file had when the recipe was written.
std::string FileIdentityIn(std::string_view recipe, const FileRead& file);

// Whether they differ in nothing but that input.
bool DifferOnlyByInput(std::string_view before, std::string_view now, const std::string& input);

// As in "parameter status changed".
std::string ExplainChange(std::string_view before, std::string_view now);

}  // namespace weir
