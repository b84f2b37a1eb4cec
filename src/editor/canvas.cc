#include "editor/canvas.h"

#include <set>

#include "base/enum_names.h"
#include "base/text.h"
#include "base/yaml.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "commands/last_results.h"
#include "editor/edits/canvas_file.h"
#include "editor/edits/table_settings.h"
#include "exec/column_inference.h"
#include "graph/flow_macros.h"
#include "graph/variable_declarations.h"
#include "load/load_flow.h"
#include "plan/gate.h"
#include "store/history.h"

namespace weir::editor {
namespace {

void FindEnvironments(const Value& value, std::set<std::string>& names) {
  const Value& own = value["environments"];
  for (const Value& name : own.IsList() ? own.items : own.keys) {
    if (graph::IsId(name.text)) names.insert(name.text);
  }
  for (const Value& item : value.items) FindEnvironments(item, names);
}

std::vector<std::string> Environments(commands::FlowSession& session, Draft& draft) {
  std::set<std::string> names = {session.flow.environment};
  for (const std::string& file : {session.flow.file.name, std::string(graph::kConnectionsFile)}) {
    Problems unused;
    Sources sources;
    const SourceFile* source = sources.Read(draft.folder(), file, {}, unused);
    const Value document =
        source != nullptr ? ParseYaml(*source, unused).value_or(Value()) : Value();
    const bool is_closed = document["environments"].IsList();
    FindEnvironments(document, names);
    if (is_closed) return {names.begin(), names.end()};
  }
  names.insert({"dev", "prod"});
  for (std::string& name :
       store::ListEnvironments(session.services.store(), session.flow.file.name))
    names.insert(std::move(name));
  return {names.begin(), names.end()};
}

class Painter {
 public:
  Painter(commands::LastResults& last, const CanvasFile& canvas_file)
      : last_(last),
        session_(last.session()),
        flow_(session_.flow),
        canvas_file_(canvas_file),
        freshness_(commands::Assess(session_, std::vector(flow_.nodes.size(), true),
                                    commands::Volatile::kValid)),
        bound_(exec::InferColumns(session_.services, session_.preparer,
                                  std::vector(flow_.nodes.size(), true))) {
    for (size_t i = 0; i < flow_.nodes.size(); ++i) by_id_.emplace(flow_.nodes[i].id, i);
    FindFailures();
  }

  CanvasNode Paint(const Value& entry, Draft& draft, const std::string& member = {}) {
    CanvasNode node{.id = member.empty() ? canvas_file_.prefix + entry["id"].text : member,
                    .label = entry["label"].text};
    node.kind = entry.Find("component") != nullptr  ? "component"
                : entry.Find("template") != nullptr ? "template"
                                                    : canvas_file_.KindOf(entry);
    node.is_listed = !canvas_file_.IsUnlisted(entry["id"].text);
    if (node.kind == "component" || node.kind == "template") node.uses = entry[node.kind].text;
    if (node.kind == "component") node.role = NodeRole::kComponent;
    node.table = TableModeOf(entry);
    node.problems = session_.checked.faults().Of(node.id);
    const std::string first = FirstOf(node.id);
    if (index_.FindInstance(first) != nullptr && node.kind == "component") {
      const YamlEditor inside("", draft.Text(ComponentFile(node.uses)).value_or(""));
      if (node.label.empty()) node.label = inside.root()["label"].text;
      for (const Value& input : inside.root()["inputs"].items)
        node.inputs.push_back({input.text, SourceOf(input.text), true});
    } else if (const auto found = by_id_.find(first);
               found != by_id_.end() && Defined(found->second)) {
      PaintDefined(found->second, node);
    }
    if (const graph::Instance* use = index_.FindInstance(node.id)) {
      JudgeInstance(node);
      for (const auto& [id, values] : use->members.value_or(graph::Members()))
        node.members.push_back(id);
    }
    PaintWrittenWires(SlotsOf(entry), node);
    for (const std::string& name : index_.OutputNames(first))
      node.outputs.push_back(first == node.id ? PaintOutput(node.id, name) : CanvasOutput{name});
    // What this user may not read or connect to is no fault of the node.
    const auto error = std::ranges::find_if(node.problems, [&](const Diagnostic& problem) {
      return problem.severity == Severity::kError &&
             !(node.is_withheld && IsOneOf(problem.code, "unknown-datasource unknown-connection"));
    });
    if (error != node.problems.end())
      Standing{Badge::kInvalid, error->message, "", node.is_withheld}.ApplyTo(node);
    return node;
  }

