#pragma once

#include <functional>
#include <map>
#include <string>

#include "commands/flow_session.h"
#include "exec/job_inputs.h"
#include "graph/graph.h"

namespace weir::commands {

// The last results of a flow, which may have been edited since, or be broken now. What is added
// becomes the relations of one job.
class LastResults {
 public:
  explicit LastResults(const SessionOptions& options);

  FlowSession& session() { return session_; }
  std::vector<protocol::Relation> TakeRelations() { return relations_.TakeRelations(); }

  // Adds the output that the node had under this name, or first, when it last ran.
  uint32_t Add(size_t node, const std::string& output);
  // Adds `node` or `node.output`, where a node may be a component.
  uint32_t Add(const std::string& written);
  const store::Output& last_added() const { return *last_added_; }

  // A fused result can be computed again only from the code and inputs that it had.
  bool CanRead(size_t node);
  // The node's last result with the outputs that the node has now, if it can be read and has them.
  std::optional<store::Result> AsItIsNow(size_t node);

  void ReportStale(const std::function<void(const std::string&)>& on_stale);

 private:
  // As CanRead, but a result will also do that has only the rows which its readers need.
  bool CanFeedReaders(size_t node);

  FlowSession session_;
  graph::NodeIndex index_{session_.flow};
  exec::JobInputs relations_{session_.services, session_.preparer, session_.services.last()};
  std::vector<bool> added_ = std::vector<bool>(session_.flow.nodes.size());
  const store::Output* last_added_ = nullptr;
  std::map<size_t, bool> readable_;
};

// Throws if the node has a result that the user may not see.
void RequireNotWithheld(FlowSession& session, size_t node);

// The rows of the job's last relation. Throws its failure.
Rows FetchRows(exec::Worker& worker, protocol::QueryJob job);

}  // namespace weir::commands
