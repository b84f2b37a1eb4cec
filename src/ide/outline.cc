#include "ide/outline.h"

namespace weir::ide {
namespace {

bool EndsStatement(const sql::Token& token) {
  return token.Is(';') || token.kind == sql::Token::Kind::kDirective;
}

// The FROM of `extract(year FROM day)` introduces no table.
void ClearFunctionOperands(sql::Tokens tokens, std::vector<bool>& positions) {
  std::vector<bool> in_function = {false};
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (in_function.back()) positions[i] = false;
    if (tokens[i].Opens()) {
      in_function.push_back(sql::At(tokens, i - 1).Is("extract substring trim overlay"));
    } else if (tokens[i].Closes() && in_function.size() > 1) {
      in_function.pop_back();
    }
  }
}

}  // namespace

Outline::Outline(std::string text) : file_{"", std::move(text)}, tokens_(sql::Lex(file_.text)) {
  Problems ignored;
  definition_ = lang::ParseDefinition(file_, ignored);
  while (table_positions_.size() < tokens_.size()) {
    const sql::Token& first = tokens_[table_positions_.size()];
    const sql::Tokens statement =
        EndsStatement(first) ? sql::Tokens(&first, 1) : StatementOf(first);
    std::vector<bool> positions = sql::TablePositions(statement);
    ClearFunctionOperands(statement, positions);
    table_positions_.insert(table_positions_.end(), positions.begin(), positions.end());
  }
}

const sql::Token* Outline::TokenAt(size_t offset) const {
  const auto token = std::ranges::upper_bound(tokens_, offset, {}, &sql::Token::end);
  return token != tokens_.end() && token->offset <= offset ? &*token : nullptr;
}

sql::Tokens Outline::StatementOf(const sql::Token& token) const {
  const sql::Token* first = &token;
  const sql::Token* last = &token;
  while (first != tokens_.data() && !EndsStatement(first[-1])) --first;
  while (last != tokens_.data() + tokens_.size() && !EndsStatement(*last)) ++last;
  return {first, last};
}

bool Outline::IsTablePosition(const sql::Token& token) const {
  return table_positions_[static_cast<size_t>(&token - tokens_.data())];
}

std::vector<std::string> Outline::Inputs(const NodeContext& context) const {
  std::vector<std::string> names;
  for (const lang::Port& input : definition_.inputs) names.push_back(input.name);
  if (definition_.plain) {
    for (const KnownTable& slot : context.inputs) names.push_back(slot.name);
  }
  return names;
}

bool Outline::IsInPlainCheck(size_t offset) const {
  bool is_check = false;
  for (const lang::Block& block : definition_.blocks) {
    if (block.location.offset <= offset) is_check = block.kind != lang::Block::Kind::kOutput;
  }
  return is_check && definition_.plain;
}

std::vector<std::string> Outline::OutputsBefore(size_t offset) const {
  if (definition_.plain) return {};
  const lang::Block* current = nullptr;
  for (const lang::Block& block : definition_.blocks) {
    if (block.location.offset <= offset) current = &block;
  }
  std::vector<std::string> names;
  for (const lang::Block& block : definition_.blocks) {
    if (block.kind != lang::Block::Kind::kOutput) continue;
    if (current == nullptr || current == &block) break;
    if (IsIdentifier(block.name)) names.push_back(block.name);
  }
  return names;
}

bool Outline::Declares(std::string_view name) const {
  const auto is_named = [&](const std::string& output) { return SameWord(output, name); };
  return FindNamed(definition_.inputs, name) != nullptr ||
         FindNamed(definition_.parameters, name) != nullptr ||
         (!definition_.plain && std::ranges::any_of(definition_.outputs, is_named));
}

}  // namespace weir::ide
