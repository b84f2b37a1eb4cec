#include "exec/tables/batch_origin.h"

#include <optional>

#include "base/hash.h"

namespace weir::exec {

std::string OriginOfBatch(const NodeWork& work, const plan::Recipe& recipe) {
  using enum plan::Ingredient::Kind;
  const graph::Node& node = work.node();
  const std::string& resources = work.services.flow().resources;
  std::string text;
  for (const plan::FileRead& file : work.traits().files) {
    if (!file.is_for_output) continue;
    if (IsUrl(file.pattern)) {
      text += recipe.StateOf(kFile, PublicUrl(file.pattern));
      continue;
    }
    for (const std::string& path : FindFiles(resources, file.pattern))
      text += NameOf(path) + DigestFile(JoinPath(resources, path));
  }
  for (const auto& [name, table] : node.datasources) text += recipe.StateOf(kDatasource, name);

  Problems unused;
  lang::VariableResolver variables(work.preparer.variables(), unused, node.scope,
                                   &node.arguments.own);
  variables.Resolve(node.arguments.values);
  for (const std::string& name : variables.used())
    text += work.preparer.variables().at(name).Texts();
  return Digest(text);
}

std::vector<protocol::ChangedInput> ChangedInputs(const NodeWork& work,
                                                  const plan::Recipe& earlier) {
  const graph::Node& node = work.node();
  std::vector<protocol::ChangedInput> changed;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const store::Output& now =
        work.results[node.inputs[i].node].value().outputs.at(node.inputs[i].output);
    const std::string version =
        earlier.StateOf(plan::Ingredient::Kind::kInput, node.arguments.inputs[i]);
    if (version == now.version || now.parts() == nullptr) continue;
    const std::optional<store::Output> before = work.services.store().FindOutput(version);
    if (before && before->schema == now.schema)
      changed.push_back({work.services.RowsOf(*before), work.services.RowsOf(now)});
  }
  return changed;
}

}  // namespace weir::exec
