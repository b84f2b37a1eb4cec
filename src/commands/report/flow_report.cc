#include "commands/report/flow_report.h"

#include <map>

#include "base/clock.h"
#include "base/enum_names.h"
#include "base/yaml.h"
#include "commands/column_descriptions.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "commands/kept_results.h"
#include "commands/last_results.h"
#include "exec/rules/node_rules.h"

namespace weir::commands {
namespace {

constexpr uint32_t kLongestValue = 200;

std::string FirstOf(const std::string& text, const std::string& otherwise) {
  return text.empty() ? otherwise : text;
}

class Gatherer {
 public:
  Gatherer(FlowSession& session, uint64_t rows)
      : session_(session),
        flow_(session.flow),
        rows_(rows),
        kept_(session),
        freshness_(Assess(session, std::vector(flow_.nodes.size(), true), Volatile::kValid)),
        positions_(flow_.nodes.size()) {
    for (size_t i = 0; i < flow_.order.size(); ++i) positions_[flow_.order[i]] = i;
    std::vector<graph::OutputRef> outputs;
    for (size_t node = 0; node < flow_.nodes.size(); ++node) {
      for (size_t i = 0; i < flow_.nodes[node].outputs().size(); ++i) outputs.push_back({node, i});
    }
    std::vector<ColumnDescriptions> all = DescribeColumns(session, outputs);
    for (size_t i = 0; i < outputs.size(); ++i)
      descriptions_[{outputs[i].node, flow_.nodes[outputs[i].node].outputs()[outputs[i].output]}] =
          std::move(all[i]);
  }

  // `entry` is the node's in the flow's file.
  ReportedNode Gather(size_t index, const Value& entry) {
    const graph::Node& node = flow_.nodes[index];
    ReportedNode reported{.id = node.id,
                          .label = FirstOf(entry["label"].text, node.definition->label),
                          .description = FirstOf(node.description, node.definition->description)};
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const graph::OutputRef& from = node.inputs[i];
      const std::vector<std::string>& outputs = flow_.nodes[from.node].outputs();
      reported.inputs.push_back({node.arguments.inputs[i], positions_[from.node],
                                 outputs.size() > 1 ? outputs[from.output] : ""});
    }
    for (const size_t parent : node.parents) reported.parents.push_back(positions_[parent]);
    AddOutcome(index, reported);
    for (store::TestReport& test : reported.outcome.tests)
      test.sample.rows.resize(std::min<size_t>(test.sample.rows.size(), rows_));
    const store::Result* last = kept_.Last(index);
    for (size_t i = 0; last != nullptr && i < last->outputs.size(); ++i)
      reported.outputs.push_back(Read(index, *last, i));
    return reported;
  }

 private:
  void AddOutcome(size_t index, ReportedNode& node) {
    const Freshness& known = freshness_[index];
    const bool is_settled = known.state == Freshness::State::kValid && known.reason.empty();
    const bool has_failed = !is_settled && !StandingErrors(session_, index).empty();
    node.status = has_failed                                ? ReportedStatus::kFailed
                  : known.state == Freshness::State::kValid ? ReportedStatus::kValid
                  : known.state == Freshness::State::kStale ? ReportedStatus::kStale
                                                            : ReportedStatus::kNew;
    if (!has_failed) node.reason = known.reason;
    if (const std::optional<store::RunRecord> run = store::FindLastAttempt(
            session_.services.store(), session_.services.flow_id(), node.id)) {
      store::NodeReport attempt = run->nodes[0].report;
      if (has_failed || attempt.status != store::NodeStatus::kFailed) {
        node.attempted = run->started;
        node.outcome = std::move(attempt);
      }
    }
    if (has_failed) return;
    // The last result may be an earlier one, which a run went back to.
    const store::Result* last = kept_.Last(index);
    store::Findings checked = last != nullptr ? store::FindingsOf(*last) : store::Findings();
    node.outcome.tests = std::move(checked.tests);
    node.outcome.messages = std::move(checked.messages);
    store::NodeReport rules;
    if (last != nullptr && !last->IsFused())
      exec::RecallNodeRules(session_.services, index, *last, session_.services.last(), rules);
    std::ranges::move(rules.tests, std::back_inserter(node.outcome.tests));
  }

  ReportedOutput Read(size_t node, const store::Result& result, size_t position) {
    const store::Output& output = result.outputs[position];
    ReportedOutput reported{.name = output.name,
                            .descriptions = descriptions_[{node, output.name}]};
    if (!result.IsFused()) reported.count = output.rows;
    try {
      std::vector<protocol::Relation> relations = kept_.RowsOf(node, result, position);
      if (relations.empty()) {
        reported.unread = result.IsFused() ? "it was fused rather than stored, and is stale"
                                           : "its stored result is missing or was altered";
      } else {
        reported.first = FetchRows(
            session_.services.worker(),
            {.relations = std::move(relations), .limit = rows_, .longest = kLongestValue});
      }
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      reported.unread = error.what();
    }
    return reported;
  }

  FlowSession& session_;
  const graph::Flow& flow_;
  uint64_t rows_;
  KeptResults kept_;
  std::vector<Freshness> freshness_;
  std::vector<size_t> positions_;
  std::map<std::pair<size_t, std::string>, ColumnDescriptions>
      descriptions_;  // By node and output.
};

std::optional<store::RunRecord> LastRun(FlowSession& session) {
  for (store::RunRecord& run :
       store::ListRuns(session.services.store(), session.flow.file.name, INT64_MAX)) {
    if (run.flow_id.environment == session.flow.environment) return std::move(run);
  }
  return std::nullopt;
}

}  // namespace

std::string NameOf(ReportedStatus status) {
  constexpr std::array<std::string_view, 4> kStatuses = {"valid", "stale", "new", "failed"};
  return std::string(NameIn(kStatuses, status));
}

FlowReport GatherReport(const graph::FlowOptions& options, uint64_t rows) {
  FlowSession session({.flow = options});
  const graph::Flow& flow = session.flow;
  RequireFlow(flow);
  session.checked.RequireValid();
  session.services.clusters().FetchAtMost(rows);

  // Only people read labels, so a loaded flow does not have them.
  Sources sources;
  Problems unused;
  const SourceFile* file = sources.Read(flow.file.folder, flow.file.name, {}, unused);
  const Value document = file != nullptr ? ParseYaml(*file, unused).value_or(Value()) : Value();
  std::map<std::string, Value> entries;
  for (const Value& entry : document["nodes"].items) entries[entry["id"].text] = entry;

  FlowReport report{
      .title = FirstOf(document["label"].text,
                       FirstOf(document["name"].text, weir::NameOf(flow.file.folder))),
      .description = document["description"].text,
      .environment = flow.environment,
      .written = UnixMilliseconds(),
      .last_run = LastRun(session)};
  Gatherer gatherer(session, rows);
  for (const size_t node : flow.order)
    report.nodes.push_back(
        gatherer.Gather(node, entries[flow.nodes[node].scope + flow.nodes[node].arguments.name]));
  return report;
}

}  // namespace weir::commands
