#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/value.h"

namespace weir::editor {

// Keys, and for a list the digits of an index.
using YamlPath = std::vector<std::string>;
YamlPath operator/(YamlPath path, std::string step);

// Changes values in a YAML text, and leaves every other byte of it alone. After each change the
// text is parsed again. If it then says anything else than was meant, the change is refused.
class YamlEditor {
 public:
  // Refuses a text that does not parse.
  YamlEditor(std::string name, std::string text);

  // Null when there is nothing. It is valid until the next change.
  const Value& At(const YamlPath& path) const;
  const Value& root() const { return root_; }

  // Makes the maps above it as needed. A null value removes the key or the item. The comments
  // on an item go with it, and those on a key stay.
  void Set(const YamlPath& path, Value value);
  void Append(const YamlPath& list, Value item);

  // Removes an item and the comments above it. Returns their lines, to go under a top-level key of
  // another file.
  std::string Cut(const YamlPath& item);

  const std::string& name() const { return file_->name; }
  std::string text() const;

 private:
  void Parse(std::string text);
  void Splice(size_t begin, size_t end, const std::string& text);
  void Verify(const Value& expected);

  void SetItems(const YamlPath& list, const std::vector<Value>& items);
  void Write(const YamlPath& path, const Value& value);
  void Overwrite(const YamlPath& path, const Value& value);
  void Insert(const YamlPath& map, const std::string& key, const Value& value);
  void Erase(const YamlPath& path);

  // Those between two offsets, which enclose `entry`. Each is on a line of its own, after `margin`.
  std::string CommentLines(const Value& entry, size_t begin, size_t end, size_t margin) const;
  size_t LineStart(size_t offset) const;
  size_t LineEnd(size_t offset) const;
  size_t EndOf(const Value& value) const;
  size_t DashOf(const Value& item) const;

  std::unique_ptr<SourceFile> file_;
  Value root_;
  bool has_byte_order_mark_ = false;
  std::string newline_ = "\n";
};

}  // namespace weir::editor