  std::optional<Source> SourceOf(const std::string& wire) const {
    if (canvas_file_.IsInput(wire)) return Source{"", wire};
    const std::string id = canvas_file_.prefix + NodeOf(wire);
    const std::vector<std::string> outputs = index_.OutputNames(FirstOf(id));
    if (outputs.empty()) return std::nullopt;
    const std::string name = Contains(wire, '.') || (wire != NodeOf(wire) && FirstOf(id) == id)
                                 ? wire.substr(wire.find('.') + 1)
                                 : outputs[0];
    return Contains(outputs, name) ? std::optional(Source{id, name}) : std::nullopt;
  }

 private:
  struct Standing {
    Badge badge = Badge::kValid;
    std::string reason;
    std::string blocked_by;
    bool is_withheld = false;

    void ApplyTo(CanvasNode& node) const {
      std::tie(node.badge, node.reason, node.blocked_by, node.is_withheld) =
          std::tie(badge, reason, blocked_by, is_withheld);
    }
  };

  // The first node of an entry with for_each stands for it.
  std::string FirstOf(const std::string& id) const {
    const graph::Instance* use = index_.FindInstance(id);
    return use != nullptr && use->members && !use->members->empty() ? use->members->front().first
                                                                    : id;
  }

  // As a wire of this canvas would name the node, if it is on it.
  std::string LocalWire(const Value& wire, const std::string& slot) const {
    return canvas_file_.IsInput(slot) || !wire.text.starts_with(canvas_file_.prefix)
               ? slot
               : wire.text.substr(canvas_file_.prefix.size());
  }

  void PaintDefined(size_t index, CanvasNode& node) {
    const graph::Node& own = flow_.nodes[index];
    // A data file is known by its name, not by what loads it.
    const bool is_data = own.built_in && flow_.found && flow_.found->data.contains(Lower(own.id));
    if (node.label.empty() && !is_data) node.label = own.definition->label;
    for (size_t i = 0; i < own.arguments.inputs.size(); ++i) {
      const std::string& slot = own.arguments.inputs[i];
      const bool is_inferred = Contains(own.inferred, i);
      node.inputs.push_back({slot,
                             is_inferred ? SourceOf(LocalWire(own.wires[i], slot)) : std::nullopt,
                             is_inferred});
    }
    for (const graph::NodeRule& rule : own.rules) {
      const std::optional<Source> other =
          rule.target ? SourceOf(rule.rule.other_table) : std::nullopt;
      if (other && !other->node.empty() && other->node != node.id &&
          !Contains(node.refers_to, other->node))
        node.refers_to.push_back(other->node);
    }
    node.tags = own.tags;
    node.role = RoleOf(*own.definition, !node.inputs.empty());
    node.takes_any_input = own.definition->plain;
    if (own.id != node.id) return;
    Judge(index).ApplyTo(node);
    node.computed = LastEffort(index).Text();
  }

  void PaintWrittenWires(const Value& slots, CanvasNode& node) const {
    for (const Value& slot : slots.keys) {
      const std::string& wire = slots[slot.text].text;
      if (wire.starts_with("params.")) continue;
      const auto port = std::ranges::find(node.inputs, slot.text, &CanvasPort::name);
      (port != node.inputs.end() ? *port : node.inputs.emplace_back()) = {slot.text,
                                                                          SourceOf(wire)};
    }
    for (CanvasPort& port : node.inputs) port.is_inferred &= port.from.has_value();
  }

  bool Defined(size_t node) const { return flow_.nodes[node].definition != nullptr; }

