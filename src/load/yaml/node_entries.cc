#include "load/yaml/node_entries.h"

#include <fmt/core.h>

#include <unordered_set>
#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "graph/library.h"
#include "graph/node_columns.h"
#include "graph/value_fields.h"
#include "load/yaml/components.h"
#include "load/yaml/for_each.h"
#include "load/yaml/node_notes.h"

namespace weir::load {
namespace {

constexpr size_t kMostNodes = 100'000;
constexpr std::string_view kNodeKeys =
    "id kind source template component path in params keep label description out timeout cache "
    "partition_by accumulate periods incremental earlier_states engine for_each tags columns "
    "metadata";

class NodeReader {
 public:
  NodeReader(bool is_pipeline, graph::Flow& flow, graph::Library& library, Problems& problems)
      : keys_(is_pipeline ? kNodeKeys : kNodeKeys.substr(0, kNodeKeys.rfind(' '))),
        flow_(flow),
        problems_(problems),
        library_(library),
        components_(flow, problems) {}

  std::vector<graph::NodeSpec> Read(const Value& entries) && {
    specs_.reserve(entries.items.size());
    ReadList(entries, {});
    return std::move(specs_);
  }

 private:
  // The flow itself, or one use of a component.
  struct Scope {
    std::string prefix;                   // Of the ids in it.
    std::vector<std::string> components;  // Those that it is inside, outermost first.
    graph::OuterInputs inputs;
    std::vector<std::string> tags;
  };

  void ReadList(const Value& entries, const Scope& scope) {
    for (const Value& entry : entries.items) {
      const std::string outer = problems_.Blame(scope.prefix + entry["id"].text);
      ReadEntry(entry, scope);
      problems_.Blame(outer);
    }
  }

  bool HasRoomFor(const Value& entry) {
    if (++nodes_read_ == kMostNodes + 1) {
      problems_.Blame({});
      problems_.AddError("limit", entry.location,
                         "a flow has at most 100,000 nodes, those of its components included");
    }
    return nodes_read_ <= kMostNodes;
  }

  void ReadEntry(const Value& entry, const Scope& scope) {
    if (!HasRoomFor(entry)) return;
    const graph::Fields fields(entry, "a node", keys_, problems_);
    const Value* id = fields.RequiredScalar("id");
    if (id == nullptr || !CheckId(*id, scope)) return;
    graph::NodeSpec node{.id = scope.prefix + id->text,
                         .keep = fields.Boolean("keep").value_or(false),
                         .scope = scope.prefix,
                         .outer_inputs = scope.inputs,
                         .tags = scope.tags};
    node.arguments.location = id->location;
    node.arguments.name = id->text;
    if (fields.Any("for_each") == nullptr) return ReadNode(fields, std::move(node), scope);
    lang::VariableResolver variables(flow_.variables, problems_, scope.prefix);
    const auto members = ExpandForEach(*fields.Any("for_each"), node.id, variables, problems_);
    flow_.instances.push_back({.id = node.id, .members = members});
    for (const auto& [member, values] : members) {
      node.id = member;
      node.arguments.own.each = values;
      if (HasRoomFor(entry)) ReadNode(fields, node, scope);
    }
  }

  void ReadNode(const graph::Fields& fields, graph::NodeSpec node, const Scope& scope) {
    lang::VariableResolver variables(flow_.variables, problems_, scope.prefix, &node.arguments.own);
    ReadNodeNotes(fields, variables, node, problems_);
    const Value slots = SlotsOf(fields);
    std::vector<Value> wires = ReadSlots(slots, node);
    for (Value& wire : wires) wire = graph::InScope(wire, scope.prefix, scope.inputs);
    const Value& params = fields.Map("params");
    for (size_t i = 0; i < params.keys.size(); ++i) Give(node, params.keys[i], params.items[i]);
    if (fields.Any("component") != nullptr && ReadInstance(fields, slots, node, wires, scope))
      return;
    ReadTable(fields, node, scope);
    if (fields.Any("component") == nullptr) node.definition = FindDefinition(fields, node, scope);
    node.built_in = library_.IsBuiltIn(node.definition);
    if (node.built_in && node.data_file.empty()) node.data_file = params["path"].text;
    if (node.definition != nullptr && !node.definition->plain) {
      std::vector<std::string> ports;
      for (const lang::Port& port : node.definition->inputs) ports.push_back(port.name);
      wires = MatchPorts(slots, wires, ports, node.definition->file->name, node);
    }
    if (node.definition != nullptr) GiveEachValue(node);
    ReadRunning(fields, node);
    if (node.table && node.definition != nullptr) CheckTable(fields, node);
    node.wires = std::move(wires);
    specs_.push_back(std::move(node));
  }

