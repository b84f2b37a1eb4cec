#include "graph/node_columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace weir::graph {
namespace {

// In `columns`, OUTPUT.COLUMN is a column of that output.
void ChooseOutput(const std::vector<std::string>& outputs, lang::ColumnNote& note) {
  const size_t dot = note.name.find('.');
  if (note.output.empty() && dot != std::string::npos && outputs.size() > 1 &&
      Contains(outputs, note.name.substr(0, dot))) {
    note.output = note.name.substr(0, dot);
    note.name.erase(0, dot + 1);
    for (lang::WrittenRule& written : note.rules) {
      written.rule.column = note.name;
      if (!written.rule.columns.empty()) written.rule.columns[0] = note.name;
    }
  }
  if (note.output.empty()) note.output = outputs[0];
}

// COLUMN_RULE, with a number if a test or another rule has that name.
std::string FreeTestName(const Node& node, const std::string& stem) {
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::count(node.rules, name, &NodeRule::name) > 0 ||
           std::ranges::count(node.definition->blocks, name, &lang::Block::name) > 0;
  };
  std::string name = stem;
  for (int number = 2; is_taken(name); ++number) name = fmt::format("{}_{}", stem, number);
  return name;
}

void AddRules(const lang::ColumnNote& note, Node& node) {
  const size_t output = node.OutputNamed(note.output);
  for (const lang::WrittenRule& written : note.rules) {
    const std::string stem = (output > 0 ? note.output + "_" : "") + note.name + "_" + written.word;
    NodeRule rule{written, FreeTestName(node, stem), output};
    if (!written.rule.other_table.empty()) {
      rule.reference = InScope(Value::Text(written.rule.other_table, written.location), node.scope,
                               node.outer_inputs);
    }
    node.rules.push_back(std::move(rule));
  }
}

}  // namespace

void TakeNotes(Node& node, Problems& problems) {
  constexpr size_t kMostRules = 2000;
  const lang::Definition& definition = *node.definition;
  if (node.description.empty() && !node.built_in) node.description = definition.description;
  node.tags.insert(node.tags.end(), definition.tags.begin(), definition.tags.end());
  node.columns.insert(node.columns.begin(), definition.columns.begin(), definition.columns.end());
  if (node.outputs().empty() && !node.columns.empty()) {
    problems.AddError("invalid-rule", node.columns[0].location,
                      "only a node with an output has columns",
                      "describe them on the node that this one reads");
    node.columns.clear();
  }
  for (lang::ColumnNote& note : node.columns) {
    ChooseOutput(node.outputs(), note);
    if (node.rules.size() + note.rules.size() > kMostRules)
      return problems.AddError("limit", note.location, "a node has at most 2,000 rules");
    AddRules(note, node);
  }
}

Value InScope(Value wire, const std::string& scope, const OuterInputs& inputs) {
  const auto input = std::ranges::find(inputs, wire.text, &OuterInputs::value_type::first);
  if (input != inputs.end()) return input->second;
  wire.text.insert(0, scope);
  return wire;
}

}  // namespace weir::graph