  Effort LastEffort(size_t node) {
    const std::optional<store::Result>& result = session_.services.last()[node];
    if (!result || result->IsFused()) return {};
    const std::optional<store::RunRecord> run = store::FindLastSuccess(
        session_.services.store(), session_.services.flow_id(), flow_.nodes[node].id);
    return run && !run->nodes.empty() ? run->nodes[0].report.effort : Effort();
  }

  CanvasOutput PaintOutput(const std::string& id, const std::string& name) {
    Problems unused;
    const std::optional<graph::OutputRef> from =
        index_.FindOutput(Value::Text(id + "." + name), unused);
    if (!from || flow_.nodes[from->node].outputs().empty() || !last_.CanRead(from->node))
      return {name};
    const store::Result& result = session_.services.last()[from->node].value();
    const auto output = std::ranges::find(
        result.outputs, flow_.nodes[from->node].outputs()[from->output], &store::Output::name);
    if (output == result.outputs.end()) return {name};
    return {name, result.IsFused() ? std::nullopt : std::optional(output->rows), output->version};
  }

  void FindFailures() {
    for (const size_t node : flow_.order) {
      const commands::Freshness& known = freshness_[node];
      if (known.state != commands::Freshness::State::kValid || !known.reason.empty())
        failures_[node] = commands::StandingErrors(session_, node);
      for (const size_t parent : flow_.nodes[node].parents) {
        if (blockers_[node]) break;
        blockers_[node] = failures_[parent].empty() ? blockers_[parent] : parent;
      }
    }
  }

  // Another node, whose failure keeps this one from exporting.
  std::optional<size_t> ObstacleTo(size_t node) {
    if (!flow_.nodes[node].code.exported) return std::nullopt;
    if (obstacles_.empty())
      obstacles_ = plan::FindObstacles(flow_, [&](size_t i) { return failures_[i].empty(); });
    return obstacles_[node] != node ? obstacles_[node] : std::nullopt;
  }

  Standing Judge(size_t node) {
    const commands::Freshness& known = freshness_[node];
    const bool is_valid = known.state == commands::Freshness::State::kValid;
    const Badge to_run =
        known.state == commands::Freshness::State::kNew ? Badge::kNew : Badge::kStale;
    const auto stopped = [&](const std::string& how, size_t failed) -> Standing {
      const std::string& id = flow_.nodes[failed].id;
      return {to_run, how + ", since '" + id + "' has failed", id};
    };
    if (const std::optional<size_t> obstacle = ObstacleTo(node))
      return stopped("held back", *obstacle);
    if (const std::vector<Diagnostic>& errors = failures_[node]; !errors.empty()) {
      const std::string& hint = errors[0].hint;
      return {Badge::kFailed, errors[0].message + (hint.empty() ? "" : "; " + hint)};
    }
    const std::optional<size_t> blocker = blockers_[node];
    if (is_valid && known.reason.empty() && !blocker) return {Badge::kValid};
    if (graph::HasError(bound_[node].errors))
      return {Badge::kBroken, bound_[node].errors[0].message};
    if (blocker) return stopped("blocked", *blocker);
    if (is_valid) return {Badge::kValid, "it is computed again in each run: " + known.reason};
    return {to_run, known.reason, "", session_.services.IsWithheld(node)};
  }

  // As the worst of its nodes.
  void JudgeInstance(CanvasNode& use) {
    use.badge = Badge::kValid;
    const std::string prefix = use.id + "/";
    for (auto inner = by_id_.lower_bound(prefix);
         inner != by_id_.end() && inner->first.starts_with(prefix); ++inner) {
      const Standing standing = Judge(inner->second);
      if (standing.badge <= use.badge) continue;
      standing.ApplyTo(use);
      use.reason.insert(0, inner->first.substr(prefix.size()) + ": ");
    }
  }

