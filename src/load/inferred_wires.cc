#include "load/inferred_wires.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "graph/graph.h"
#include "graph/node_columns.h"
#include "load/folder/found_nodes.h"
#include "sql/pivot.h"
#include "sql/table_mentions.h"

namespace weir::load {
namespace {

bool HasSlot(const graph::Node& node, std::string_view name) {
  return std::ranges::any_of(node.arguments.inputs,
                             [&](const std::string& slot) { return SameWord(slot, name); });
}

class WireFinder {
 public:
  WireFinder(graph::Flow& flow, graph::Library& library, Problems& problems)
      : flow_(flow), library_(library), problems_(problems) {
    for (const graph::Node& node : flow.nodes) ids_.emplace(Lower(node.id), node.id);
    for (const graph::Instance& use : flow.instances) ids_.emplace(Lower(use.id), use.id);
  }

  void Run(const FactsSource& facts) && {
    for (const graph::Instance& use : flow_.instances) CheckUnwiredInputs(use);
    for (graph::Node& node : flow_.nodes) {
      if (node.definition == nullptr) continue;
      problems_.Blame(node.id);
      WireDeclaredInputs(node);
      if (node.definition->language != nullptr) {
        WireProgram(node);
      } else if (node.definition->plain && facts && MayNameNode(node)) {
        AskForTables(node);
      }
    }
    if (!asked_.empty()) WireAsked(facts(flow_, texts_));
    problems_.Blame({});
    FindReferredNodes();
    FindNamedData();
    for (graph::NodeSpec& node : data_nodes_) graph::AddNode(std::move(node), flow_, problems_);
  }

 private:
  // The id of the node with this name, in any letter case. A data file becomes one here.
  std::optional<std::string> FindId(const Value& name) {
    if (const auto known = ids_.find(Lower(name.text)); known != ids_.end()) return known->second;
    std::optional<graph::NodeSpec> node = FindDataNode(flow_, library_, name, problems_);
    if (!node) return std::nullopt;
    data_nodes_.push_back(std::move(*node));
    return ids_[Lower(name.text)] = data_nodes_.back().id;
  }

  // The slot and its wire, for a name in the node's code. A node is never wired to itself.
  std::optional<std::pair<std::string, Value>> FindWire(const graph::Node& node,
                                                        const Value& name) {
    for (const auto& [input, wire] : node.outer_inputs) {
      if (SameWord(input, name.text)) return std::pair(input, wire);
    }
    if (SameWord(name.text, node.arguments.name)) return std::nullopt;
    const std::optional<std::string> id =
        FindId(Value::Text(node.scope + name.text, name.location));
    if (!id) return std::nullopt;
    return std::pair(id->substr(node.scope.size()), Value::Text(*id, name.location));
  }

  void ReportUnwired(const std::string& id, const std::string& input, const Location& where,
                     const std::string& hint = {}) {
    problems_.AddError("missing-input", where,
                       fmt::format("input '{}' of '{}' is not connected", input, id),
                       hint.empty() ? fmt::format("add in: {{{}: NODE}}", input) : hint);
  }

  void CheckUnwiredInputs(const graph::Instance& use) {
    problems_.Blame(use.id);
    for (const std::string& input : use.unwired) {
      if (FindId(Value::Text(use.scope + input, use.location))) continue;
      ReportUnwired(use.id, input, use.location);
      const auto cut = [&](Value& wire) {
        if (wire.text == use.scope + input) wire = {.location = use.location};
      };
      for (graph::Node& node : flow_.nodes) {
        if (!node.id.starts_with(use.id + "/")) continue;
        std::ranges::for_each(node.wires, cut);
        std::ranges::for_each(node.outer_inputs, cut, &graph::OuterInputs::value_type::second);
      }
    }
  }

  void WireDeclaredInputs(graph::Node& node) {
    const std::vector<lang::Port>& ports = node.definition->inputs;
    for (size_t i = 0; i < ports.size(); ++i) {
      if (!node.wires[i].IsNull() || node.wires[i].location.file != nullptr) continue;
      const Value name = Value::Text(ports[i].name, node.Blame(ports[i].location));
      if (const auto wire = FindWire(node, name)) {
        node.wires[i] = wire->second;
        node.inferred.push_back(i);
        continue;
      }
      const std::string near = Suggest(name.text, graph::NamesIn(flow_));
      const bool is_listed = node.arguments.location.file != node.definition->file;
      ReportUnwired(node.id, name.text, is_listed ? node.arguments.location : name.location,
                    near.starts_with("did") && flow_.found ? near : "");
    }
  }

  // A program that lists no inputs takes the nodes that its arguments are named after.
  void WireProgram(graph::Node& node) {
    if (!flow_.found || !node.arguments.inputs.empty()) return;
    const lang::Definition& program = *node.definition;
    const std::string& code = program.file->text;
    for (const std::string& name : program.language->RequiredArguments(code)) {
      if (node.arguments.values.Find(name) != nullptr) continue;
      const size_t offset = code.find(name, code.find(program.language->function_head));
      const Location where{program.file, offset, name.size()};
      for (lang::Query& query : node.code.queries)
        WireTable(node, &query, Value::Text(name, where), true);
      if (HasSlot(node, name)) continue;
      problems_.AddWarning("missing-input", where,
                           fmt::format("the argument '{}' names no node or parameter", name),
                           Suggest(name, graph::NamesIn(flow_)));
    }
  }

