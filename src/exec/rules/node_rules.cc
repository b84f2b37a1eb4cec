#include "exec/rules/node_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/observed_files.h"
#include "base/text.h"
#include "exec/engine_name.h"
#include "exec/rules/rule_evaluation.h"
#include "lang/literal.h"
#include "protocol/schema.h"

namespace weir::exec {
namespace {

// Gives the stored rows of an output.
using OutputFinder = std::function<const store::Output&(const graph::OutputRef&)>;

// One output of a node, with the outputs that its rules refer to.
class OutputTable : public RuleTable {
 public:
  OutputTable(RunServices& services, const graph::OutputRef& own, OutputFinder find)
      : services_(services),
        own_(own),
        find_(std::move(find)),
        columns_(protocol::StoredColumns(find_(own).schema)) {}

  const std::vector<Column>& columns() const override { return columns_; }
  bool HasLocalTimes() const override { return true; }

  std::string ReferredValues(const lang::Rule& rule) override {
    const std::vector<graph::NodeRule>& rules = services_.flow().nodes[own_.node].rules;
    const graph::OutputRef target = std::ranges::find_if(rules, [&](const graph::NodeRule& it) {
                                      return it.rule.other_table == rule.other_table;
                                    })->target.value();
    const std::vector<Column> columns = protocol::StoredColumns(find_(target).schema);
    referred_ = target;
    return fmt::format("SELECT {} FROM referred",
                       lang::QuoteName(RequireColumn(columns, rule.other_column).name));
  }

  Rows Ask(const std::string& sql) override {
    const bool refers = referred_ && sql.find(" FROM referred") != std::string::npos;
    const std::string key = find_(own_).version + (refers ? find_(*referred_).version : "") + sql;
    const SideJobs::Answer& answer = services_.side_jobs().Get(key, [&] {
      protocol::QueryJob job{.relations = {services_.RowsOf(find_(own_))},
                             .longest = protocol::kShownCharacters};
      protocol::Relation query{.sql = sql, .tables = {{"data", 0}}};
      if (refers) {
        job.relations.push_back(services_.RowsOf(find_(*referred_)));
        query.tables.push_back({"referred", 1});
      }
      job.relations.push_back(std::move(query));
      return job;
    });
    if (const protocol::Failure* failure = answer.failure())
      throw Error::Failed(failure->message, failure->hint);
    return {.rows = answer.rows};
  }

