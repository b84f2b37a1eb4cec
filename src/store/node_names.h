#pragma once

#include <string>
#include <vector>

#include "store/store.h"

// Results and history are filed under a node's full id, so they must follow when that changes.

namespace weir::store {

struct NodeRename {
  std::string from;
  std::string to;
};

// Whether a node with this id, or one inside it, has a result, a table or a log in any environment.
bool HasPast(Store& store, const std::string& flow, const std::string& id);

// Part of the caller's transaction. In every environment, the two ids exchange what is filed under
// them, so the opposite rename also brings back what a deleted node had left under the new id.
void MoveResults(Store& store, const std::string& flow, const NodeRename& rename);
// The same for accumulated tables, which are saved at once.
void MoveTables(Store& store, const std::string& flow, const std::vector<NodeRename>& renames);

// Once that is committed: moves the node's links in outputs/, which then show its result in
// the environment of `flow_id`.
void MoveOutputLinks(Store& store, const FlowId& flow_id, const std::vector<NodeRename>& renames);

}  // namespace weir::store
