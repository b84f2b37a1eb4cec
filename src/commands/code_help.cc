#include "commands/code_help.h"

#include <nlohmann/json.hpp>

#include <map>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/text.h"
#include "commands/column_descriptions.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "commands/last_results.h"
#include "exec/column_inference.h"
#include "exec/rules/node_rules.h"
#include "exec/worker_settings.h"
#include "graph/flow_macros.h"
#include "ide/markdown.h"
#include "ide/missing_column.h"
#include "ide/outline.h"
#include "ide/problems.h"
#include "load/load_flow.h"
#include "protocol/bytes.h"

namespace weir::commands {
namespace {

// Finds the columns of outputs, from their last results or else from their code.
class Describer {
 public:
  Describer(exec::WorkerPool& pool, LastResults& last)
      : pool_(pool), last_(last), session_(last.session()), results_(session_.services.last()) {}

  void Describe(const graph::OutputRef& from, bool from_code, ide::KnownTable& table) {
    try {
      const bool has_result = last_.AsItIsNow(from.node).has_value();
      if ((!has_result && !from_code) || !Prepare(from.node)) return;
      const std::vector<store::Output>& outputs = results_[from.node].value().outputs;
      if (from.output >= outputs.size()) return;
      for (Column& column : Columns(from, outputs[from.output].version)) {
        table.columns.push_back({std::move(column.name), std::move(column.type)});
      }
      if (!table.columns.empty())
        table.origin =
            has_result ? ide::KnownTable::Origin::kResult : ide::KnownTable::Origin::kDescribed;
    } catch (const Error&) {
      // A file is missing, or a variable is not computed yet.
    }
  }

 private:
  // Gives a node without a result a fused one, so that its SQL stands in. Code that would fetch
  // from a database or a URL is not run to be described.
  bool Prepare(size_t node) {
    constexpr size_t kMostInlined = 30;
    if (Contains(inlined_, node)) return results_[node].has_value();
    if ((results_[node] = last_.AsItIsNow(node))) return true;
    inlined_.push_back(node);
    const graph::Node& owner = session_.flow.nodes[node];
    if (inlined_.size() > kMostInlined || !session_.checked.faults().IsUsable(node) ||
        !owner.IsOneQuery() || !owner.code.reads.empty() ||
        session_.preparer.traits()[node].ReadsUrl() ||
        !std::ranges::all_of(owner.parents, [&](size_t parent) { return Prepare(parent); })) {
      return false;
    }
    results_[node] = plan::FusedResultOf(session_.preparer.Prepare(node, results_), owner);
    return true;
  }

  // None for code that fails, or whose files take too long to read. That is remembered too.
  std::vector<Column> Columns(const graph::OutputRef& from, const std::string& version) {
    constexpr int64_t kMostMilliseconds = 3000;
    const std::string key = "columns " + version;
    if (const auto known = pool_.Recall(key)) return protocol::ColumnsFromBytes(*known);
    exec::JobInputs relations(session_.services, session_.preparer, results_);
    relations.AddOutput(from);
    std::vector<Column> columns;
    try {
      const Cancellation late(
          [start = Stopwatch()] { return start.Milliseconds() > kMostMilliseconds; });
      columns = FetchRows(session_.services.worker(),
                          {.relations = relations.TakeRelations(), .limit = 0})
                    .columns;
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) session_.services.worker().Stop();
      if (IsCancelled()) throw;  // The caller has left, which says nothing about the code.
    }
    pool_.Remember(key, protocol::BytesOf(columns));
    return columns;
  }

