#include "commands/inspect.h"

#include <fmt/core.h>

#include "base/text.h"
#include "exec/column_binding.h"
#include "graph/graph.h"
#include "lang/literal.h"
#include "plan/recipe.h"
#include "store/outbox.h"

namespace weir {
namespace {

using State = Freshness::State;

// Empty when the node's last result is valid.
std::string WhyStale(OpenFlow& open, size_t index, const std::vector<Freshness>& known) {
  if (!open.faults().IsUsable(index)) return "it cannot run as it is";
  const Node& node = open.flow().nodes[index];
  const Result& last = open.last()[index].value();
  for (const size_t parent : node.parents) {
    if (known[parent].state == State::kValid) continue;
    return fmt::format("'{}' upstream {}", known[parent].id,
                       known[parent].state == State::kNew ? "has not run" : "is stale");
  }
  try {
    const std::string recipe = open.RecipeOf(index, open.last());
    if (recipe != last.recipe) return ExplainChange(last.recipe, recipe);
  } catch (const Error& error) {
    return error.what();
  }
  return open.store().IsIntact(last) ? "" : "its stored result is missing or was altered";
}

std::vector<Delivery> Undelivered(OpenFlow& open) {
  std::vector<Delivery> deliveries = ListDeliveries(open.store(), open.flow_id());
  std::erase_if(deliveries, [&](const Delivery& it) { return !IsUndelivered(open.store(), it); });
  return deliveries;
}

std::string Comment(std::string_view text) {
  return "-- " + ReplaceAll(ReplaceAll(text, "\r", ""), "\n", "\n--   ") + "\n";
}

std::string Heading(const Block& block) {
  switch (block.kind) {
    case Block::Kind::kOutput:
      return "output " + block.name;
    case Block::Kind::kTest:
      return "test " + block.name;
    case Block::Kind::kMessage:
      return "message";
    case Block::Kind::kWrite:
      return "export";
  }
  return {};
}

}  // namespace

FlowCheck CheckFlow(const FlowOptions& options) {
  OpenFlow open({.flow = options, .access = Store::Access::kNone});
  Problems problems = open.problems();
  for (size_t node = 0; node < open.flow().nodes.size(); ++node) {
    // Only a warning: the flow may be checked on one machine and run on another.
    if (std::optional<Diagnostic> missing = open.interpreters().Missing(open.flow().nodes[node])) {
      missing->severity = Severity::kWarning;
      problems.Add(std::move(*missing));
    }
    if (!open.flow().nodes[node].computed_variables.empty()) continue;
    for (const FileRead& file : open.traits()[node].files) {
      try {
        if (!IsUrl(file.pattern)) open.IdentityOf(file);
      } catch (const Error& error) {
        // Only a warning: data often arrives after the code that reads it.
        Diagnostic missing = error.diagnostics().front();
        missing.severity = Severity::kWarning;
        problems.Add(std::move(missing));
      }
    }
  }
  FlowCheck checked;
  const std::vector<BoundNode> bound = DryRun(open, std::vector(open.flow().nodes.size(), true));
  for (const size_t node : open.flow().order) {
    for (const Diagnostic& error : bound[node].errors) problems.Add(error);
    if (bound[node].is_origin && !HasError(bound[node].errors))
      checked.gaps.push_back({open.flow().nodes[node].id, bound[node].unknown});
  }
  checked.problems = problems.Sorted();
  return checked;
}

std::vector<Freshness> Assess(OpenFlow& open, std::vector<bool> wanted, Volatile volatile_is) {
  MarkAncestors(open.flow(), wanted);
  std::vector<Freshness> known(wanted.size());
  std::map<std::string, std::string> undelivered;
  for (const Delivery& delivery : Undelivered(open)) {
    undelivered[delivery.node] =
        fmt::format("run {} has not delivered {} yet", delivery.run, delivery.destination);
  }
  for (const size_t node : open.flow().order) {
    if (!wanted[node]) continue;
    known[node] = {open.flow().nodes[node].id, State::kNew, "it has no result yet"};
    if (!open.last()[node]) {
      if (open.IsWithheld(node))
        known[node].reason = std::string("its result is withheld: ") + kWithheld;
      continue;
    }
    const auto due = undelivered.find(known[node].id);
    const std::string change = due != undelivered.end() ? due->second : WhyStale(open, node, known);
    const std::string& reason = known[node].reason =
        change.empty() ? open.traits()[node].volatility : change;
    const bool is_valid = volatile_is == Volatile::kValid ? change.empty() : reason.empty();
    known[node].state = is_valid ? State::kValid : State::kStale;
  }
  return known;
}

FlowFreshness FlowStatus(const FlowOptions& options) {
  OpenFlow open({.flow = options});
  RequireFlow(open.flow());
  open.RequireValid();
  std::vector<Freshness> known = Assess(open, std::vector<bool>(open.flow().nodes.size(), true));
  FlowFreshness status;
  for (const size_t node : open.flow().order) status.nodes.push_back(std::move(known[node]));
  for (const Delivery& delivery : Undelivered(open))
    status.undelivered.push_back(delivery.destination);
  return status;
}

std::string CompileNode(const FlowOptions& options, const std::string& id) {
  OpenFlow open({.flow = options});
  open.RequireValid();
  const size_t node = RequireNode(open.flow(), id);
  Assess(open, Only(open.flow(), node));  // Gives it the computed variables that are known.
  return CompiledSql(open.flow().nodes[node]);
}

RunRecord RecordOf(const RunReport& report, const FlowId& flow_id, int64_t started,
                   int64_t milliseconds) {
  return {.flow_id = flow_id,
          .started = started,
          .milliseconds = milliseconds,
          .status = report.interrupted   ? "interrupted"
                    : report.Succeeded() ? "ok"
                                         : "failed",
          .summary = report.Summary()};
}

RunNodeRecord RecordOf(const NodeReport& report, const Node& node) {
  if (report.status == NodeStatus::kBlocked && report.messages.empty()) return {ToJson(report)};
  return {ToJson(report), CompiledSql(node), node.id};
}

std::vector<Diagnostic> StandingErrors(OpenFlow& open, size_t node) {
  const Node& owner = open.flow().nodes[node];
  const std::optional<RunRecord> run = FindLastAttempt(open.store(), open.flow_id(), owner.id);
  if (!run || run->status == "ok" || !open.faults().IsUsable(node)) return {};
  const RunNodeRecord& record = run->nodes[0];
  if (record.sql != CompiledSql(owner)) return {};
  std::vector<Diagnostic> errors = NodeReportFromJson(record.report).errors;
  if (errors.empty()) return {};
  // Its inputs may be back to what they were before it failed, and its result is then reused.
  const Freshness known = Assess(open, Only(open.flow(), node), Volatile::kValid)[node];
  if (known.state == State::kValid && known.reason.empty()) errors.clear();
  return errors;
}

OutputRef RequireOutput(const OpenFlow& open, const std::string& node, const std::string& output) {
  Problems problems;
  const std::optional<OutputRef> found =
      NodeIndex(open.flow())
          .FindOutput(Value::Text(output.empty() ? node : node + "." + output), problems);
  if (found && !problems.HasErrors()) return *found;
  open.RequireValid();
  if (problems.all().empty()) throw Error::NotFound(fmt::format("'{}' has no output", node));
  throw Error::NotFound(problems.all()[0].message, problems.all()[0].hint);
}

size_t RequireNode(const Flow& flow, const std::string& id) {
  Problems problems;
  const std::optional<size_t> node = NodeIndex(flow).FindNode(Value::Text(id), problems);
  if (!node) throw Error::NotFound(problems.all()[0].message, problems.all()[0].hint);
  return *node;
}

void RequireFlow(const Flow& flow) {
  if (!flow.extract) return;
  throw Error::Refused(fmt::format("{} is an extract, not a flow", flow.file.name),
                       "run it with 'weir refresh', and read its file with 'weir query --db'");
}

std::string CompiledSql(const Node& node) {
  std::string bindings;
  for (const Binding& binding : node.code.bindings) {
    if (binding.type == ParameterType::kConnection || binding.type == ParameterType::kSecret)
      continue;
    bindings += Comment(binding.name + " = " + binding.sql.text());
  }
  std::vector<std::string> parts;
  if (!bindings.empty()) parts.push_back(std::move(bindings));
  if (const Language* language = node.definition->language) {
    parts.push_back(
        Comment(fmt::format("runs {} in {}", node.definition->file->name, language->label)));
    return Join(parts, "\n");
  }
  if (!node.engine.empty()) parts.push_back(Comment("runs on " + node.engine));
  for (const DatabaseRead& read : node.code.reads) {
    parts.push_back(Comment((node.engine.empty() ? "fetches " : "reads ") + FullName(read)) +
                    (read.query ? std::string(Trim(read.query->text())) + "\n" : ""));
  }
  for (const Query& query : node.code.queries) {
    std::string sql = query.sql.text();
    if (const std::optional<Export>& to = node.code.exported;
        to && query.block->kind == Block::Kind::kWrite) {
      const std::string& options = to->options.text();
      sql = to->table ? fmt::format("INSERT {}INTO {} BY NAME\n{}",
                                    to->table->replace ? "REPLACE " : "", to->destination, sql)
                      : fmt::format("COPY ({}) TO {}{}", sql, QuoteText(to->destination),
                                    options.empty() ? "" : " (" + options + ")");
    }
    parts.push_back(Comment(Heading(*query.block)) + sql + ";\n");
  }
  const std::string whole = Join(parts, "\n");
  std::string sql = whole;
  // History keeps this text, and a URL may carry a token.
  for (const Token& token : Lex(whole)) {
    const std::string text = token.kind == Token::Kind::kString ? token.Name() : "";
    if (PublicUrl(text) != text)
      sql = ReplaceAll(sql, token.text, QuoteText(PublicUrl(text) + "…"));
  }
  return sql;
}

}  // namespace weir
