#include "commands/last_results.h"

#include <fmt/core.h>

#include "base/text.h"
#include "commands/flow_status.h"
#include "store/history.h"

namespace weir::commands {

LastResults::LastResults(const SessionOptions& options) : session_(options) {
  RequireFlow(session_.flow);
}

uint32_t LastResults::Add(size_t node, const std::string& output) {
  const std::string& id = session_.flow.nodes[node].id;
  const std::optional<store::Result>& last = session_.services.last()[node];
  RequireNotWithheld(session_, node);
  if (!last) {
    session_.checked.RequireUsable(graph::Only(session_.flow, node));
    throw Error(
        Error::Kind::kFailed,
        {Diagnose(kNotFound, {},
                  fmt::format("'{}' has no result in {} yet", id, session_.flow.environment),
                  "compute it with 'weir run'")});
  }
  std::vector<std::string> names;
  for (const store::Output& known : last->outputs) names.push_back(known.name);
  const auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return output.empty() || SameWord(name, output); });
  if (found == names.end()) {
    throw Error::NotFound(names.empty()
                              ? fmt::format("'{}' has no output: it only writes or checks", id)
                              : fmt::format("'{}' has no output '{}'", id, output),
                          Suggest(output, names));
  }
  if (last->IsFiltered()) {
    throw Error::Failed(
        fmt::format("only the rows of '{}' that its readers need were fetched", id),
        fmt::format("fetch all with 'weir run --select {}', or give it keep: true", id));
  }
  if (!CanRead(node)) {
    throw Error::Failed(
        last->IsFused() ? fmt::format("'{}' is stale, and was fused rather than stored", id)
                        : fmt::format("the stored result of '{}' is missing or was altered", id),
        fmt::format("compute it with 'weir run --select {}'", id));
  }
  const auto position = static_cast<size_t>(found - names.begin());
  added_[node] = true;
  last_added_ = &last->outputs[position];
  return relations_.AddOutput({node, position});
}

uint32_t LastResults::Add(const std::string& written) {
  Problems problems;
  const std::string reference =
      index_.Unalias(Value::Text(written), problems).value_or(Value()).text;
  const size_t dot = std::min(reference.find('.'), reference.size());
  const std::optional<size_t> node =
      problems.HasErrors() ? std::nullopt
                           : index_.FindNode(Value::Text(reference.substr(0, dot)), problems);
  if (node) return Add(*node, reference.substr(std::min(dot + 1, reference.size())));
  session_.checked.RequireValid();
  throw Error::NotFound(problems.all()[0].message, problems.all()[0].hint);
}

bool LastResults::CanRead(size_t node) {
  const std::optional<store::Result>& last = session_.services.last()[node];
  return last && !last->IsFiltered() && CanFeedReaders(node);
}

bool LastResults::CanFeedReaders(size_t node) {
  const std::optional<store::Result>& last = session_.services.last()[node];
  if (!last) return false;
  if (!last->IsFused()) return session_.services.store().IsIntact(*last);
  if (const auto known = readable_.find(node); known != readable_.end()) return known->second;
  const plan::FreshnessWalk walk(session_.checked, session_.evidence,
                                 plan::FreshnessWalk::Purpose::kDisplay);
  const std::vector<size_t>& parents = session_.flow.nodes[node].parents;
  // A node in a cycle is not usable, and so ends the recursion.
  return readable_[node] =
             session_.checked.faults().IsUsable(node) &&
             std::ranges::all_of(parents, [&](size_t p) { return CanFeedReaders(p); }) &&
             walk.Judge(node, session_.services.last()).is_valid;
}

std::optional<store::Result> LastResults::AsItIsNow(size_t node) {
  if (!CanRead(node)) return std::nullopt;
  const store::Result& last = session_.services.last()[node].value();
  store::Result now = last;
  now.outputs.clear();
  for (const std::string& name : session_.flow.nodes[node].outputs()) {
    const auto output = std::ranges::find(last.outputs, name, &store::Output::name);
    if (output == last.outputs.end()) return std::nullopt;
    now.outputs.push_back(*output);
  }
  return now;
}

void LastResults::ReportStale(const std::function<void(const std::string&)>& on_stale) {
  if (session_.checked.problems().HasErrors()) {
    const std::vector<Diagnostic> all = session_.checked.problems().Sorted();
    const Diagnostic& first = *std::ranges::find(all, Severity::kError, &Diagnostic::severity);
    const size_t more = session_.checked.problems().error_count() - 1;
    return on_stale(fmt::format("this result may be stale, since the flow has {} now: {}{}{}",
                                more > 0 ? "errors" : "an error", PlaceOf(first), first.message,
                                first.hint.empty() ? "" : "; " + first.hint));
  }
  const std::vector<Freshness> known = Assess(session_, added_);
  for (size_t node = 0; node < known.size(); ++node) {
    if (!added_[node] || known[node].state == Freshness::State::kValid) continue;
    on_stale(fmt::format("'{}' is stale: {}", known[node].id, known[node].reason));
  }
}

void RequireNotWithheld(FlowSession& session, size_t node) {
  if (!session.services.IsWithheld(node)) return;
  throw Error::Coded(kForbidden, fmt::format("the result of '{}' is withheld: {}",
                                             session.flow.nodes[node].id, store::kWithheld));
}

Rows FetchRows(exec::Worker& worker, protocol::QueryJob job) {
  Rows all;
  const protocol::Reply reply = worker.Call(std::move(job), [&](Rows batch) {
    if (all.columns.empty()) all.columns = std::move(batch.columns);
    std::ranges::move(batch.rows, std::back_inserter(all.rows));
  });
  if (const auto* failure = std::get_if<protocol::Failure>(&reply.body)) {
    throw Error::Failed(failure->message, failure->hint);
  }
  return all;
}

}  // namespace weir::commands