  exec::WorkerPool& pool_;
  LastResults& last_;
  FlowSession& session_;
  store::Results results_;
  std::vector<size_t> inlined_;
};

std::vector<ide::GivenValue> GivenValues(const graph::Node& node) {
  std::vector<ide::GivenValue> values;
  const Value& given = node.arguments.values;
  for (size_t i = 0; i < given.keys.size(); ++i) {
    if (given.items[i].IsNull()) continue;
    ide::GivenValue& value =
        values.emplace_back(ide::GivenValue{given.keys[i].text, given.items[i].text});
    const auto bound = std::ranges::find(node.code.bindings, value.name, &lang::Binding::name);
    if (bound != node.code.bindings.end() && bound->type != lang::ParameterType::kConnection) {
      value.value = bound->sql.text();
    }
    value.variables = lang::VariablesIn(given.items[i].text);
  }
  return values;
}

std::vector<ide::SqlFunction> FunctionsOf(const graph::Flow& flow) {
  std::vector<ide::SqlFunction> functions;
  for (const lang::Macro& macro : flow.macros) {
    for (const lang::Macro::Form& form : macro.forms) {
      functions.push_back({.name = Lower(macro.name),
                           .kind = form.is_table ? "table_macro" : "macro",
                           .parameters = form.parameters,
                           .parameter_types = std::vector<std::string>(form.parameters.size()),
                           .description = ide::Prose(macro.description) +
                                          (macro.description.empty() ? "" : "\n\n") +
                                          "A macro of " + ide::CodeSpan(macro.location.file->name) +
                                          ".",
                           .is_of_project = true});
    }
  }
  return functions;
}

std::vector<ide::KnownTable> OtherNodes(const graph::Flow& flow, const graph::Node& owner) {
  std::map<std::string, std::string> descriptions;
  for (const graph::Node& node : flow.nodes) {
    if (node.definition != nullptr && !node.outputs().empty() && node.scope == owner.scope)
      descriptions.emplace(node.arguments.name, node.description);
  }
  if (flow.found && owner.scope.empty()) {
    for (const auto& [id, paths] : flow.found->data)
      descriptions.emplace(graph::IdOfFile(paths[0]), paths[0]);
  }
  descriptions.erase(owner.arguments.name);
  for (const std::string& slot : owner.arguments.inputs) descriptions.erase(slot);
  std::vector<ide::KnownTable> others;
  for (auto& [name, text] : descriptions)
    others.push_back({.name = name, .description = std::move(text)});
  return others;
}

void AddDescriptions(FlowSession& session, size_t index, ide::NodeContext& context) {
  const graph::Node& node = session.flow.nodes[index];
  std::vector<graph::OutputRef> outputs;
  std::vector<ide::KnownTable*> tables;
  for (size_t i = 0; i < node.inputs.size() + node.outputs().size(); ++i) {
    const bool is_input = i < node.inputs.size();
    ide::KnownTable& table = is_input ? context.inputs[i] : context.outputs[i - node.inputs.size()];
    if (table.columns.empty()) continue;
    tables.push_back(&table);
    outputs.push_back(is_input ? node.inputs[i] : graph::OutputRef{index, i - node.inputs.size()});
  }
  const std::vector<ColumnDescriptions> all = DescribeColumns(session, outputs);
  for (size_t i = 0; i < tables.size(); ++i) {
    for (ide::KnownColumn& column : tables[i]->columns) {
      if (const ColumnDescription* found = FindDescription(all[i], column.name))
        column.description = found->text;
    }
  }
}

ide::CodeProblems Part(std::vector<Diagnostic> problems, const std::string& file) {
  ide::CodeProblems parted;
  for (Diagnostic& problem : problems) {
    (problem.file == file ? parted.in_text : parted.elsewhere).push_back(std::move(problem));
  }
  return parted;
}

ide::Vocabulary AskVocabulary(exec::WorkerPool& pool) {
  const std::shared_ptr<exec::Worker> worker = pool.Lease(exec::ReaderSettings("/"));
  const auto ask = [&](const char* sql) {
    return FetchRows(*worker, {.relations = {{.sql = sql}}}).rows;
  };
  ide::Vocabulary vocabulary;
  for (const Row& row : ask("SELECT DISTINCT function_name, function_type, "
                            "to_json(list_transform(parameters, lambda p: coalesce(p, ''))), "
                            "to_json(list_transform(parameter_types, lambda t: coalesce(t::TEXT, "
                            "''))), varargs, return_type, description, examples[1] "
                            "FROM duckdb_functions() WHERE function_type <> 'pragma' AND "
                            "regexp_full_match(function_name, '[a-z]\\w*') "
                            "ORDER BY 1, len(parameters), 4")) {
    const auto text = [&](size_t i) { return row[i].value_or(""); };
    const auto list = [&](size_t i) {
      return nlohmann::json::parse(row[i].value_or("[]")).get<std::vector<std::string>>();
    };
    vocabulary.functions.push_back(
        {text(0), text(1), list(2), list(3), text(4), text(5), text(6), text(7)});
  }
  for (const Row& row :
       ask("SELECT lower(keyword_name), bool_or(keyword_category IN ('reserved', 'type_function')) "
           "FROM duckdb_keywords() GROUP BY 1 ORDER BY 1")) {
    vocabulary.keywords.push_back({row[0].value_or(""), row[1] == "true"});
  }
  for (const Row& row : ask("SELECT DISTINCT upper(type_name) FROM duckdb_types() ORDER BY 1")) {
    vocabulary.types.push_back(row[0].value_or(""));
  }
  return vocabulary;
}

}  // namespace

std::optional<std::string> NodeOfFile(const graph::FlowOptions& flow, const std::string& file) {
  Problems unused;
  for (const graph::Node& node : load::LoadFlow(flow, unused).nodes) {
    if (node.definition != nullptr && node.definition->file->name == file) return node.id;
  }
  return std::nullopt;
}

