#include "commands/review/node_pairs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "exec/kinds/kinds.h"
#include "plan/recipe.h"

namespace weir::commands {
namespace {

// All but the files that decides the node's rows, in words that two flows share.
std::string OwnTerms(FlowSession& session, size_t index) {
  const graph::Flow& flow = session.flow;
  const graph::Node& node = flow.nodes[index];
  plan::Recipe recipe = plan::RecipeOfCode(flow, node);
  const auto add = [&](const std::string& name, const graph::OutputRef& from,
                       const std::string& more) {
    recipe.Add(plan::Ingredient::Kind::kInput, name,
               fmt::format("{} {} {}", flow.nodes[from.node].id, from.output, more));
  };
  for (size_t i = 0; i < node.inputs.size(); ++i) add(node.arguments.inputs[i], node.inputs[i], "");
  for (const size_t used : node.computed_variables) {
    const graph::ComputedVariable& variable = flow.computed_variables[used];
    add("var." + variable.name, variable.from, variable.column.text);
  }
  try {
    exec::RunnerOf(node).AddIngredients(session.services, node, recipe);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kInterrupted) throw;  // Otherwise computing it says why.
  }
  return Join({recipe.Text(), flow.timezone, node.kind_traits().runs, Join(flow.extensions, " ")},
              "\n");
}

bool HaveSameBytes(const std::string& a, const std::string& b) {
  const FileStatus first = StatFile(a).value_or(FileStatus());
  const FileStatus second = StatFile(b).value_or(FileStatus());
  return first.identity == second.identity ||
         (first.size == second.size && DigestFile(a) == DigestFile(b));
}

bool ReadSameFiles(const graph::Flow& now, const graph::Flow& before,
                   const plan::SqlTraits& traits) {
  return std::ranges::all_of(traits.files, [&](const plan::FileRead& file) {
    if (IsUrl(file.pattern)) return true;
    const std::vector<std::string> paths = FindFiles(now.resources, file.pattern);
    return paths == FindFiles(before.resources, file.pattern) &&
           std::ranges::all_of(paths, [&](const std::string& path) {
             return HaveSameBytes(JoinPath(now.resources, path), JoinPath(before.resources, path));
           });
  });
}

}  // namespace

NodePairs PairNodes(FlowSession& now, FlowSession& before) {
  const graph::Flow& flow = now.flow;
  std::map<std::string, size_t> earlier;
  for (size_t i = 0; i < before.flow.nodes.size(); ++i) earlier.emplace(before.flow.nodes[i].id, i);
  const size_t size = flow.nodes.size();
  NodePairs pairs{decltype(NodePairs::earlier)(size), std::vector<bool>(size),
                  std::vector<bool>(size)};
  for (const size_t index : flow.order) {
    const graph::Node& node = flow.nodes[index];
    const auto other = earlier.find(node.id);
    if (other == earlier.end()) continue;
    pairs.earlier[index] = other->second;
    pairs.has_same_code[index] = OwnTerms(now, index) == OwnTerms(before, other->second) &&
                                 ReadSameFiles(flow, before.flow, now.checked.traits()[index]);
    const auto is_same = [&](const graph::OutputRef& from) { return pairs.is_same[from.node]; };
    pairs.is_same[index] = pairs.has_same_code[index] &&
                           std::ranges::all_of(node.inputs, is_same) &&
                           std::ranges::all_of(node.computed_variables, [&](size_t used) {
                             return is_same(flow.computed_variables[used].from);
                           });
  }
  return pairs;
}

}  // namespace weir::commands
