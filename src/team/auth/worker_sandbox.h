#pragma once

#include <string>

#include "graph/host_policy.h"
#include "protocol/jobs.h"
#include "team/server_state.h"

namespace weir::team {

// The part of a team server's policy that confines workers. One reaches nothing but a temporary
// folder, which all who give the same `name` share, and what it is let into.
class WorkerSandbox : public graph::HostPolicy {
 public:
  WorkerSandbox(const Team& team, const std::string& name);

  std::string TemporaryFolder() const override { return temporary_; }
  void Confine(protocol::Settings& settings) const override;
  void LetIn(const graph::Flow& flow, store::Store& store, bool writes,
             protocol::Settings& settings) const override;

 private:
  const commands::TeamSettings& limits_;
  std::string temporary_;
};

// For a worker of that sandbox that only reads.
protocol::Settings SandboxedReader(const Team& team, const std::string& name);

}  // namespace weir::team
