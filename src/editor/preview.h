#pragma once

#include <optional>
#include <string>
#include <vector>

#include "editor/browsing.h"

namespace weir::editor {

struct PreviewRequest {
  std::string node;
  std::optional<std::string> text;  // In place of its saved code.
  std::optional<uint64_t> rows;     // Of each input; nothing for all.
  int64_t seconds = 30;
};

struct InputNote {
  std::string input;
  std::string node;
  std::string reason;
};

struct Preview {
  std::vector<std::pair<std::string, Page>> outputs;
  std::vector<InputNote> missing;
  std::vector<InputNote> stale;
  std::vector<Diagnostic> problems;
  std::vector<Message> notes;
  int64_t milliseconds = 0;
};

// Computes a node's outputs, once no run holds the project, and keeps nothing. A node without
// inputs gives at most as many rows as an input would.
Preview PreviewNode(exec::WorkerPool& pool, const graph::FlowOptions& options,
                    const PreviewRequest& request);

}  // namespace weir::editor
