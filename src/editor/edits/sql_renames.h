#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "commands/flow_session.h"
#include "editor/edits/draft.h"

namespace weir::editor {

// Gathers the changes that give a node another name in the code of a flow. A method that returns
// false has changed nothing: the code would mean something else with the new name.
class CodeRenamer {
 public:
  CodeRenamer(commands::WiredFlows& flows, const graph::Flow& flow, std::string from,
              std::string to)
      : flows_(flows), flow_(flow), from_(std::move(from)), to_(std::move(to)) {}

  // The input of the old name, in plain SQL or with its `@input`.
  bool RenameInput(const graph::Node& reader);
  // What the checks of plain SQL call the node's own result.
  bool RenameOwnResult(const graph::Node& node);
  // In `references(…)`, wherever the rule is written.
  void RenameInRules(const graph::Node& node);

  void PutInto(Draft& draft) const;

 private:
  using Changes = std::map<size_t, std::pair<size_t, std::string>, std::greater<>>;  // By offset.

  bool RenameTable(const graph::Node& node, lang::TableName::Kind kind);
  bool RenameInBlock(const lang::Block& block, const std::vector<size_t>& offsets,
                     Changes& changes);
  bool RenameDeclared(const lang::Definition& definition);
  std::string NewNameInSql();

  commands::WiredFlows& flows_;
  const graph::Flow& flow_;
  std::string from_;
  std::string to_;
  std::map<const SourceFile*, Changes> changes_;
};

}  // namespace weir::editor
