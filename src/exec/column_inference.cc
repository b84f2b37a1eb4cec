#include "exec/column_inference.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "exec/freshness_evidence.h"
#include "exec/macro_check.h"
#include "graph/graph.h"
#include "protocol/bytes.h"
#include "protocol/schema.h"
#include "sql/functions.h"

namespace weir::exec {
namespace {

// Why only running the node tells its columns; empty when binding does.
std::string WhyOpaque(const graph::Node& node, const plan::SqlTraits& traits) {
  if (const std::string runs = node.kind_traits().runs; !runs.empty()) return "it runs " + runs;
  if (!node.code.reads.empty()) return "it reads from " + node.code.reads[0].connection;
  if (traits.ReadsUrl()) return "it reads a remote file";
  for (const lang::Extension& extension : node.definition->extensions) {
    if (!sql::IsProvidedExtension(extension.name))
      return "it needs the extension " + extension.name;
  }
  return {};
}

// Answers BindJobs, each distinct one once.
class Binder {
 public:
  struct Question {
    std::string key;
    protocol::BindJob job;
  };

  explicit Binder(RunServices& services) : services_(services), pool_(services.pool()) {}

  void Ask(const std::vector<Question>& questions) {
    std::map<uint64_t, std::string> asked;
    for (const auto& [key, job] : questions) {
      const auto [answer, is_new] = answers_.try_emplace(key);
      if (!is_new) continue;
      if (pool_ != nullptr) {
        answer->second = AskPooled(key, job);
      } else {
        asked.emplace(services_.worker().Submit(job), key);
      }
    }
    while (!asked.empty()) {
      if (std::optional<protocol::Reply> reply =
              services_.worker().Receive(std::chrono::seconds(1)))
        answers_[asked.extract(reply->id).mapped()] = std::move(reply->body);
    }
  }

  // A failure of the job as a whole says nothing of the node.
  const protocol::Reply::Body& AnswerTo(const std::string& key) const { return answers_.at(key); }

 private:
  protocol::Reply::Body AskPooled(const std::string& key, const protocol::BindJob& job) {
    constexpr int64_t kMostMilliseconds = 3000;
    if (std::optional<std::string> known = pool_->Recall(key))
      return protocol::ReplyFromBytes(std::move(*known)).body;
    const auto is_late = [start = Stopwatch()] { return start.Milliseconds() > kMostMilliseconds; };
    const bool reads_files = !job.relations.back().files.empty();
    protocol::Failure slow{.message = "its files take long to read"};
    // The next question gets to it.
    if (reads_files && all_.Milliseconds() > kMostMilliseconds) return slow;
    protocol::Reply reply;
    try {
      const Cancellation late([&] { return reads_files && is_late(); });
      reply = services_.worker().Call(job);
      if (std::holds_alternative<protocol::Failure>(reply.body)) return reply.body;
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kInterrupted || !reads_files || !is_late()) throw;
      services_.worker().Stop();
      reply.body = slow;
    }
    pool_->Remember(key, protocol::BytesOf(reply));
    return reply.body;
  }

  RunServices& services_;
  WorkerPool* pool_;
  Stopwatch all_;
  std::map<std::string, protocol::Reply::Body> answers_;
};

class ColumnBinder {
 public:
  ColumnBinder(RunServices& services, NodePreparer& preparer)
      : services_(services), preparer_(preparer), nodes_(preparer.nodes()), binder_(services) {}

  std::vector<BoundNode> Run(const std::vector<bool>& wanted, const store::Results* results) && {
    ProjectEvidence evidence(services_, preparer_);
    if (results != nullptr) {
      valid_ = *results;
      verdicts_.resize(valid_.size());
    } else {
      verdicts_ =
          plan::FreshnessWalk(preparer_.checked(), evidence, plan::FreshnessWalk::Purpose::kBinding)
              .JudgeAll(wanted, valid_);
    }
    for (const std::vector<size_t>& wave : Waves(wanted)) {
      std::vector<size_t> asked;
      std::vector<Binder::Question> questions;
      for (const size_t node : wave) {
        if (std::optional<Binder::Question> question = Prepare(node)) {
          asked.push_back(node);
          questions.push_back(std::move(*question));
        }
      }
      binder_.Ask(questions);
      for (size_t i = 0; i < asked.size(); ++i) Read(asked[i], binder_.AnswerTo(questions[i].key));
    }
    return std::move(bound_);
  }

