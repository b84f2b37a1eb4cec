#pragma once

#include <map>
#include <string>

#include "base/value.h"
#include "editor/edits/draft.h"

namespace weir::editor {

// Replaces one name where values of a YAML, TOML or SQL file hold it, and changes no other byte.
// An alias stands for its anchor, so all that share a name change together.
class Respelling {
 public:
  // A file that is absent, or is not text, counts as empty.
  Respelling(Draft& draft, const std::string& path, std::string from, std::string to);
  Respelling(const Respelling&) = delete;  // Values point into its text.
  Respelling& operator=(const Respelling&) = delete;

  const SourceFile& file() const { return file_; }
  // Takes a value that was parsed from `file()`, and ignores it unless it is the old name.
  void Change(const Value& value);
  // Puts the new text into the draft.
  void Keep();

 private:
  Draft& draft_;
  SourceFile file_;
  std::string byte_order_mark_;
  std::string from_;
  std::string to_;
  std::map<size_t, size_t, std::greater<>> lengths_;  // By offset, the last first.
};

}  // namespace weir::editor
