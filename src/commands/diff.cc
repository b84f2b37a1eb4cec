#include "commands/diff.h"

#include <fmt/core.h>

#include <array>

#include "base/enum_names.h"
#include "base/text.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "commands/kept_results.h"
#include "commands/last_results.h"
#include "exec/attempt.h"
#include "graph/graph.h"
#include "protocol/schema.h"
#include "store/history.h"

namespace weir::commands {
namespace {

constexpr uint64_t kMostSamples = 10'000;

// SQL does not tell names apart by case.
template <class Named>
std::optional<size_t> FindByName(const std::vector<Named>& items, const std::string& name) {
  for (size_t i = 0; i < items.size(); ++i) {
    if (SameWord(items[i].name, name)) return i;
  }
  return std::nullopt;
}

template <class Named>
std::string SuggestNamed(const std::vector<Named>& items, const std::string& name) {
  std::vector<std::string> names;
  for (const Named& item : items) names.push_back(item.name);
  return Suggest(name, names);
}

void MatchColumns(DataDiff& diff) {
  for (size_t i = 0; i < diff.after.columns.size(); ++i) {
    const Column& now = diff.after.columns[i];
    const std::optional<size_t> found = FindByName(diff.before.columns, now.name);
    if (!found) {
      diff.schema.push_back({now.name, ColumnChange::Kind::kAdded, "", now.type});
      continue;
    }
    diff.shared.push_back({*found, i});
    const Column& was = diff.before.columns[*found];
    if (was.name != now.name)
      diff.schema.push_back({now.name, ColumnChange::Kind::kRenamed, was.name, now.name});
    if (was.type != now.type)
      diff.schema.push_back({now.name, ColumnChange::Kind::kRetyped, was.type, now.type});
  }
  for (const Column& was : diff.before.columns) {
    if (!FindByName(diff.after.columns, was.name))
      diff.schema.push_back({was.name, ColumnChange::Kind::kRemoved, was.type, ""});
  }
}

void MarkKey(const std::string& name, DataDiff& diff) {
  const std::optional<size_t> column = FindByName(diff.after.columns, name);
  const auto shared = std::ranges::find(diff.shared, column, &SharedColumn::after);
  if (shared != diff.shared.end()) {
    shared->is_key = true;
  } else if (column || FindByName(diff.before.columns, name)) {
    throw Error::Refused(fmt::format(
        "only one of the two results has the column '{}', so it cannot be a key", name));
  } else {
    throw Error::Refused(fmt::format("'{}' has no column '{}'", diff.node, name),
                         SuggestNamed(diff.after.columns, name));
  }
}

class Differ {
 public:
  Differ(FlowSession& session, std::string against, uint64_t samples)
      : session_(session),
        flow_(session.flow),
        against_(std::move(against)),
        samples_(samples),
        kept_(session) {
    RequireFlow(flow_);
    if (against_.empty()) return;
    if (against_ == flow_.environment) {
      throw Error::Refused(fmt::format("both results would be those of {}", against_),
                           "name another environment, or none to compare with the result before");
    }
    others_ = session.services.store().CurrentResults({flow_.file.name, against_});
    if (!others_.empty()) return;
    throw Error::NotFound(
        fmt::format("the flow has no results in '{}'{}", against_, Caveat()),
        Suggest(against_, store::ListEnvironments(session.services.store(), flow_.file.name)));
  }

  DataDiff One(size_t node, const std::string& output, const std::vector<std::string>& key) {
    const std::string& id = flow_.nodes[node].id;
    RequireNotWithheld(session_, node);
    const store::Result* last = kept_.Last(node);
    if (last == nullptr) {
      ThrowMissing(fmt::format("'{}' has no result in {} yet", id, flow_.environment),
                   "compute it with 'weir run'");
    }
    if (last->outputs.empty())
      throw Error::NotFound(fmt::format("'{}' has no output: it only writes or checks", id));
    const std::optional<size_t> position = output.empty() ? 0 : FindByName(last->outputs, output);
    if (!position) {
      throw Error::NotFound(fmt::format("'{}' has no output '{}'", id, output),
                            SuggestNamed(last->outputs, output));
    }
    return Compare(node, *position, key);
  }

