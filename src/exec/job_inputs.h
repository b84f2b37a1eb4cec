#pragma once

#include <map>
#include <vector>

#include "exec/node_preparer.h"
#include "protocol/jobs.h"

namespace weir::exec {

// Gathers the relations of one job. An output that is stored is read from its file; one that is
// fused brings its SQL, and so on upstream.
class JobInputs {
 public:
  // `loads` fetch the database reads of the one node that has any, since such a node is never
  // fused.
  JobInputs(RunServices& services, const NodePreparer& preparer, const store::Results& results,
            std::span<const protocol::LoadJob> loads = {})
      : services_(services), preparer_(preparer), results_(results), loads_(loads) {}

  uint32_t Add(protocol::Relation relation);
  uint32_t AddOutput(const graph::OutputRef& output);
  // One of the node's queries, with the node's earlier outputs that it reads.
  uint32_t AddQuery(size_t node, size_t query);

  // The job computes this output in another way than by its query.
  void LeaveOut(const graph::OutputRef& output) { added_[{output.node, output.output}] = Add({}); }

  std::vector<protocol::Relation> TakeRelations() { return std::move(relations_); }
  // The fused nodes that came in through AddOutput, each after its parents.
  const std::vector<size_t>& inlined() const { return inlined_; }

 private:
  RunServices& services_;
  const NodePreparer& preparer_;
  const store::Results& results_;
  std::span<const protocol::LoadJob> loads_;
  std::vector<protocol::Relation> relations_;
  std::map<std::pair<size_t, size_t>, uint32_t> added_;  // An output is its node's query too.
  std::vector<size_t> inlined_;
};

}  // namespace weir::exec
