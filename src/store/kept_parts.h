#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

// The pieces of work that a node's next run may use again: the parts of its outputs, partial
// aggregates, what is known of each file, and copies of remote files. They are only a cache. A key
// is the digest of all that decides its part, so none can be out of date.

namespace weir::store {

struct KeptPart {
  std::string key;
  std::string object;  // Empty when the note is all of it.
  int64_t rows = 0;
  std::string note;  // Only the worker reads it.
  bool is_in_use = true;
};

struct PartChange {
  std::string node;
  std::string sources;
  bool forgets_earlier = false;  // As a forced run does.
  std::vector<KeptPart> added;
  // Keys. Parts that are not in use are kept as long as the results of their time.
  std::vector<std::string> used_again;
  std::vector<std::string> no_longer_used;
  std::vector<std::string> removed;
};

std::vector<std::string> NodesWithKeptParts(Store& store, const FlowId& flow_id);
// Oldest first. Those of other sources, and damaged ones, have nothing but their keys.
std::vector<KeptPart> KeptPartsOf(Store& store, const FlowId& flow_id, const std::string& node,
                                  const std::string& sources);
// Part of the caller's transaction. The objects must be installed.
void ChangeKeptParts(Store& store, const FlowId& flow_id, int64_t run, const PartChange& change);

}  // namespace weir::store
