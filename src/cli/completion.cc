#include "cli/completion.h"

#include "base/text.h"
#include "graph/flow.h"
#include "load/load_flow.h"

namespace weir::cli {
namespace {

std::vector<std::string> NodeIds(const std::vector<std::string>& words) try {
  graph::FlowOptions options;
  for (size_t i = 1; i + 2 < words.size(); ++i) {
    if (IsOneOf(words[i], "-f --flow")) options.path = words[i + 1];
  }
  Problems ignored;
  const graph::Flow flow = load::LoadFlow(options, ignored);
  std::vector<std::string> ids;
  for (const graph::Node& node : flow.nodes) ids.push_back(node.id);
  for (const graph::Instance& instance : flow.instances) ids.push_back(instance.id);
  // A shell may expand what it is offered.
  std::erase_if(ids, [](const std::string& id) {
    return !IsIdentifier("_" + ReplaceAll(ReplaceAll(id, "-", ""), "/", ""));
  });
  return ids;
} catch (const Error&) {
  return {};
}

std::vector<std::string> Candidates(const CompletedCommands& commands,
                                    const std::vector<std::string>& words) {
  if (words.size() == 1) {
    std::vector<std::string> names;
    for (const auto& command : commands) names.push_back(command.first);
    return names;
  }
  const auto command = commands.find(words[0]);
  if (command == commands.end()) return {};
  const std::string& before = words[words.size() - 2];
  if (words.back().starts_with('-')) return command->second.options;
  if (before == "--keep") return {"auto", "all"};
  if (before == "--format" && words[0] == "diff") return {"text", "markdown", "json"};
  if (before == "--format") return {"table", "csv", "json"};
  const bool takes_node = command->second.takes_node;
  if (before == "--select" || before == "--exclude" ||
      (takes_node && (!before.starts_with('-') || before == "--json")))
    return NodeIds(words);
  return {};
}

}  // namespace

std::vector<std::string> CompleteWord(const CompletedCommands& commands,
                                      const std::vector<std::string>& words) {
  if (words.empty()) return {};
  std::vector<std::string> fitting = Candidates(commands, words);
  std::erase_if(fitting, [&](const std::string& word) { return !word.starts_with(words.back()); });
  return fitting;
}

}  // namespace weir::cli
