#pragma once

#include <optional>
#include <string>

#include "commands/code_help.h"

namespace weir::lsp {

// A text that the editor has open, in the flow that holds its file. The flow is looked up for each
// question, since it may change at any time.
class Document {
 public:
  Document(const std::string& uri, std::string environment);

  // Anything but a flow's own YAML or TOML.
  bool IsSql() const;

  // When the flow cannot be opened, these give what the text alone shows, and the reason.
  ide::NodeContext FindContext(exec::WorkerPool& pool) const;
  ide::CodeProblems FindProblems(exec::WorkerPool& pool, const std::string& text) const;

 private:
  struct Place {
    graph::FlowOptions flow;
    std::string file;  // From the flow's folder.
  };

  std::optional<Place> FindPlace() const;

  std::string path_;  // Empty unless it is a local file.
  std::string extension_;
  std::string environment_;
};

}  // namespace weir::lsp
