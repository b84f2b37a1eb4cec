#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/flow_session.h"

// Where the code of a node names other things of its project.

namespace weir::commands {

// A name in plain SQL that is one of the node's slots, or in a check its own result.
struct SlotMention {
  size_t offset = 0;  // In its file.
  const lang::Block* block = nullptr;
  lang::TableName table;
};

// By DuckDB's parse tree, so a CTE or an alias of such a name is none.
std::vector<SlotMention> FindSlotMentions(WiredFlows& flows, const graph::Flow& flow,
                                          const graph::Node& node);

// What a name in a node's code stands for.
struct NameTarget {
  std::string node;  // Its id, or that of its entry with for_each. Empty for a macro.
  std::string path;  // Absolute.
  std::string name;  // Of that file, in the project.
  int line = 1;
};

// For the name at that byte of the node's file, if it holds `text`.
std::optional<NameTarget> FindNameTarget(exec::WorkerPool& pool, graph::FlowOptions options,
                                         const std::string& node, const std::string& text,
                                         size_t offset);

// The id of the entry that gave the node: without the values, for one of a for_each.
std::string EntryIdOf(const graph::Flow& flow, const std::string& id);

}  // namespace weir::commands