 private:
  // No node of a wave depends on another of it.
  std::vector<std::vector<size_t>> Waves(const std::vector<bool>& wanted) const {
    std::vector<std::vector<size_t>> waves;
    std::vector<size_t> depths(nodes_.size());
    for (const size_t node : services_.flow().order) {
      if (!wanted[node]) continue;
      for (const size_t parent : nodes_[node].parents)
        depths[node] = std::max(depths[node], depths[parent] + 1);
      waves.resize(std::max(waves.size(), depths[node] + 1));
      waves[depths[node]].push_back(node);
    }
    return waves;
  }

  std::nullopt_t GiveUp(size_t node, std::string why, bool is_origin = true) {
    bound_[node].unknown = std::move(why);
    bound_[node].is_origin = is_origin;
    return std::nullopt;
  }

  // Nothing, when the node is settled without the binder.
  std::optional<Binder::Question> Prepare(size_t node) {
    if (nodes_[node].definition != nullptr)
      bound_[node].outputs.resize(nodes_[node].outputs().size());
    if (!preparer_.checked().faults().IsUsable(node))
      return GiveUp(node, "it cannot run as it is", false);
    if (valid_[node] && !valid_[node]->IsFused()) {
      const std::vector<store::Output>& outputs = valid_[node]->outputs;
      for (size_t i = 0; i < outputs.size(); ++i)
        bound_[node].outputs.at(i) = protocol::StoredColumns(outputs[i].schema);
      return std::nullopt;
    }
    const plan::SqlTraits& traits = preparer_.traits()[node];
    if (std::string why = WhyOpaque(nodes_[node], traits); !why.empty())
      return GiveUp(node, std::move(why));
    if (!nodes_[node].computed_variables.empty() && !verdicts_[node].recipe)
      return GiveUp(node, "it uses a variable that a run computes");
    std::string key = services_.flow().resources + Join(services_.flow().extensions, "+") +
                      DigestOfMacros(services_.flow(), nodes_[node]);
    for (const plan::FileRead& file : traits.files) {
      try {
        key += services_.IdentityOf(file);
      } catch (const Error& error) {
        return GiveUp(node, error.diagnostics().at(0).message);
      }
    }
    protocol::BindJob job = JobOf(node);
    if (job.relations.empty()) return std::nullopt;
    return Binder::Question{"bind " + Digest(key + protocol::BytesOf(job)), std::move(job)};
  }

  // Its relations are the node's inputs, its datasources, and then its queries.
  protocol::BindJob JobOf(size_t node) const {
    const graph::Node& owner = nodes_[node];
    const plan::SqlTraits& traits = preparer_.traits()[node];
    protocol::BindJob job;
    for (const graph::OutputRef& input : owner.inputs) {
      const std::vector<std::vector<Column>>& outputs = bound_[input.node].outputs;
      job.relations.push_back({.schema = input.output < outputs.size()
                                             ? protocol::SchemaOf(outputs[input.output])
                                             : ""});
    }
    for (const auto& [name, table] : owner.datasources)
      job.relations.push_back({.schema = table.schema});
    const size_t first_query = job.relations.size();
    for (size_t i = 0; i < owner.code.queries.size(); ++i) {
      protocol::Relation& relation = job.relations.emplace_back();
      for (const plan::FileRead& file : traits.files)
        relation.files.push_back({file.pattern, file.pattern});
      if (traits.dynamic_pivots.at(i)) continue;
      relation.sql = owner.code.queries[i].sql.text();
      for (const lang::TableName& table : owner.code.queries[i].tables) {
        const bool is_input = table.kind == lang::TableName::Kind::kInput;
        if (is_input && traits.input_reads[table.index] == 0) continue;
        const size_t first = is_input                                       ? 0
                             : table.kind == lang::TableName::Kind::kOutput ? first_query
                                                                            : owner.inputs.size();
        relation.tables.push_back({table.name, static_cast<uint32_t>(first + table.index)});
      }
    }
    if (owner.table && !job.relations.at(first_query).sql.empty())
      job.relations[first_query].schema = protocol::SchemaOf(ColumnsOfTable(node));
    return job;
  }

