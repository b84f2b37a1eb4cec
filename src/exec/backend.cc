#include "exec/backend.h"

#include "base/files.h"
#include "exec/sql_facts_cache.h"
#include "exec/worker_settings.h"
#include "protocol/bytes.h"

namespace weir::exec {
namespace {

bool AreAlike(protocol::Settings a, const protocol::Settings& b) {
  a.scratch = b.scratch;
  return protocol::BytesOf(a) == protocol::BytesOf(b);
}

}  // namespace

store::Store& Backend::OpenStore(const graph::Flow& flow, bool is_wanted) {
  if (options_.store != nullptr || store_) return store();
  // The worker of a first run can load its libraries while the store is being made.
  if (is_wanted && options_.access == store::Store::Access::kWrite && options_.pool == nullptr &&
      flow.host == graph::HostPolicy::OwnMachine() && !StatFile(flow.home + "/.weir"))
    started_worker_ = Worker::StartProgram();
  return store_.emplace(flow.home, is_wanted ? options_.access : store::Store::Access::kNone,
                        options_.on_wait, flow.host->TemporaryFolder(),
                        flow.host->MakeSourceCheck());
}

protocol::Settings Backend::SettingsFor(const graph::Flow& flow) {
  protocol::Settings settings = FlowSettings(flow, store(), options_.access, options_.memory_limit);
  if (options_.store != nullptr) settings.scratch += "-other";
  return settings;
}

Worker& Backend::WorkerFor(const protocol::Settings& settings) {
  if (worker_ && AreAlike(worker_->settings(), settings)) return *worker_;
  worker_.reset();
  worker_ = options_.pool != nullptr
                ? options_.pool->Lease(settings)
                : std::make_shared<Worker>(settings, std::move(started_worker_));
  return *worker_;
}

std::vector<sql::Facts> Backend::FactsOf(const std::vector<std::string>& sql,
                                         const WorkerSource& worker) {
  return LookUpFacts(sql, &store(), options_.pool,
                     [&](const protocol::ParseJob& job) { return worker().Call(job).body; });
}

}  // namespace weir::exec