  static Value SlotsOf(const graph::Fields& fields) {
    const Value* written = fields.Any("in");
    return written != nullptr && written->IsList() ? graph::SlotsOfList(*written)
                                                   : fields.Map("in");
  }

  // Plain SQL has each value of for_each as a slot, and a parameter or argument of its name takes
  // it.
  void GiveEachValue(graph::NodeSpec& node) {
    const lang::Definition& definition = *node.definition;
    for (const auto& [name, value] : node.arguments.own.each) {
      const bool takes_it =
          definition.language != nullptr
              ? Contains(definition.language->RequiredArguments(definition.file->text), name) &&
                    !Contains(node.arguments.inputs, name)
              : definition.plain || definition.FindParameter(name) != nullptr;
      if (takes_it && node.arguments.values.Find(name) == nullptr)
        Give(node, Value::Text(name), Value::Text("{{ each." + name + " }}", value.location));
    }
  }

  // Until a run gives it another, a node with periods is compiled for its first.
  void ReadTable(const graph::Fields& fields, graph::NodeSpec& node, const Scope& scope) {
    lang::VariableResolver variables(flow_.variables, problems_, scope.prefix);
    node.table = graph::ReadTableSettings(fields, flow_.timezone, variables, problems_);
    if (fields.Any("periods") == nullptr) return;
    const graph::Calendar stand_in(graph::PeriodLength::kDay, cctz::utc_time_zone(), {});
    const graph::Calendar& calendar = node.table ? node.table->calendar.value() : stand_in;
    node.arguments.own.period = calendar.ValuesOf(calendar.first());
  }

  void CheckTable(const graph::Fields& fields, graph::NodeSpec& node) {
    const auto refuse = [&](std::string message, std::string hint = {}) {
      problems_.AddError("invalid-node", node.table.value().location, std::move(message),
                         std::move(hint));
      node.table.reset();
    };
    const Value* from = fields.Any("template");
    const bool is_load =
        node.built_in && from != nullptr && IsOneOf(from->text, "load_table load_query");
    if (node.outputs().empty()) {
      refuse("only a node with an output can keep a table");
    } else if (node.HasTable(TableMode::kPeriods) && node.outputs().size() > 1) {
      refuse("a node with periods has one output");
    } else if (node.HasTable(TableMode::kIncremental) && !is_load) {
      refuse("only load_table and load_query are incremental by a cursor",
             "any other node keeps its rows with 'accumulate' or 'periods'");
    }
  }

  void ReadRunning(const graph::Fields& fields, graph::NodeSpec& node) {
    if (const Value* engine = fields.Scalar("engine")) node.engine = *engine;
    node.cache = fields.Boolean("cache");
    const auto timeout = std::min<int64_t>(fields.Integer("timeout", 1).value_or(0), INT32_MAX);
    if (node.definition == nullptr) return;
    if (const lang::Language* language = node.definition->language)
      node.kind = graph::ProgramNode{language, timeout};
    for (const char* key : {"out", "timeout"}) {
      if (fields.Any(key) == nullptr || node.definition->language != nullptr) continue;
      problems_.AddError("unknown-key", fields.Any(key)->location,
                         fmt::format("only a Python, R or JavaScript node has '{}'", key));
    }
    if (const Value* key = fields.Scalar("partition_by"))
      node.partitioned = {.column = key->text, .location = key->location};
  }

  const lang::Definition* FindProgram(const graph::Fields& fields, const lang::Language& language,
                                      const graph::NodeSpec& node, const std::string& path) {
    const auto refuse = [&](const Location& where, std::string message, std::string hint = {}) {
      problems_.AddError("invalid-node", where, std::move(message), std::move(hint));
    };
    if (fields.Any("template") != nullptr || fields.Any("path") != nullptr)
      refuse(node.arguments.location,
             fmt::format("a {} node has a source, and no template or path", language.label));

    for (const Value& slots : {SlotsOf(fields), fields.Map("params")}) {
      for (const Value& slot : slots.keys) {
        if (!IsIdentifier(slot.text))
          refuse(slot.location, fmt::format("'{}' cannot name an argument", slot.text));
      }
    }
    std::vector<std::string> outputs;
    for (const Value& name : fields.List("out").items) {
      const auto is_same = [&](const std::string& other) { return SameWord(other, name.text); };
      if (!IsIdentifier(name.text) || std::ranges::any_of(outputs, is_same))
        refuse(name.location,
               "each output needs a name of its own, of letters, digits and underscores");
      outputs.push_back(name.text);
    }
    const Value* source = fields.Scalar("source");
    return library_.FromProgram(source != nullptr ? NormalPath(source->text) : path, language,
                                outputs,
                                source != nullptr ? source->location : node.arguments.location);
  }

