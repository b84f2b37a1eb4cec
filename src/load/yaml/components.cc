#include "load/yaml/components.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "graph/value_fields.h"
#include "graph/variable_declarations.h"

namespace weir::load {

const Component* Components::Find(const Value& name) {
  const auto [entry, is_new] = known_.try_emplace(name.text);
  std::optional<Component>& component = entry->second;
  if (is_new) component = Read(name);
  return component ? &*component : nullptr;
}

std::optional<Component> Components::Read(const Value& name) {
  const std::string path = "components/" + name.text + ".yaml";
  if (!flow_.sources.Has(flow_.file.folder, path)) {
    std::vector<std::string> names;
    for (const std::string& file : ListFolder(JoinPath(flow_.file.folder, "components"))) {
      if (file.ends_with(".yaml")) names.push_back(file.substr(0, file.rfind('.')));
    }
    problems_.AddError("unknown-component", name.location, fmt::format("there is no {}", path),
                       Suggest(name.text, names));
    return std::nullopt;
  }
  const SourceFile* file = flow_.sources.Read(flow_.file.folder, path, name.location, problems_);
  const std::optional<Value> document =
      file != nullptr ? ParseYaml(*file, problems_) : std::nullopt;
  if (!document) return std::nullopt;
  const graph::Fields fields(*document, "a component",
                             "inputs params variables nodes outputs label description", problems_);
  Component component{.name = name.text,
                      .parameters = graph::VariableDeclarations(fields, problems_),
                      .nodes = fields.List("nodes"),
                      .outputs = fields.Map("outputs")};
  for (const Value& input : fields.List("inputs").items) component.inputs.push_back(input.text);
  if (component.nodes.items.empty()) {
    problems_.AddError("missing-key", document->location, "a component needs 'nodes'");
  }
  return component;
}

void Components::Bind(const Component& component, const lang::Arguments& use,
                      const std::string& outer_scope, const std::string& scope) {
  const Value& given = use.values;
  std::vector<std::string> names;
  for (size_t i = 0; i < component.parameters.keys.size(); ++i) {
    const std::string& name = names.emplace_back(component.parameters.keys[i].text);
    const Value declaration = graph::FullDeclaration(component.parameters.items[i]);
    const graph::Fields fields(declaration, "a parameter", "type default description label",
                               problems_);
    const graph::VariableType type =
        graph::ReadVariableType(fields.Scalar("type"), fields.Any("default"), problems_);
    Value& variable = flow_.variables[scope + name];
    const Value* written = given.Find(name) != nullptr ? given.Find(name) : fields.Any("default");
    if (written == nullptr) {
      problems_.AddError("missing-parameter", use.location,
                         fmt::format("parameter '{}' needs a value", name));
      continue;
    }
    lang::VariableResolver resolver(flow_.variables, problems_,
                                    given.Find(name) != nullptr ? outer_scope : scope, &use.own);
    const std::optional<Value> value = resolver.Resolve(*written);
    if (!value) continue;
    variable = graph::AsVariable(name, type, *value, problems_);
    for (const std::string& used : resolver.used()) {
      const auto source =
          std::ranges::find(flow_.computed_variables, used, &graph::ComputedVariable::name);
      if (source == flow_.computed_variables.end()) continue;
      if (value->text != flow_.variables[used].text ||
          value->items.size() != flow_.variables[used].items.size()) {
        problems_.AddError(
            "invalid-value", written->location,
            "a computed variable is passed to a component whole, not as part of a value");
      }
      flow_.computed_variables.push_back({scope + name, type, source->node, source->column, {}});
    }
  }
  for (const Value& key : given.keys) {
    if (Contains(names, key.text)) continue;
    problems_.AddError("unknown-parameter", key.location,
                       fmt::format("{} has no parameter '{}'", component.name, key.text),
                       Suggest(key.text, names));
  }
}

}  // namespace weir::load
