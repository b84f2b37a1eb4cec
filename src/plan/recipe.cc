#include "plan/recipe.h"

#include <set>

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"

namespace weir {
namespace {

constexpr const char* kSourcesLabel = "the datasources or connections behind it";

std::string Label(std::string what) {
  std::ranges::replace_if(
      what, [](char c) { return c == '\t' || c == '\n'; }, ' ');
  return what + '\t';
}

}  // namespace

std::string WriteRecipe(const Node& node, const Traits& traits, const Ingredients& ingredients) {
  std::vector<std::string> lines;
  const auto add = [&](std::string what, std::string_view state) {
    lines.push_back(Label(std::move(what)).append(state));
  };
  add(node.definition->language != nullptr ? "its code" : "its SQL", node.definition->fingerprint);
  if (node.definition->language != nullptr)
    add("its interpreter, packages or modules", ingredients.interpreter);
  if (node.partitioned)
    add("partition_by", Digest(node.partitioned->slot + "." + node.partitioned->column));
  for (size_t i = 0; i < node.code.bindings.size(); ++i) {
    const Binding& binding = node.code.bindings[i];
    // The position counts, since `?` takes slots in their order.
    add("parameter " + binding.name,
        Digest(std::to_string(i) + (binding.is_list ? "[" : " ") + binding.sql.text()));
  }
  for (size_t i = 0; i < traits.files.size(); ++i) {
    add("file " + PublicUrl(traits.files[i].pattern), ingredients.file_identities[i]);
  }
  for (const auto& [name, table] : node.datasources) add("the data of " + name, NameOf(table.path));
  const auto first_input = static_cast<ptrdiff_t>(lines.size());
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    add("input " + node.arguments.inputs[i], ingredients.input_versions[i]);
  }
  std::sort(lines.begin() + first_input, lines.end());
  add("the engine", ingredients.engine);
  add("the time zone", ingredients.timezone);
  if (!ingredients.sources.empty()) add(kSourcesLabel, ingredients.sources);
  return Join(lines, "\n");
}

std::string SourcesIn(std::string_view recipe) {
  const std::string label = "\n" + Label(kSourcesLabel);
  const size_t at = recipe.rfind(label);
  return at == std::string_view::npos ? "" : std::string(recipe.substr(at + label.size()));
}

std::string FileIdentityIn(std::string_view recipe, const FileRead& file) {
  const std::string label = "\n" + Label("file " + file.pattern);
  recipe.remove_prefix(recipe.find(label) + label.size());
  return std::string(recipe.substr(0, recipe.find('\n')));
}

bool DifferOnlyByInput(std::string_view before, std::string_view now, const std::string& input) {
  const auto rest = [&](std::string_view recipe) {
    std::vector<std::string> lines = Split(recipe, '\n');
    std::erase_if(
        lines, [&](const std::string& line) { return line.starts_with(Label("input " + input)); });
    return lines;
  };
  return rest(before) == rest(now);
}

std::string ExplainChange(std::string_view before, std::string_view now) {
  const std::vector<std::string> old_lines = Split(before, '\n');
  const std::vector<std::string> new_lines = Split(now, '\n');
  std::vector<std::string> changed;
  const auto compare = [&](const std::vector<std::string>& lines,
                           const std::vector<std::string>& others) {
    const std::set<std::string> known(others.begin(), others.end());
    for (const std::string& line : lines) {
      const std::string what = line.substr(0, line.find('\t'));
      if (!known.contains(line) && !Contains(changed, what)) changed.push_back(what);
    }
  };
  compare(new_lines, old_lines);
  if (changed.empty()) compare(old_lines, new_lines);
  return Join(changed, ", ") + " changed";
}

}  // namespace weir