  // Those that its table has, or will have, whatever its query gives.
  std::vector<Column> ColumnsOfTable(size_t node) const {
    const std::optional<store::Result>& last = services_.last()[node];
    if (last && IsOfTable(*last)) return protocol::StoredColumns(last->outputs.at(0).schema);
    if (!nodes_[node].HasTable(TableMode::kHistory)) return {};
    return {{"valid_from", "TIMESTAMP WITH TIME ZONE"}, {"valid_to", "TIMESTAMP WITH TIME ZONE"}};
  }

  void Read(size_t node, const protocol::Reply::Body& answer) {
    if (const auto* failure = std::get_if<protocol::Failure>(&answer)) {
      GiveUp(node, failure->message);
      return;
    }
    const graph::Node& owner = nodes_[node];
    const std::vector<protocol::BoundRelation>& all =
        std::get<protocol::BoundRelations>(answer).relations;
    const auto queries = std::span(all).last(owner.code.queries.size());
    bool is_complete = true;
    for (size_t i = 0; i < queries.size(); ++i) {
      if (i < owner.outputs().size()) bound_[node].outputs[i] = queries[i].columns;
      if (const std::optional<protocol::Failure>& failure = queries[i].failure)
        ReadFailure(node, owner.code.queries[i], *failure);
      is_complete &= !queries[i].columns.empty();
    }
    if (is_complete || !bound_[node].unknown.empty()) return;
    if (Contains(preparer_.traits()[node].dynamic_pivots, true)) {
      GiveUp(node, "the columns of its PIVOT come from the data");
      return;
    }
    const auto unknown = std::ranges::find_if(
        owner.parents, [&](size_t parent) { return !bound_[parent].unknown.empty(); });
    if (unknown != owner.parents.end())
      GiveUp(node, fmt::format("the columns of '{}' are not known", nodes_[*unknown].id), false);
  }

  void ReadFailure(size_t node, const lang::Query& query, const protocol::Failure& failure) {
    const graph::Node& owner = nodes_[node];
    // Checking loads no extension, since that may need the network.
    const bool may_need_extension =
        !std::ranges::all_of(services_.flow().extensions, sql::IsProvidedExtension) &&
        (failure.message.find("with name") != std::string::npos ||
         failure.message.find("extension") != std::string::npos);
    if (may_need_extension || failure.out_of_memory) {
      GiveUp(node, failure.out_of_memory ? failure.message : "it may need an extension");
      return;
    }
    const bool is_load = owner.built_in && owner.inputs.empty();
    GiveUp(node, is_load ? "its file cannot be loaded" : "it has an error");
    Diagnostic& error = bound_[node].errors.emplace_back(
        Diagnose("query-failed", owner.Blame(query.sql.Locate(failure.offset.value_or(0))),
                 failure.message, failure.hint));
    error.node = owner.id;
    // The file may be another by the time of the run.
    if (is_load) error.severity = Severity::kWarning;
    if (const std::optional<size_t> assumed = FindAssumed(node); assumed && error.hint.empty()) {
      error.hint =
          fmt::format("'{}' is taken to have the columns of its last result", nodes_[*assumed].id);
    }
  }

  // An ancestor whose columns may change with no change to the project.
  std::optional<size_t> FindAssumed(size_t node) const {
    std::vector<bool> ancestors = graph::Only(services_.flow(), node);
    graph::MarkAncestors(services_.flow(), ancestors);
    for (size_t i = 0; i < ancestors.size(); ++i) {
      if (ancestors[i] && valid_[i] && !nodes_[i].code.reads.empty()) return i;
    }
    return std::nullopt;
  }

  RunServices& services_;
  NodePreparer& preparer_;
  const std::vector<graph::Node>& nodes_;
  Binder binder_;
  std::vector<BoundNode> bound_ = std::vector<BoundNode>(nodes_.size());
  std::vector<plan::FreshnessVerdict> verdicts_;
  store::Results valid_;  // The last results that are of the nodes as they are now.
};

}  // namespace

std::vector<BoundNode> InferColumns(RunServices& services, NodePreparer& preparer,
                                    std::vector<bool> wanted, const store::Results* results) {
  if (services.flow().extract || graph::HasError(preparer.checked().faults().of_flow()))
    return std::vector<BoundNode>(wanted.size(), {.unknown = "the flow cannot run as it is"});
  graph::MarkAncestors(services.flow(), wanted);
  return ColumnBinder(services, preparer).Run(wanted, results);
}

}  // namespace weir::exec
