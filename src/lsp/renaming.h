#pragma once

#include <string>

#include "ide/answers.h"
#include "lsp/document.h"

namespace weir::lsp {

// The protocol's WorkspaceEdit that gives a node another name, as the canvas does: in the SQL and
// the rules that name it, in the flow's file and its unit tests, and as the name of its file.
// `unsaved` has the texts of the open documents.
ide::EditorJson RenameNode(exec::WorkerPool& pool, graph::FlowOptions flow, const Unsaved& unsaved,
                           const std::string& node, const std::string& name);

}  // namespace weir::lsp