ide::NodeContext ContextOf(exec::WorkerPool& pool, const graph::FlowOptions& flow,
                           const std::string& node, const ContextWishes& wishes) {
  SessionOptions options{.flow = flow, .pool = &pool};
  // The tables of plain SQL are those that it names now.
  if (wishes.text != nullptr && ide::Outline(*wishes.text).definition().plain) {
    if (const std::optional<std::string> file = FileOfNode(flow, node))
      options.flow.unsaved[*file] = *wishes.text;
  }
  LastResults last(options);
  const graph::Flow& loaded = last.session().flow;
  ide::NodeContext context{.macros = FunctionsOf(loaded)};
  const graph::Connections connections(loaded.file.folder, loaded.environment, loaded.host);
  for (auto& [name, type] : connections.Types()) context.connections.push_back({name, type});
  const auto owner = std::ranges::find(loaded.nodes, node, &graph::Node::id);
  if (owner == loaded.nodes.end() || owner->definition == nullptr) return context;

  last.session().services.clusters().FetchAtMost(0);
  Describer describer(pool, last);
  for (size_t i = 0; i < owner->inputs.size(); ++i) {
    ide::KnownTable& input =
        context.inputs.emplace_back(ide::KnownTable{owner->arguments.inputs[i]});
    const graph::OutputRef& from = owner->inputs[i];
    if (Contains(owner->unconnected, i) || loaded.nodes[from.node].outputs().empty()) continue;
    input.from = loaded.nodes[from.node].id + "." + loaded.nodes[from.node].outputs()[from.output];
    input.description = loaded.nodes[from.node].description;
    describer.Describe(from, true, input);
  }
  for (size_t i = 0; i < owner->outputs().size(); ++i) {
    describer.Describe({static_cast<size_t>(owner - loaded.nodes.begin()), i}, false,
                       context.outputs.emplace_back(ide::KnownTable{
                           owner->definition->plain && owner->definition->language == nullptr
                               ? owner->arguments.name
                               : owner->outputs()[i]}));
  }
  if (wishes.descriptions)
    AddDescriptions(last.session(), static_cast<size_t>(owner - loaded.nodes.begin()), context);
  context.others = OtherNodes(loaded, *owner);
  context.values = GivenValues(*owner);
  context.has_periods = owner->HasTable(TableMode::kPeriods);
  return context;
}

std::vector<ide::SqlFunction> MacrosOf(const graph::FlowOptions& flow) {
  Problems unused;
  return FunctionsOf(load::LoadFlow(flow, unused));
}

const ide::Vocabulary& VocabularyOf(exec::WorkerPool& pool) {
  static const ide::Vocabulary vocabulary = AskVocabulary(pool);
  return vocabulary;
}

std::optional<std::string> FileOfNode(const graph::FlowOptions& flow, const std::string& node) {
  Problems unused;
  const graph::Flow loaded = load::LoadFlow(flow, unused);
  const auto owner = std::ranges::find(loaded.nodes, node, &graph::Node::id);
  if (owner == loaded.nodes.end() || owner->definition == nullptr || owner->built_in) return {};
  return owner->definition->file->name;
}

ide::CodeProblems ProblemsOfNode(exec::WorkerPool& pool, const graph::FlowOptions& flow,
                                 const std::string& node, const std::string& text) {
  SessionOptions options{.flow = flow, .pool = &pool};
  const std::string file = FileOfNode(flow, node).value_or("");
  if (!file.empty()) options.flow.unsaved[file] = text;
  FlowSession session(options);
  std::vector<Diagnostic> problems = session.checked.faults().Of(node);
  const std::vector<graph::Node>& nodes = session.flow.nodes;
  if (const auto owner = std::ranges::find(nodes, node, &graph::Node::id); owner != nodes.end()) {
    const auto index = static_cast<size_t>(owner - nodes.begin());
    std::vector<Diagnostic> errors = StandingErrors(session, index);
    if (errors.empty()) {
      const std::vector<exec::BoundNode> bound =
          exec::InferColumns(session.services, session.preparer, graph::Only(session.flow, index));
      errors = bound[index].errors;
      std::ranges::move(exec::JudgeColumnNotes(session.flow, index, bound),
                        std::back_inserter(errors));
    }
    for (Diagnostic& error : errors) {
      if (error.hint.empty() && !ide::MissingColumn(error).empty())
        error.hint = ide::SuggestColumn(error, ContextOf(pool, flow, node), VocabularyOf(pool));
    }
    problems.insert(problems.end(), errors.begin(), errors.end());
  }
  return Part(std::move(problems), file);
}

ide::CodeProblems ProblemsOfFile(exec::WorkerPool& pool, const graph::FlowOptions& flow,
                                 const std::string& file, const std::string& text) {
  if (ExtensionOf(file) == "sql" && !file.starts_with(graph::kMacroFolder + std::string("/")))
    return {ide::ProblemsOfText(text)};
  SessionOptions options{.flow = flow, .pool = &pool};
  options.flow.unsaved[file] = text;
  return {Part(FlowSession(options).checked.problems().Sorted(), file).in_text};
}

}  // namespace weir::commands
