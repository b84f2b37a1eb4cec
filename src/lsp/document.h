#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/code_help.h"
#include "commands/node_mentions.h"

namespace weir::lsp {

// A text that the editor has open, in the flow that holds its file. The flow is looked up for each
// question, since it may change at any time.
class Document {
 public:
  Document(const std::string& uri, std::string environment);

  // Anything but a flow's own YAML or TOML.
  bool IsSql() const;

  // When the flow cannot be opened, these give what the text alone shows, and the reason.
  ide::NodeContext FindContext(exec::WorkerPool& pool, const commands::ContextWishes& wishes) const;
  std::vector<ide::SqlFunction> FindMacros() const;
  ide::CodeProblems FindProblems(exec::WorkerPool& pool, const std::string& text) const;

  struct Place {
    graph::FlowOptions flow;
    std::string file;  // From the flow's folder.
  };

  // Nothing for a file that is in no flow.
  std::optional<Place> FindPlace() const;
  // What the name at that byte of the text stands for, if it is a node or a macro.
  std::optional<commands::NameTarget> FindTarget(exec::WorkerPool& pool, const std::string& text,
                                                 size_t offset) const;

 private:
  std::string path_;  // Empty unless it is a local file.
  std::string extension_;
  std::string environment_;
};

std::string UriOfPath(const std::string& path);

}  // namespace weir::lsp
