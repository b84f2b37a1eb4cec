#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace weir::sql::lineage {

// A part of DuckDB's parse tree. A part that is absent answers as an empty one does.
class Tree {
 public:
  Tree() = default;
  // The result of json_serialize_sql, with null, empty and default fields skipped.
  static Tree Parse(std::string_view json);

  explicit operator bool() const { return node_ != nullptr; }
  Tree operator[](const char* key) const;
  // The items of a list, or the fields of an object.
  std::vector<Tree> Items() const;
  Tree Item(size_t index) const;

  std::string Text() const;
  std::vector<std::string> Texts() const;
  // Whether its text is among the space-separated `words`.
  bool Is(std::string_view words) const;
  bool Flag(bool absent = false) const;
  size_t Number() const;

  // Of a call: the expression of one argument.
  Tree Argument(size_t index) const { return (*this)["arguments"].Item(index)["expression"]; }
  bool IsString() const { return (*this)["literal"]["kind"].Is("STRING"); }
  // Of a constant.
  std::string Literal() const { return (*this)["literal"]["text"].Text(); }

 private:
  explicit Tree(std::shared_ptr<const nlohmann::json> node) : node_(std::move(node)) {}

  std::shared_ptr<const nlohmann::json> node_;
};

}  // namespace weir::sql::lineage
