#include "commands/part_forecast.h"

#include "base/hex.h"
#include "exec/local_job.h"

namespace weir::commands {
namespace {

bool MayHavePieces(const protocol::Relation& relation) {
  const auto may_be_many = [](const protocol::NamedFile& file) {
    return file.name.find_first_of("*?[") != std::string::npos || ExtensionOf(file.name).empty();
  };
  return relation.parts.size() > 1 || relation.files.size() > 1 ||
         std::ranges::any_of(relation.files, may_be_many);
}

class EffortForecaster {
 public:
  EffortForecaster(FlowSession& session, const plan::RunPlan& plan, store::Results results)
      : session_(session), plan_(plan), results_(std::move(results)) {}

  Effort Forecast(size_t index) {
    const graph::Node& node = session_.flow.nodes[index];
    results_[index].reset();
    if (!IsForeseeable(index)) {
      AssumeAllNew(index);
      return {};
    }
    plan::Recipe recipe = session_.preparer.Prepare(index, results_);
    if (plan_.Fuses(index)) {
      results_[index] = plan::FusedResultOf(recipe, node);
      return {};
    }
    const exec::NodeWork work{session_.services, session_.preparer, index, results_, plan_.force};
    exec::Attempt attempt = exec::PlanAttempt(work, std::move(recipe));
    exec::OfferParts(work, attempt);
    AssumeAllNew(index);
    protocol::NodeJob* job = attempt.local_job();
    if (job == nullptr || !job->reuse) return attempt.effort;
    const bool has_planned_input = MarkPlannedParts(*job);
    if (job->partitioning ? has_planned_input : std::ranges::none_of(job->relations, MayHavePieces))
      return {};
    return Plan(index, *job);
  }

 private:
  // Nothing is fetched, and no variable is computed.
  bool IsForeseeable(size_t index) const {
    const graph::Node& node = session_.flow.nodes[index];
    const auto is_here = [&](size_t parent) {
      return results_[parent] && !results_[parent]->IsInCluster();
    };
    return std::ranges::all_of(node.parents, is_here) && node.computed_variables.empty() &&
           !node.table && node.kind_traits().connection.empty() && !node.outputs().empty() &&
           !session_.checked.traits()[index].ReadsUrl();
  }

  // With the columns that it had.
  void AssumeAllNew(size_t index) {
    std::optional<store::Result> result = session_.services.last()[index];
    if (!result || result->IsFused() || result->IsInCluster()) return;
    for (store::Output& output : result->outputs) {
      output.version = RandomHex(16);
      output.place = store::StoredParts{{{output.version, output.rows}}};
    }
    results_[index] = std::move(result);
  }

  static bool MarkPlannedParts(protocol::NodeJob& job) {
    bool has_any = false;
    for (protocol::Relation& relation : job.relations) {
      for (protocol::StoredPart& part : relation.parts) {
        if (StatFile(part.path)) continue;
        part.path.clear();
        has_any = true;
      }
    }
    return has_any;
  }

  Effort Plan(size_t index, protocol::NodeJob& job) {
    job.reuse.value().only_plans = true;
    MakeFolders(session_.services.store().objects().staging_folder());
    const protocol::Reply reply = session_.services.worker().Call(job);
    if (exec::FindFailure(reply) != nullptr) return {};
    const auto& planned = std::get<protocol::NodeResult>(reply.body);
    const std::vector<std::string>& names = session_.flow.nodes[index].outputs();
    if (planned.tasks.size() != names.size()) return planned.effort;
    store::Result& result = results_[index].emplace();
    for (size_t i = 0; i < names.size(); ++i) {
      store::StoredParts place;
      for (const protocol::StoredPart& part : planned.tasks[i].parts)
        place.parts.push_back({part.object, static_cast<int64_t>(part.rows)});
      result.outputs.push_back({names[i], RandomHex(16), place, planned.tasks[i].schema});
    }
    return planned.effort;
  }

  FlowSession& session_;
  const plan::RunPlan& plan_;
  store::Results results_;
};

}  // namespace

std::vector<Effort> ForecastEffort(FlowSession& session, const plan::RunPlan& plan,
                                   const std::vector<plan::FreshnessVerdict>& verdicts,
                                   store::Results results) {
  EffortForecaster forecaster(session, plan, std::move(results));
  std::vector<Effort> efforts(verdicts.size());
  for (const size_t node : session.flow.order) {
    if (!plan.included[node] || verdicts[node].is_valid) continue;
    try {
      efforts[node] = forecaster.Forecast(node);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;  // The run will report any other.
    }
  }
  return efforts;
}

}  // namespace weir::commands