  FlowDiff All() {
    FlowDiff all;
    for (const size_t node : flow_.order) {
      const store::Result* last = kept_.Last(node);
      const store::Result* earlier = Earlier(node);
      if (last == nullptr && earlier != nullptr && !earlier->outputs.empty()) {
        all.uncompared.push_back({flow_.nodes[node].id, earlier->outputs[0].name,
                                  "it has no result in " + flow_.environment});
      }
      if (last == nullptr || (earlier == nullptr && against_.empty())) continue;
      for (size_t output = 0; output < last->outputs.size(); ++output)
        AddIfChanged(node, output, all);
      if (earlier != nullptr) AddLostOutputs(flow_.nodes[node].id, *last, *earlier, all);
    }
    return all;
  }

 private:
  [[noreturn]] static void ThrowMissing(std::string message, std::string hint = {}) {
    throw Error(Error::Kind::kFailed,
                {Diagnose(kNotFound, {}, std::move(message), std::move(hint))});
  }

  const char* Caveat() const { return flow_.host->HidesResults() ? " that you may see" : ""; }

  // Where `other` has the output. A node's only output is the same one under any name.
  static std::optional<size_t> Counterpart(const store::Result& own, size_t output,
                                           const store::Result& other) {
    if (own.outputs.size() == 1 && other.outputs.size() == 1) return 0;
    return FindByName(other.outputs, own.outputs[output].name);
  }

  const store::Result* Earlier(size_t node) const {
    if (against_.empty()) return kept_.Previous(node);
    const auto found = others_.find(flow_.nodes[node].id);
    return found != others_.end() ? &found->second : nullptr;
  }

  std::string EarlierName(size_t node) const {
    const std::string& id = flow_.nodes[node].id;
    return against_.empty() ? fmt::format("the previous result of '{}'", id)
                            : fmt::format("the result of '{}' in {}", id, against_);
  }

  void AddIfChanged(size_t node, size_t output, FlowDiff& all) {
    const store::Result& last = *kept_.Last(node);
    if (const store::Result* earlier = Earlier(node)) {
      const std::optional<size_t> other = Counterpart(last, output, *earlier);
      if (other && earlier->outputs[*other].version == last.outputs[output].version) return;
    }
    try {
      DataDiff diff = Compare(node, output, {});
      if (!diff.IsEmpty()) all.changed.push_back(std::move(diff));
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kFailed) throw;
      all.uncompared.push_back({flow_.nodes[node].id, last.outputs[output].name, error.what()});
    }
  }

  static void AddLostOutputs(const std::string& id, const store::Result& last,
                             const store::Result& earlier, FlowDiff& all) {
    for (size_t output = 0; output < earlier.outputs.size(); ++output) {
      if (Counterpart(earlier, output, last)) continue;
      all.uncompared.push_back(
          {id, earlier.outputs[output].name, "the last result does not have this output"});
    }
  }

  DataDiff Compare(size_t node, size_t output, const std::vector<std::string>& key) {
    const std::string& id = flow_.nodes[node].id;
    const store::Result& last = *kept_.Last(node);
    const store::Result* earlier = Earlier(node);
    if (earlier == nullptr && against_.empty()) {
      ThrowMissing(
          fmt::format("'{}' has had only one result in {}{}", id, flow_.environment, Caveat()),
          "change it and run again, or compare with another environment");
    }
    if (earlier == nullptr)
      ThrowMissing(fmt::format("'{}' has no result in {}{}", id, against_, Caveat()));
    const std::string& name = last.outputs[output].name;
    const std::optional<size_t> other = Counterpart(last, output, *earlier);
    if (!other) ThrowMissing(fmt::format("{} has no output '{}'", EarlierName(node), name));

    DataDiff diff{
        .node = id, .output = name, .environment = flow_.environment, .against = against_};
    diff.before = Stored(EarlierRows(node, *earlier, *other), *earlier, *other, EarlierName(node));
    diff.after = Stored(kept_.RowsOf(node, last, output), last, output,
                        fmt::format("the last result of '{}'", id));
    CompareTables(session_.services.worker(), key, samples_, diff);
    return diff;
  }

  // What was fused in another environment has that one's variables in its code.
  std::vector<protocol::Relation> EarlierRows(size_t node, const store::Result& result,
                                              size_t output) {
    if (against_.empty() || !result.IsFused()) return kept_.RowsOf(node, result, output);
    if (!other_flow_) {
      other_flow_.emplace(
          SessionOptions{.flow = {.path = JoinPath(flow_.file.folder, flow_.file.name),
                                  .environment = against_,
                                  .host = flow_.host}});
      other_kept_.emplace(*other_flow_);
    }
    return other_kept_->RowsOf(RequireNode(other_flow_->flow, flow_.nodes[node].id), result,
                               output);
  }