  // False when the component cannot be used, which leaves a node without a definition.
  bool ReadInstance(const graph::Fields& fields, const Value& slots, graph::NodeSpec& node,
                    const std::vector<Value>& wires, const Scope& outer) {
    constexpr size_t kDeepest = 32;
    const Value* name = fields.Scalar("component");
    const Component* component = name != nullptr ? components_.Find(*name) : nullptr;
    if (component == nullptr) return false;
    if (fields.Any("source") != nullptr || fields.Any("template") != nullptr ||
        fields.Any("path") != nullptr) {
      problems_.AddError("invalid-node", node.arguments.location,
                         "a node with a component has no source, template or path");
    }
    for (const char* key : {"out", "timeout", "cache", "partition_by", "accumulate", "periods",
                            "incremental", "earlier_states", "engine", "columns"}) {
      if (fields.Any(key) == nullptr) continue;
      problems_.AddError("unknown-key", fields.Any(key)->location,
                         fmt::format("'{}' belongs on a node inside the component", key));
    }
    if (Contains(outer.components, name->text) || outer.components.size() == kDeepest) {
      problems_.AddError("cycle", name->location,
                         "components form a cycle, or nest deeper than 32: " +
                             Join(outer.components, " -> ") + " -> " + name->text);
      return false;
    }
    Scope scope{.prefix = node.id + "/", .components = outer.components, .tags = node.tags};
    const std::vector<Value> given =
        MatchPorts(slots, wires, component->inputs, component->name, node);
    graph::Instance instance{.id = node.id,
                             .outputs = component->outputs,
                             .keep = node.keep,
                             .scope = outer.prefix,
                             .location = node.arguments.location};
    for (size_t i = 0; i < given.size(); ++i) {
      const std::string& input = component->inputs[i];
      if (given[i].IsNull() &&
          std::ranges::count(outer.inputs, input, &graph::OuterInputs::value_type::first) == 0)
        instance.unwired.push_back(input);

      const Value unwired = Value::Text(input, node.arguments.location);
      scope.inputs.emplace_back(input, given[i].IsNull()
                                           ? graph::InScope(unwired, outer.prefix, outer.inputs)
                                           : given[i]);
    }
    scope.components.push_back(name->text);
    components_.Bind(*component, node.arguments, outer.prefix, scope.prefix);

    for (Value& output : instance.outputs.items) output.text.insert(0, scope.prefix);
    flow_.instances.push_back(std::move(instance));
    ReadList(component->nodes, scope);
    return true;
  }

  bool CheckId(const Value& id, const Scope& scope) {
    if (!graph::IsId(id.text)) {
      problems_.AddError("invalid-name", id.location,
                         fmt::format("'{}' cannot name a node", id.text),
                         "use letters, digits, underscores and hyphens");
      return false;
    }
    if (ids_.insert(Lower(scope.prefix + id.text)).second &&
        std::ranges::count(scope.inputs, id.text, &graph::OuterInputs::value_type::first) == 0)
      return true;
    problems_.AddError("duplicate-id", id.location,
                       fmt::format("duplicate id: another node or input is named '{}'", id.text));
    return false;
  }

  void Give(graph::NodeSpec& node, const Value& key, Value value) {
    Value& values = node.arguments.values;
    if (values.Find(key.text) != nullptr) {
      problems_.AddError("duplicate-key", key.location,
                         fmt::format("parameter '{}' is given twice", key.text));
    }
    values.keys.push_back(key);
    values.items.push_back(std::move(value));
  }

  // A slot is fed by a node's output, or by `params.NAME`.
  std::vector<Value> ReadSlots(const Value& slots, graph::NodeSpec& node) {
    std::vector<Value> wires;
    std::unordered_set<std::string> names;
    for (size_t i = 0; i < slots.keys.size(); ++i) {
      const Value& slot = slots.keys[i];
      const Value& from = slots.items[i];
      if (!names.insert(Lower(slot.text)).second || slot.text.empty()) {
        problems_.AddError("invalid-name", slot.location,
                           "each slot needs a name of its own, in any letter case");
      } else if (from.text.starts_with("params.")) {
        Give(node, slot, Value::Text("{{ " + from.text + " }}", from.location));
      } else {
        if (!from.IsScalar()) {
          problems_.AddError("invalid-value", slot.location,
                             fmt::format("'{}' takes the id of one node", slot.text));
        }
        node.arguments.inputs.push_back(slot.text);
        wires.push_back(from.IsScalar() ? from : Value{.location = slot.location});
      }
    }
    return wires;
  }

