#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/worker_pool.h"
#include "graph/flow.h"
#include "ide/context.h"
#include "ide/problems.h"

// What an editor needs to know of the project around a text. None of it throws for a broken flow.

namespace weir::commands {

// The first node that runs the file, which is named from the flow's folder.
std::optional<std::string> NodeOfFile(const graph::FlowOptions& flow, const std::string& file);
// Nothing for built-in code.
std::optional<std::string> FileOfNode(const graph::FlowOptions& flow, const std::string& node);

struct ContextWishes {
  const std::string* text = nullptr;  // That the editor has, which may not be saved.
  bool descriptions = false;          // Of the columns, which takes their lineage.
};

ide::NodeContext ContextOf(exec::WorkerPool& pool, const graph::FlowOptions& flow,
                           const std::string& node, const ContextWishes& wishes = {});
std::vector<ide::SqlFunction> MacrosOf(const graph::FlowOptions& flow);
// Asks the engine once.
const ide::Vocabulary& VocabularyOf(exec::WorkerPool& pool);

// With the errors of the node's last run, if it ran this very code.
ide::CodeProblems ProblemsOfNode(exec::WorkerPool& pool, const graph::FlowOptions& flow,
                                 const std::string& node, const std::string& text);
// For the flow's own file, a component's, macros, and SQL that no node runs.
ide::CodeProblems ProblemsOfFile(exec::WorkerPool& pool, const graph::FlowOptions& flow,
                                 const std::string& file, const std::string& text);

}  // namespace weir::commands
