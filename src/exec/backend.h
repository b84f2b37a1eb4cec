#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "exec/worker_pool.h"
#include "graph/flow.h"
#include "sql/facts.h"
#include "store/store.h"

namespace weir::exec {

struct BackendOptions {
  store::Store::Access access = store::Store::Access::kRead;
  std::string memory_limit;  // Beats the flow's.
  store::Store::WaitNotice on_wait;
  WorkerPool* pool = nullptr;     // Where a reader gets its worker.
  store::Store* store = nullptr;  // Another flow's, to share.
};

// The store and the worker of one command. Loading a flow may need them before it has all of its
// nodes, to find the tables that their SQL names, so each is opened when it is first asked for.
class Backend {
 public:
  explicit Backend(BackendOptions options) : options_(std::move(options)) {}

  // The first call decides. A store that is not wanted leaves no trace, whatever the access.
  store::Store& OpenStore(const graph::Flow& flow, bool is_wanted);

  // These are for after OpenStore.
  store::Store& store() { return options_.store != nullptr ? *options_.store : store_.value(); }
  protocol::Settings SettingsFor(const graph::Flow& flow);
  // The worker that it gave last, if that has the same settings. Otherwise that one is stopped.
  Worker& WorkerFor(const protocol::Settings& settings);
  // The facts of each text, in order. `worker` is asked only for those that nobody remembers.
  std::vector<sql::Facts> FactsOf(const std::vector<std::string>& sql, const WorkerSource& worker);

  const BackendOptions& options() const { return options_; }

 private:
  BackendOptions options_;
  std::unique_ptr<ChildProcess> started_worker_;  // Until there are settings for it.
  std::optional<store::Store> store_;
  std::shared_ptr<Worker> worker_;
};

}  // namespace weir::exec