  // Spares the parser the nodes that name no other, which are nearly all of those with `in`.
  bool MayNameNode(const graph::Node& node) const {
    const auto names_one = [&](const sql::Token& token) {
      if (!token.IsName()) return false;
      const std::string name = Lower(token.Name());
      const auto is_it = [&](const auto& input) { return SameWord(input.first, name); };
      return (ids_.contains(Lower(node.scope) + name) ||
              (flow_.found && flow_.found->data.contains(name)) ||
              std::ranges::any_of(node.outer_inputs, is_it)) &&
             !HasSlot(node, name) && !SameWord(name, node.arguments.name);
    };
    return std::ranges::any_of(node.definition->blocks, [&](const lang::Block& block) {
      return std::ranges::any_of(block.tokens, names_one);
    });
  }

  void AskForTables(graph::Node& node) {
    if (node.code.queries.size() < node.definition->blocks.size()) return WireByTokens(node);
    if (node.arguments.engine) return WireOnCluster(node);
    for (lang::Query& query : node.code.queries) {
      // As the guard asks, so that each text is parsed once.
      std::optional<sql::MappedSql> rewritten = sql::WithoutDynamicPivots(query.sql);
      texts_.push_back(rewritten ? rewritten->text() : query.sql.text());
      asked_.push_back({&node, &query, std::move(rewritten)});
    }
  }

  void WireAsked(const std::vector<sql::Facts>& facts) {
    for (size_t i = 0; i < asked_.size(); ++i) {
      const auto& [node, query, rewritten] = asked_[i];
      problems_.Blame(node->id);
      if (facts[i].syntax_error) WireByTokens(*node);
      for (const sql::TableRead& table : facts[i].tables) {
        const Location where = (rewritten ? *rewritten : query->sql).Locate(table.offset);
        if (table.name.size() == 1) WireTable(*node, query, Value::Text(table.name[0], where));
      }
    }
  }

  // For SQL that has no parse tree, and so cannot run. It keeps its place on the canvas, and a
  // broken check goes on guarding what it reads.
  void WireByTokens(graph::Node& node) {
    for (const lang::Block& block : node.definition->blocks) {
      const std::vector<bool> is_table = sql::TablePositions(block.tokens);
      const auto query = std::ranges::find(node.code.queries, &block, &lang::Query::block);
      for (size_t i = 0; i < block.tokens.size(); ++i) {
        const sql::Token& token = block.tokens[i];
        if (!is_table[i] || !token.IsName()) continue;
        WireTable(node, query != node.code.queries.end() ? &*query : nullptr,
                  Value::Text(token.Name(), node.definition->Locate(token)));
      }
    }
  }

  // In a flow that lists its nodes, the bare names of one without inputs are the cluster's tables.
  void WireOnCluster(graph::Node& node) {
    if (!flow_.found && node.arguments.inputs.empty()) return;
    for (lang::Query& query : node.code.queries) {
      for (const sql::TableMention& table :
           sql::FindTables(node.arguments.engine.value(), query.sql.text())) {
        if (table.parts.size() == 1 && !table.is_call)
          WireTable(node, &query, Value::Text(table.parts[0], query.sql.Locate(table.offset)),
                    true);
      }
    }
  }

  // With `keeps_case`, the slot is spelt as the code has it, and otherwise as the node is.
  void WireTable(graph::Node& node, lang::Query* query, const Value& name,
                 bool keeps_case = false) {
    std::vector<std::string>& slots = node.arguments.inputs;
    const auto is_it = [&](const std::string& other) { return SameWord(other, name.text); };
    if (query != nullptr && std::ranges::any_of(query->tables, is_it, &lang::TableName::name))
      return;
    const auto slot = static_cast<size_t>(std::ranges::find_if(slots, is_it) - slots.begin());
    if (slot == slots.size()) {
      const auto wire = FindWire(node, name);
      if (!wire) return;
      slots.push_back(keeps_case ? name.text : wire->first);
      node.wires.push_back(wire->second);
      node.inferred.push_back(slot);
    }
    if (query != nullptr)
      query->tables.push_back({slots[slot], lang::TableName::Kind::kInput, slot});
  }

  // A rule names a node as SQL does, in any letter case.
  void FindReferredNodes() {
    for (graph::Node& node : flow_.nodes) {
      for (graph::NodeRule& rule : node.rules) {
        Value& name = rule.reference;
        if (!name.IsScalar()) continue;
        const std::string id = name.text.substr(0, name.text.find('.'));
        name.text.replace(0, id.size(), FindId(Value::Text(id, name.location)).value_or(id));
      }
    }
  }

  void FindNamedData() {
    if (!flow_.found) return;
    const auto find = [&](const Value& wire) {
      if (wire.IsScalar())
        FindId(Value::Text(wire.text.substr(0, wire.text.find('.')), wire.location));
    };
    for (const graph::Node& node : flow_.nodes) std::ranges::for_each(node.wires, find);
    std::ranges::for_each(flow_.computed_variables, find, &graph::ComputedVariable::node);
    if (flow_.publication)
      std::ranges::for_each(flow_.publication->tables, find, &graph::PublishedTable::node);
    for (const std::string& output : flow_.host->DatasourceOutputs()) find(Value::Text(output));
  }

  struct Asked {
    graph::Node* node;
    lang::Query* query;
    std::optional<sql::MappedSql> rewritten;
  };

  graph::Flow& flow_;
  graph::Library& library_;
  Problems& problems_;
  std::unordered_map<std::string, std::string> ids_;  // By their lower case.
  std::vector<graph::NodeSpec> data_nodes_;
  std::vector<Asked> asked_;
  std::vector<std::string> texts_;
};

}  // namespace

void InferWires(graph::Flow& flow, graph::Library& library, const FactsSource& facts,
                Problems& problems) {
  if (!flow.extract) WireFinder(flow, library, problems).Run(facts);
}

}  // namespace weir::load