 private:
  RunServices& services_;
  graph::OutputRef own_;
  OutputFinder find_;
  std::vector<Column> columns_;
  std::optional<graph::OutputRef> referred_;  // By the rule that is being evaluated.
};

OutputFinder FinderOf(size_t node, const store::Result& own, const store::Results& inputs) {
  return [node, &own, &inputs](const graph::OutputRef& output) -> const store::Output& {
    const std::vector<store::Output>& all =
        (output.node == node ? own : inputs[output.node].value()).outputs;
    if (output.output >= all.size()) throw Error::Failed("a node had other outputs when it ran");
    return all[output.output];
  };
}

// A node has one entry, so that the rows of its samples do not outlast it for long.
std::string KeyOfOutcomes(RunServices& services, size_t node) {
  const store::FlowId flow = services.flow_id();
  return fmt::format("{}rules {} {} {}", store::kLastingKey, flow.flow, flow.environment,
                     services.flow().nodes[node].id);
}

// The result's key covers the time zone.
std::string DigestOfCheck(const graph::Flow& flow, size_t node, const store::Result& own,
                          const OutputFinder& find) {
  std::vector<std::string> parts = {std::string(EngineName()), own.key};
  for (const graph::NodeRule& rule : flow.nodes[node].rules) {
    parts.insert(parts.end(), {rule.rule.column, rule.text, find({node, rule.output}).version,
                               rule.target ? find(*rule.target).version : ""});
  }
  return Digest(ToBytes(parts));
}

Diagnostic CannotEvaluate(const graph::NodeRule& rule, const std::string& why,
                          const std::string& hint) {
  return Diagnose("invalid-rule", rule.location,
                  fmt::format("the rule '{}' cannot be evaluated: {}", rule.name, why), hint);
}

void ReportRule(const graph::NodeRule& rule, const RuleOutcome& outcome,
                store::NodeReport& report) {
  store::TestReport& test = report.tests.emplace_back(
      store::TestReport{rule.name, rule.rule.is_error ? Severity::kError : Severity::kWarning,
                        outcome.rows, outcome.sample});
  const std::string breach = outcome.BreachAt(rule.rule, UnixMilliseconds());
  if (rule.rule.kind == lang::Rule::Kind::kFreshness) FileObserver::GiveUp();
  if (!outcome.failure.empty()) {
    test.failing_rows.reset();
    const std::vector<std::string> lines = Split(outcome.failure, '\n');
    return report.errors.push_back(CannotEvaluate(rule, lines.at(0), lines.at(1)));
  }
  if (breach.empty()) return;
  if (rule.rule.kind == lang::Rule::Kind::kFreshness) {
    test.failing_rows = 1;
    test.sample = {{{"newest " + rule.rule.column, "VARCHAR"}},
                   {{outcome.newest ? std::optional(outcome.newest_text) : std::nullopt}}};
  }
  if (!rule.rule.is_error) return;
  report.errors.push_back(Diagnose("test-failed", rule.location,
                                   fmt::format("test '{}' failed: {}", rule.name, breach),
                                   "the rule is that " + rule.rule.Title()));
}

void ReportRules(const graph::Node& node, const std::vector<RuleOutcome>& outcomes,
                 store::NodeReport& report) {
  for (size_t i = 0; i < node.rules.size(); ++i) ReportRule(node.rules[i], outcomes.at(i), report);
  if (!report.errors.empty()) report.status = store::NodeStatus::kFailed;
}

void JudgeRule(const graph::NodeRule& written, const std::vector<Column>& columns,
               const std::vector<BoundNode>& bound) {
  const lang::Rule& rule = written.rule;
  const Column& column = RequireColumn(columns, rule.column);
  for (const std::string& name : rule.columns) RequireColumn(columns, name);
  if (rule.kind == lang::Rule::Kind::kFreshness) RequireTime(column);
  if (rule.kind == lang::Rule::Kind::kRange) OutOfRange(column, rule);
  for (const std::string& value : rule.values) ComparedValue(column, value);
  if (!written.target) return;
  const std::vector<std::vector<Column>>& others = bound[written.target->node].outputs;
  if (written.target->output < others.size() && !others[written.target->output].empty())
    RequireColumn(others[written.target->output], rule.other_column);
}

}  // namespace

void CheckNodeRules(RunServices& services, size_t node, const store::Results& results,
                    store::NodeReport& report) {
  constexpr size_t kSampleRows = 5;
  const graph::Node& owner = services.flow().nodes[node];
  const store::Result& own = results[node].value();
  if (RecallNodeRules(services, node, own, results, report)) return;
  const OutputFinder find = FinderOf(node, own, results);
  std::vector<RuleOutcome> outcomes(owner.rules.size());
  for (size_t output = 0; output < owner.outputs().size(); ++output) {
    std::vector<lang::Rule> rules;
    for (const graph::NodeRule& rule : owner.rules) {
      if (rule.output == output) rules.push_back(rule.rule);
    }
    OutputTable table(services, {node, output}, find);
    std::vector<RuleOutcome> found = EvaluateRules(table, rules, kSampleRows);
    for (size_t i = 0, next = 0; i < owner.rules.size(); ++i) {
      if (owner.rules[i].output == output) outcomes[i] = std::move(found[next++]);
    }
  }
  // A failure may be the machine's, such as a lack of memory.
  if (std::ranges::all_of(outcomes, &std::string::empty, &RuleOutcome::failure)) {
    services.store().Remember(KeyOfOutcomes(services, node),
                              DigestOfCheck(services.flow(), node, own, find) + ToBytes(outcomes));
  }
  ReportRules(owner, outcomes, report);
}

bool RecallNodeRules(RunServices& services, size_t node, const store::Result& own,
                     const store::Results& inputs, store::NodeReport& report) {
  const graph::Node& owner = services.flow().nodes[node];
  if (owner.rules.empty()) return true;
  const auto has_rows = [&](const graph::NodeRule& rule) {
    return !rule.target || rule.target->node == node || inputs[rule.target->node].has_value();
  };
  if (!std::ranges::all_of(owner.rules, has_rows)) return false;
  const std::string digest = DigestOfCheck(services.flow(), node, own, FinderOf(node, own, inputs));
  const std::string known = services.store().Recall(KeyOfOutcomes(services, node)).value_or("");
  if (!known.starts_with(digest)) return false;
  ReportRules(owner, FromBytes<std::vector<RuleOutcome>>(known.substr(digest.size())), report);
  return true;
}

std::vector<Diagnostic> JudgeColumnNotes(const graph::Flow& flow, size_t node,
                                         const std::vector<BoundNode>& bound) {
  const graph::Node& owner = flow.nodes[node];
  const std::vector<std::vector<Column>>& outputs = bound[node].outputs;
  std::vector<Diagnostic> problems;
  for (const graph::NodeRule& rule : owner.rules) {
    try {
      if (rule.output < outputs.size() && !outputs[rule.output].empty())
        JudgeRule(rule, outputs[rule.output], bound);
    } catch (const Error& error) {
      problems.push_back(CannotEvaluate(rule, error.what(), error.diagnostics().at(0).hint));
    }
  }
  for (const lang::ColumnNote& note : owner.columns) {
    const size_t output = owner.OutputNamed(note.output);
    try {
      if (note.rules.empty() && output < outputs.size() && !outputs[output].empty())
        RequireColumn(outputs[output], note.name);
    } catch (const Error& error) {
      problems.push_back(
          Diagnose("unknown-column", note.location, error.what(), error.diagnostics().at(0).hint));
      problems.back().severity = Severity::kWarning;
    }
  }
  for (Diagnostic& problem : problems) problem.node = owner.id;
  return problems;
}

}  // namespace weir::exec
