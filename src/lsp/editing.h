#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "ide/answers.h"
#include "lsp/document.h"

namespace weir {

// The documents that an editor has open, and the protocol's `textDocument/` methods on them. Each
// takes that method's parameters, and throws when they are malformed.
class Editing {
 public:
  explicit Editing(std::string environment) : environment_(std::move(environment)) {}

  void Open(const EditorJson& parameters);
  void Change(const EditorJson& parameters);
  // A saved file can change the problems of every other.
  void Save();
  // Returns the diagnostics to publish, which are none.
  EditorJson Close(const EditorJson& parameters);

  EditorJson Complete(const EditorJson& parameters);
  EditorJson Hover(const EditorJson& parameters);
  EditorJson Signature(const EditorJson& parameters);
  EditorJson CodeActions(const EditorJson& parameters);

  bool HasUnpublished() const;
  // The diagnostics of one document that has changed since they were last published.
  EditorJson TakeUnpublished();

 private:
  struct OpenText {
    Document document;
    std::string text;
    EditorJson version;
    std::optional<EditorJson> diagnostics;  // Of this text.
    bool is_published = false;
  };

  OpenText& Find(const EditorJson& parameters);
  const EditorJson& DiagnosticsOf(OpenText& open);

  std::string environment_;
  std::map<std::string, OpenText> texts_;  // By URI.
  WorkerPool pool_;
};

}  // namespace weir
