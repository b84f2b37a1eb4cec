#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "ide/answers.h"
#include "lsp/document.h"

namespace weir::lsp {

// The documents that an editor has open, and the protocol's `textDocument/` methods on them. Each
// takes that method's parameters, and throws when they are malformed.
class Editing {
 public:
  explicit Editing(std::string environment) : environment_(std::move(environment)) {}

  void Open(const ide::EditorJson& parameters);
  void Change(const ide::EditorJson& parameters);
  // A saved file can change the problems of every other.
  void Save();
  // Returns the diagnostics to publish, which are none.
  ide::EditorJson Close(const ide::EditorJson& parameters);

  ide::EditorJson Complete(const ide::EditorJson& parameters);
  ide::EditorJson Hover(const ide::EditorJson& parameters);
  ide::EditorJson Signature(const ide::EditorJson& parameters);
  ide::EditorJson Definition(const ide::EditorJson& parameters);
  ide::EditorJson Rename(const ide::EditorJson& parameters);
  ide::EditorJson CodeActions(const ide::EditorJson& parameters);

  bool HasUnpublished() const;
  // The diagnostics of one document that has changed since they were last published.
  ide::EditorJson TakeUnpublished();

 private:
  struct OpenText {
    Document document;
    std::string text;
    ide::EditorJson version;
    std::optional<ide::EditorJson> diagnostics;  // Of this text.
    bool is_published = false;
  };

  std::optional<commands::NameTarget> TargetOf(const ide::EditorJson& parameters);
  OpenText& Find(const ide::EditorJson& parameters);
  const ide::EditorJson& DiagnosticsOf(OpenText& open);

  std::string environment_;
  std::map<std::string, OpenText> texts_;  // By URI.
  exec::WorkerPool pool_;
};

}  // namespace weir::lsp