  // The file that the flow has found for an entry that does not say what it runs; or else empty.
  std::string FindFile(const graph::Fields& fields, const graph::NodeSpec& node,
                       const Scope& scope) {
    const auto has = [&](const char* key) { return fields.Any(key) != nullptr; };
    if (!flow_.found || !scope.prefix.empty() || has("source") || has("template") || has("path"))
      return {};
    const Value* kind = fields.Any("kind");
    return graph::FileOfEntry(*flow_.found, node.arguments.name, kind != nullptr ? kind->text : "",
                              node.arguments.location, problems_);
  }

  const lang::Definition* FindDefinition(const graph::Fields& fields, graph::NodeSpec& node,
                                         const Scope& scope) {
    const Value* kind = fields.Scalar("kind");
    const std::string folder =
        scope.prefix.empty() ? "nodes" : "components/" + scope.components.back();
    const std::string found = FindFile(fields, node, scope);
    const auto code_file = [&](std::string_view extension) {
      return SameWord(ExtensionOf(found), extension)
                 ? found
                 : fmt::format("{}/{}.{}", folder, node.arguments.name, extension);
    };
    if (!graph::LoaderOf(found).empty())
      return ReadSource(Value::Text(found, node.arguments.location), node, scope);
    if (const lang::Language* language = kind != nullptr
                                             ? lang::FindLanguage(kind->text)
                                             : lang::LanguageOfExtension(ExtensionOf(found)))
      return FindProgram(fields, *language, node, code_file(language->extension));
    const bool is_source = kind != nullptr && kind->text == "source";
    if (kind != nullptr && !is_source && kind->text != "sql") {
      problems_.AddError("unknown-kind", kind->location,
                         fmt::format("nodes of the kind '{}' cannot be run", kind->text),
                         Suggest(kind->text, {"sql", "source", "python", "r", "javascript"}));
      return nullptr;
    }
    const Value* source = fields.Scalar("source");
    const Value* name = fields.Scalar("template");
    const Value* path = is_source ? fields.RequiredScalar("path") : fields.Scalar("path");
    if ((source != nullptr && name != nullptr) || (path != nullptr && !is_source) ||
        (is_source && (source != nullptr || name != nullptr))) {
      problems_.AddError("invalid-node", node.arguments.location,
                         "a node has one of: a source, a template, or kind: source with a path");
      return nullptr;
    }
    if (is_source) return path == nullptr ? nullptr : ReadSource(*path, node, scope);
    if (name != nullptr) return library_.FromTemplate(*name);
    if (source != nullptr) return library_.FromFile(NormalPath(source->text), source->location);
    return library_.FromFile(code_file("sql"), node.arguments.location);
  }

  const lang::Definition* ReadSource(const Value& path, graph::NodeSpec& node, const Scope& scope) {
    Give(node, Value::Text("path", path.location), path);
    const std::optional<Value> resolved =
        lang::VariableResolver(flow_.variables, problems_, scope.prefix, &node.arguments.own)
            .Resolve(path);
    if (!resolved) return nullptr;
    Value first = resolved->items.empty() ? *resolved : resolved->items[0];
    first.location = path.location;
    node.data_file = first.text;
    return library_.ForSource(first);
  }

  // Puts the wires in the order of the declared inputs, with a null value for one that has none.
  std::vector<Value> MatchPorts(const Value& slots, const std::vector<Value>& wires,
                                const std::vector<std::string>& ports, const std::string& owner,
                                graph::NodeSpec& node) {
    const std::vector<std::string> given = std::exchange(node.arguments.inputs, {});
    std::vector<Value> matched;
    for (const std::string& port : ports) {
      const auto position = static_cast<size_t>(std::ranges::find(given, port) - given.begin());
      node.arguments.inputs.push_back(port);
      matched.push_back(position < given.size() ? wires[position] : Value());
    }
    for (const Value& slot : slots.keys) {
      if (!Contains(given, slot.text) || Contains(node.arguments.inputs, slot.text)) continue;
      problems_.AddError("unknown-input", slot.location,
                         fmt::format("{} has no input '{}'", owner, slot.text),
                         Suggest(slot.text, node.arguments.inputs));
    }
    return matched;
  }

  std::string_view keys_;
  graph::Flow& flow_;
  Problems& problems_;
  graph::Library& library_;
  Components components_;
  size_t nodes_read_ = 0;
  std::vector<graph::NodeSpec> specs_;
  std::unordered_set<std::string> ids_;
};

}  // namespace

std::vector<graph::NodeSpec> ReadNodes(const Value& entries, bool is_pipeline, graph::Flow& flow,
                                       graph::Library& library, Problems& problems) {
  return NodeReader(is_pipeline, flow, library, problems).Read(entries);
}

}  // namespace weir::load
