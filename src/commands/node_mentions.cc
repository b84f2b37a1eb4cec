#include "commands/node_mentions.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "commands/code_help.h"
#include "graph/flow_macros.h"
#include "sql/pivot.h"

namespace weir::commands {
namespace {

bool Covers(const Location& range, size_t offset) {
  return range.offset <= offset && offset <= range.offset + range.length;
}

NameTarget TargetAt(const graph::Flow& flow, const Location& where) {
  return {"", JoinPath(flow.file.folder, where.file->name), where.file->name,
          Diagnose({}, where, {}).line};
}

// Its code, or else its data, or else its entry.
NameTarget TargetOfNode(const graph::Flow& flow, size_t index) {
  const graph::Node& node = flow.nodes[index];
  const std::string path = JoinPath(node.built_in ? flow.resources : flow.file.folder, node.Path());
  const bool has_file = !node.Path().empty() && (!node.built_in || StatFile(path));
  NameTarget target =
      has_file ? NameTarget{"", path, node.Path()} : TargetAt(flow, node.arguments.location);
  target.node = EntryIdOf(flow, node.id);
  return target;
}

// The input that the token names; nothing for any other.
std::optional<size_t> InputAt(WiredFlows& flows, const graph::Flow& flow, const graph::Node& node,
                              const sql::Token& token) {
  const lang::Definition& definition = *node.definition;
  if (definition.plain) {
    for (const SlotMention& mention : FindSlotMentions(flows, flow, node)) {
      if (mention.offset == token.offset && mention.table.kind == lang::TableName::Kind::kInput)
        return mention.table.index;
    }
    return std::nullopt;
  }
  for (size_t i = 0; i < definition.inputs.size(); ++i) {
    const lang::Port& port = definition.inputs[i];
    if (Covers(definition.Locate(token), port.location.offset) ||
        (token.kind == sql::Token::Kind::kReference && token.Name() == port.name))
      return i;
  }
  return std::nullopt;
}

}  // namespace

std::vector<SlotMention> FindSlotMentions(WiredFlows& flows, const graph::Flow& flow,
                                          const graph::Node& node) {
  std::vector<SlotMention> mentions;
  if (node.kind_traits().code != graph::KindTraits::Code::kDuckDbSql) return mentions;
  for (const lang::Query& query : node.code.queries) {
    const sql::MappedSql sql = sql::WithoutDynamicPivots(query.sql).value_or(query.sql);
    const sql::Facts facts = flows.FactsOf(flow, {sql.text()}).at(0);
    for (const sql::TableRead& read : facts.tables) {
      const auto table = std::ranges::find_if(query.tables, [&](const lang::TableName& known) {
        return read.name.size() == 1 && SameWord(known.name, read.name[0]);
      });
      if (table != query.tables.end())
        mentions.push_back({sql.Locate(read.offset).offset, query.block, *table});
    }
  }
  return mentions;
}

std::optional<NameTarget> FindNameTarget(exec::WorkerPool& pool, graph::FlowOptions options,
                                         const std::string& node, const std::string& text,
                                         size_t offset) {
  if (const std::optional<std::string> file = FileOfNode(options, node))
    options.unsaved[*file] = text;
  WiredFlows flows(&pool);
  const graph::Flow flow = flows.Load(options);
  const auto owner = std::ranges::find(flow.nodes, node, &graph::Node::id);
  if (owner == flow.nodes.end() || owner->definition == nullptr) return std::nullopt;
  for (const graph::NodeRule& rule : owner->rules) {
    if (rule.target && rule.location.file == owner->definition->file &&
        Covers(rule.location, offset))
      return TargetOfNode(flow, rule.target->node);
  }
  const std::vector<sql::Token> tokens = sql::Lex(owner->definition->file->text);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const sql::Token& token = tokens[i];
    if (token.kind == sql::Token::Kind::kSymbol || offset < token.offset || offset > token.end())
      continue;
    const lang::Macro* macro = token.IsName() && sql::At(tokens, i + 1).Is('(')
                                   ? graph::FindMacro(flow, token.Name())
                                   : nullptr;
    if (macro != nullptr) return TargetAt(flow, macro->location);
    const std::optional<size_t> input = InputAt(flows, flow, *owner, token);
    if (input && !Contains(owner->unconnected, *input))
      return TargetOfNode(flow, owner->inputs[*input].node);
  }
  return std::nullopt;
}

std::string EntryIdOf(const graph::Flow& flow, const std::string& id) {
  const std::string group = id.substr(0, id.rfind('/'));
  const auto instance = std::ranges::find(flow.instances, group, &graph::Instance::id);
  return instance != flow.instances.end() && instance->members ? group : id;
}

}  // namespace weir::commands
