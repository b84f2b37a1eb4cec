#include "commands/unit_tests/test_run.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/text.h"
#include "commands/flow_session.h"
#include "commands/kept_results.h"
#include "commands/last_results.h"
#include "commands/unit_tests/test_files.h"
#include "commands/unit_tests/written_rows.h"
#include "exec/attempt.h"
#include "exec/column_inference.h"
#include "graph/graph.h"
#include "lang/literal.h"
#include "plan/selection.h"
#include "protocol/schema.h"

namespace weir::commands {
namespace {

// As --param takes them.
std::vector<std::string> ParametersOf(const Value& variables) {
  std::vector<std::string> parameters;
  for (size_t i = 0; i < variables.keys.size(); ++i) {
    const Value& value = variables.items[i];
    nlohmann::json items = nlohmann::json::array();
    for (const Value& item : value.items) items.push_back(item.text);
    parameters.push_back(variables.keys[i].text + "=" +
                         (value.IsList() ? items.dump() : value.text));
  }
  return parameters;
}

// A query for each of the node's inputs.
std::vector<std::string> InputsOf(FlowSession& session, const std::vector<exec::BoundNode>& bound,
                                  const UnitTest& test, Problems& problems) {
  const graph::Node& node = session.flow.nodes[test.node];
  for (const size_t index : node.computed_variables) {
    const std::string& name = session.flow.computed_variables[index].name;
    problems.AddError(
        "missing-variable", test.location,
        fmt::format("'{}' uses the variable '{}', which a run computes", node.id, name),
        fmt::format("give it a value in the test: variables: {{{}: VALUE}}", name));
  }
  std::vector<std::string> queries;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const exec::BoundNode& parent = bound[node.inputs[i].node];
    const std::string owner = fmt::format("the input '{}'", node.arguments.inputs[i]);
    std::vector<Column> columns;
    if (node.inputs[i].output < parent.outputs.size())
      columns = parent.outputs[node.inputs[i].output];
    if (columns.empty()) columns = ColumnsOfRows(test.given[i]);
    if (columns.empty()) {
      problems.AddError("unknown-columns",
                        test.given[i].IsNull() ? test.location : test.given[i].location,
                        fmt::format("the columns of {} are not known without a run", owner),
                        "give it a row that names them");
    }
    queries.push_back(
        QueryOfRows(session.services.worker(), test.given[i], columns, owner, problems));
  }
  return queries;
}

// The job of the node's outputs alone, with the given rows for its inputs.
exec::Attempt AttemptOn(FlowSession& session, size_t index,
                        const std::vector<std::string>& inputs) {
  const graph::Node& node = session.flow.nodes[index];
  store::Results unread(session.flow.nodes.size());
  for (const size_t parent : node.parents) {
    unread[parent].emplace().outputs.resize(session.flow.nodes[parent].outputs().size(),
                                            {.place = store::StoredParts{{{"given"}}}});
  }
  MakeFolders(session.services.store().objects().staging_folder());
  exec::Attempt attempt = exec::PlanAttempt({session.services, session.preparer, index, unread},
                                            session.preparer.Prepare(index, unread));
  if (node.HasTable(TableMode::kPeriods)) attempt.files.clear();  // No recipe of periods has them.
  protocol::NodeJob& job = attempt.RequireLocalJob();
  job.tasks.resize(node.outputs().size());

  // By slot, since two that one output feeds may be given different rows.
  const size_t first = job.relations.size();
  for (const std::string& sql : inputs) job.relations.push_back({.sql = sql});
  for (size_t i = 0; i < job.tasks.size(); ++i) {
    for (protocol::TableBinding& table : job.relations[job.tasks[i].relation].tables) {
      const lang::TableName& name =
          *std::ranges::find(node.code.queries[i].tables, table.name, &lang::TableName::name);
      if (name.kind == lang::TableName::Kind::kInput)
        table.relation = static_cast<uint32_t>(first + name.index);
    }
  }
  for (size_t i = 0; job.partitioning && i < inputs.size(); ++i) {
    if (node.arguments.inputs[i] == job.partitioning->slot)
      job.partitioning->relation = static_cast<uint32_t>(first + i);
  }
  return attempt;
}

// Those that the rows name, or all when there are no rows.
std::vector<Column> ComparedColumns(std::vector<Column> columns, const Value& rows) {
  const std::vector<Column> named = ColumnsOfRows(rows);
  std::erase_if(columns, [&](const Column& column) {
    return !named.empty() && std::ranges::none_of(named, [&](const Column& wanted) {
      return SameWord(wanted.name, column.name);
    });
  });
  return columns;
}

// Both sides have the same types, so equal values have equal text.
Mismatch Compare(exec::Worker& worker, const protocol::Relation& actual,
                 const protocol::Relation& expected, std::vector<Column> columns) {
  std::vector<std::string> names;
  for (const Column& column : columns) names.push_back("t." + lang::QuoteName(column.name));
  const protocol::Relation named{.sql = "SELECT " + Join(names, ", ") + " FROM t",
                                 .tables = {{"t", 0}}};
  const std::vector<Row> wanted = FetchRows(worker, {.relations = {expected, named}}).rows;
  std::map<Row, size_t> unmet;
  for (const Row& row : wanted) ++unmet[row];
  Mismatch mismatch{.columns = std::move(columns)};
  for (Row& row : FetchRows(worker, {.relations = {actual, named}}).rows) {
    const auto found = unmet.find(row);
    if (found == unmet.end() || found->second == 0) {
      mismatch.unexpected.push_back(std::move(row));
    } else {
      --found->second;
      ++mismatch.matched;
    }
  }
  for (const Row& row : wanted) {
    if (unmet[row] == 0) continue;
    --unmet[row];
    mismatch.missing.push_back(row);
  }
  return mismatch;
}

void Judge(FlowSession& session, const UnitTest& test, const std::vector<std::string>& inputs,
           UnitTestResult& result) {
  exec::Attempt attempt = AttemptOn(session, test.node, inputs);
  const protocol::Reply reply = session.services.worker().Call(attempt.NextJob());
  result.errors =
      exec::ReadReply({session.services, session.preparer, test.node, {}}, attempt, reply).errors;
  if (!result.errors.empty()) return;
  for (const auto& [output, rows] : test.expected) {
    const std::string& name = session.flow.nodes[test.node].outputs()[output];
    const protocol::Relation actual{
        attempt.RequireLocalJob().tasks[output].path,
        std::get<protocol::NodeResult>(reply.body).tasks.at(output).schema};
    const std::vector<Column> columns = protocol::StoredColumns(actual.schema);
    Problems problems;
    const protocol::Relation expected{.sql = QueryOfRows(session.services.worker(), rows, columns,
                                                         fmt::format("the output '{}'", name),
                                                         problems)};
    std::ranges::copy(problems.Sorted(), std::back_inserter(result.errors));
    if (problems.HasErrors()) continue;
    Mismatch mismatch =
        Compare(session.services.worker(), actual, expected, ComparedColumns(columns, rows));
    mismatch.output = name;
    if (!mismatch.missing.empty() || !mismatch.unexpected.empty())
      result.mismatches.push_back(std::move(mismatch));
  }
}

// The flow with each set of variables that a test gives.
class Variants {
 public:
  struct Variant {
    explicit Variant(const graph::FlowOptions& options) : session({.flow = options}) {}

