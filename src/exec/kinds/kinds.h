#pragma once

#include <variant>
#include <vector>

#include "exec/attempt.h"

namespace weir::exec {

// How one kind of node is computed. The scheduler does the rest: reuse, retries, checks and the
// gate.
class KindRunner {
 public:
  KindRunner() = default;
  KindRunner(const KindRunner&) = delete;
  KindRunner& operator=(const KindRunner&) = delete;
  virtual ~KindRunner() = default;

  // What its results depend on, besides the node's code, values, files, inputs and engine.
  virtual void AddIngredients(RunServices& /*services*/, const graph::Node& /*node*/,
                              plan::Recipe& /*recipe*/) const {}
  // Gives the attempt its loads and its job. It may be cut short and called again; see SideJobs.
  virtual void PlanJobs(const NodeWork& work, Attempt& attempt) const = 0;
  // After the attempt has succeeded, with this as its last reply.
  virtual std::vector<store::Output> TakeOutputs(const NodeWork& work, const Attempt& attempt,
                                                 const protocol::Reply& reply) const = 0;
};

// Each is in the file of its kind's name.
const KindRunner& RunnerFor(const graph::QueryNode& kind);
const KindRunner& RunnerFor(const graph::ProgramNode& kind);
const KindRunner& RunnerFor(const graph::ClusterNode& kind);
const KindRunner& RunnerFor(const graph::ExtractTableNode& kind);

inline const KindRunner& RunnerOf(const graph::Node& node) {
  return std::visit([](const auto& kind) -> const KindRunner& { return RunnerFor(kind); },
                    node.kind);
}

}  // namespace weir::exec