  commands::LastResults& last_;
  commands::FlowSession& session_;
  const graph::Flow& flow_;
  const CanvasFile& canvas_file_;
  graph::NodeIndex index_{flow_};
  std::vector<commands::Freshness> freshness_;
  std::vector<exec::BoundNode> bound_;
  std::vector<std::vector<Diagnostic>> failures_ = decltype(failures_)(flow_.nodes.size());
  // A failed ancestor of each node.
  std::vector<std::optional<size_t>> blockers_ = decltype(blockers_)(flow_.nodes.size());
  std::vector<std::optional<size_t>> obstacles_;
  std::map<std::string, size_t> by_id_;
};

void PaintCanvasFile(commands::LastResults& last, Draft& draft, const CanvasFile& canvas_file,
                     Canvas& canvas) {
  const Value& root = canvas_file.yaml.root();
  Painter painter(last, canvas_file);
  canvas.file = canvas_file.yaml.name();
  const std::map<std::string, Point> positions =
      ReadLayout(draft.Text(graph::kLayoutFile))[canvas.file];
  std::set<std::string> seen;
  for (const Value& entry : canvas_file.Entries()) {
    const std::string& id = entry["id"].text;
    if (!graph::IsId(id) || !seen.insert(Lower(id)).second) {
      // It cannot be drawn, so its problem is the canvas's.
      for (Diagnostic& problem : last.session().checked.faults().Of(canvas_file.prefix + id))
        canvas.problems.push_back(std::move(problem));
      continue;
    }
    CanvasNode& node = canvas.nodes.emplace_back(painter.Paint(entry, draft));
    if (positions.contains(id)) node.position = positions.at(id);
  }
  const lang::Variables& values = last.session().preparer.variables();
  const Value& declarations = root[canvas_file.VariablesKey()];
  for (const Value& name : declarations.keys) {
    const auto value = values.find(canvas_file.prefix + name.text);
    const bool is_known = value != values.end() && !value->second.pending;
    const Value declaration = graph::FullDeclaration(declarations[name.text]);
    Problems unused;
    const graph::VariableType type =
        graph::ReadVariableType(declaration.Find("type"), declaration.Find("default"), unused);
    canvas.variables.push_back(
        {name.text, graph::NameOf(type), declaration, is_known ? value->second : Value()});
  }
  for (const Value& input : root["inputs"].items) canvas.inputs.push_back(input.text);
  for (const Value& name : root["outputs"].keys) {
    canvas.outputs.push_back({name.text, painter.SourceOf(root["outputs"][name.text].text)});
  }
}

}  // namespace

std::string_view NameOf(NodeRole role) {
  constexpr std::array<std::string_view, 5> kRoles = {"load", "transform", "export", "check",
                                                      "component"};
  return NameIn(kRoles, role);
}

NodeRole RoleOf(const lang::Definition& definition, bool has_inputs) {
  if (definition.Exports()) return NodeRole::kExport;
  if (definition.outputs.empty() && !definition.blocks.empty()) return NodeRole::kCheck;
  return has_inputs ? NodeRole::kTransform : NodeRole::kLoad;
}

CanvasNode DrawMember(commands::LastResults& last, Draft& draft, const CanvasFile& canvas_file,
                      const Value& entry, const std::string& id) {
  return Painter(last, canvas_file).Paint(entry, draft, id);
}

Canvas DrawCanvas(exec::WorkerPool& pool, const graph::FlowOptions& options,
                  const std::string& parent) {
  const graph::FlowFile file = load::FindFlowFile(options.path);
  Draft draft(file.folder);
  // Taken first: an edit made on what is read later than this is then at worst refused.
  Canvas canvas{.version = GraphVersion(draft, file.name), .file = file.name};
  commands::LastResults last({.flow = options, .pool = &pool});
  canvas.environments = Environments(last.session(), draft);
  canvas.extensions = last.session().flow.extensions;
  canvas.discovers = last.session().flow.found.has_value();
  canvas.macro_files = Glob(file.folder, graph::kMacroFolder + std::string("/**/*.sql"));
  canvas.problems = last.session().checked.faults().of_flow();
  try {
    CanvasFile canvas_file(draft, file.name, parent);
    canvas_file.Discover(last.session().flow);
    PaintCanvasFile(last, draft, canvas_file, canvas);
  } catch (const Error& error) {
    if (error.diagnostics().empty() || error.Is(kNotFound)) throw;
    if (!graph::HasError(canvas.problems)) canvas.problems = error.diagnostics();
  }
  return canvas;
}

}  // namespace weir::editor