  // A fused output is computed once, so that the counts and the samples are of the same rows.
  ComparedTable Stored(std::vector<protocol::Relation> rows, const store::Result& result,
                       size_t output, const std::string& what) {
    if (result.IsFiltered()) {
      throw Error::Failed(
          what + " has only the rows that its readers needed",
          "'keep: true' on the node, or 'weir run --keep all', stores its results from now on");
    }
    if (rows.empty() && !result.IsFused()) throw Error::Failed(what + " is missing or was altered");
    if (rows.empty()) {
      throw Error::Failed(
          what + " was fused rather than stored, and its code or inputs have changed since",
          "'keep: true' on the node, or 'weir run --keep all', stores its results from now on");
    }
    if (!result.IsFused()) {
      return {rows.back(), protocol::StoredColumns(rows.back().schema),
              static_cast<uint64_t>(result.outputs[output].rows)};
    }
    return StoreRows(session_.services, std::move(rows), what);
  }

  FlowSession& session_;
  const graph::Flow& flow_;
  std::string against_;
  uint64_t samples_;
  KeptResults kept_;
  std::unordered_map<std::string, store::Result> others_;
  std::optional<FlowSession> other_flow_;
  std::optional<KeptResults> other_kept_;
};

}  // namespace

std::string_view NameOf(ColumnChange::Kind kind) {
  constexpr std::array<std::string_view, 4> kKinds = {"added", "removed", "retyped", "renamed"};
  return NameIn(kKinds, kind);
}

std::string OutputName(const std::string& node, const std::string& output) {
  return output == "default" ? node : node + "." + output;
}

ComparedTable StoreRows(exec::RunServices& services, std::vector<protocol::Relation> rows,
                        const std::string& what) {
  MakeFolders(services.store().objects().staging_folder());
  const protocol::Task task{.relation = static_cast<uint32_t>(rows.size() - 1),
                            .path = services.store().objects().NewStagingPath()};
  const protocol::Reply reply =
      services.worker().Call(protocol::NodeJob{.relations = std::move(rows), .tasks = {task}});
  if (const protocol::Failure* failure = exec::FindFailure(reply))
    throw Error::Failed(fmt::format("cannot compute {}: {}", what, failure->message));
  const protocol::TaskResult& stored = std::get<protocol::NodeResult>(reply.body).tasks.at(0);
  return {{task.path, stored.schema}, protocol::StoredColumns(stored.schema), stored.rows};
}

void CompareTables(exec::Worker& worker, const std::vector<std::string>& key, uint64_t samples,
                   DataDiff& diff) {
  MatchColumns(diff);
  for (const std::string& column : key) MarkKey(column, diff);
  diff.rows =
      CompareRows(worker, diff.before, diff.after, diff.shared, std::min(samples, kMostSamples));
}

DataDiff DiffOutput(FlowSession& session, const DiffRequest& request) {
  Differ differ(session, request.against, request.samples);
  Problems problems;
  const Value written =
      Value::Text(request.node + (request.output.empty() ? "" : ".") + request.output);
  const std::optional<Value> reference = graph::NodeIndex(session.flow).Unalias(written, problems);
  if (!reference) {
    session.checked.RequireValid();
    throw Error::NotFound(problems.all().at(0).message, problems.all().at(0).hint);
  }
  const std::string& text = reference->text;
  const size_t dot = std::min(text.find('.'), text.size());
  session.checked.RequireUsable({});
  const size_t node = RequireNode(session.flow, text.substr(0, dot));
  DataDiff diff = differ.One(node, text.substr(std::min(dot + 1, text.size())), request.key);
  const Freshness freshness =
      Assess(session, graph::Only(session.flow, node), Volatile::kValid)[node];
  if (freshness.state == Freshness::State::kStale) diff.stale = freshness.reason;
  return diff;
}

FlowDiff DiffFlow(FlowSession& session, const std::string& against, uint64_t samples) {
  Differ differ(session, against, samples);
  session.checked.RequireValid();
  FlowDiff all = differ.All();
  std::map<std::string, std::string> reasons;
  for (const Freshness& node :
       Assess(session, std::vector(session.flow.nodes.size(), true), Volatile::kValid)) {
    if (node.state != Freshness::State::kStale) continue;
    all.stale.push_back(node.id);
    reasons[node.id] = node.reason;
  }
  for (DataDiff& diff : all.changed) diff.stale = reasons[diff.node];
  return all;
}

}  // namespace weir::commands