    FlowSession session;
    std::vector<exec::BoundNode> bound;
  };

  explicit Variants(graph::FlowOptions options) : options_(std::move(options)) {}

  // Only the one that was asked for last keeps a worker.
  Variant& With(const Value& variables) {
    graph::FlowOptions options = options_;
    std::ranges::copy(ParametersOf(variables), std::back_inserter(options.parameters));
    Variant& variant = variants_.try_emplace(options.parameters, options).first->second;
    if (last_ != nullptr && last_ != &variant) last_->session.services.worker().Stop();
    return *(last_ = &variant);
  }

 private:
  graph::FlowOptions options_;
  std::map<std::vector<std::string>, Variant> variants_;
  Variant* last_ = nullptr;
};

// The inputs of each test.
std::vector<std::vector<std::string>> Prepare(Variants& variants,
                                              const std::vector<UnitTest>& tests,
                                              Problems& problems) {
  const graph::Flow& flow = variants.With({}).session.flow;
  std::vector<bool> parents(flow.nodes.size());
  for (const UnitTest& test : tests) {
    for (const graph::OutputRef& input : flow.nodes[test.node].inputs) parents[input.node] = true;
  }
  std::vector<std::vector<std::string>> inputs(tests.size());
  for (size_t i = 0; i < tests.size(); ++i) {
    auto& [session, bound] = variants.With(tests[i].variables);
    for (const Diagnostic& problem : session.checked.problems().all()) {
      if (problem.severity != Severity::kError) continue;
      problems.AddError(problem.code, tests[i].variables.location, problem.message, problem.hint);
    }
    if (session.checked.problems().HasErrors()) continue;
    if (bound.empty()) bound = exec::InferColumns(session.services, session.preparer, parents);
    inputs[i] = InputsOf(session, bound, tests[i], problems);
  }
  return inputs;
}

}  // namespace

std::vector<UnitTestResult> RunUnitTests(
    const graph::FlowOptions& options, const std::vector<std::string>& select,
    const std::function<void(const UnitTestResult&)>& on_result) {
  Variants variants(options);
  const FlowSession& plain = variants.With({}).session;
  RequireFlow(plain.flow);
  plain.checked.RequireValid();
  // Unlike a run's, this selection brings no ancestors by itself.
  const std::vector<bool> selected = plan::MatchNodes(plain.flow, select);
  Sources sources;
  Problems problems;
  std::vector<UnitTest> tests = ReadUnitTests(plain.flow, sources, problems);
  std::erase_if(tests,
                [&](const UnitTest& test) { return !select.empty() && !selected[test.node]; });
  const std::vector<std::vector<std::string>> inputs = Prepare(variants, tests, problems);
  if (problems.HasErrors()) throw Error(Error::Kind::kRefused, problems.Sorted());

  std::vector<UnitTestResult> results;
  for (size_t i = 0; i < tests.size(); ++i) {
    const Stopwatch stopwatch;
    const Diagnostic where = Diagnose({}, tests[i].location, {});
    UnitTestResult result{tests[i].name, plain.flow.nodes[tests[i].node].id, where.file,
                          where.line};
    try {
      Judge(variants.With(tests[i].variables).session, tests[i], inputs[i], result);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      result.errors = error.diagnostics();
    }
    result.milliseconds = stopwatch.Milliseconds();
    on_result(results.emplace_back(std::move(result)));
  }
  return results;
}

}  // namespace weir::commands
