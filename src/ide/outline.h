#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "ide/context.h"
#include "lang/definition.h"

namespace weir::ide {

// The tokens and declarations of a text, however broken it is.
class Outline {
 public:
  explicit Outline(std::string text);
  Outline(const Outline&) = delete;  // Its parts point into its text.
  Outline& operator=(const Outline&) = delete;

  const SourceFile& file() const { return file_; }
  std::string_view text() const { return file_.text; }
  sql::Tokens tokens() const { return tokens_; }
  const lang::Definition& definition() const { return definition_; }

  // The token that holds this byte, or null.
  const sql::Token* TokenAt(size_t offset) const;
  // The tokens between the semicolons or directives around one of `tokens()`.
  sql::Tokens StatementOf(const sql::Token& token) const;
  // Whether one of `tokens()` stands where a table can.
  bool IsTablePosition(const sql::Token& token) const;

  // The declared inputs, or the table slots of plain SQL.
  std::vector<std::string> Inputs(const NodeContext& context) const;
  // The outputs that the block at this offset can read.
  std::vector<std::string> OutputsBefore(size_t offset) const;
  // Whether this offset is in a check of plain SQL, which can read the node's own result.
  bool IsInPlainCheck(size_t offset) const;
  // Whether an input, a parameter or an output has this name, in any letter case.
  bool Declares(std::string_view name) const;

 private:
  SourceFile file_;
  std::vector<sql::Token> tokens_;
  std::vector<bool> table_positions_;
  lang::Definition definition_;
};

// The item with this name in any letter case, or null.
template <class Item>
const Item* FindNamed(const std::vector<Item>& items, std::string_view name) {
  for (const Item& item : items) {
    if (SameWord(item.name, name)) return &item;
  }
  return nullptr;
}

}  // namespace weir::ide
